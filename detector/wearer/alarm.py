"""Persistence and hysteresis: from a stream of scores to an alarm that stands or does not."""

from dataclasses import dataclass
from typing import Final

from detector.wearer.observation import FEATURE_UNITS, Observation, Reason

RAISE_SECONDS: Final = 150.0
"""Abnormal time that raises the alarm. It outlasts a fright and most artefacts, yet is under 3 minutes."""

BOUT_SECONDS: Final = 450.0
"""The same for a pulse that looks like unseen work. Most errands and climbs are over sooner."""

CLEAR_SECONDS: Final = 120.0
"""Plainly normal time that clears it."""

CLEAR_SHARE: Final = 0.9
"""A score is plainly normal under this share of the threshold (0.70 of 0.78)."""

READING_SECONDS: Final = 60.0
"""The most that one reading counts for, so that it takes three to raise an alarm."""

PATIENCE_SECONDS: Final = 1800.0
"""Time enough for someone to have checked on the wearer. After it, an alarm may be let go."""


@dataclass(slots=True)
class Alarm:
    """One wearer's alarm, and the time gathered towards changing it."""

    raised: bool = False
    reason: Reason | None = None
    evidence: float = 0.0
    raised_at: float = 0.0
    judged_at: float = 0.0
    supported_at: float = 0.0

    def update(
        self, observation: Observation, score: float | None, threshold: float, familiar: float
    ) -> None:
        """Count one reading towards raising or clearing the alarm. A pulse up to `familiar` may be work."""
        clock = observation.clock
        if (
            observation.features is None
            or score is None
            or (self.raised and score <= threshold and self._blind(observation))
        ):
            # Losing the signal is no recovery, but a dead sensor must not hold a medical alarm for good.
            if clock - self.supported_at > PATIENCE_SECONDS:
                self.set(False, clock)
            return

        judged_before, self.judged_at, self.supported_at = self.judged_at, clock, clock
        for_change = score < threshold * CLEAR_SHARE if self.raised else score > threshold
        if not (for_change or self.evidence or self.raised):
            return  # all is well, as it nearly always is

        elapsed = min(clock - judged_before, READING_SECONDS)
        if for_change and not self.raised and _looks_like_a_bout(observation, familiar):
            elapsed *= RAISE_SECONDS / BOUT_SECONDS
        self.evidence = self.evidence + elapsed if for_change else max(self.evidence - elapsed, 0.0)
        if self.evidence >= (CLEAR_SECONDS if self.raised else RAISE_SECONDS):
            self.set(not self.raised, clock)
        if self.raised and score > threshold:
            self.reason = _main_reason(observation.features)

    def set(self, raised: bool, clock: float) -> None:
        self.raised, self.reason, self.evidence = raised, None, 0.0
        self.raised_at = self.supported_at = clock

    def overdue(self, clock: float) -> bool:
        return self.raised and clock - self.raised_at > PATIENCE_SECONDS

    def _blind(self, observation: Observation) -> bool:
        """Whether the signal behind a standing alarm is missing."""
        return not (observation.skin_known if self.reason is Reason.SKIN_WARM else observation.pulse_known)


def _looks_like_a_bout(observation: Observation, familiar: float) -> bool:
    """Only a raised pulse does, and only with ordinary skin."""
    if observation.features is None or observation.pulse is None or observation.pulse > familiar:
        return False
    pulse, skin = observation.features
    return pulse > 0.0 and skin < FEATURE_UNITS[1]


def _main_reason(features: tuple[float, float]) -> Reason:
    pulse, skin = features
    pulse_unit, skin_unit = FEATURE_UNITS
    if skin / skin_unit > abs(pulse) / pulse_unit:
        return Reason.SKIN_WARM
    return Reason.PULSE_HIGH if pulse > 0 else Reason.PULSE_LOW
