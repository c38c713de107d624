import struct
from contextlib import closing
from random import Random

import numpy as np
import pytest

from gateway.model.changes import Changes
from gateway.model.readings import Reading
from gateway.store.codec import Damaged, decode_pack, encode_pack
from gateway.store.columns import ABSENT, WHOLE, Columns
from gateway.store.maintenance import catch_up
from gateway.store.writer import Writer
from tests.records import query

ODD = [
    0.0,
    -0.0,
    5e-324,
    -1.7976931348623157e308,
    float("inf"),
    0.1 + 0.2,
    1e9,
    1e9 + 0.5,
    2.0**63,
    1e-9,
    1e-10,
]


def a_row_of_values(noise, count):
    any_bits = lambda: struct.unpack("d", noise.randbytes(8))[0]  # noqa: E731
    places, size = noise.randrange(11), 10 ** noise.randrange(11)
    kinds = [
        any_bits,
        lambda: round(noise.uniform(-size, size), places),
        lambda: noise.choice(ODD),
        lambda: 2.5,
    ]
    usual, rare, gaps = noise.choice(kinds), noise.choice(kinds), noise.choice([0, 0, 0.1, 0.9, 1])
    return [
        np.nan if noise.random() < gaps else (rare if noise.random() < 0.01 else usual)()
        for _ in range(count)
    ]


def some_columns(noise):
    count, keys = noise.choice([1, 2, 9, 100]), ("co", "own.position", "score")[: noise.randrange(4)]
    choices = [[ABSENT], [ABSENT, 0, 2**63 - 1], range(5), range(2**62)]
    whole = [noise.choices(noise.choice(choices), k=count) for _ in WHOLE]
    values = np.array([a_row_of_values(noise, count) for _ in keys]).reshape(len(keys), count)
    areas = noise.choices([None, "北洞", "a'\"\0"][: noise.randint(1, 3)], k=count)
    return Columns(np.array(whole), keys, values, np.array(areas, object))


def test_a_pack_changes_no_bit():
    for seed in range(400):
        columns = some_columns(Random(seed))

        unpacked = decode_pack(encode_pack(columns))

        assert unpacked.areas.tolist() == columns.areas.tolist(), seed
        for key in (*WHOLE, *columns.keys):
            assert repr(unpacked.listed(key)) == repr(columns.listed(key)), (seed, key)


def test_any_changed_bit_or_lost_end_is_noticed():
    body = encode_pack(some_columns(Random(1)))
    number = int.from_bytes(body)
    changed = [(number ^ 1 << bit).to_bytes(len(body)) for bit in range(8 * len(body))]
    for spoilt in [*changed, *(body[:length] for length in range(len(body))), None, "text"]:
        with pytest.raises(Damaged):
            decode_pack(spoilt)


@pytest.mark.parametrize(("every", "behind"), [(1, 0), (60, 0), (60, 20 * 86_400)])
def test_fast_slow_and_late_readings_all_pack_small(tmp_path, every, behind):
    """Four minutes of 100 devices, or a day's backlog of one."""
    noise, start = Random(0), 1_800_000_000 - behind
    devices, turns = (1, 1440) if behind else (100, 240 // every)
    readings = [
        Reading(
            f"d{n}",
            start + turn * every + noise.random(),
            0,
            {"co": noise.randrange(50) / 10},
            n * 7919,
            turn,
        )
        for turn in range(turns)
        for n in range(devices)
    ]
    with closing(Writer(tmp_path)) as writer:
        writer.commit(Changes(readings))
    catch_up(tmp_path)

    [(size, count)] = query(tmp_path, "SELECT sum(length(body)), count(*) FROM packs")
    assert (size + 150 * count) / len(readings) < 12  # with its row and its entries in the indexes
