"""What a scan does: lend, return, renew, or count a use."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.generics import ListAPIView

from catalog.models import Copy
from circulation import scans
from circulation.api import shapes
from circulation.api.actions import Action, given_in_query
from circulation.models import Loan
from circulation.services.checkouts import Checkout, lend
from circulation.services.in_house import count_use
from circulation.services.renewals import renew
from circulation.services.returns import Return, check_in
from circulation.uses import used_copies
from library.core.api import FieldsMadeOnce
from library.core.roles import Permission


class ScanSerializer(shapes.BarcodeSerializer):
    branch = shapes.branch_by_name(help_text="Where it is scanned; the copy's own unless given.")


class CheckoutRequestSerializer(shapes.CardSerializer, ScanSerializer):
    take_over = serializers.BooleanField(
        required=False, help_text="End another reader's loan of this copy first."
    )
    overrides = shapes.OverrideSerializer(required=False)


class CheckoutSerializer(shapes.LoanSerializer):
    shortened_by = serializers.ChoiceField(["card", "term", "closing"], allow_null=True)

    class Meta(shapes.LoanSerializer.Meta):
        fields = [*shapes.LoanSerializer.Meta.fields, "shortened_by"]

    def to_representation(self, checkout: Any) -> dict[str, Any]:
        assert isinstance(checkout, Checkout)
        described = shapes.LoanSerializer(checkout.loan).data
        return {**described, "shortened_by": checkout.shortened_by}


class Checkouts(Action):
    """Lend a copy."""

    takes, serializer_class = CheckoutRequestSerializer, CheckoutSerializer
    success = status.HTTP_201_CREATED

    def act(self, card_number: str, barcode: str, **options: Any) -> Checkout:
        reader, copy = scans.reader_and_copy(card_number, barcode)
        self.concerns = reader.pk
        return lend(reader=reader, copy=copy, actor=self.actor, **options)


class ReturnRequestSerializer(ScanSerializer):
    returned_at = shapes.MomentField(required=False)
    book_drop = serializers.BooleanField(
        required=False, help_text="Count it as returned when the branch last closed."
    )
    found_by_library = serializers.BooleanField(
        required=False, help_text="A copy that was said to be returned has turned up here."
    )
    damage = shapes.amount(
        required=False, min_value=0, help_text="Send it for repair, and charge this, even 0."
    )


class ReturnSerializer(FieldsMadeOnce):
    barcode = serializers.CharField(source="copy.barcode")
    status = serializers.CharField(source="copy.status")
    returned_at = serializers.DateTimeField(source="loan.returned_at", allow_null=True)
    loan = serializers.IntegerField(source="loan.pk", allow_null=True)
    fine = shapes.total(source="ending.fine", allow_null=True)
    hold = serializers.IntegerField(source="route.hold.pk", allow_null=True)
    send_to = serializers.CharField(source="route.transfer.destination", allow_null=True)


class Returns(Action):
    """Take a copy back. Also receives a transfer, and sets a copy aside for a hold."""

    takes, serializer_class = ReturnRequestSerializer, ReturnSerializer

    def act(self, barcode: str, **options: Any) -> Return:
        copy = scans.copy_with(barcode, id_only=True)
        returned = check_in(copy=copy, actor=self.actor, **options)
        self.concerns = returned.loan.reader_id if returned.loan else None
        return returned


class RenewalRequestSerializer(shapes.BarcodeSerializer):
    overrides = shapes.OverrideSerializer(required=False)


class Renewals(Action):
    """Renew the loan of a copy."""

    takes, serializer_class = RenewalRequestSerializer, shapes.LoanSerializer

    def act(self, barcode: str, **options: Any) -> Loan:
        loan = scans.loan_of(scans.copy_with(barcode))
        self.concerns = loan.reader_id
        return renew(loan=loan, actor=self.actor, **options)


class UsesSerializer(serializers.Serializer):
    uses = serializers.IntegerField()


class UsedCopySerializer(shapes.ShelvedCopySerializer, UsesSerializer):
    pass


class UsesQuerySerializer(serializers.Serializer):
    first_day = shapes.day(default=None)
    last_day = shapes.day(default=None)
    branch = shapes.branch_by_name(default=None)


@extend_schema(parameters=[UsesQuerySerializer])
class UsedCopies(ListAPIView):
    """The copies that were used inside the library, the most used first."""

    permission, serializer_class = Permission.LEND, UsedCopySerializer

    def get_queryset(self) -> QuerySet[Copy]:
        return used_copies(**given_in_query(self.request, UsesQuerySerializer))


class InHouseUses(Action):
    """Count a use of a copy inside the library."""

    takes, serializer_class = ScanSerializer, UsesSerializer
    success = status.HTTP_201_CREATED

    def act(self, barcode: str, **options: Any) -> dict[str, int]:
        return {"uses": count_use(copy=scans.copy_with(barcode), actor=self.actor, **options)}
