"""Readings as the record stores them."""

import struct
from contextlib import suppress

import msgspec
import numpy as np

from gateway.store import batches
from gateway.store.codec import Damaged, decode_pack, encode_pack, seal, unseal
from gateway.store.columns import WHOLE, Columns
from tests.fuzz.target import target

KEYS = ("co", "score")
READING = struct.Struct(f"<{len(WHOLE)}q{len(KEYS)}d")
SAMPLE = b"".join(READING.pack(n + 1, 10**12 + n, 1, 7, n, 2, n / 10, 1 / (n + 3)) for n in range(4))


def _columns(data: bytes) -> Columns:
    cells = np.frombuffer(data, "<i8", len(data) // READING.size * READING.size // 8)
    whole, values = np.split(cells.reshape(-1, READING.size // 8).T.copy(), [len(WHOLE)])
    areas = np.array([(None, "北洞", "Adit")[zone % 3] for zone in whole[-1].tolist()], object)
    return Columns(whole, KEYS, values.view(np.float64), areas)


@target(SAMPLE)
def pack_values(data):
    """Any bits come back as they went in. Every NaN stands for a gap."""
    if len(given := _columns(data)):
        found = decode_pack(encode_pack(given))
        assert (found.whole == given.whole).all() and (found.areas == given.areas).all()
        for key in KEYS:
            assert [each and each.hex() for each in found.listed(key)] == [
                each and each.hex() for each in given.listed(key)
            ]


SOUND = encode_pack(_columns(SAMPLE)), seal([(KEYS, SAMPLE[:48], SAMPLE[48:64], [None])])


@target(*SOUND, b"\xff" * 8, *map(unseal, SOUND))
def damaged_packs(data):
    """Damage is never read as other values. Past a checksum that fits, it raises nothing else either."""
    for decode in (decode_pack, lambda body: batches.decode([body])):
        with suppress(Damaged):
            decode(data)
            assert data in SOUND
        with suppress(Damaged):
            decode(seal(msgspec.Raw(data)))
