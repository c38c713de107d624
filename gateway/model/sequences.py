"""Which numbered readings have been seen, so that each counts once.

A device may restart its `seq` under the same `boot`, so a known number alone does not make a repeat.
In doubt a reading is doubled rather than lost. Only a `boot` that looks random gets the benefit of the doubt.
"""

from mypy_extensions import mypyc_attr

from gateway.model.ranges import Ranges, covers
from gateway.model.readings import Reading
from gateway.model.runs import FIRST_KEPT, RESTAMPED_WITHIN, Run, Suspicion, date_of, is_call

MOST_BOOTS = 16  # of a device. Past this the oldest is forgotten
RESENT_WITHIN = 120.0  # s of readings, at most, that are stored and yet unconfirmed when a link fails
MOST_LATE_REPEATS = 2  # of one number from before a restart
LEAST_RANDOM_BOOT = 2**16
MOST_SUSPICIONS = 2  # in a row, that a random `boot` outweighs

Boot = tuple[str, int]  # a device, and one of its starts


@mypyc_attr(acyclic=True, serializable=True)
class Streak:
    """The end of a run whose readings come in order. It is far quicker to reach than the run's own lists."""

    def __init__(self, boot: int, run: Run) -> None:
        self.boot, self.run = boot, run
        self.seq, self.date = run.ranges[-1][1], run.span[1]
        self.reading: Reading | None = None  # the last, if the run lacks it

    def update_run(self) -> None:
        if self.reading is not None:
            run = self.run
            run.ranges[-1][1], run.span[1], run.pending = self.seq, self.date, self.reading
            self.reading = None


class Sequences:
    """The current run of each device and `boot`.

    >>> seen = Sequences()
    >>> sent = [(0, 1.0), (1, 2.0), (1, 2.0), (0, 150.0)]
    >>> [seen.add(Reading("air", 0, 0, {"co": co}, boot=7, seq=seq)) for seq, co in sent]
    [True, True, False, True]
    >>> seen.ranges("air", 7)
    [[0, 0]]
    """

    def __init__(self) -> None:
        self.needs_saving = False  # `restore` could not repeat a step that `add` has taken
        self._boots: dict[str, dict[int, Run]] = {}
        self._streaks: dict[str, Streak] = {}

    @property
    def boots(self) -> dict[str, dict[int, Run]]:
        """Ask afresh after `add`."""
        for streak in self._streaks.values():
            streak.update_run()
        return self._boots

    def load(self, device: str, boots: dict[int, Run]) -> None:
        self._streaks.pop(device, None)
        self._boots[device] = boots

    def ranges(self, device: str, boot: int) -> Ranges:
        run = self._run(device, boot)
        return run.ranges if run else []

    def add(self, reading: Reading, trust_boot: bool = False) -> bool:
        """Note a reading, and say whether it is new. One with no number always is.

        The record has `trust_boot`, to store each reading once. The monitor would rather judge one twice.
        """
        device, boot, seq = reading.device, reading.boot, reading.seq
        if boot is None or seq is None:
            return True
        streak = self._streaks.get(device)
        if streak is not None and streak.boot == boot and seq == streak.seq + 1:
            # `date_of` and `is_call` are written out, since calls would double the cost.
            date, values = (reading.stamped and reading.ts) or reading.time, reading.values
            if date >= streak.date and not (values.get("sos") or values.get("fall")):
                streak.seq, streak.date, streak.reading = seq, date, reading
                return True
        run = self._run(device, boot)
        self._streaks.pop(device, None)
        if run is None:
            return self._start(device, boot).note(seq, reading)
        if seq == run.ranges[-1][1] + 1 and len(run.first) == FIRST_KEPT and _is_routine(run, reading):
            run.note(seq, reading)
            self._streaks[device] = Streak(boot, run)
            return True
        return self._add_unusual(run, boot, seq, reading, trust_boot)

    def restore(self, reading: Reading, boot: int, seq: int) -> None:
        """Note a reading from the record, which was found to be new when it was stored."""
        run = self._run(reading.device, boot) or self._start(reading.device, boot)
        self._streaks.pop(reading.device, None)
        run.note(seq, reading)

    def _run(self, device: str, boot: int) -> Run | None:
        if streak := self._streaks.get(device):
            streak.update_run()
        boots = self._boots.get(device)
        return boots.get(boot) if boots else None

    def _add_unusual(self, run: Run, boot: int, seq: int, reading: Reading, trust_boot: bool) -> bool:
        if (earlier := run.earlier) and _is_from_before(run, earlier, seq, reading):
            if earlier.note(seq, reading):
                self.needs_saving = True
                return True
            earlier.late_repeats[seq] = earlier.late_repeats.get(seq, 0) + 1
            # A device that keeps sending it waits for a confirmation, which covers only the current run.
            return earlier.late_repeats[seq] > MOST_LATE_REPEATS and run.note(seq, reading)
        restarts = _is_too_recent(run, seq, reading) or _shows_restart(run, seq, reading)
        if trust_boot and _may_be_trusted(run, boot, seq, reading):
            restarts = covers(run.ranges, seq) and (
                run.differs(seq, reading) or self._has_lasted(run, reading, restarts)
            )
        if restarts:
            run.settle()
            run.earlier, self.needs_saving = None, True
            run = self._start(reading.device, boot, earlier=run)
        return run.note(seq, reading)

    def _has_lasted(self, run: Run, reading: Reading, is_suspect: bool) -> bool:
        """Whether known numbers have kept coming since a sign of a restart, each taken after the one before.

        A delay on the way, or a step of the gateway's clock, makes only one burst of resends look new.
        """
        known, highest = run.suspicion, run.ranges[-1][1]
        if known is None or known.highest != highest or reading.arrived < known.arrived:
            if is_suspect:
                run.suspicion, self.needs_saving = Suspicion(reading.arrived, highest, 1), True
            return False
        if reading.time > known.arrived + RESTAMPED_WITHIN:
            run.suspicion, self.needs_saving = Suspicion(reading.arrived, highest, known.times + 1), True
            return known.times >= MOST_SUSPICIONS
        return False

    def _start(self, device: str, boot: int, earlier: Run | None = None) -> Run:
        boots = self._boots.setdefault(device, {})
        boots[boot] = run = Run(earlier=earlier)
        if len(boots) > MOST_BOOTS:
            del boots[next(iter(boots))]
        return run


