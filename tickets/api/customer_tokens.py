"""The route by which a product's server gets a token for one of its users, to build its own support pages."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from support.actions import issue_customer_token
from support.api.auth import caller
from support.api.inputs import Input, Route, read_input
from support.visits.identity import NAME_CHARACTERS, is_address
from tickets import access


class CustomerSerializer(Input):
    email = serializers.EmailField(max_length=254, help_text="The customer is created if it is new.")
    name = serializers.CharField(
        max_length=NAME_CHARACTERS,
        required=False,
        allow_blank=True,
        allow_null=True,
        help_text="It is kept unless the customer already has one.",
    )

    def validate_email(self, email: str) -> str:
        if not is_address(email):
            raise serializers.ValidationError("Enter a valid email address.")
        return email


class CustomerTokenSerializer(serializers.Serializer):
    token = serializers.CharField(help_text="It is shown only this once.")
    expires_at = serializers.DateTimeField()


class CustomerTokens(Route):
    @extend_schema(
        summary="Make a short-lived token for a customer",
        request=CustomerSerializer,
        responses={201: CustomerTokenSerializer},
    )
    def post(self, request: Request) -> Response:
        """Admins only. The token lasts an hour. An address that is the team's or deactivated gets none."""
        user = caller(request)
        access.require_admin(user)
        given = read_input(request, CustomerSerializer)
        token, expiry = issue_customer_token(actor=user, email=given["email"], name=given.get("name") or "")
        answer = CustomerTokenSerializer({"token": token, "expires_at": expiry}).data
        return Response(answer, status=status.HTTP_201_CREATED, headers={"Cache-Control": "no-store"})
