"""Checks that an offer is this site's, for this device, new, and fit for this board."""

import binascii
import hashlib
import json
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

EXPONENT = 65537
SHA256_IN_DER = "3031300d060960864801650304020105000420"  # RFC 8017, 9.2
KEPT_FREE = 32_768  # bytes of flash, so that an SOS can always be saved


class RefusedError(Exception):
    """Its argument is the word that tells the gateway why."""


def hexadecimal(data: bytes) -> str:
    return binascii.hexlify(data).decode()


def is_signed(text: bytes, signature: bytes, modulus: str) -> bool:
    """RSA with PKCS #1 v1.5. The whole block is compared, so no forged padding is ever parsed."""
    end = "00" + SHA256_IN_DER + hexadecimal(hashlib.sha256(text).digest())
    block = "0001" + "f" * (len(modulus) - 4 - len(end)) + end
    if 2 * len(signature) != len(modulus):
        return False
    return pow(int.from_bytes(signature, "big"), EXPONENT, int(modulus, 16)) == int(block, 16)


def read_terms(offer: "dict[str, Any]", modulus: str, topic: str, challenge: str) -> "dict[str, Any]":
    if not is_signed(offer["terms"].encode(), binascii.a2b_base64(offer["signature"]), modulus):
        raise RefusedError("signature")
    terms: dict[str, Any] = json.loads(offer["terms"])
    if terms["to"] != topic:
        raise RefusedError("other_device")
    if terms["challenge"] != challenge:
        raise RefusedError("stale")
    terms["id"] = terms["sha256"][:16]
    return terms


def check_fit(terms: "dict[str, Any]") -> None:
    if terms["what"] == "code" and terms["mpy"] != sys.implementation._mpy & 0xFF:
        raise RefusedError("version")
    flash = os.statvfs(".")
    if terms["room"] + KEPT_FREE > flash[1] * flash[4]:
        raise RefusedError("too_large")
