from django import template
from django.urls import reverse
from django.utils.html import format_html

from support.models import Logo, Product

register = template.Library()


@register.simple_tag
def brand_stylesheet(product: Product) -> str:
    """It belongs after tokens.css, which it overrides."""
    if not product.colour:
        return ""
    address = reverse("brand:stylesheet", args=[product.slug], query={"v": product.colour[1:]})
    return format_html('<link rel="stylesheet" href="{}">', address)


@register.simple_tag
def logo_url(product: Product) -> str:
    digest = Logo.objects.filter(product=product).values_list("digest", flat=True).first()
    return reverse("brand:logo", args=[product.slug], query={"v": digest}) if digest else ""


@register.simple_tag
def brand_logo(product: Product) -> str:
    """It has no text of its own, since the product's name stands beside it."""
    address = logo_url(product)
    return format_html('<img class="brand-logo" src="{}" alt="">', address) if address else ""
