"""A title's generated cover and its link. A page has dozens, and a template is slow to draw one."""

from html import escape

from django import template
from django.utils.safestring import SafeString

from catalog.models import Title
from library.core.addresses import address_of
from library.core.text import shortened

register = template.Library()


@register.filter
def cover(title: Title) -> SafeString:
    name, author = escape(shortened(str(title), 60)), escape(shortened(title.author, 28))
    return SafeString(
        f'<div class="cover cover-{title.pk % 10}" aria-hidden="true">'
        f"<b>{name}</b><i>{author}</i></div>"
    )


@register.filter
def linked_cover(title: Title) -> SafeString:
    """As it stands on a shelf, with its name beneath."""
    name = f'<span class="shelf-title">{escape(str(title))}</span>'
    return SafeString(f'<a href="{title_url(title)}">{cover(title)}{name}</a>')


@register.filter
def title_url(title: Title) -> str:
    return address_of("title", title.pk)
