"""The way of a reading through the monitor's parts.

Readings go through in two passes, so that the models can score them together. The first, `observe`,
makes features and raises nothing. The second, `judge`, reads only what the first noted of that very
reading. So how the input is cut into batches changes no alert.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from math import floor, isfinite
from typing import Final

import numpy as np
from mypy_extensions import mypyc_attr

from detector.one_class import OneClassModel
from detector.wearer import Wearer
from gateway.model.quantities import EMERGENCY_FLAGS
from gateway.model.readings import Inspection, Item, PointSurvey, Reading, Tick
from gateway.model.sequences import Sequences
from gateway.model.updates import Fetch, Running
from gateway.monitor.devices import Doubt, Sample
from gateway.monitor.operations.blasts import Blasts
from gateway.monitor.rules.calls import Calls
from gateway.monitor.rules.ground.areas import Areas
from gateway.monitor.rules.ground.points import Points
from gateway.monitor.rules.limits import Limits
from gateway.monitor.rules.sensor_faults import Faults
from gateway.monitor.rules.unmapped import UnmappedKeys
from gateway.monitor.rules.vitals import Vitals, VitalsObservation
from gateway.monitor.rules.zone_air import AirObservation, ZoneAir
from gateway.monitor.site import Part, Site
from gateway.monitor.tracking import Tracking

EVERY_READING: Final = -1  # in place of the bits of some quantities


@mypyc_attr(acyclic=True)
class Observed:
    """A reading between the passes."""

    def __init__(self, reading: Reading, sample: Sample) -> None:
        self.reading = reading
        self.sample = sample
        self.air: AirObservation | None = None
        self.health: VitalsObservation | None = None


class Passes:
    def __init__(self, site: Site, seen: Sequences) -> None:
        self._site, self._devices, self._seen = site, site.devices, seen
        self._calls, self._limits, self._faults = site.part(Calls), site.part(Limits), site.part(Faults)
        self._air, self._health = site.part(ZoneAir), site.part(Vitals)
        self._areas, self._points = site.part(Areas), site.part(Points)
        self._tracking, self._blasts = Tracking(site), site.part(Blasts)
        self._cycles, self._counts = self._blasts.cycles, self._areas.counts

        # Most readings concern few of the parts.
        bits_of = site.devices.values.bits_of
        self._call_bits, self._limited_bits = bits_of(EMERGENCY_FLAGS), bits_of(self._limits.raw_keys)
        self._point_bits = bits_of(site.settings.monitored)
        self._ground_bits = bits_of(self._areas.ground_keys)
        self._readers: list[tuple[Part, int]] = [
            (part, EVERY_READING if part.reads is None else bits_of(part.reads))
            for kind, part in site.parts.items()
            if kind.read is not Part.read
        ]

        self._pending: list[Observed] = []
        self._pending_wearers: dict[str, Wearer] = {}

    def take(
        self,
        items: Iterable[Item],
        take_other: Callable[[Tick | Inspection | PointSurvey | Running | Fetch], None],
    ) -> list[Reading]:
        """Gives back the readings, repeats too: the store has its own count, and confirms them again."""
        readings = []
        for item in items:
            if isinstance(item, Reading):
                readings.append(item)
                # First, so that a repeat has the same values as the reading that it repeats.
                doubt = self._devices.read_chainage(item) if item.chainage else None
                if self._seen.add(item):
                    self._observe(item, doubt)
            else:
                self._judge_pending()
                take_other(item)
        self._judge_pending()
        return readings

    def _observe(self, reading: Reading, doubt: Doubt | None) -> None:
        sample = self._devices.take(reading, doubt)
        values, observed = sample.values, Observed(reading, sample)
        wearer = self._pending_wearers.get(sample.wearer)
        if wearer and wearer.needs_scores(sample.time):
            self._judge_pending()
        if self._cycles:
            sample.in_blast = self._blasts.has_fumes(sample)
        if ("air_temp" in values or "humidity" in values) and not sample.in_blast:
            observed.air = self._air.observe(sample)
        if "heart_rate" in values or "body_temp" in values or "motion" in values:
            observed.health = health = self._health.observe(sample, self._air.around(sample))
            self._pending_wearers[sample.wearer] = health.body.vitals
        self._pending.append(observed)

    def _judge_pending(self) -> None:
        pending, self._pending = self._pending, []
        self._pending_wearers.clear()
        models = self._site.models
        air = _scores(models.air, [each.air.features for each in pending if each.air and each.air.features])
        vitals = _scores(
            models.vitals, [each.health.features for each in pending if each.health and each.health.features]
        )
        for observed in pending:
            self._judge(observed, air, vitals)

    def _judge(self, observed: Observed, air_scores: Iterator[float], vitals_scores: Iterator[float]) -> None:
        reading, sample, air, health = observed.reading, observed.sample, observed.air, observed.health
        mentions = sample.mentions
        if mentions & self._call_bits:
            self._calls.judge(sample)
        self._tracking.follow(sample)
        if mentions & self._limited_bits:
            self._limits.judge_raw(sample)
        if air:
            score = next(air_scores) if air.features else None
            reading.score = _for_the_record(score)
            self._air.judge(sample, air, score)
        elif "air_temp" in reading.values:
            self._judge_heat_alone(sample)
        if health:
            score = next(vitals_scores) if health.features else None
            reading.score = _for_the_record(score)
            reading.core_temp = sample.core_temp
            self._health.judge(sample, health, score)
        self._faults.judge(sample)
        if reading.unmapped:
            self._site.part(UnmappedKeys).judge(sample, reading.unmapped)
        if mentions & self._point_bits:
            self._points.judge(sample)
        self._counts.add(sample)
        if mentions & self._ground_bits:
            self._areas.judge(sample)
        for part, bits in self._readers:
            if bits == EVERY_READING or mentions & bits:
                part.read(sample)

    def _judge_heat_alone(self, sample: Sample) -> None:
        """The air model sees neither a blast's fumes nor late values, but either may show a fire."""
        if sample.in_blast and self._blasts.is_just_fired(sample):
            return
        if "air_temp" in sample.values:
            self._air.changes.judge(sample, None, None)
        elif sample.may_be_current and (air_temp := sample.given("air_temp")) is not None:
            self._air.changes.judge_late(sample, air_temp)


def _for_the_record(score: float | None) -> float | None:
    """To four places, as in an alert. The other digits would double the size of a packed reading."""
    return floor(score * 10_000.0 + 0.5) / 10_000.0 if score is not None and isfinite(score) else score


def _scores(model: OneClassModel, rows: list[tuple[float, ...]]) -> Iterator[float]:
    if not rows:
        return iter(())
    cells = np.fromiter(chain.from_iterable(rows), float, len(rows) * len(rows[0]))  # faster than from rows
    scores: list[float] = model.score(cells.reshape(len(rows), -1)).tolist()
    return iter(scores)
