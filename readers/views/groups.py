"""Colleges and reader types."""

from django.contrib import messages
from django.db.models import Func, IntegerField, OuterRef, QuerySet
from django.forms import modelform_factory
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from library.core.access import SignedInRequest, requires
from library.core.errors import Refused
from library.core.roles import Permission
from readers.models import College, NamedGroup, Reader, ReaderType
from readers.services import delete_group, save_group


@requires(Permission.ADMINISTER)
def overview(request: SignedInRequest) -> HttpResponse:
    tables = [
        (_("Colleges"), "readers:college", _with_sizes(College, "college")),
        (_("Reader types"), "readers:type", _with_sizes(ReaderType, "reader_type")),
    ]
    return render(request, "readers/groups.html", {"tables": tables})


def _with_sizes(model: type[NamedGroup], field: str) -> QuerySet[NamedGroup]:
    """Counted along the index, which is several times quicker than a join."""
    members = Reader.objects.filter(**{field: OuterRef("pk")})
    size = members.values(size=Func(template="COUNT(*)", output_field=IntegerField()))
    return model._default_manager.annotate(size=size).order_by("name")


@requires(Permission.ADMINISTER)
def edit(request: SignedInRequest, model: type[NamedGroup], pk: int | None = None) -> HttpResponse:
    group = get_object_or_404(model, pk=pk) if pk is not None else None
    form = modelform_factory(model, fields=["name"])(request.POST or None, instance=group)
    if group and "delete" in request.POST:
        try:
            delete_group(group=group, actor=request.user)
        except Refused as refused:
            messages.error(request, str(refused))
        return redirect("readers:groups")
    if form.is_valid():
        save_group(group=form.instance, actor=request.user)
        return redirect("readers:groups")
    context = {
        "form": form,
        "group": group,
        "kind": _("College") if model is College else _("Reader type"),
    }
    return render(request, "readers/group.html", context)
