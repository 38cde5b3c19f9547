from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from knowledge.models import Audience
from knowledge.retrieval import retrieve
from support import limits
from support.api.auth import caller
from support.api.inputs import ProductField, Route
from support.errors import Forbidden

MOST_RESULTS = 100


class RetrievalQuerySerializer(serializers.Serializer):
    product = ProductField()
    q = serializers.CharField(max_length=limits.MESSAGE_CHARACTERS)
    limit = serializers.IntegerField(min_value=1, max_value=MOST_RESULTS, default=5)
    audience = serializers.ChoiceField(
        Audience.values, default="public", help_text="Staff may pass `staff` to include staff-only articles."
    )


class HitSerializer(serializers.Serializer):
    key = serializers.CharField()
    title = serializers.CharField()
    problem_type = serializers.CharField()
    passage = serializers.CharField(
        help_text="The part of the body that matches best, under its headings and its table's header."
    )
    score = serializers.FloatField()
    confidence = serializers.FloatField(help_text="From 0 to 1, that this article is the right one.")


class RetrievalSerializer(serializers.Serializer):
    results = HitSerializer(many=True)


class Retrieve(Route):
    query_parameters = list(RetrievalQuerySerializer().fields)

    @extend_schema(parameters=[RetrievalQuerySerializer], responses=RetrievalSerializer)
    def get(self, request: Request) -> Response:
        """Search a product's validated articles as the AI does: one result for each article, best first."""
        asked = RetrievalQuerySerializer(data=request.query_params)
        asked.is_valid(raise_exception=True)
        given = asked.validated_data
        for_staff = given["audience"] == Audience.STAFF
        if for_staff and not caller(request).on_team:
            raise Forbidden("Only staff may search staff-only articles.")
        hits = retrieve(product=given["product"], query=given["q"], limit=given["limit"], for_staff=for_staff)
        return Response(RetrievalSerializer({"results": hits}).data)
