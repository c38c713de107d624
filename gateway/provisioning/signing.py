"""The site's key for packages. A board holds only its public half, so a lost one can sign nothing.

It is RSA because stock MicroPython can check that with `pow` and SHA-256 alone.
"""

from base64 import b64encode
from pathlib import Path
from typing import Any

from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from gateway.config.file import read_text
from gateway.model.errors import InputError
from gateway.provisioning.files import write_private
from gateway.provisioning.packages import Package, to_json
from gateway.provisioning.registry import Registry

KEY_FILE = "devices/_signing.key"  # no device's name begins like this


class SigningKey:
    """It is made when it is first needed."""

    def __init__(self, data: Path) -> None:
        path = data / KEY_FILE
        with Registry(data).locked():
            if not path.exists():
                write_private(path, _new_key())
        try:
            key = serialization.load_pem_private_key(read_text(path).encode(), password=None)
        except (ValueError, TypeError):
            key = None
        if not isinstance(key, rsa.RSAPrivateKey):
            raise InputError(
                f"{path}: holds no RSA key. Restore it, or delete it and flash each device again by USB"
            )
        self._key = key

    @property
    def public(self) -> str:
        """The modulus, in hexadecimal."""
        return f"{self._key.public_key().public_numbers().n:x}"

    def offer(self, package: Package, topic: str, challenge: str, asked: int = 0) -> dict[str, Any]:
        """It holds only for the device with this `topic`, and only while that gives this `challenge`.

        `asked` names an admin's request. Code that was rolled back is tried again only for a new one.
        """
        terms = to_json(
            {
                "to": topic,
                "challenge": challenge,
                "asked": asked,
                "what": package.what,
                "sha256": package.sha256,
                "size": len(package.data),
                "room": package.room,
                "mpy": package.mpy,
            }
        )
        signature = self._key.sign(terms.encode(), padding.PKCS1v15(), hashes.SHA256())
        return {"type": "offer", "id": package.id, "terms": terms, "signature": b64encode(signature).decode()}


def _new_key() -> str:
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    return key.private_bytes(*form).decode()
