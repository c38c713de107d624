"""Decodes what devices publish. One bad key never costs the good ones."""

import json
import re
from collections.abc import Callable, Container, Iterator, Mapping
from itertools import islice
from math import inf
from typing import Annotated, Any, Final, TypeVar

import msgspec
from pydantic import AfterValidator, Field

from gateway.connectors.keys.names import UNREADABLE, looks_raised, may_be_alarm, printable, verdict
from gateway.connectors.native.rescue import DEEPEST, raised_flags, rescue_readings
from gateway.model.chainage import Chainage
from gateway.model.quantities import ALARM_FLAGS, FLAGS, Quantity, switches
from gateway.model.readings import LONGEST_NAME, MOST_AHEAD, MOST_BEHIND, Name, Reading
from gateway.model.tally import Limit
from gateway.model.values import Finite, is_running, lenient
from gateway.model.wording import Text, text
from gateway.tables.cells import iso_seconds, to_seconds

T = TypeVar("T")

LARGEST_PAYLOAD = 1_000_000  # bytes: some 8,000 readings
MOST_OBJECTS: Final = 20_000  # in a payload, however short each is

# MicroPython writes these bare, which is not JSON. Strings are matched so that they are stepped over.
_BARE_NON_FINITE = re.compile(rb'("(?:[^"\\]|\\.)*+"?)|[-+]?\b(?:nan|inf(?:inity)?)\b', re.IGNORECASE)


class PayloadError(ValueError):
    """Nothing in a payload can be used. The message never repeats it, since it may hold vital signs."""


class Damaged(PayloadError):
    """It is not JSON, though parts of it may be rescued."""


class OverLimit(PayloadError):
    def __init__(self, limit: Limit, cause: Text) -> None:
        super().__init__(cause)
        self.limit = limit


def emergencies_in(payload: bytes, device: str, arrived: float) -> list[Reading]:
    """What must not be lost with a payload that is over a limit.

    >>> emergencies_in(b'{"sos": true, "log": [[[[', "w17", 0)[0].values
    {'sos': True}
    """
    flags = raised_flags(payload)
    return [_reading(device, flags, arrived)] if flags else []


def _too_deep() -> OverLimit:
    return OverLimit("nesting", text("cause.refused.nesting", most=DEEPEST))


def _check_size(payload: bytes) -> None:
    if len(payload) > LARGEST_PAYLOAD:
        raise OverLimit("size", text("cause.refused.bytes", most=f"{LARGEST_PAYLOAD:,}"))
    if payload.count(b"{") > MOST_OBJECTS:
        raise OverLimit("size", text("cause.refused.objects", most=f"{MOST_OBJECTS:,}"))


IsoTime = Annotated[str, AfterValidator(iso_seconds)]


def _between(kind: type, least: int, most: int) -> tuple[Any, Any]:
    return Annotated[kind, msgspec.Meta(ge=least, le=most)], Annotated[kind, Field(ge=least, le=most)]


# For each key: the form that needs no mending, and what any other is converted to.
NUMBER, FLAG, COUNT = (float, Finite), (bool, bool), _between(int, 0, 2**53)
NAME = Annotated[str, msgspec.Meta(pattern=r"^\S(.*\S)?\Z", max_length=LONGEST_NAME)], Name
OTHER_KEYS: dict[str, tuple[Any, Any]] = {
    **dict.fromkeys(FLAGS, FLAG),
    **dict.fromkeys(("boot", "seq"), COUNT),
    **dict.fromkeys(("area", "received", "answered"), NAME),
    "ts": (float | str, Finite | IsoTime),
    "age_ms": _between(float, 0, round(MOST_BEHIND * 1000)),
}


def parse_json(payload: bytes) -> Any:
    """Allows what firmware gets wrong: bare NaN, a final NUL, raw line breaks and other encodings."""
    _check_size(payload)
    payload = payload.rstrip(b"\0")
    if any(word in payload.lower() for word in (b"nan", b"inf")):  # the pattern costs more than the parsing
        payload = _BARE_NON_FINITE.sub(lambda found: found[1] or b"NaN", payload)
    try:
        # Bytes that are not UTF-8 spoil only the value they are in.
        content = json.loads(payload.decode("utf-8-sig", "surrogateescape"), strict=False)
    except RecursionError:
        raise _too_deep() from None
    except ValueError as error:
        raise Damaged(f"not JSON: {error}") from None
    _check_depth(content)
    return content


def _check_depth(content: Any) -> None:
    level = [content]
    for _ in range(DEEPEST + 1):
        nests = [item for item in level if isinstance(item, dict | list)]
        if not nests:
            return
        level = [inner for nest in nests for inner in (nest.values() if isinstance(nest, dict) else nest)]
    raise _too_deep()


def rescued(parts: Iterator[T]) -> list[T]:
    """What is rescued from a damaged payload, held to the limits of a sound one."""
    try:
        found = list(islice(parts, MOST_OBJECTS + 1))
    except RecursionError:
        raise _too_deep() from None
    if len(found) > MOST_OBJECTS:
        raise OverLimit("size", text("cause.refused.objects", most=f"{MOST_OBJECTS:,}"))
    return found


def json_objects(payload: bytes) -> list[dict[str, Any]]:
    """Those of an array, or the only one."""
    content = parse_json(payload)
    objects = [item for item in (content if isinstance(content, list) else [content]) if type(item) is dict]
    if not objects and content != []:
        raise PayloadError("neither a JSON object nor an array of objects")
    return objects


