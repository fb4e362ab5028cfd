"""Finding the rule for a loan, and changing the rules."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from operator import attrgetter

from django.db import IntegrityError, transaction
from django.db.models import Case, Exists, OuterRef, Q, QuerySet, When
from django.utils.translation import gettext as _

from catalog.models import Copy
from circulation.models import Course, Reserve, Rule
from library.core import audit, clock
from library.core.errors import Refused
from library.core.models import Actor
from library.core.prepared import prepared
from readers.models import Reader, ReaderType


@prepared
def _rules_in_reach(
    branch_ids: Collection[int], reader_type_id: int | None, *, for_anybody: bool
) -> QuerySet[Rule]:
    rules = Rule.objects.in_force().filter(Q(branch=None) | Q(branch__in=branch_ids))
    if not for_anybody:
        rules = rules.filter(Q(reader_type=None) | Q(reader_type=reader_type_id))
    return rules.order_by("pk")


@prepared
def _reserves(copy_ids: Collection[int], day: date) -> QuerySet[Reserve, tuple[int, int]]:
    in_term = Q(course__term__first_day__lte=day, course__term__last_day__gte=day)
    reserves = Reserve.objects.filter(in_term, copy__in=copy_ids)
    return reserves.values_list("copy_id", "course__rule_id")


class RuleBook:
    """The rules that could apply to these copies, read once."""

    def __init__(self, copies: Iterable[Copy], only_for: Reader | None = None) -> None:
        self._copies = list(copies)
        rules = _rules_in_reach(
            [copy.branch_id for copy in self._copies if copy.branch_id],
            only_for.reader_type_id if only_for else None,
            for_anybody=only_for is None,
        )
        self._rules = sorted(rules, key=attrgetter("scope"), reverse=True)

    @cached_property
    def _reserved(self) -> set[tuple[int, int]]:
        """Each copy that is on reserve today, with its course's rule."""
        ids = [copy.pk for copy in self._copies if copy.pk]
        return set(_reserves(ids, clock.today())) if ids else set()

    def fitting(self, reader_type_id: int | None, copy: Copy) -> list[Rule]:
        """The winner first, and the default rule last."""
        return [
            rule
            for rule in self._rules
            if rule.branch_id in (None, copy.branch_id)
            and rule.reader_type_id in (None, reader_type_id)
            and rule.item_type_id in (None, copy.item_type_id)
            and (not rule.for_reserves or (copy.pk, rule.pk) in self._reserved)
        ]

    def rule_for(self, reader: Reader, copy: Copy) -> Rule:
        return self.fitting(reader.reader_type_id, copy)[0]


def rule_for(reader: Reader, copy: Copy) -> Rule:
    """A course reserve outranks the copy's branch, which outranks reader type, then item type."""
    return RuleBook([copy], reader).rule_for(reader, copy)


def general_rule_for(reader: Reader) -> Rule:
    """The rule that applies where nothing is known about the copy."""
    return RuleBook([], reader).rule_for(reader, Copy())


def is_lent_to_somebody() -> Exists:
    """A condition on copies: for some type of reader, a rule that lends wins. Reserves pass."""
    same_readers = Q(reader_type=None) | Q(reader_type=OuterRef("reader_type"))
    barring = _fitting(OuterRef(OuterRef("branch")), OuterRef(OuterRef("item_type"))).filter(
        same_readers, Q(rank__gt=OuterRef("rank")), lendable=False
    )
    lending = _fitting(OuterRef("branch"), OuterRef("item_type")).filter(lendable=True)
    return Exists(lending.filter(~Exists(barring)))


def _fitting(branch: OuterRef, item_type: OuterRef) -> QuerySet[Rule]:
    """Each with a `rank` that orders them as their `scope` does."""
    first, second, third = (
        Case(When(**{f"{part}__isnull": False}, then=weight), default=0)
        for part, weight in (("branch", 4), ("reader_type", 2), ("item_type", 1))
    )
    rules = Rule.objects.in_force().filter(
        Q(branch=None) | Q(branch=branch),
        Q(item_type=None) | Q(item_type=item_type),
        for_reserves=False,
    )
    return rules.annotate(rank=first + second + third)


@dataclass(frozen=True)
class Ranked:
    rule: Rule
    why: str


def explain(reader_type: ReaderType | None, copy: Copy) -> list[Ranked]:
    """Every rule that fits, the winner first, each with the reason for its place."""
    winner, *losers = RuleBook([copy]).fitting(reader_type.pk if reader_type else None, copy)
    outranked = {
        "course_reserve": _("A course reserve outranks every other rule."),
        "branch": _("It does not name the branch, which outranks reader type and item type."),
        "reader_type": _("It does not name the reader type, which outranks item type."),
        "item_type": _("It does not name the item type."),
        "": _("Another course has the copy on reserve under an older rule."),
    }
    wins = _("It is the most specific rule that fits.") if losers else _("No other rule fits.")
    reasons = [Ranked(rule, outranked[winner.scope.deciding_part(rule.scope)]) for rule in losers]
    return [Ranked(winner, wins), *reasons]


@transaction.atomic
def save_rule(*, rule: Rule, actor: Actor) -> Rule:
    """Add a rule, or put a new version in place of a saved one. Running loans keep the old."""
    old = _retire(rule) if rule.pk else None
    if old and old.is_default and not rule.is_default:
        raise Refused.because("default_rule", _("The default rule must fit every loan."))
    if rule.for_reserves and any(rule.scope[1:]):
        message = _("A rule for course reserves cannot also name a branch or a type.")
        raise Refused.because("reserve_rule_scope", message)
    if old and not rule.for_reserves:
        _require_no_course(old)
    rule.pk, rule._state.adding = None, True
    try:
        rule.save()
    except IntegrityError:
        message = _("There is already a rule for this branch, reader type and item type.")
        raise Refused.because("rule_exists", message) from None
    if old:
        Course.objects.filter(rule=old).update(rule=rule)
    audit.record(actor, "rule.saved", rule, replaces=old and old.pk)
    return rule


@transaction.atomic
def remove_rule(*, rule: Rule, actor: Actor) -> None:
    old = _retire(rule)
    if old.is_default:
        raise Refused.because("default_rule", _("The default rule cannot be removed."))
    _require_no_course(old)
    audit.record(actor, "rule.removed", old)


def _retire(rule: Rule) -> Rule:
    if not Rule.objects.in_force().filter(pk=rule.pk).update(retired=True):
        raise Refused.because("rule_changed", _("Someone has just changed this rule. Look again."))
    return Rule.objects.get(pk=rule.pk)


def _require_no_course(rule: Rule) -> None:
    if rule.courses.exists():
        raise Refused.because("in_use", _("A course still lends its reserves under this rule."))
