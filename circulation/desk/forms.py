from datetime import datetime

from django import forms
from django.core.exceptions import ObjectDoesNotExist
from django.db.models import Model
from django.http import QueryDict
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from catalog.models import Copy
from circulation.models import Mode
from circulation.services.overrides import OVERRIDABLE, Overrides
from library.core.models import Branch
from library.core.prepared import row_of
from readers.models import Reader


class RowField(forms.Field):
    """A row by its id. `ModelChoiceField` would copy and compile its queryset for each scan."""

    def __init__(self, model: type[Model], *joined: str, required: bool = False) -> None:
        super().__init__(required=required)
        self.model, self.joined = model, joined

    def to_python(self, value: object) -> Model | None:
        if value in self.empty_values:
            return None
        try:
            return row_of(self.model, int(str(value)), *self.joined)
        except (ValueError, ObjectDoesNotExist):
            return self.when_missing()

    def when_missing(self) -> Model | None:
        message = forms.ModelChoiceField.default_error_messages["invalid_choice"]
        raise forms.ValidationError(message, code="invalid_choice")


class ReaderField(RowField):
    def when_missing(self) -> None:
        """A page may still name a reader who has since been merged away. That is nobody."""


class ScanForm(forms.Form):
    """One scan, or one press of a button. The page holds the desk's state and sends it along."""

    key = forms.CharField(max_length=100)
    mode = forms.ChoiceField(choices=Mode)
    branch = RowField(Branch, required=True)
    reader = ReaderField(Reader, "reader_type")
    code = forms.CharField(label=_("Scan"), max_length=254, required=False)
    # A button names its copy, so that its barcode is never taken for a card.
    copy = RowField(Copy, "title")
    renew_all = forms.BooleanField(required=False)
    take_over = forms.BooleanField(required=False)
    lift = forms.MultipleChoiceField(choices=[(c, c) for c in OVERRIDABLE], required=False)
    reason = forms.CharField(label=_("Reason"), max_length=300, required=False)
    returned_at = forms.DateTimeField(label=_("Returned at"), required=False)
    found_by_library = forms.BooleanField(required=False)
    damaged = forms.BooleanField(required=False)
    damage = forms.DecimalField(
        label=_("Charge"), min_value=0, max_digits=10, decimal_places=2, required=False
    )

    # Given for a scan that has waited for the server. Nobody may be there to see it refused.
    scanned_at = forms.DateTimeField(label=_("Scanned at"), required=False)
    # Given once the server has failed on it again and again.
    has_failed = forms.BooleanField(required=False)

    def __init__(self, data: QueryDict) -> None:
        """Nothing changes the fields, so every scan can share them instead of copying them."""
        vars(self)["base_fields"] = {}
        super().__init__(data)
        self.fields = ScanForm.base_fields

    def clean_scanned_at(self) -> datetime | None:
        scanned_at = self.cleaned_data["scanned_at"]
        return scanned_at and min(scanned_at, timezone.now())

    @property
    def can_only_be_listed(self) -> bool:
        """Whether it is a late scan that cannot be tried. Nobody can make it again."""
        is_valid, given = self.is_valid(), self.cleaned_data
        is_late = all(given.get(name) for name in ("key", "mode", "scanned_at"))
        return is_late and (given["has_failed"] or not is_valid)

    @property
    def overrides(self) -> Overrides:
        return Overrides(frozenset(self.cleaned_data["lift"]), self.cleaned_data["reason"])
