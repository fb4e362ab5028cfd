"""How much each copy was read inside the library."""

from datetime import date

from django.db.models import Count, QuerySet

from catalog.models import Copy
from circulation.models import InHouseUse
from library.core.models import Branch


def used_copies(
    first_day: date | None, last_day: date | None, branch: Branch | None
) -> QuerySet[Copy]:
    """The most used first, each with `uses`. Both days count."""
    given = {"local_date__gte": first_day, "local_date__lte": last_day, "branch": branch}
    wanted = {f"in_house_uses__{name}": value for name, value in given.items() if value}
    used = Copy.objects.filter(pk__in=InHouseUse.objects.values("copy"))  # or SQLite tries them all
    copies = used.filter(in_house_uses__isnull=False, **wanted).prefetch_related("title")
    return copies.annotate(uses=Count("in_house_uses")).order_by("-uses", "pk")
