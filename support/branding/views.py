from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from support.branding import colours, logos
from support.models import Product

# Pages add a version to each address, so a change shows at once.
cached = cache_control(private=True, max_age=24 * 3600)


@require_safe
@cached
def stylesheet(request: HttpRequest, slug: str) -> HttpResponse:
    """The content security policy allows no inline style, so the colour needs a file of its own."""
    colour = _visible_product(request, slug).colour
    tokens = colours.tokens(colour) if colour else {}
    rules = "".join(f"  {name}: {value};\n" for name, value in tokens.items())
    return HttpResponse(f":root {{\n{rules}}}\n", content_type="text/css")


@require_safe
@cached
def logo(request: HttpRequest, slug: str) -> HttpResponse:
    if png := logos.stored(_visible_product(request, slug)):
        return HttpResponse(png, content_type="image/png")
    raise Http404


def _visible_product(request: HttpRequest, slug: str) -> Product:
    product = get_object_or_404(Product, slug=slug)
    is_public = product.help_centre == Product.HelpCentre.PUBLIC or product.widget_origins
    if not (is_public or request.user.is_authenticated):
        raise Http404
    return product
