"""No samples that a chip can give make the pulse finder or the fall detector fail."""

from math import pi, sin
from random import Random

import pytest

from firmware.signals.falls import FallDetector
from firmware.signals.pulse import PulseFinder


def wave(dice, low, high):
    middle, hz = dice.uniform(low, high), dice.choice([0.3, 0.55, 1, 2.8, 3.9, 5, dice.uniform(0.4, 4.5)])
    swing = dice.choice([0, 1, 300, 3000, high])
    shape = dice.choice(
        [
            lambda t: sin(2 * pi * hz * t),
            lambda t: 1 if hz * t % 1 < 0.5 else -1,
            lambda t: hz * t % 1 < 0.1,
            lambda t: dice.uniform(-1, 1),
        ]
    )
    return lambda t: min(max(middle + swing * shape(t), low), high)


@pytest.mark.parametrize("seed", range(6))
def test_extreme_samples_give_a_possible_pulse_or_none(seed):
    dice, number = Random(seed), (int, float)[seed % 2]
    finder, falls = PulseFinder(), FallDetector(lambda: None, lambda: True)
    for _ in range(5):
        lights = wave(dice, 0, 262_143), wave(dice, dice.choice([0, 20_000, 20_000]), 262_000)
        most = dice.choice([0, 500, 16_000])
        axes, moves = [wave(dice, -most, most) for _ in range(3)], dice.choice([0, 1, 2, 2, 2])
        for step in range(50 * 15):
            for _ in range(moves):
                sample = [number(axis(step / 50)) for axis in axes]
                finder.move(*sample)
                falls.add(*sample)
            finder.add(*(number(light(step / 50)) for light in lights))
            assert (finder.rate is None or 28 <= finder.rate <= 250) and 0 <= finder.quality <= 1


def test_light_may_come_as_floats():
    finder = PulseFinder()
    for step in range(50 * 15):
        swing = 500 * sin(2 * pi * 1.2 * step / 50)
        finder.add(100_000 - swing / 2, 100_000 - swing)
    assert finder.rate == pytest.approx(72, abs=1)
