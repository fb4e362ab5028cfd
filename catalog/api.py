"""The public list and search of titles."""

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from catalog.demand import count_missed_search
from catalog.holdings import with_holdings
from catalog.lookups import titles_in_order
from catalog.models import Title
from catalog.search import search
from library.core.api import NextLinkPagination


class TitleSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="title.pk")
    record_id = serializers.CharField(source="title.record_id")
    title = serializers.CharField(source="title.title")
    author = serializers.CharField(source="title.author")
    isbn = serializers.CharField(source="title.isbn")
    publisher = serializers.CharField(source="title.publisher")
    year = serializers.IntegerField(source="title.year", allow_null=True)
    language = serializers.CharField(source="title.language")
    subjects = serializers.CharField(source="title.subjects")
    class_number = serializers.CharField(source="title.class_number")
    url = serializers.CharField(source="title.url")
    copies = serializers.IntegerField()
    available = serializers.IntegerField(help_text="Copies that can be borrowed now.")


class Titles(generics.ListAPIView):
    authentication_classes = []
    permission_classes = []
    serializer_class = TitleSerializer

    @extend_schema(parameters=[OpenApiParameter("q", description="As in the search box.")])
    def get(self, request: Request) -> Response:
        """The best matches first or, without `q`, every title in the order it was added."""
        pages = NextLinkPagination()
        if typed := request.query_params.get("q", "").strip():
            results = search(typed)
            titles = titles_in_order(pages.paginate_queryset(results.title_ids, request))
            if results.found_nothing and not pages.get_offset(request):
                count_missed_search(typed)
        else:
            current = Title.objects.filter(withdrawn_on=None).order_by("pk")
            titles = pages.paginate_queryset(current, request)
        return pages.get_paginated_response(
            list(TitleSerializer(with_holdings(titles), many=True).data)
        )
