"""Which numbered readings have been seen, so that each counts once."""

from bisect import bisect_right
from operator import itemgetter

# Past these the oldest is forgotten, which can double a reading but never lose one.
MOST_BOOTS = 16
MOST_RANGES = 100_000

Ranges = list[list[int]]
Boot = tuple[str, int]  # a device, and one of its starts


class Sequences:
    """Sorted, inclusive ranges of `seq` for each device and `boot`.

    An event overtakes a backlog, so the highest number alone would not do.

    >>> seen = Sequences()
    >>> [seen.add("w1", 7, seq) for seq in (0, 41, 1, 41)]
    [True, True, True, False]
    >>> seen.boots["w1"][7]
    [[0, 1], [41, 41]]
    """

    def __init__(self) -> None:
        self.boots: dict[str, dict[int, Ranges]] = {}

    def add(self, device: str, boot: int, seq: int) -> bool:
        """Note a number, and say whether it is new."""
        try:
            ranges = self.boots[device][boot]
        except KeyError:
            boots = self.boots.setdefault(device, {})
            boots[boot] = [[seq, seq]]
            if len(boots) > MOST_BOOTS:
                del boots[next(iter(boots))]
            return True
        newest = ranges[-1]
        if seq == newest[1] + 1:
            newest[1] = seq
            return True
        return _insert(ranges, seq)


def _insert(ranges: Ranges, seq: int) -> bool:
    after = bisect_right(ranges, seq, key=itemgetter(0))
    if after and seq <= ranges[after - 1][1]:
        return False
    ranges.insert(after, [seq, seq])
    if after + 1 < len(ranges) and ranges[after + 1][0] == seq + 1:
        ranges[after][1] = ranges.pop(after + 1)[1]
    if after and ranges[after - 1][1] == seq - 1:
        ranges[after - 1][1] = ranges.pop(after)[1]
    if len(ranges) > MOST_RANGES:
        del ranges[0]
    return True
