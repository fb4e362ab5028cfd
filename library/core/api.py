"""What every API view shares: tokens, permissions, paging and refusals."""

import re
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from typing import Any, cast

from django.conf import settings
from django.utils.translation import get_language
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework import serializers, status
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed, ParseError
from rest_framework.pagination import LimitOffsetPagination
from rest_framework.parsers import JSONParser
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from library.core.access import bearer_of, bearer_token
from library.core.errors import Refused
from library.core.models import User

MAX_OFFSET = 100_000_000
MAX_NESTING = 20
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class BearerTokenAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate(self, request: Request) -> tuple[User, None] | None:
        if bearer_token(request) is None:
            return None
        if user := bearer_of(request._request):
            return user, None
        raise AuthenticationFailed("This token is not valid.")


class BearerTokenScheme(OpenApiAuthenticationExtension):
    target_class = BearerTokenAuthentication
    name = "token"
    priority = 1

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class HasViewPermission(BasePermission):
    """Asks for the view's `permission`. A public view sets `permission_classes = []`."""

    def has_permission(self, request: Request, view: Any) -> bool:
        return isinstance(request.user, User) and request.user.may(view.permission)


def caller(request: Request) -> User:
    """The user of a request that has passed `HasViewPermission`."""
    return cast(User, request.user)


class ShallowJSONParser(JSONParser):
    """Refuses what later code would crash on: deep nesting, and text that no database takes."""

    def parse(self, *args: Any, **kwargs: Any) -> Any:
        try:
            parsed = super().parse(*args, **kwargs)
            _check(parsed, MAX_NESTING)
        except RecursionError:
            raise ParseError(f"JSON may be nested {MAX_NESTING} levels deep at most.") from None
        return parsed


def _check(value: object, levels_left: int) -> None:
    if isinstance(value, str) and _UNSTORABLE.search(value):
        raise ParseError("Text may not hold a null character or a lone surrogate.")
    if isinstance(value, dict | list):
        if not levels_left:
            raise RecursionError
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            _check(part, levels_left - 1)


class NextLinkPagination(LimitOffsetPagination):
    """`{"results": [...], "next": URL}`, with no count to pay for."""

    default_limit = 50
    max_limit = 500

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        limit = self.get_limit(request) or self.default_limit
        offset = min(self.get_offset(request), MAX_OFFSET)
        rows = list(queryset[offset : offset + limit + 1])
        self.next_url = None
        if len(rows) > limit:
            # Behind a proxy the request says `http`, and the token would follow it in clear.
            url = request.build_absolute_uri(settings.PUBLIC_URL + request.get_full_path())
            self.next_url = replace_query_param(url, self.offset_query_param, offset + limit)
        return rows[:limit]

    def get_paginated_response(self, data: Sequence[Any]) -> Response:
        return Response({"results": data, "next": self.next_url})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        link = {"type": "string", "format": "uri", "nullable": True}
        properties = {"results": schema, "next": link}
        return {"type": "object", "required": list(properties), "properties": properties}


class FieldsMadeOnce(serializers.Serializer):
    """Making the fields costs more than using them. They get no context and are never partial."""

    @property
    def fields(self) -> Any:
        return _fields_of(type(self), get_language())


@cache
def _fields_of(shape: type[FieldsMadeOnce], language: str) -> Any:
    """For each language, since a field's validators keep the first wording of their messages."""
    return super(FieldsMadeOnce, shape()).fields


class RefusalSerializer(serializers.Serializer):
    code = serializers.CharField()
    message = serializers.CharField()


class RefusalsSerializer(serializers.Serializer):
    """The body of a 409."""

    refusals = RefusalSerializer(many=True)


def answer_refusals(error: Exception, context: dict[str, Any]) -> Response | None:
    # DRF's views import this module while they load.
    from rest_framework.views import exception_handler

    if isinstance(error, Refused):
        refusals = [asdict(refusal) for refusal in error.refusals]
        return Response({"refusals": refusals}, status.HTTP_409_CONFLICT)
    return exception_handler(error, context)
