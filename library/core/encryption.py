"""Encrypted text for personal data, and the keyed hashes by which it is looked up."""

import os
import re
from base64 import b64decode, b64encode
from contextlib import suppress
from functools import cache
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.hmac import HMAC
from django import forms
from django.db import models

from library.core.errors import LibraryError
from library.core.keys import keyring, reread_keys

NONCE_BYTES = 12
_SEALED = re.compile(r"(?<!\d)\d{1,9}:[A-Za-z0-9+/]{38,}={0,2}")


class WrongKey(LibraryError):
    def __init__(self) -> None:
        super().__init__(
            "These keys are not the ones that this library's data was encrypted with. "
            "Put the original key file back, or correct STACKROOM_KEYS."
        )


@cache
def _cipher(key: bytes) -> AESGCM:
    return AESGCM(key)


def encrypt(text: str) -> str:
    """`VERSION:BASE64` of a random nonce and the AES-GCM ciphertext."""
    version, key = max(keyring().encryption.items())
    nonce = os.urandom(NONCE_BYTES)
    sealed = nonce + _cipher(key).encrypt(nonce, text.encode(), None)
    return f"{version}:{b64encode(sealed).decode()}"


def decrypt(stored: str) -> str:
    version, _, encoded = stored.partition(":")
    try:
        sealed = b64decode(encoded)
        key = keyring().encryption.get(int(version)) or reread_keys().encryption[int(version)]
        return _cipher(key).decrypt(sealed[:NONCE_BYTES], sealed[NONCE_BYTES:], None).decode()
    except (InvalidTag, KeyError, ValueError):
        raise WrongKey from None


def key_version(stored: str) -> int:
    return int(stored.partition(":")[0])


def encrypt_again(text: str) -> str:
    """The text, with whatever an older key sealed in it now sealed by the newest."""

    def renewed(found: re.Match[str]) -> str:
        if key_version(found[0]) in keyring().older:
            with suppress(WrongKey):  # it only looks like ciphertext
                return encrypt(decrypt(found[0]))
        return found[0]

    return _SEALED.sub(renewed, text)


@cache
def _hasher(key: bytes) -> HMAC:
    """To be copied, since setting a key up takes three times as long as hashing a short text."""
    return HMAC(key, SHA256())


def keyed_hash(purpose: str, text: str) -> str:
    """32 hex digits. The purpose keeps equal values in different columns from being linked."""
    hasher = _hasher(keyring().index).copy()
    hasher.update(f"{purpose}\0{text}".encode())
    return hasher.finalize()[:16].hex()


class EncryptedTextField(models.TextField):
    """Text that reaches the database only encrypted. Filter on a keyed hash beside it."""

    def from_db_value(self, value: str | None, *_: object) -> str | None:
        return decrypt(value) if value else value

    def get_db_prep_value(self, value: Any, connection: Any, prepared: bool = False) -> Any:
        value = super().get_db_prep_value(value, connection, prepared)
        return encrypt(value) if value else value

    def get_lookup(self, lookup_name: str) -> None:
        return None  # comparing ciphertext would silently match nothing

    def formfield(self, *args: Any, **kwargs: Any) -> forms.Field | None:
        return super().formfield(*args, **{"widget": forms.TextInput, **kwargs})
