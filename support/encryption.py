"""Encrypts stored secrets, so that a copy of the database alone does not reveal them."""

from base64 import urlsafe_b64encode

from allauth.mfa.adapter import DefaultMFAAdapter
from cryptography.fernet import Fernet, InvalidToken
from django.core.exceptions import ValidationError
from django.utils.crypto import salted_hmac


class MFAAdapter(DefaultMFAAdapter):
    """allauth passes it each authenticator app's secret and each seed of recovery codes."""

    def encrypt(self, text: str) -> str:
        return _cipher().encrypt(text.encode()).decode()

    def decrypt(self, encrypted_text: str) -> str:
        try:
            return _cipher().decrypt(encrypted_text).decode()
        except InvalidToken:
            raise ValidationError(
                "Your code cannot be checked, because this desk's SECRET_KEY has changed since you set up "
                "your app. Ask an admin to put the key back, or to reset your two-factor sign-in."
            ) from None


def _cipher() -> Fernet:
    """The cipher is made for each use, because a restore migrates under the backup's SECRET_KEY."""
    key = salted_hmac("support.encryption", "two-factor secrets", algorithm="sha256").digest()
    return Fernet(urlsafe_b64encode(key))