def _is_routine(run: Run, reading: Reading) -> bool:
    return date_of(reading) >= run.span[1] and not is_call(reading)


def _may_be_trusted(run: Run, boot: int, seq: int, reading: Reading) -> bool:
    """Whether its `boot` says more than its date, which without `ts` depends on when it arrived."""
    is_first_press = seq < FIRST_KEPT and is_call(reading)  # a button may restart for each press
    return boot >= LEAST_RANDOM_BOOT and not (run.earlier or reading.stamped or is_first_press)


def _is_from_before(run: Run, earlier: Run, seq: int, reading: Reading) -> bool:
    """Whether a reading was taken before the restart that began `run`. Only its `ts` can show that."""
    date, following = date_of(reading), run.ranges[-1][1] + 1
    if not (reading.stamped and run.is_dated_after(earlier) and earlier.span[0] <= date < run.span[0]):
        return False
    if not covers(earlier.ranges, seq):
        return seq > following
    if date > earlier.span[1] or earlier.differs(seq, reading):
        return False
    if kept := earlier.kept(seq):
        return abs(date - kept.date) <= RESTAMPED_WITHIN
    return seq != following  # which may be new, from a clock that was set back


def _shows_restart(run: Run, seq: int, reading: Reading) -> bool:
    if not covers(run.ranges, seq):
        return False
    return (
        run.differs(seq, reading)
        or _may_be_left_over(run, seq, reading)
        or _may_start_again(run, seq, reading)
        or (reading.live and reading.stamped and run.has_stalled(seq, reading))
    )


def _is_too_recent(run: Run, seq: int, reading: Reading) -> bool:
    """Whether it is dated later than a reading with this number can be."""
    if not (seq <= run.ranges[-1][1] and run.span and _has_date(reading)):
        return False
    date, latest, kept = date_of(reading), run.span[1], run.kept(seq)
    if run.last and seq < run.last.seq and date > run.last.date + RESTAMPED_WITHIN:
        return True  # though the clock may have been later still, before it was set back
    return date > (kept.date if kept else latest) + RESTAMPED_WITHIN and date > latest - RESTAMPED_WITHIN


def _may_be_left_over(run: Run, seq: int, reading: Reading) -> bool:
    """Whether the number may be known only from a late repeat that was taken for part of this run."""
    run.settle()
    if not (run.earlier and run.last and seq > run.last.seq):
        return False
    return not (reading.stamped and run.is_dated_after(run.earlier) and date_of(reading) <= run.span[1])


def _may_start_again(run: Run, seq: int, reading: Reading) -> bool:
    """Whether it is of a new run whose start was lost or looked like the old, with no clock to tell."""
    if not reading.values:
        return False
    if seq > run.ranges[0][0] + 1:  # the lowest number may be an empty greeting
        return reading.live and not run.kept(seq) and _is_no_resend(run, seq, reading)
    if seq <= 1 and is_call(reading) and not reading.stamped and reading.time == reading.arrived:
        # A button that restarts for each press sends the very same message.
        return not reading.retained and reading.time > run.span[1] + RESTAMPED_WITHIN
    has_clock = _has_date(reading) and run.span and run.span[0] < run.span[1]
    # In a short run every fingerprint is kept, so the first reading that differs will show the restart.
    is_long = sum(last - first + 1 for first, last in run.ranges) > len(run.first) + 1
    return reading.live and is_long and not has_clock


def _is_no_resend(run: Run, seq: int, reading: Reading) -> bool:
    """For a known number of which nothing else is kept."""
    if not run.span:
        return False
    (earliest, latest), lowest, highest = run.span, run.ranges[0][0], run.ranges[-1][1]
    if not _has_date(reading):  # it was confirmed long ago
        return (latest - earliest) * (highest - seq) > RESENT_WITHIN * (highest - lowest)
    date = date_of(reading)  # if it is the latest of all, and yet old, the clock has stopped
    return date == latest and highest - seq > FIRST_KEPT and reading.arrived - date > RESTAMPED_WITHIN


def _has_date(reading: Reading) -> bool:
    """By `ts`, or by an `age_ms` that has not waited in the broker's queue."""
    return reading.stamped or (reading.live and reading.time != reading.arrived)
