"""The signed head of a ledger."""

import base64
import hashlib
import re
from dataclasses import dataclass

from ._errors import TamperError

_KEY = re.compile(r"(vouchgate)\+([0-9a-f]{8})\+([A-Za-z0-9+/]{44})")
_TEXT = re.compile(
    r"(.+)\n(0|[1-9][0-9]*)\n([A-Za-z0-9+/]{43}=)\nvouchgate-ledger/1 ([0-9]+) "
)


@dataclass(frozen=True)
class Checkpoint:
    origin: str
    size: int
    root: bytes
    pruned_before: int


def _read_key(public_key: str) -> tuple[str, bytes, bytes]:
    if match := _KEY.fullmatch(public_key.lstrip("\ufeff").strip()):
        name, key = match[1], base64.b64decode(match[3])
        key_id = hashlib.sha256(name.encode() + b"\n" + key).digest()[:4]
        if key[0] == 1 and key_id.hex() == match[2]:
            return name, key_id, key[1:]
    raise ValueError(
        'that is not a public key, which is the line in keys/ledger.key.pub that starts with "vouchgate+"'
    )


def _is_signed(text: str, line: str, name: str, key_id: bytes, key: bytes) -> bool:
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    encoded = line.removeprefix(f"\u2014 {name} ")
    try:
        signature = base64.b64decode(encoded)
        Ed25519PublicKey.from_public_bytes(key).verify(signature[4:], text.encode())
    except (InvalidSignature, ValueError):
        return False
    canonical = base64.b64encode(signature).decode() == encoded
    return canonical and encoded != line and signature[:4] == key_id


def open_checkpoint(signed: str, public_key: str) -> Checkpoint:
    key = _read_key(public_key)
    text, _, signatures = signed.rpartition("\n\n")
    lines = signatures.split("\n")
    if lines.pop() or not any(_is_signed(text + "\n", line, *key) for line in lines):
        raise TamperError("the checkpoint is damaged, forged or signed by another key")
    if not (match := _TEXT.match(text)):
        raise ValueError(
            "the checkpoint is not in the format vouchgate-ledger/1: upgrade this package"
        )
    return Checkpoint(
        match[1], int(match[2]), base64.b64decode(match[3]), int(match[4])
    )


def verify_checkpoint(signed: str, public_key: str) -> Checkpoint:
    """Checks a checkpoint's signature and reads it, also after a trip through mail."""
    tidy = signed.lstrip("\ufeff").replace("\r\n", "\n").strip() + "\n"
    return open_checkpoint(tidy, public_key)
