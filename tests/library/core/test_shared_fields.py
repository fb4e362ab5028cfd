"""Serializers that share their fields between requests."""

from django.utils import translation
from rest_framework import serializers

from library.core.api import FieldsMadeOnce


class Shared(FieldsMadeOnce):
    code = serializers.CharField(max_length=1)


class Plain(serializers.Serializer):
    code = serializers.CharField(max_length=1)


def test_a_mistake_is_worded_in_each_callers_language():
    for language in ("zh-hans", "en", "zh-hans"):
        with translation.override(language):
            shared, plain = Shared(data={"code": "long"}), Plain(data={"code": "long"})
            assert not shared.is_valid() and not plain.is_valid()
            assert shared.errors == plain.errors
