"""Six people's whole days: false alarms, and what is caught once the tracker knows its wearer."""

import csv
import gzip
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.alarms.vitals import SHIFT, as_readings, by_kind
from benchmarks.alarms.watching import Alarm, out_of, seconds_in_alarm, shipped
from benchmarks.cases import DATA
from benchmarks.report import Table
from benchmarks.wearer_cases import COLUMNS, MOTION, PULSE, RAMP_SECONDS, TIME, Recording
from detector.arrays import Floats
from gateway.model.readings import Reading

STEP_G = 0.1  # the file's motion is over this in a second with a step
PACE, NOISE, TUNNEL = 1.2, 3.0, 1000.0  # m in such a second, m, m
PAUSE = 30.0  # s without a step, after which a walker sets off either way

RISES = (70, 50, 40)  # beats/min
RISE_EVERY, RISE_LASTS = 5400.0, 630.0  # s
DEADLINES = (3, 10)  # minutes after its ramp
RISE_THINNING = 5  # s between readings, which keeps those nine replays short


@dataclass(frozen=True)
class Day:
    recording: Recording
    age: float
    positions: Floats  # simulated, for each second


Tag = Callable[[Day], Iterator[Reading]]


def tables() -> Iterator[Table]:
    days = _load()
    tags: dict[str, Tag] = {
        "With motion": _with_motion,
        "Without motion or position": _without_motion,
        "Without motion, position simulated from the steps": _with_position,
    }
    columns = {name: _false_alarms(days, tag) | _catches(days, tag) for name, tag in tags.items()}
    yield Table.side_by_side(f"Whole days of {len(days)} people: health alarms of the starter", columns)


def _load() -> list[Day]:
    devices, ages = defaultdict(list), {}
    with gzip.open(DATA / "wearables" / "days.csv.gz", "rt", newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            devices[row["device"]].append([float(row.get(column) or "nan") for column in COLUMNS])
            ages[row["device"]] = float(row["age"])
    days = []
    for device, rows in devices.items():
        readings = np.array(rows)
        readings[:, TIME] -= readings[0, TIME]
        days.append(Day(Recording("day", device, readings), ages[device], _walked(readings)))
    return days


def _walked(readings: Floats) -> Floats:
    """Every step goes along the tunnel, which flatters a position: real work also moves on the spot."""
    random, strides = np.random.default_rng(0), np.zeros(int(readings[-1, TIME]) + 1)
    steps = readings[readings[:, MOTION] > STEP_G, TIME].astype(int)
    walks = np.cumsum(np.diff(steps, prepend=0) > PAUSE)
    strides[steps] = random.choice([-PACE, PACE], walks[-1] + 1)[walks]
    along = np.abs(np.cumsum(strides) % (2 * TUNNEL) - TUNNEL)  # turning at each end
    return 10 * NOISE + along + random.normal(0.0, NOISE, len(along))


def _with_motion(day: Day) -> Iterator[Reading]:
    for reading in as_readings(day.recording):
        reading.age = day.age
        yield reading


def _without_motion(day: Day) -> Iterator[Reading]:
    return _with_motion(replace(day, recording=day.recording.without_motion()))


def _with_position(day: Day) -> Iterator[Reading]:
    for reading in _without_motion(day):
        reading.values["position"] = float(day.positions[int(reading.time)])
        yield reading


def _health_alarms(day: Day, tag: Tag) -> list[Alarm]:
    """The gaps in a recording raise `silent`, as they should."""
    return [alarm for alarm in shipped().alarms(tag(day)) if alarm.is_health]


def _false_alarms(days: Sequence[Day], tag: Tag) -> dict[str, object]:
    found = [_health_alarms(day, tag) for day in days]
    sounded = [[alarm.kind for alarm in alarms if alarm.sounded] for alarms in found]
    kinds = Counter(kind for each in sounded for kind in each)
    seconds = sum(len(day.recording.readings) for day in days)  # a reading a second, so gaps do not count
    alarmed = sum(map(seconds_in_alarm, found, (day.recording.seconds for day in days)))
    return {
        "Alarms per 8 h": f"{kinds.total() * SHIFT / seconds:.2f}",
        "the same, if each is answered at once": f"{sum(map(len, found)) * SHIFT / seconds:.2f}",
        "Time in alarm": f"{alarmed / sum(day.recording.seconds for day in days):.1%}",
        f"Alarms in {seconds / 3600:.1f} h": by_kind(kinds),
        "by person": ", ".join(str(len(each)) for each in sounded),
    }


def _catches(days: Sequence[Day], tag: Tag) -> dict[str, object]:
    """A rise is added by the clock, whether its wearer then rests, works or is not recorded.

    A sign that joins an alarm counts, since it would sound had that alarm been answered.
    """
    figures: dict[str, object] = {}
    for rise in RISES:
        delays = [delay for day in days for delay in _delays(day, tag, rise)]
        caught = (sum(delay <= minutes * 60 for delay in delays) for minutes in DEADLINES)
        name = f"Caught: pulse +{rise}, in {DEADLINES[0]} and {DEADLINES[1]} minutes"
        figures[name] = ", ".join(out_of(count, delays) for count in caught)
    return figures


def _delays(day: Day, tag: Tag, rise: float) -> Iterator[float]:
    readings, ramp = day.recording.thinned(RISE_THINNING).readings.copy(), RAMP_SECONDS[PULSE]
    onsets = np.arange(RISE_EVERY, day.recording.seconds - RISE_LASTS, RISE_EVERY).tolist()
    for onset in onsets:
        since = readings[:, TIME] - onset
        readings[:, PULSE] += rise * np.clip(since / ramp, 0.0, 1.0) * (since <= RISE_LASTS)
    alarms = _health_alarms(replace(day, recording=replace(day.recording, readings=readings)), tag)
    for onset in onsets:
        began = (alarm.began for alarm in alarms if alarm.began > onset)
        yield min(began, default=np.inf) - onset - ramp
