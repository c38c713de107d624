"""What is believed of each device and of each reading. Rules see these, and never the reading as it came."""

from copy import copy
from dataclasses import dataclass, field
from typing import Final

from mypy_extensions import mypyc_attr

from gateway.model.quantities import EMERGENCY_FLAGS
from gateway.model.wording import Text

NO_TAG: Final = ""  # as the name of a device that stands for a person who has none
NEVER: Final = -1e18
MISSED_REPORTS: Final = 3  # after which a device is silent, and its values are old
# Seconds between reports, until a device has shown its own.
TAG_INTERVAL: Final = 60.0
NODE_INTERVAL: Final = 300.0
AIR_STANDS: Final = 900.0  # s at most; after this a place's air is unknown
SAME_PLACE: Final = 25.0  # m within which a reading speaks for the air of an alert
BODY_KEYS: Final = frozenset({"heart_rate", "body_temp", "motion"})
MARKED_BAD: Final = float("inf")  # in place of a value that its own device disowns
TAG_KEYS: Final = frozenset({"position", "battery", *EMERGENCY_FLAGS})

Place = tuple[str | None, float | None]  # an area and a position; None is any


@dataclass(frozen=True, slots=True)
class Leap:
    """A position that needs a second reading to confirm it."""

    area: str | None
    position: float
    time: float
    left_at: float  # when the device was last at the place before
    left: Place


@dataclass(slots=True)
class Device:
    name: str
    wearer: str  # a person's key, or else the device's own name

    # The first pass writes these. They run ahead of the second, which must read the `Sample` instead.
    area: str | None = None
    position: float | None = None
    zone: int | None = None
    time: float = NEVER  # of its newest reading
    values: dict[str, float] = field(default_factory=dict)  # the newest sound value of each quantity
    times: dict[str, float] = field(default_factory=dict)  # when each was measured, or first sent unsound
    failed: set[str] = field(default_factory=set)  # quantities whose newest value was null or impossible
    retained: dict[str, float] = field(default_factory=dict)  # the last undated ones that were judged
    is_dated: bool = True  # its newest reading did not wait, undated, in the broker
    saved_at: float = 0.0
    saved_position: float = NEVER
    is_wearable: bool = False  # it moves about, as a vehicle does too

    # Only `belief.clock` reads these.
    offset: float = 0.0  # s that are added to its `ts`
    lag: tuple[float, float] | None = None  # how far behind its readings seem, and since when
    old_ts: tuple[float, float] | None = None  # the last that seemed old, and when it first came
    frozen_at: float | None = None  # the `ts` at which its clock has stopped
    bad_clock: bool = False  # so `time` is a guess
    sends_ts: bool = False  # its newest reading had one
    was_on_time: bool = False  # at least once
    boot: int | None = None  # with `seq`, of its newest reading
    seq: int | None = None
    skipped: tuple[float, float] | None = None  # after what time numbers are missing, and when that showed

    # Only `belief.place` and `belief.devices` write these.
    unknown_area: str | None = None  # what it calls its area, if the site has none such
    leap: Leap | None = None
    leaps: list[float] = field(default_factory=list)  # the times of its last long ones
    fix_gap: float = 0.0  # s between its positions
    pace: float = 0.0  # m/s between its last two
    walk: tuple[float, float, int] | None = None  # a node's moves one way: since when, to where, how many
    is_put: bool = False  # the gateway has been given its place
    is_disputed: bool = False  # and it reports another, which no move explains

    # The second pass, ticks and commands write these.
    resumed_at: float = NEVER  # the time of its first reading after a break
    tested_until: float = NEVER  # the end of its last test with gas
    worn: bool = True
    is_out: bool = False  # its wearer is not underground
    is_silent: bool = False
    interval: float | None = None  # s between its reports, once that is known
    handed_over: tuple[str, float] | None = None  # the person who wore it before, and until when
    is_surveyed: bool = False  # its values come from sheets, or it is closed, so it is never silent
    aged: set[str] = field(default_factory=set)  # monitored items whose next reading is past due
    kept_by: str | None = None  # who gave it up underground, and may still have it


@dataclass(frozen=True, slots=True)
class Doubt:
    """Why a reading may not be from where it says."""

    why: Text
    places: tuple[Place, ...]  # where it may be from
    is_leap: bool = False
    held: float | None = None  # after a leap, the position that its wearer keeps meanwhile
    fault: Text | None = None  # what is wrong with the device, if it is no passing doubt

    @property
    def areas(self) -> tuple[str | None, ...]:
        return tuple(dict.fromkeys(area for area, _ in self.places))


@mypyc_attr(acyclic=True, serializable=True)
class Sample:
    """A reading as it is believed. It is no dataclass, since compiled code makes those slowly."""

    __slots__ = (
        "age", "answered", "area", "arrived", "blanks", "boot", "broken", "clock_fault", "core_temp",
        "device", "doubt", "fix_age", "gap", "in_blast", "is_harmless", "is_outdated", "is_saved",
        "is_wearable", "lacks_pulse", "late", "live", "may_be_current", "mentions", "name", "position",
        "received", "retained", "seq", "stamped", "time", "values", "wearer", "worn", "zone",
    )  # fmt: skip

    def __init__(
        self, device: Device, wearer: str, time: float, arrived: float, values: dict[str, float]
    ) -> None:
        self.device = device
        self.name = device.name
        self.wearer = wearer
        self.time = time
        self.arrived = arrived
        self.values = values  # in range, and the newest of their kind
        self.mentions = 0  # a bit for each quantity that the reading names, with a sound value or not
        self.boot: int | None = None
        self.seq: int | None = None
        self.stamped = False  # the time comes from the device's own clock
        self.live = False  # it proves that the device is alive now
        self.retained = False
        self.blanks: tuple[str, ...] = ()  # keys sent as null
        self.received: str | None = None
        self.answered: str | None = None
        self.age: float | None = None  # the wearer's

        self.gap = 0.0  # s since the device's newest reading
        self.broken: dict[str, float | None] | None = None  # out of range, unreadable (None) or `MARKED_BAD`
        self.late: dict[str, float] | None = None  # in range, but a newer value is known
        self.is_outdated = False  # the device has sent a newer reading
        self.may_be_current = False  # it looks old, but its clock may be what is wrong
        self.clock_fault: Text | None = None

        self.area: str | None = None
        self.position: float | None = None
        self.zone: int | None = None
        self.doubt: Doubt | None = None
        self.fix_age = 0.0  # s, if the position is from an earlier reading
        self.lacks_pulse = False  # it is outside, and its pulse sensor has long found no pulse

        self.is_wearable = False
        self.is_saved = False  # with the next commit
        self.worn = True
        self.in_blast = False  # taken where fumes are expected, so no model may learn from it
        self.is_harmless = False  # `in_blast`, and the heading is empty
        self.core_temp: float | None = None

    @property
    def mark(self) -> str | None:
        """What stays the same when this reading is delivered again, if anything does."""
        if self.boot is not None and self.seq is not None:
            return f"{self.boot}:{self.seq}"
        return f"{self.time:.3f}" if self.stamped else None

    def given(self, key: str) -> float | None:
        """Its value, whether or not a newer one is known."""
        return self.late[key] if self.late and key in self.late else self.values.get(key)

    def as_of_arrival(self) -> "Sample":
        """A copy that is taken to be current."""
        current = copy(self)
        current.time = self.arrived
        return current
