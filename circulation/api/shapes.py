"""What the API says of loans, holds and copies, and the fields that many requests share."""

from datetime import date, datetime
from typing import Any

from rest_framework import serializers

from circulation.models import Hold, Loan
from circulation.models.calendars import BELIEVABLE_DAY
from circulation.services.overrides import OVERRIDABLE, Overrides
from library.core.api import FieldsMadeOnce
from library.core.models import Branch


def amount(**options: Any) -> serializers.DecimalField:
    return serializers.DecimalField(max_digits=10, decimal_places=2, **options)


def total(**options: Any) -> serializers.DecimalField:
    return serializers.DecimalField(max_digits=None, decimal_places=2, **options)


class NameField(serializers.SlugRelatedField):
    """A row, given by its name. The name is checked as text first: PostgreSQL takes no NUL."""

    def __init__(self, **options: Any) -> None:
        super().__init__(slug_field="name", **options)

    def to_internal_value(self, data: Any) -> Any:
        return super().to_internal_value(serializers.CharField().run_validation(data))


def branch_by_name(**options: Any) -> NameField:
    if "default" not in options:
        options.setdefault("required", False)
    return NameField(queryset=Branch.objects.all(), **options)


def day(**options: Any) -> serializers.DateField:
    return serializers.DateField(validators=BELIEVABLE_DAY, **options)


class MomentField(serializers.DateTimeField):
    """A time with no zone is the library's."""

    def enforce_timezone(self, value: datetime) -> datetime:
        if not date(1900, 1, 1) <= value.date() <= date(2200, 1, 1):
            self.fail("overflow")
        return super().enforce_timezone(value)


class BarcodeSerializer(FieldsMadeOnce):
    barcode = serializers.CharField(max_length=200)


class CardSerializer(serializers.Serializer):
    card_number = serializers.CharField(max_length=200)


class OverrideSerializer(serializers.Serializer):
    codes = serializers.MultipleChoiceField(choices=sorted(OVERRIDABLE))
    reason = serializers.CharField(max_length=300)

    def to_internal_value(self, data: Any) -> Any:
        given = super().to_internal_value(data)
        return Overrides(frozenset(given["codes"]), given["reason"])


class ShelvedCopySerializer(serializers.Serializer):
    barcode = serializers.CharField()
    record_id = serializers.CharField(source="title.record_id")
    title = serializers.CharField()
    volume = serializers.CharField()
    location = serializers.CharField()
    call_number = serializers.CharField()
    status = serializers.CharField()


class LoanSerializer(FieldsMadeOnce, serializers.ModelSerializer):
    record_id = serializers.CharField(source="title.record_id")
    title = serializers.CharField()
    barcode = serializers.CharField(source="copy.barcode", allow_null=True)
    overdue = serializers.BooleanField(source="is_overdue")

    class Meta:
        model = Loan
        fields = [
            "id",
            "record_id",
            "title",
            "barcode",
            "state",
            "borrowed_at",
            "due_at",
            "returned_at",
            "recalled_at",
            "renewals",
            "overdue",
            "rule",
        ]


class HoldSerializer(serializers.ModelSerializer):
    record_id = serializers.CharField(source="title.record_id")
    title = serializers.CharField()
    wanted_barcode = serializers.CharField(source="wanted_copy.barcode", allow_null=True)
    barcode = serializers.CharField(source="copy.barcode", allow_null=True)
    pickup_branch = serializers.CharField()
    place = serializers.SerializerMethodField()

    class Meta:
        model = Hold
        fields = [
            "id",
            "record_id",
            "title",
            "volume",
            "wanted_barcode",
            "reader",
            "state",
            "place",
            "is_recall",
            "paused",
            "resumes_on",
            "not_needed_after",
            "pickup_branch",
            "barcode",
            "pickup_by",
            "placed_at",
        ]

    def get_place(self, hold: Any) -> int | None:
        """In the queue, from 1."""
        return (hold.ahead or 0) + 1 if hold.state == Hold.State.WAITING else None
