from django import template

from tickets import access

register = template.Library()
register.simple_tag(access.receipts)
