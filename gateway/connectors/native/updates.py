"""Decodes what a device says about its updates. Unlike a reading, it is taken whole or not at all."""

from typing import Annotated, Any

import msgspec

from gateway.connectors.native.payloads import PayloadError
from gateway.model.updates import Fetch, Refusal, Running

LONGEST = 1000  # bytes
Id = Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{16}\Z")]
Count = Annotated[int, msgspec.Meta(ge=0, le=2**53)]


class _Ids(msgspec.Struct, forbid_unknown_fields=True):
    code: Id
    settings: Id


class _Refused(msgspec.Struct, forbid_unknown_fields=True):
    id: Id
    why: Annotated[str, msgspec.Meta(pattern=r"^[a-z_]{1,24}\Z")]
    asked: Count | None = None


class _Running(msgspec.Struct):
    running: _Ids
    challenge: Id
    boot: Count | None = None
    trial: bool = False
    ready: Id | None = None
    refused: _Refused | None = None


class _Fetch(msgspec.Struct):
    fetch: Id
    start: Count = msgspec.field(name="from")


def decode_update(device: str, payload: bytes, arrived: float) -> Running | Fetch | None:
    """None for any other message. One with a key of another kind is a reading, since it may hold a call.

    >>> decode_update("w17", b'{"fetch": "0123456789abcdef", "from": 1024}', 0)
    Fetch(device='w17', id='0123456789abcdef', start=1024)
    >>> decode_update("w17", b'{"fetch": "0123456789abcdef", "from": 1024, "sos": true}', 0)
    """
    if len(payload) > LONGEST or not (b'"running"' in payload or b'"fetch"' in payload):
        return None
    try:
        given = msgspec.json.decode(payload, type=dict[str, Any])
    except (ValueError, RecursionError):
        return None
    try:
        if isinstance(given.get("running"), dict) and given.keys() <= set(_Running.__struct_encode_fields__):
            return _running(device, msgspec.convert(given, _Running), arrived)
        if given.keys() == set(_Fetch.__struct_encode_fields__):
            wish = msgspec.convert(given, _Fetch)
            return Fetch(device, wish.fetch, wish.start)
    except msgspec.ValidationError as error:
        raise PayloadError(f"a message about updates is malformed: {str(error)[:100]!r}") from None
    return None


def _running(device: str, said: _Running, arrived: float) -> Running:
    refused = None if said.refused is None else Refusal(said.refused.id, said.refused.why, said.refused.asked)
    ids = said.running.code, said.running.settings
    return Running(device, arrived, *ids, said.challenge, said.boot, said.trial, said.ready, refused)
