"""What is remembered of the numbers that a device has sent, in the form in which it is saved."""

from typing import Final, NamedTuple
from zlib import crc32

from msgspec import Struct

from gateway.model.ranges import Ranges, covers, insert
from gateway.model.readings import Reading, as_sent

FIRST_KEPT: Final = 16  # readings at the start of a run whose fingerprints are kept
RESTAMPED_WITHIN = 5.0  # s by which a device may date the same reading differently when it sends it again


class Fingerprint(NamedTuple):
    seq: int
    date: float
    checksum: int


class Stall(NamedTuple):
    """Known numbers that have been coming in order, all with one date."""

    date: float
    seq: int  # the last of them
    since: float  # when the first arrived


class Suspicion(NamedTuple):
    """Known numbers that were taken for resends, although they may be from a restart."""

    arrived: float  # the last that counted
    highest: int  # the run's highest number meanwhile
    times: int


class Run(Struct, omit_defaults=True, gc=False):
    """One boot's numbers since its numbering last started.

    An event overtakes a backlog, so the highest number alone would not do.
    """

    ranges: Ranges = []
    calls: Ranges = []  # the numbers that held an SOS or a fall
    span: list[float] = []  # the earliest and the latest date
    first: dict[int, Fingerprint] = {}
    last: Fingerprint | None = None
    pending: Reading | None = None  # follows `last`; its fingerprint is taken only when needed
    earlier: "Run | None" = None
    late_repeats: dict[int, int] = {}  # how often each number has come since this run ended
    stall: Stall | None = None
    suspicion: Suspicion | None = None

    def note(self, seq: int, reading: Reading) -> bool:
        """Says whether the number is new."""
        if not insert(self.ranges, seq):
            return False
        dates = [*self.span, date_of(reading)]
        self.span, self.pending = [min(dates), max(dates)], reading
        if is_call(reading):
            insert(self.calls, seq)
        if len(self.first) < FIRST_KEPT:
            self.first[seq] = _fingerprint(reading)
        return True

    def settle(self) -> None:
        """Bring `last` up to date."""
        if self.pending:
            self.last, self.pending = _fingerprint(self.pending), None

    def kept(self, seq: int) -> Fingerprint | None:
        self.settle()
        return self.last if self.last and self.last.seq == seq else self.first.get(seq)

    def differs(self, seq: int, reading: Reading) -> bool:
        """Whether this known number is seen to have held something else."""
        if is_call(reading) and not covers(self.calls, seq):
            return True
        kept = self.kept(seq)
        return kept is not None and kept.checksum != _checksum(reading)

    def has_stalled(self, seq: int, reading: Reading) -> bool:
        """Note a known number. Repeats of one moment come together, so a trickle is from a stopped clock."""
        date, last = date_of(reading), self.stall
        goes_on = last and last.date == date and last.seq < seq
        self.stall = Stall(date, seq, last.since if last and goes_on else reading.arrived)
        return reading.arrived - self.stall.since > RESTAMPED_WITHIN

    def is_dated_after(self, earlier: "Run") -> bool:
        """Not so if the device's clock is frozen, or restarted with its numbering."""
        return bool(earlier.span) and earlier.span[1] < self.span[0]


def date_of(reading: Reading) -> float:
    """The monitor may move `time`, but never `ts`."""
    return (reading.stamped and reading.ts) or reading.time


def is_call(reading: Reading) -> bool:
    return bool(reading.values.get("sos") or reading.values.get("fall"))


def _checksum(reading: Reading) -> int:
    """The same for a reading and for its row in the record, where true is 1.0 and -0.0 is 0.0."""
    values = as_sent(reading.values)
    return crc32(repr(sorted([(key, value + 0.0) for key, value in values.items()])).encode())


def _fingerprint(reading: Reading) -> Fingerprint:
    return Fingerprint(reading.seq or 0, date_of(reading), _checksum(reading))
