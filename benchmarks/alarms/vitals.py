"""Healthy wearers, changes added to them, and the broken skin sensors."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import inf, isnan

import numpy as np
from numpy.typing import ArrayLike

from benchmarks.alarms.watching import Alarm, Setup, limits_alone, out_of, seconds_in_alarm, shipped
from benchmarks.cases import DATA, folds_by_person
from benchmarks.report import Table
from benchmarks.wearer_cases import CHANGES, COLUMNS, CREDIT, ONSET_SECONDS, Recording, by_person, load
from detector.arrays import Floats
from detector.one_class import score_distance
from detector.wearer.observation import FEATURE_UNITS
from detector.wearer.training import SHARE_OF_PEOPLE, SHARE_OF_TIME, feature_rows, fit
from gateway.cli.terminal import progress
from gateway.model.readings import Reading

SHIFT = 8 * 3600  # s
OURS = "Ours"

Tag = Callable[[Recording], Recording]
"""What a kind of tag would have sent of a recording."""
TAGS: dict[str, Tag] = {
    "a reading a second": lambda recording: recording,
    "a reading every 10 s": lambda recording: recording.thinned(10),
    "a reading every 60 s": lambda recording: recording.thinned(60),
    "a reading a second, without motion": Recording.without_motion,
}

Contender = Mapping[str, Setup]
"""The setup that judges each recording, by the recording's name."""


@dataclass(frozen=True)
class PlainRule:
    """Stands in for the SVM: abnormal when either feature is over `limit` of its units."""

    limit: float

    @classmethod
    def fit(cls, people: Mapping[str, Floats]) -> "PlainRule":
        """The limit holds the same share of people, for the same share of time, as the SVM's boundary."""
        reaches = [np.quantile(cls._size(rows), SHARE_OF_TIME) for rows in people.values()]
        return cls(float(np.quantile(reaches, SHARE_OF_PEOPLE)))

    def score(self, rows: ArrayLike) -> Floats:
        return score_distance(self._size(rows), 0.0, self.limit)

    @staticmethod
    def _size(rows: ArrayLike) -> Floats:
        return np.abs(np.divide(rows, FEATURE_UNITS)).max(axis=1)


def tables() -> Iterator[Table]:
    recordings = load(DATA / "wearables")
    contenders = _contenders(recordings)
    for title, tag in TAGS.items():
        columns = {
            name: _false_alarms(contender, recordings, tag) | _catches(contender, recordings, tag)
            for name, contender in progress(contenders.items(), len(contenders), title)
        }
        yield Table.side_by_side(f"Wristbands: {title}", columns)
    yield Table("Skin sensors that read 209 °C", list(_broken_sensors(contenders[OURS], recordings)))


def _contenders(recordings: Sequence[Recording]) -> dict[str, Contender]:
    named = {recording.name: recording for recording in recordings}
    features = {
        person: np.concatenate([feature_rows(one) for one in many])
        for person, many in by_person(recordings).items()
    }
    ours, plain = {}, {}
    for training, test in folds_by_person(named):
        seen = {recording.person: features[recording.person] for recording in training.values()}
        ours |= dict.fromkeys(test, shipped().using(vitals=fit(seen, data=CREDIT)))
        plain |= dict.fromkeys(test, shipped().using(vitals=PlainRule.fit(seen)))
    return {
        OURS: ours,
        "Plain rule": plain,
        "Fixed limits": dict.fromkeys(named, limits_alone()),
        "Paper's model": dict.fromkeys(named, shipped("paper")),
        "Starter (saw everyone)": dict.fromkeys(named, shipped()),
    }


def _false_alarms(contender: Contender, recordings: Sequence[Recording], tag: Tag) -> dict[str, object]:
    figures: dict[str, object] = {}
    for activity, at_rest in (("Rest", True), ("Exercise", False)):
        kinds: Counter[str] = Counter()
        seconds = alarmed = 0.0
        for recording in [one for one in recordings if (one.activity == "rest") == at_rest]:
            alarms = _alarms(contender, tag(recording))
            false = [alarm for alarm in alarms if not (recording.broken and alarm.kind == "sensor_fault")]
            kinds.update(alarm.kind for alarm in false if alarm.sounded)
            seconds += recording.seconds
            alarmed += seconds_in_alarm(false, recording.seconds)
        figures |= {
            f"{activity}: alarms per 8 h": f"{kinds.total() * SHIFT / seconds:.2f}",
            f"{activity}: time in alarm": f"{alarmed / seconds:.1%}",
            f"{activity}: alarms in {seconds / 3600:.1f} h": by_kind(kinds),
        }
    return figures


def _catches(contender: Contender, recordings: Sequence[Recording], tag: Tag) -> dict[str, object]:
    """An alarm that stood before the change began is no catch."""
    figures: dict[str, object] = {}
    for change in CHANGES:
        cases = [tag(change.added_to(recording)) for recording in recordings if change.fits(recording)]
        caught = []
        for case in cases:
            health = [alarm for alarm in _alarms(contender, case) if alarm.is_health and alarm.sounded]
            if timely := [alarm for alarm in health if ONSET_SECONDS < alarm.began <= change.deadline]:
                caught.append(timely)
        figures[f"Caught: {change.name}"] = out_of(len(caught), cases)
        if change is CHANGES[0]:
            standing = sum(any(alarm.ended == inf for alarm in alarms) for alarms in caught)
            figures["of those, still raised at the end"] = out_of(standing, caught)
    return figures


def _broken_sensors(contender: Contender, recordings: Sequence[Recording]) -> Iterator[dict[str, object]]:
    for recording in recordings:
        if recording.broken:
            yield {"Recording": recording.name} | {
                title.capitalize(): by_kind(Counter(a.kind for a in _alarms(contender, tag(recording))))
                for title, tag in TAGS.items()
            }


def _alarms(contender: Contender, recording: Recording) -> list[Alarm]:
    return contender[recording.name].alarms(as_readings(recording))


def as_readings(recording: Recording) -> Iterator[Reading]:
    for time, *row in recording.readings.tolist():
        values = {key: value for key, value in zip(COLUMNS[1:], row, strict=True) if not isnan(value)}
        yield Reading(recording.device, time, time, values, stamped=True)


def by_kind(kinds: Counter[str]) -> str:
    return ", ".join(f"{count} {kind}" for kind, count in kinds.most_common()) or "none"
