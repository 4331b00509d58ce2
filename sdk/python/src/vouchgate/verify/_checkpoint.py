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
_RESTART = re.compile(r"restart (\S+) (\S+) (acknowledged|unacknowledged)")
_OTHER_FORMAT = (
    "the checkpoint is not in the format vouchgate-ledger/1: upgrade this package"
)


@dataclass(frozen=True)
class Restart:
    """The latest time that a ledger took the place of another."""

    timestamp: str
    cause: str
    acknowledged: bool


@dataclass(frozen=True)
class Checkpoint:
    origin: str
    size: int
    root: bytes
    pruned_before: int
    restart: Restart | None = None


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


def _read_restart(text: str) -> Restart | None:
    fifth_line = "".join(text.split("\n")[4:5])
    if not fifth_line.startswith("restart "):
        return None
    if not (match := _RESTART.fullmatch(fifth_line)):
        raise ValueError(_OTHER_FORMAT)
    return Restart(match[1], match[2], match[3] == "acknowledged")


def open_checkpoint(signed: str, public_key: str) -> Checkpoint:
    key = _read_key(public_key)
    text, _, signatures = signed.rpartition("\n\n")
    lines = signatures.split("\n")
    if lines.pop() or not any(_is_signed(text + "\n", line, *key) for line in lines):
        raise TamperError("the checkpoint is damaged, forged or signed by another key")
    if not (match := _TEXT.match(text)):
        raise ValueError(_OTHER_FORMAT)
    root = base64.b64decode(match[3])
    return Checkpoint(match[1], int(match[2]), root, int(match[4]), _read_restart(text))


def verify_checkpoint(signed: str, public_key: str) -> Checkpoint:
    """Checks a checkpoint's signature and reads it, also after a trip through mail."""
    tidy = signed.lstrip("\ufeff").replace("\r\n", "\n").strip() + "\n"
    return open_checkpoint(tidy, public_key)
