"""The tracker of one wearer: readings in, feature rows out; scores in, an alarm out."""

from dataclasses import dataclass, field
from typing import Final

from detector.wearer.alarm import Alarm
from detector.wearer.baseline import (
    ORDINARY_SKIN,
    PULSE_CEILING,
    PULSE_FLOOR,
    STEADY_WANDER,
    UNSEEN_WORK_CEILING,
    Baseline,
    PulseBaseline,
    SkinBaseline,
)
from detector.wearer.bouts import Bouts
from detector.wearer.channel import FRESH_SECONDS, PULSE, SKIN, SignalHistory
from detector.wearer.contact import SkinContact
from detector.wearer.effort import Effort
from detector.wearer.observation import Observation, Reason, SignalFault
from detector.wearer.walk import Walk

MINUTE: Final = 60.0

SETTLING_SECONDS: Final = 120.0
"""A tag that was just put on is still finding the pulse and warming, so only fixed limits apply."""

NEW_SHIFT_SECONDS: Final = 3600.0
"""After a gap this long, the tag is taken to have been put on afresh."""

EFFORT_EXPLAINS: Final = 0.75
"""The share of a rise that full effort explains. The rest keeps an extreme pulse abnormal even at work."""

WORKING_EFFORT: Final = 0.5
"""From this effort on the wearer is working, and their pulse says nothing about their resting one."""

RESTED: Final = 0.02
"""Fatigue stays under this until the wearer has worked for some three minutes."""

LEAST_WELL_PULSE: Final = 45.0
MOST_WELL_PULSE: Final = 150.0
"""A pulse that vanishes from outside this range may have failed, so the tag is never taken to be off."""


