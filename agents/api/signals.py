"""The route by which a product says that something has changed in a customer's account."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from agents.diagnosis.watches.actions import signal
from support.api.auth import caller
from support.api.inputs import Input, ProductField, Route, read_input
from tickets import access


class SignalSerializer(Input):
    product = ProductField()
    customer = serializers.EmailField(max_length=254, help_text="Their address, in any letter case.")


class Signals(Route):
    @extend_schema(
        summary="Run a customer's watched checks now", request=SignalSerializer, responses={202: None}
    )
    def post(self, request: Request) -> Response:
        """Staff only. The answer is the same for an address that the desk does not know."""
        user = caller(request)
        access.require_team(user)  # This comes before the input, whose errors would name the products.
        signal(actor=user, **read_input(request, SignalSerializer))
        return Response(status=status.HTTP_202_ACCEPTED)