def place_in_time(ts: float | None, age_ms: float | None, arrived: float) -> tuple[float, bool]:
    """A message's time, and whether that is its own `ts`, which is in seconds."""
    if ts is not None and arrived - MOST_BEHIND <= ts <= arrived + MOST_AHEAD:
        return ts, True
    return (round(arrived - age_ms / 1000, 3) if age_ms else arrived), False


class FlawlessParser:
    """Nearly every payload is flawless. One call parses and checks it, far faster than `from_fields`.

    Each key that is allowed for costs time, so it first tries with those that have come so far.
    """

    def __init__(self, types: dict[str, Any]) -> None:
        self._types = types
        self._seen: set[str] = set()
        self._with_all, self._with_seen = self._parser(types), self._parser(self._seen)
        self._to_builtins = msgspec.to_builtins

    def parse(self, payload: bytes) -> Any:
        """Gives a dictionary or a list of them, or raises `ValueError`."""
        try:
            return self._to_builtins(self._with_seen(payload))
        except msgspec.ValidationError:
            content = self._to_builtins(self._with_all(payload))
        self._seen.update(*(content if type(content) is list else [content]))
        self._with_seen = self._parser(self._seen)
        return content

    def _parser(self, keys: Container[str]) -> Callable[[bytes], Any]:
        fields = [(key, kind, msgspec.UNSET) for key, kind in self._types.items() if key in keys]
        flawless: Any = msgspec.defstruct("Flawless", fields, forbid_unknown_fields=True, gc=False)
        return msgspec.json.Decoder(flawless | list[flawless]).decode


class ReadingDecoder:
    """
    >>> from gateway.model.quantities import QUANTITIES
    >>> decoder = ReadingDecoder(QUANTITIES)
    >>> [reading] = decoder.decode("w17", b'{"heart_rate": 171, "body_temp": nan}', arrived=1798877703.0)
    >>> reading.values, reading.faults
    ({'heart_rate': 171.0}, ('body_temp',))
    """

    def __init__(
        self, quantities: Mapping[str, Quantity], on_unknown_key: Callable[[str], None] | None = None
    ) -> None:
        self._on_unknown_key = on_unknown_key
        kinds = dict.fromkeys(quantities, NUMBER) | dict.fromkeys(switches(quantities), FLAG) | OTHER_KEYS
        self._flawless = FlawlessParser({key: plain for key, (plain, _) in kinds.items()})
        self._validators = {key: lenient(kind) for key, (_, kind) in kinds.items()}
        self._validators |= dict.fromkeys(switches(quantities), is_running)

    def decode(self, device: str, payload: bytes, arrived: float) -> list[Reading]:
        if len(payload) > MOST_OBJECTS:  # a shorter one is within every limit
            _check_size(payload)
        try:
            content = self._flawless.parse(payload)
            if type(content) is dict:
                return [_reading(device, content, arrived)]
            return _note_behind([_reading(device, fields, arrived) for fields in content])
        except ValueError:
            pass
        try:
            readings = [self.from_fields(device, given, arrived) for given in json_objects(payload)]
        except Damaged:
            readings = [
                self.from_fields(device, given, arrived) for given in rescued(rescue_readings(payload))
            ]
            if not readings:
                raise
            for reading in readings:
                reading.rescued = True
        return _note_behind(readings)

    def from_fields(self, device: str, given: dict[str, Any], arrived: float) -> Reading:
        """A value that cannot be read becomes a fault, and costs no other."""
        fields, faults, blanks, unmapped, chainage = {}, [], [], {}, None
        for spelling, value in given.items():
            key = spelling if spelling in self._validators else spelling.strip().lower()
            if key not in self._validators:
                if self._on_unknown_key:
                    self._on_unknown_key(key)
                if may_be_alarm(spelling) and (is_raised := looks_raised(spelling, value)) is not None:
                    unmapped[printable(spelling)] = is_raised
            elif value is None:
                blanks.append(key)
            elif key in ALARM_FLAGS and _is_unreadable(value):
                faults.append(key)
            elif key in ALARM_FLAGS and verdict(value) is False:
                fields[key] = False
            elif key == "position" and isinstance(value, str) and (found := Chainage.parse(value)):
                chainage = found
            else:
                try:
                    fields[key] = self._validators[key](value)
                except ValueError:
                    faults.append(key)
        reading = _reading(device, fields, arrived)
        reading.faults, reading.blanks, reading.chainage = tuple(faults), tuple(blanks), chainage
        reading.bad_clock |= "ts" in faults
        reading.unmapped = unmapped or None
        return reading


def _is_unreadable(flag: Any) -> bool:
    return flag != flag or (isinstance(flag, str) and flag.strip().lower() in UNREADABLE)


def _note_behind(readings: list[Reading]) -> list[Reading]:
    newest = -inf
    for reading in readings:
        if reading.time > newest:
            newest = reading.time
    for reading in readings:
        reading.behind = newest - reading.time
    return readings


def _reading(device: str, fields: dict[str, Any], arrived: float) -> Reading:
    ts = fields.pop("ts", None)
    if ts is not None:
        ts = iso_seconds(ts) if type(ts) is str else to_seconds(ts)
    time, stamped = place_in_time(ts, fields.pop("age_ms") if "age_ms" in fields else None, arrived)
    boot, seq = fields.pop("boot", None), fields.pop("seq", None)
    area = fields.pop("area") if "area" in fields else None
    reading = Reading(device, time, arrived, fields, boot, seq, area, stamped, ts)
    if ts is not None and not stamped:
        reading.bad_clock = True
    if "received" in fields or "answered" in fields:
        reading.received, reading.answered = fields.pop("received", None), fields.pop("answered", None)
    return reading
