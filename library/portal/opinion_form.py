"""`{% opinion_form title layout opinion %}`: the buttons that save, rate and dismiss a title."""

from functools import lru_cache
from html import escape
from typing import Any

from django import template
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.utils.translation import get_language

from catalog.models import Title
from library.core.addresses import address_of
from library.core.text import shortened
from recommender.models import Opinion

register = template.Library()


@register.simple_tag(takes_context=True)
def opinion_form(
    context: template.Context,
    title: Title,
    layout: str,
    opinion: Opinion | None = None,
    pressed: dict[str, Any] | None = None,
) -> SafeString:
    """`layout` is "card" on a shelf, "stars" in the history, or "page". The answer replaces it."""
    said = (opinion.saved, opinion.stars, opinion.dismissed) if opinion else (False, None, False)
    pressed_stars = pressed["stars"] if pressed else None
    buttons = _buttons(get_language(), layout, *said, bool(pressed), pressed_stars)
    address = address_of("opinion", title.pk)
    return SafeString(
        f'<form class="opinion opinion-{escape(layout)} d-print-none" method="post" '
        f'action="{address}" hx-post="{address}" hx-swap="outerHTML" '
        f'aria-label="{escape(shortened(str(title), 80))}">'
        f'<input type="hidden" name="csrfmiddlewaretoken" value="{context["csrf_token"]}">'
        f"{buttons}</form>"
    )


@lru_cache(maxsize=512)
def _buttons(
    language: str,
    layout: str,
    saved: bool,
    stars: int | None,
    dismissed: bool,
    pressed: bool,
    pressed_stars: int | None,
) -> str:
    """The same for every title, so each kind is drawn once."""
    context = {
        "layout": layout,
        "opinion": {"saved": saved, "stars": stars, "dismissed": dismissed},
        "pressed": {"stars": pressed_stars} if pressed else None,
    }
    return render_to_string("portal/opinion_buttons.html", context)
