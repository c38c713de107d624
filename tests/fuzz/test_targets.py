"""Keeps the fuzzer's targets working, without atheris."""

import pytest

from tests.fuzz.targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_no_seed_crashes_its_parser_whole_or_cut_short(name):
    parse, seeds = TARGETS[name]
    for seed in seeds:
        for length in {len(seed) * quarters // 4 for quarters in range(5)}:
            parse(seed[:length])
