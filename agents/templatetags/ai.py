"""The AI's parts of the desk, the portal and Admin."""

from django import template

register = template.Library()
