"""Who may read which product's help centre."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse

from support.models import Product
from support.visits import open_to_widget, visit_of

View = Callable[..., HttpResponse]


def public_products() -> QuerySet[Product]:
    return Product.objects.filter(help_centre=Product.HelpCentre.PUBLIC)


def readable_products(request: HttpRequest) -> QuerySet[Product]:
    if visit := visit_of(request):
        return Product.objects.filter(pk=visit.product.pk)
    return Product.objects.all() if request.user.is_authenticated else public_products()


def for_readers(view: View) -> View:
    """Gives the view the product that its slug names. The anonymous cannot tell a closed one from none."""

    @open_to_widget
    @wraps(view)
    def checked(request: HttpRequest, slug: str, **kwargs: Any) -> HttpResponse:
        if product := readable_products(request).filter(slug=slug).first():
            return view(request, product, **kwargs)
        if request.user.is_authenticated:
            raise Http404
        return redirect_to_login(request.get_full_path())

    return checked


def has_account(request: HttpRequest) -> bool:
    """A stranger in the widget is a user too, but anyone can become another one."""
    return request.user.is_authenticated and not request.user.is_stranger
