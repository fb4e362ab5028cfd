"""Words that a job stores in English, translated when a page shows them: `{{ step|translated }}`.

A job does not know who will look at it, and the engine imports no Django.
"""

import re

from django import template
from django.utils.translation import gettext, gettext_noop

register = template.Library()

STEPS = [
    gettext_noop("Copying the model files"),
    gettext_noop("Copying the records"),
    gettext_noop("Encoding titles"),
    gettext_noop("Finding related titles"),
    gettext_noop("Learning to rank for borrowers"),
    gettext_noop("Learning to rank for new readers"),
    gettext_noop("Leaving one out: %(model)s"),
    gettext_noop("Loading the text model"),
    gettext_noop("Making each reader's list"),
    gettext_noop("Measuring %(model)s"),
    gettext_noop("Predicting ratings"),
    gettext_noop("Reading the catalogue"),
    gettext_noop("Reading the library"),
    gettext_noop("Replaying past loans"),
    gettext_noop("Taking a snapshot"),
    gettext_noop("Training the fused list"),
    gettext_noop("Training %(model)s"),
    gettext_noop("Trying %(model)s"),
    gettext_noop("Waiting for the model files to settle"),
]
MODELS = [
    gettext_noop("Average rating"),
    gettext_noop("Cold-start DNN"),
    gettext_noop("DNN on ids alone"),
    gettext_noop("Interest and user CF"),
    gettext_noop("Item kNN"),
    gettext_noop("Multi-feature DNN"),
    gettext_noop("Popularity"),
    gettext_noop("Similar readers"),
    gettext_noop("User CF"),
]
IMPORTED = [
    gettext_noop("Balances"),
    gettext_noop("Copies"),
    gettext_noop("Holds"),
    gettext_noop("Loans"),
    gettext_noop("Readers"),
    gettext_noop("Scans"),
    gettext_noop("Titles"),
]
ERRORS = [
    gettext_noop("Interrupted."),
    gettext_noop("The database was not available."),
    gettext_noop("The disk is full, or cannot be written to."),
    gettext_noop("The mail server cannot be reached (%(cause)s)."),
    gettext_noop("The mail server did not take the message (%(cause)s)."),
    gettext_noop("The mail server refused the message (%(cause)s)."),
    gettext_noop("The model files keep changing. Try again when training has ended."),
    gettext_noop("The worker stopped every time that it ran this job. It may be out of memory."),
    gettext_noop(
        "There are too few loans to compare the models. It takes %(fewest)s readers "
        "who borrowed before the held-out loans and took a new title during them. "
        "This library's %(loans)s loans give %(readers)s."
    ),
]
_PATTERNS = {
    message: re.sub(r"%\\\((\w+)\\\)s", r"(?P<\1>.{1,100})", re.escape(message))
    for message in STEPS + MODELS + IMPORTED + ERRORS
}


@register.filter
def translated(text: str) -> str:
    """Text that is not listed here, such as a crash's own message, stays as it is."""
    for message, pattern in _PATTERNS.items():
        if match := re.fullmatch(pattern, text):
            parts = {name: translated(part) for name, part in match.groupdict().items()}
            return gettext(message) % parts
    return text