@dataclass(slots=True)
class Wearer:
    """Call `add_reading` for each reading, score its features, then call `update_alarm` in the same order.

    Any number of readings may be added before their alarms are updated, with the same result, provided
    that those pending are updated first whenever `needs_scores` says so.

    >>> wearer = Wearer()
    >>> for second in range(600):
    ...     seen = wearer.add_reading(second, heart_rate=70, skin=33.0, motion=0.004, air_temp=None)
    >>> wearer.add_reading(600, heart_rate=100, skin=33.5, motion=0.004, air_temp=None).features
    (30.0, 0.5)
    """

    # Written by `add_reading`.
    last_time: float | None = None
    clock: float = 0.0
    minute_began: float = 0.0
    settled_at: float = SETTLING_SECONDS
    pulse: SignalHistory = field(default_factory=SignalHistory)
    skin: SignalHistory = field(default_factory=SignalHistory)
    effort: Effort = field(default_factory=Effort)
    contact: SkinContact = field(default_factory=SkinContact)
    usual_pulse: PulseBaseline = field(default_factory=PulseBaseline)
    usual_skin: SkinBaseline = field(default_factory=SkinBaseline)
    alarmed_last_minute: bool = False
    walk: Walk = field(default_factory=Walk)
    bouts: Bouts = field(default_factory=Bouts)
    familiar_pulse: float = 0.0  # 0 while the tag reports motion

    # Written by `update_alarm`, and read by `add_reading` only when a minute ends.
    alarm: Alarm = field(default_factory=Alarm)
    abnormal_this_minute: bool = False
    held_this_minute: bool = False

    @property
    def reason(self) -> Reason | None:
        """Why the alarm stands, as of the last `update_alarm`."""
        return self.alarm.reason

    @property
    def is_working(self) -> bool:
        return self.effort.level >= WORKING_EFFORT or self.walk.lift > STEADY_WANDER

    def restore_alarm(self, raised: bool) -> None:
        """Agree with the alert record after a restart, since a snapshot may be older than it."""
        if raised != self.alarm.raised:
            self.alarm.set(raised, self.clock)
            self.alarmed_last_minute = raised

    def needs_scores(self, time: float) -> bool:
        """Whether `add_reading(time)` would read what `update_alarm` wrote."""
        if self.last_time is None or time <= self.last_time:
            return False
        return self.clock + (time - self.last_time) - self.minute_began >= MINUTE

    def add_reading(
        self,
        time: float,
        heart_rate: float | None,
        skin: float | None,
        motion: float | None,
        air_temp: float | None,
    ) -> Observation:
        """Take one reading. `time` is in seconds; each value is finite and in range, or None."""
        elapsed = self._advance(time)
        clock, contact, effort = self.clock, self.contact, self.effort
        if air_temp is not None:
            self.usual_skin.air = air_temp
        if heart_rate is None:
            recent_pulse = self.pulse.current(clock)
        else:
            recent_pulse = heart_rate = self.pulse.accept(clock, heart_rate, PULSE)
        if skin is None:
            recent_skin = self.skin.current(clock)
        else:
            recent_skin = skin = self.skin.accept(clock, skin, SKIN)
        effort.update(clock, elapsed, motion, self.alarmed_last_minute)

        was_worn = contact.worn
        if heart_rate is not None:
            is_well = not self.alarmed_last_minute and LEAST_WELL_PULSE <= heart_rate <= MOST_WELL_PULSE
            contact.add_pulse(clock, recent_skin, is_well)
        elif skin is not None:
            contact.add_missing_pulse(clock, skin, self.usual_skin.air, effort.moved_at)
        if not contact.worn:
            return Observation(None, False, None, None, None, clock, False, False)
        if not was_worn:
            self._put_on()

        features = None
        if clock >= self.settled_at and (heart_rate is not None or skin is not None):
            unexplained, lift = 1.0 - EFFORT_EXPLAINS * effort.level, self.walk.lift
            features = (
                0.0 if recent_pulse is None else self.usual_pulse.departure(recent_pulse, unexplained, lift),
                0.0 if recent_skin is None else self.usual_skin.rise(recent_skin, unexplained),
            )
            if heart_rate is not None:
                self.usual_pulse.add(heart_rate)
            if skin is not None:
                self.usual_skin.add(skin)
        has_pulse, has_skin = recent_pulse is not None, recent_skin is not None
        return Observation(features, True, heart_rate, skin, self._trouble(), clock, has_pulse, has_skin)

    def add_position(self, area: str | None, position: float) -> None:
        """Take the place of the last reading, in metres along an area. Give none that is in doubt."""
        clock = self.clock
        if not self.effort.known(clock) and self.walk.add(clock, area, position):
            pulse, usual = self.pulse.current(clock), self.usual_pulse.usual or PULSE_CEILING
            # Setting off does not explain what was wrong before.
            self.walk.end_leg(clock, 0.0 if pulse is None or self.alarmed_last_minute else pulse - usual)

    def update_alarm(
        self, observation: Observation, score: float | None, threshold: float, hold_learning: bool
    ) -> bool:
        """Say whether the alarm stands. `score` is None for an observation without features."""
        self.alarm.update(observation, score, threshold, self.familiar_pulse)
        if hold_learning:
            self.held_this_minute = True
        if self.alarm.raised or (score is not None and score > threshold):
            self.abnormal_this_minute = True
        return self.alarm.raised

    def _advance(self, time: float) -> float:
        """A step back takes no time, and a gap just enough to make every held value stale."""
        gap = 0.0 if self.last_time is None else time - self.last_time
        elapsed = 0.0 if gap <= 0.0 else gap if gap <= FRESH_SECONDS else FRESH_SECONDS + 1
        if gap >= 0.0 or gap <= -FRESH_SECONDS:  # a little way back is a straggler, and no step of the clock
            self.last_time = time
        self.clock += elapsed
        if self.clock - self.minute_began >= MINUTE:
            self._end_minute()
        if gap > FRESH_SECONDS:
            self.contact.interrupt()
            if gap > NEW_SHIFT_SECONDS:
                self._put_on()
                self.effort, self.walk = Effort(), Walk()
        return elapsed

    def _end_minute(self) -> None:
        self.walk.expire(self.clock)
        working, overdue = self.is_working, self.alarm.overdue(self.clock)
        sees_effort = self.effort.known(self.minute_began)

        pulse = self.usual_pulse.end_minute()
        self.familiar_pulse, usual = 0.0, self.usual_pulse.usual
        if pulse is not None and usual is not None and not sees_effort:
            self.bouts.add_minute(pulse, usual, self.alarm.raised or self.held_this_minute)
            self.familiar_pulse = self.bouts.familiar(usual)
        if pulse is not None and not working:
            self.usual_pulse.gauge_noise(pulse)
            ceiling = PULSE_CEILING if sees_effort else UNSEEN_WORK_CEILING
            if self._may_learn(self.usual_pulse, excused=overdue and PULSE_FLOOR <= pulse <= ceiling):
                self.usual_pulse.learn(pulse, ceiling, freely=overdue)

        skin = self.usual_skin.end_minute()
        if skin is not None and self._may_learn(self.usual_skin, excused=overdue and skin <= ORDINARY_SKIN):
            self.usual_skin.learn(skin, freely=overdue or working)

        self.alarmed_last_minute = self.alarm.raised
        self.abnormal_this_minute = self.held_this_minute = False
        self.minute_began += MINUTE * ((self.clock - self.minute_began) // MINUTE)

    def _may_learn(self, baseline: Baseline, *, excused: bool) -> bool:
        """Whether the minute that has ended may move a baseline.

        An abnormal one may in two cases. It is `excused`, since an old alarm about values that are
        ordinary for people at large means a wrong baseline. Or there was no baseline to judge it by,
        and it does not come straight after work, as a collapse would.
        """
        if self.held_this_minute:
            return False
        is_first_sight = baseline.usual is None and not self.alarm.raised and self.effort.fatigue < RESTED
        return not self.abnormal_this_minute or excused or is_first_sight

    def _put_on(self) -> None:
        """A resting pulse is the person's and is kept. Skin temperature depends on the day and the strap."""
        if not self.alarmed_last_minute:
            self.settled_at = self.clock + SETTLING_SECONDS
            self.usual_pulse = self.usual_pulse.carried_over()
            self.usual_skin = SkinBaseline()

    def _trouble(self) -> SignalFault | None:
        if self.pulse.erratic:
            return SignalFault.PULSE_ERRATIC
        if self.skin.erratic:
            return SignalFault.SKIN_ERRATIC
        # A stuck value is still judged, because a paced heart is just as steady.
        if self.pulse.unchanged_seconds >= PULSE.stuck_seconds:
            return SignalFault.PULSE_STUCK
        return SignalFault.SKIN_STUCK if self.skin.unchanged_seconds >= SKIN.stuck_seconds else None
