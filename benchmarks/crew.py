"""The synthetic load of every timing: healthy wearers who each report once a second."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

TUNNEL_LENGTH = 2000.0  # m
WALKING_SHARE = 0.2  # of the crew, at 1 m/s to and fro
# The least and the most that is usual for a device, the noise on it, and the decimals sent.
SIGNALS = {
    "heart_rate": (65, 95, 2, 0),
    "body_temp": (32, 35, 0.05, 2),
    "motion": (0.005, 0.1, 0.001, 3),
    "position": (0, TUNNEL_LENGTH, 0.5, 1),
    "air_temp": (18, 26, 0.03, 2),
    "humidity": (60, 80, 0.1, 1),
    "co": (0, 5, 0.3, 1),
    "o2": (20.7, 20.9, 0.02, 2),
}
WEARABLE = ("heart_rate", "body_temp", "motion", "position")
KINDS = {
    "Wearables": WEARABLE,
    "Wearables that sense the air": (*WEARABLE, "air_temp", "humidity"),
    "Air and gas nodes": ("position", "air_temp", "humidity", "co", "o2"),
}


class Report(NamedTuple):
    device: str
    boot: int
    seq: int  # also the seconds since the start
    values: dict[str, float]


def name(number: int) -> str:
    return f"w{number:04}"


def reports(devices: int, keys: Sequence[str] = WEARABLE) -> Iterator[Report]:
    """Without end, and the same every time. The tags keep one order, which is not that of their names."""
    random = np.random.default_rng(0)
    names = [name(number) for number in random.permutation(devices)]
    boots = random.integers(2**30, size=devices).tolist()
    least, most, noise, digits = np.array([SIGNALS[key] for key in keys]).T
    usual = random.uniform(least, most, (devices, len(keys)))
    walking = (np.arange(devices) < WALKING_SHARE * devices) * ("motion" in keys)
    for seq in count():
        rows = random.normal(usual, noise).clip(0)
        position = rows[:, keys.index("position")]
        position[:] = TUNNEL_LENGTH - abs((position + walking * seq) % (2 * TUNNEL_LENGTH) - TUNNEL_LENGTH)
        rounded = np.rint(rows * 10**digits) / 10**digits
        for device, boot, row in zip(names, boots, rounded.tolist(), strict=True):
            yield Report(device, boot, seq, dict(zip(keys, row, strict=True)))
