"""The tracker and the starter model together, on synthetic wearers. Times are in minutes."""

import subprocess
import sys
from dataclasses import dataclass, field

import numpy as np
import pytest
from pydantic import TypeAdapter

from detector.model_file import starter_path
from detector.one_class import THRESHOLD, OneClassModel
from detector.wearer import Reason, Wearer

MODEL = OneClassModel.load(starter_path("vitals"))
STILL, WORK = 0.004, 0.08


def readings(minutes, *, start=0, every=10, pulse=70, skin=33, motion=STILL, air=None):
    """Each value is a number, None, or a pair to ramp between. Pulse and skin get a little noise."""
    random = np.random.default_rng(0)
    times = np.arange(0, minutes * 60, every)

    def signal(value, noise=0.0):
        if value is None:
            return [None] * len(times)
        return (
            np.linspace(*np.broadcast_to(value, 2), len(times)) + random.normal(0, noise, len(times))
        ).tolist()

    columns = signal(pulse, 2.0), signal(skin, 0.03), signal(motion), signal(air)
    return list(zip((start + times).tolist(), *columns, strict=True))


@dataclass
class Shift:
    """Drives a wearer in two passes, as the gateway does."""

    every: int = 10
    batch: int = 1000
    time: float = 0
    wearer: Wearer = field(default_factory=Wearer)
    seen: list = field(default_factory=list)
    alarms: list = field(default_factory=list)

    def live(self, minutes, hold=False, **signals):
        """The verdicts on these minutes."""
        return self.feed(readings(minutes, start=self.time, every=self.every, **signals), hold)

    def feed(self, rows, hold=False):
        first = len(self.seen)
        for row in rows:
            if self.wearer.needs_scores(row[0]) or len(self.seen) - len(self.alarms) >= self.batch:
                self._judge_pending(hold)
            self.seen.append(self.wearer.add_reading(*row))
        self._judge_pending(hold)
        self.time = rows[-1][0] + self.every
        return self.alarms[first:]

    def _judge_pending(self, hold):
        pending = self.seen[len(self.alarms) :]
        rows = [seen.features for seen in pending if seen.features]
        scores = iter(MODEL.score(rows) if rows else ())
        for seen in pending:
            self.alarms.append(
                self.wearer.update_alarm(seen, next(scores) if seen.features else None, THRESHOLD, hold)
            )


def settled(every=10, **signals):
    shift = Shift(every)
    assert not any(shift.live(20, **signals))
    return shift


@pytest.mark.parametrize("every", [1, 10, 60])
@pytest.mark.parametrize("motion", [STILL, None])
@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"pulse": 115}, Reason.PULSE_HIGH),
        ({"pulse": 42}, Reason.PULSE_LOW),
        ({"skin": 36}, Reason.SKIN_WARM),
    ],
)
def test_a_lasting_change_alarms_within_three_minutes_and_clears_after_it(every, motion, change, reason):
    shift = settled(every, motion=motion)
    assert shift.live(3, motion=motion, **change)[-1]
    assert shift.wearer.reason is reason
    assert not shift.live(3, motion=motion)[-1]
    assert shift.wearer.reason is None


@pytest.mark.parametrize("every", [1, 60])
def test_a_brief_change_does_not_alarm(every):
    shift = settled(every)
    assert not any(shift.live(2, pulse=150) + shift.live(5))


def test_each_wearer_has_their_own_usual():
    assert not any(Shift().live(60, pulse=100, skin=36))
    assert not any(Shift().live(60, pulse=46, skin=27))
    assert settled(pulse=58).live(5, pulse=100)[-1]


def test_a_wearer_who_is_ill_from_the_start_alarms():
    assert Shift().live(6, pulse=160)[-1]


def test_an_alarm_holds_between_the_two_thresholds():
    shift = settled()
    assert not any(Shift(wearer=restored(shift.wearer), time=shift.time).live(10, pulse=95))
    shift.live(4, pulse=130)
    assert all(shift.live(10, pulse=97))


def test_work_and_the_recovery_from_it_explain_a_high_pulse():
    shift = settled()
    verdicts = shift.live(3, pulse=(70, 150), motion=WORK) + shift.live(
        40, pulse=150, skin=(33, 35.5), motion=WORK
    )
    assert shift.wearer.is_working
    verdicts += shift.live(3, pulse=(150, 105), skin=35.5) + shift.live(20, pulse=(105, 78), skin=(35.5, 34))
    assert not any(verdicts)
    assert not shift.wearer.is_working


def test_a_pulse_that_stays_high_after_work_alarms():
    shift = settled()
    shift.live(30, pulse=(100, 150), motion=WORK)
    assert shift.live(12, pulse=150)[-1]


