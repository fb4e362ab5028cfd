"""Clearance, for the registrar's system. It is told counts and amounts, and never a title."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView, RetrieveAPIView

from circulation import scans
from circulation.api.actions import AboutReader, Action, given_in_query
from circulation.api.shapes import total
from circulation.refusals import refused
from circulation.services import clearance
from circulation.services.clearance import Leaver
from library.core import audit
from library.core.api import caller
from library.core.roles import Permission
from library.staff.year.api.bulk import BulkAction
from library.staff.year.api.shapes import CohortSerializer, PreviewSerializer
from readers.cohorts import Cohort, ids_of
from readers.models import Reader


class ClearanceSerializer(serializers.Serializer):
    reader = serializers.IntegerField(source="reader.pk")
    campus_id = serializers.CharField(source="reader.campus_id")
    clear = serializers.BooleanField(source="is_clear")
    out = serializers.SerializerMethodField()
    owed = total(source="debt")
    credit = total()
    holds = serializers.SerializerMethodField()
    certificate = serializers.IntegerField(source="certificate.pk", allow_null=True)
    closed_at = serializers.DateTimeField(source="certificate.at", allow_null=True)

    def get_out(self, leaver: Leaver) -> int:
        return len(leaver.out)

    def get_holds(self, leaver: Leaver) -> int:
        return len(leaver.holds)


class WhoSerializer(serializers.Serializer):
    campus_id = serializers.CharField(max_length=200, required=False)
    card_number = serializers.CharField(max_length=200, required=False)

    def validate(self, attrs: dict[str, str]) -> dict[str, str]:
        if len(attrs) != 1:
            raise serializers.ValidationError("Give either campus_id or card_number.")
        return attrs


class LookUp(Action):
    """Whether one person is clear. It is a POST to keep their id out of URLs."""

    permission = Permission.MANAGE_READERS
    takes, serializer_class = WhoSerializer, ClearanceSerializer

    def act(self, campus_id: str = "", card_number: str = "") -> Leaver:
        found = list(Reader.objects.with_campus_id(campus_id)[:2]) if campus_id else []
        if campus_id and len(found) != 1:
            raise refused("shared_campus_id" if found else "unknown_campus_id")
        reader = found[0] if found else scans.reader_with(card_number)
        self.concerns = reader.pk
        audit.record(self.actor, "reader.viewed", reader_id=reader.pk)
        return clearance.leaver(reader)


class OneReader(AboutReader, Action, RetrieveAPIView):
    """A reader's clearance. A POST closes the account, if it is clear, and cancels its holds."""

    permission, serializer_class = Permission.MANAGE_READERS, ClearanceSerializer

    def get_object(self) -> Leaver:
        reader = self.reader()
        audit.record(self.actor, "reader.viewed", reader_id=reader.pk)
        return clearance.leaver(reader)

    def act(self) -> Leaver:
        reader = self.reader()
        self.concerns = reader.pk
        audit.record_viewed(self.actor, reader.pk)
        return clearance.close_account(reader=reader, actor=self.actor)


@extend_schema(parameters=[CohortSerializer])
class WholeYear(ListAPIView):
    """The clearance of each reader in a cohort."""

    permission, serializer_class = Permission.MANAGE_READERS, ClearanceSerializer
    queryset = Reader.objects.none()

    def get_queryset(self) -> QuerySet[Reader]:
        return given_in_query(self.request, CohortSerializer)["cohort"].readers()

    def paginate_queryset(self, queryset: Any) -> list[Any]:
        found = clearance.leavers(super().paginate_queryset(queryset) or [])
        audit.record(caller(self.request), "clearance.listed", readers=len(found))
        audit.record_listed(caller(self.request), (each.reader.pk for each in found))
        return found


class ClosingRequestSerializer(CohortSerializer, PreviewSerializer):
    pass


class ClosingSerializer(PreviewSerializer):
    clear = serializers.IntegerField(help_text="The accounts that this request closes.")
    not_clear = serializers.IntegerField()
    closed = serializers.IntegerField(help_text="Before this request.")
    holds_to_cancel = serializers.IntegerField()
    out = serializers.IntegerField()
    owed = total()


class CloseYear(BulkAction):
    """Close the accounts in a cohort that are clear, and cancel their holds."""

    takes, serializer_class = ClosingRequestSerializer, ClosingSerializer

    def act(self, cohort: Cohort, preview: bool) -> dict[str, Any]:
        counts = clearance.count_leavers(clearance.whole_year(cohort.readers().only("is_active")))
        if not preview:
            ids = ids_of(cohort.readers())
            counts["clear"] = clearance.close_accounts(ids=ids, actor=self.actor)
        return {"preview": preview, **counts}
