"""What the monitor takes in. Times are Unix seconds, to the millisecond."""

from dataclasses import dataclass, field
from typing import Annotated, Final

from mypy_extensions import mypyc_attr
from pydantic import StringConstraints

from gateway.model.chainage import Chainage
from gateway.model.times import DAY
from gateway.model.updates import Fetch, Running
from gateway.model.wording import Text

# A device's `ts` is believed from 30 days behind the gateway's clock to a minute ahead of it.
MOST_AHEAD: Final = 60.0
MOST_BEHIND: Final = 30.0 * DAY
# Names are stored and repeated in every alert, so they are bounded.
LONGEST_NAME: Final = 128
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_NAME)]
# The record keeps test gas, and a position that was overruled, under keys that no quantity can have.
TEST_GAS, OWN_POSITION = "test.", "own.position"


def is_set_aside(key: str) -> bool:
    return "." in key


def as_sent(values: dict[str, float]) -> dict[str, float]:
    """
    >>> as_sent({"test.co": 200, "own.position": 300, "position": 340})
    {'position': 300, 'co': 200}
    """
    return {key.rpartition(".")[2]: values[key] for key in sorted(values, key=is_set_aside)}


@mypyc_attr(acyclic=True, serializable=True)
@dataclass(slots=True)
class Reading:
    """One report from one device. `values` holds only finite numbers, and flags."""

    device: str
    time: float
    arrived: float
    values: dict[str, float]
    boot: int | None = None
    seq: int | None = None
    area: str | None = None
    stamped: bool = False  # the time is the device's own `ts`
    ts: float | None = None  # as the device sent it, even if it is not believed
    behind: float = 0.0  # s by which its time lies before the newest in the same payload
    live: bool = True  # proves that the device is alive now
    retained: bool = False
    bad_clock: bool = False
    rescued: bool = False  # from a damaged payload, so keys may be missing
    faults: tuple[str, ...] = ()  # keys whose value could not be read
    failed: tuple[str, ...] = ()  # those of them that the device itself marks as bad
    unmapped: dict[str, bool] | None = None  # unknown keys that look like alarms, and whether each is raised
    blanks: tuple[str, ...] = ()  # keys sent as null
    received: str | None = None  # the id of an order that reached the tag
    answered: str | None = None  # the id of an order that its wearer answered
    chainage: Chainage | None = None  # in place of a position. The monitor turns it into one
    age: float | None = None  # the wearer's, in years, from a recording

    # The monitor fills in the rest, and `area` where the device left it out.
    position: float | None = None
    zone: int | None = None
    score: float | None = None
    core_temp: float | None = None


@dataclass(frozen=True, slots=True)
class Inspection:
    """Risk indexes and network findings for one area."""

    time: float
    arrived: float
    area: str | None = None
    indexes: dict[str, float] = field(default_factory=dict)
    findings: dict[str, str] = field(default_factory=dict)
    stamped: bool = False
    retained: bool = False
    faults: tuple[Text, ...] = ()  # what is wrong with the entries that were left out
    chainage: Chainage | None = None  # it finds the area, where none is named
    measurements: dict[str, float] = field(default_factory=dict)  # behind findings, in their cut-offs' units


@dataclass(frozen=True, slots=True)
class PointSurvey:
    """What a survey sheet says of one quantity of one point."""

    name: str  # the gateway's, which tells it from a point of the same name in another area
    quantity: str
    time: float  # when it is taken in
    rows: dict[float, float]  # values by time, with those that are known already
    area: str | None = None
    section: str | None = None
    chainage: Chainage | None = None
    news: tuple[float, ...] = ()  # the times of the rows to store
    replaces: dict[float, float] = field(default_factory=dict)  # the values that are stored for some of those
    stored_as: str | None = None  # the quantity that it was taken for until now


@dataclass(frozen=True, slots=True)
class Tick:
    """The passing of time.

    `clock` never jumps, and runs deadlines. `listened` advances only while the path from the broker
    is proven to work, and runs silence.
    """

    time: float
    clock: float
    listened: float
    is_listening: bool = True


Recorded = Reading | Inspection | PointSurvey | Tick
Item = Recorded | Running | Fetch