@pytest.mark.parametrize("every", [1, 10, 60])
@pytest.mark.parametrize("minutes_of_work", [3, 5, 8, 20, 120])
def test_a_faint_at_work_does_not_become_the_usual_pulse_of_one_never_seen_at_rest(every, minutes_of_work):
    shift = Shift(every)
    shift.live(minutes_of_work, pulse=105, motion=WORK)
    assert all(shift.live(10, pulse=44)[240 // every :])


def test_an_athlete_who_walks_in_and_sits_down_is_learned_without_an_alarm():
    shift = Shift()
    assert not any(
        shift.live(5, pulse=85, motion=WORK) + shift.live(4, pulse=(85, 50)) + shift.live(60, pulse=50)
    )


def test_work_does_not_explain_a_collapsing_pulse():
    shift = Shift()
    shift.live(20, pulse=130, motion=WORK)
    assert shift.live(3, pulse=43, motion=WORK)[-1]
    assert shift.wearer.reason is Reason.PULSE_LOW


def test_moving_about_does_not_clear_an_alarm():
    shift = settled()
    shift.live(5, pulse=140)
    assert all(shift.live(8, pulse=140, motion=WORK))


@pytest.mark.parametrize("motion", [STILL, None])
@pytest.mark.parametrize("drift", [{"pulse": (70, 130)}, {"pulse": (70, 35)}, {"skin": (34, 37)}])
def test_a_slow_worsening_is_not_learnt(motion, drift):
    shift = settled(skin=34, motion=motion)
    assert shift.live(60, motion=motion, **{"skin": 34, **drift})[-1]


def test_healthy_drift_is_learnt():
    shift = settled(60, pulse=60, skin=30)
    assert not any(shift.live(240, pulse=(60, 95), skin=(30, 35)))


def test_nothing_is_learnt_while_another_alert_is_open():
    shift = settled(60, pulse=60)
    assert shift.live(240, hold=True, pulse=(60, 95))[-1]


def test_warmer_air_explains_warmer_skin():
    for air, alarms in ((28, False), (16, True)):
        shift = settled(skin=31, air=16)
        assert any(shift.live(10, skin=(31, 34), air=air) + shift.live(120, skin=34, air=air)) == alarms


@pytest.mark.parametrize("ordinary", [{"pulse": 100}, {"skin": 36.8}])
def test_an_old_alarm_about_ordinary_values_is_let_go(ordinary):
    shift = settled(60, pulse=60)
    verdicts = shift.live(120, **{"pulse": 60, **ordinary})
    assert all(verdicts[3:30])
    assert not verdicts[-1]


@pytest.mark.parametrize("ill", [{"pulse": 130}, {"pulse": 38}, {"skin": 38.5}])
def test_an_alarm_about_other_values_stands(ill):
    assert all(settled(60).live(480, **ill)[3:])


def test_losing_the_pulse_is_no_recovery_but_holds_no_alarm_for_good():
    shift = settled()
    shift.live(5, pulse=140)
    assert all(shift.live(25, pulse=None))
    assert not shift.live(10, pulse=None)[-1]


def test_keys_may_come_apart_and_at_different_rates():
    def apart(minutes, start, pulse):
        rows = readings(minutes, start=start, every=60, pulse=pulse, skin=None, motion=None)
        rows += readings(minutes, start=start + 1, every=5, pulse=None, motion=None)
        rows += readings(minutes, start=start + 2, every=20, pulse=None, skin=None)
        return sorted(rows, key=lambda row: row[0])

    shift = Shift()
    assert not any(shift.feed(apart(20, 0, pulse=70)))
    assert shift.feed(apart(3, 1200, pulse=120))[-1]
    assert all(seen.worn for seen in shift.seen)


def test_a_new_shift_keeps_the_usual_pulse_and_lets_the_sensor_warm():
    for pulse, alarms in ((65, False), (100, True)):
        shift = settled(pulse=60, skin=31)
        shift.time += 16 * 3600
        assert any(shift.live(2, pulse=pulse, skin=(24, 34)) + shift.live(20, pulse=pulse, skin=34)) == alarms


@pytest.mark.parametrize("step", [-5 * 3600, 5 * 3600])
def test_a_clock_step_neither_clears_an_alarm_nor_freezes_it(step):
    shift = settled()
    shift.live(5, skin=36)
    shift.time += step
    assert all(shift.live(10, skin=36))
    assert not shift.live(3)[-1]


def test_stragglers_do_not_hurry_the_clock():
    wearer = Wearer()
    clocks = [wearer.add_reading(time, 70, 33, STILL, None).clock for time in (0, 10, 5, 20, 15, 30)]
    assert clocks == [0, 10, 10, 20, 20, 30]


def eventful_day():
    parts = [
        {},
        {"pulse": 130},
        {"pulse": 120, "motion": WORK},
        {},
        {"pulse": None, "skin": (33, 15)},
        {"skin": 35},
    ]
    return [
        row
        for i, part in enumerate(parts)
        for row in readings(12, start=i * 720 + i // 3 * 9000, every=7, **part)
    ]


def observed(shift):
    return [seen.__getstate__() for seen in shift.seen]


def restored(wearer):
    adapter = TypeAdapter(Wearer)
    return adapter.validate_json(adapter.dump_json(wearer))


@pytest.mark.parametrize("batch", [2, 5, 1000])
def test_batches_change_nothing(batch):
    singly, batched = Shift(batch=1), Shift(batch=batch)
    assert singly.feed(eventful_day()) == batched.feed(eventful_day())
    assert (observed(singly), singly.wearer) == (observed(batched), batched.wearer)
    assert any(singly.alarms)


def test_a_small_snapshot_restores_everything():
    unbroken, restarted, rows = Shift(), Shift(), eventful_day()
    unbroken.feed(rows)
    for start in range(0, len(rows), 25):
        restarted.feed(rows[start : start + 25])
        restarted.wearer = restored(restarted.wearer)
        assert len(TypeAdapter(Wearer).dump_json(restarted.wearer)) < 2000
    assert (observed(restarted), restarted.alarms) == (observed(unbroken), unbroken.alarms)


def test_a_restored_alarm_stands_until_its_cause_ends():
    shift = settled()
    shift.wearer.restore_alarm(True)
    assert all(shift.live(5, pulse=130))
    assert shift.wearer.reason is Reason.PULSE_HIGH
    assert not shift.live(3)[-1]


def test_the_live_tracker_imports_no_training_library():
    check = "import sys, detector.wearer; sys.exit(bool({'sklearn', 'scipy', 'pandas'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
