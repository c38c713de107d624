"""The synthetic load of every timing: healthy wearers who each report once a second."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

TUNNEL_LENGTH = 2000.0  # m
WALKING_SHARE = 0.2  # of the crew, at 1 m/s to and fro


class Report(NamedTuple):
    device: str
    boot: int
    seq: int  # also the seconds since the start
    values: dict[str, float]


def name(number: int) -> str:
    return f"w{number:04}"


def reports(devices: int) -> Iterator[Report]:
    """Without end, and the same every time. The tags keep one order, which is not that of their names."""
    random = np.random.default_rng(0)
    names = [name(number) for number in random.permutation(devices)]
    boots = random.integers(2**30, size=devices).tolist()
    usual = random.uniform((65, 32, 0.005, 0), (95, 35, 0.1, TUNNEL_LENGTH), (devices, 4))
    speeds = np.arange(devices) < WALKING_SHARE * devices
    for seq in count():
        pulse, skin, motion, position = random.normal(usual, (2, 0.05, 0.001, 0.5)).T
        position = TUNNEL_LENGTH - abs((position + speeds * seq) % (2 * TUNNEL_LENGTH) - TUNNEL_LENGTH)
        rows = np.column_stack([pulse.round(), skin.round(2), motion.clip(0).round(3), position.round(1)])
        for device, boot, row in zip(names, boots, rows.tolist(), strict=True):
            values = {"heart_rate": row[0], "body_temp": row[1], "motion": row[2], "position": row[3]}
            yield Report(device, boot, seq, values)
