"""Encrypting a secret to its author and any listeners, and opening it again."""

import os
from binascii import a2b_base64
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Literal

import msgspec
from msgspec import Struct
from nacl.bindings import sodium_pad, sodium_unpad
from nacl.exceptions import CryptoError
from nacl.public import SealedBox
from nacl.secret import SecretBox
from nacl.signing import SigningKey, VerifyKey

from ledger.events.registry import Enclosed
from ledger.events.secrets import SALT_LENGTH, Hidden, Reveal, commitment
from ledger.log.keys import Key, to_text
from ledger.refusal import Refusal

# A secret is padded to a multiple of this many bytes. An ordinary roll needs no more, so its length gives nothing away.
PADDED_SIZE = 1024
# The `Hidden.kind` for each type of event that is not a roll.
_KINDS: dict[str, Literal["note", "npc"]] = {"note": "note", "new": "npc"}


class Unsealed(Struct, frozen=True):
    reveal: Reveal  # the event that would publish it
    listeners: tuple[str, ...]  # the names of those that it was whispered to


def hide(author: Key, secret: Enclosed, listeners: Mapping[str, str]) -> Hidden:
    """The event that holds a secret, readable by its author and by the `listeners`, who are names by public key."""
    salt = os.urandom(SALT_LENGTH // 2).hex()
    plain = salt.encode() + msgspec.json.encode(secret)
    box_key = author.derive("hide")
    to: list[str] = []
    if listeners:
        plain += b"\n" + msgspec.json.encode(list(dict.fromkeys(listeners.values())))
        box_key = os.urandom(SecretBox.KEY_SIZE)
        to = sorted(_encrypted_to(public, box_key) for public in {author.public, *listeners})
    sealed = to_text(SecretBox(box_key).encrypt(sodium_pad(plain, PADDED_SIZE)))
    kind = _KINDS.get(secret.type) or "roll"
    return Hidden(kind=kind, commitment=commitment(salt, secret), sealed=sealed, to=tuple(to))


def unseal(key: Key, id: str, hidden: Hidden) -> Unsealed | None:
    """What a hidden event holds, or None if it is not for this key. It has not been checked against the rules."""
    for box_key in _box_keys(key, hidden):
        with suppress(CryptoError, ValueError, msgspec.MsgspecError):
            plain = sodium_unpad(SecretBox(box_key).decrypt(a2b_base64(hidden.sealed)), PADDED_SIZE)
            secret, _, listeners = plain[SALT_LENGTH:].partition(b"\n")
            reveal = Reveal(
                about=id, salt=plain[:SALT_LENGTH].decode(), secret=msgspec.json.decode(secret, type=Enclosed)
            )
            return Unsealed(reveal, msgspec.json.decode(listeners or b"[]", type=tuple[str, ...]))
    return None


def _encrypted_to(public: str, data: bytes) -> str:
    try:
        return to_text(SealedBox(VerifyKey(a2b_base64(public)).to_curve25519_public_key()).encrypt(data))
    except CryptoError, ValueError:
        raise Refusal("One of those members has a key that nothing can be encrypted to.", "Leave them out.") from None


def _box_keys(key: Key, hidden: Hidden) -> Iterator[bytes]:
    """The keys to try on `hidden.sealed`. A whisper does not say whom each entry of `to` is for, so all are tried."""
    if not hidden.to:
        yield key.derive("hide")
    for encrypted in hidden.to:
        with suppress(CryptoError, ValueError):
            yield SealedBox(SigningKey(key.seed).to_curve25519_private_key()).decrypt(a2b_base64(encrypted))
