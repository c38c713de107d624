"""Turns columns of readings into few bytes, and back, with no bit changed.

A row of decimal values becomes whole multiples of their common step, and any other is taken bit for bit.
Each row is then replaced by its differences, which are small, and those are split into planes of bytes.
Planes of zeros are left out, and Zstandard compresses the rest.
"""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from zlib import crc32

import msgspec
import numpy as np
import zstandard

from gateway.store.columns import WHOLE, Columns, Floats, Integers, Mask, Where, run_starts

BILLION = 1e9  # decimal values have up to nine places
LARGEST_DECIMAL = 1e9
LEVEL = 1  # of Zstandard. Higher ones gain little on planes of differences
CRC_SIZE = 4
MOST_READINGS = 65_536  # in a pack


class Damaged(sqlite3.DatabaseError):
    """Damage within a value, which SQLite itself does not notice."""

    sqlite_errorcode = sqlite3.SQLITE_CORRUPT

    def __init__(self, cause: str = "stored readings are damaged: their checksum is wrong") -> None:
        super().__init__(cause)


class _Pack(msgspec.Struct, array_like=True):
    keys: tuple[str, ...]
    areas: list[str | None]  # of each run of readings
    lengths: list[int]  # of those runs
    steps: list[int]  # of each key in billionths, or 0 where its values are taken bit for bit
    gaps: bytes  # a bit for each value that is absent, if any is
    firsts: list[int]  # of each row
    used: bytes  # a bit for each plane that is kept
    planes: memoryview


class _Zstandard(threading.local):
    """Making these costs more than using them once, and threads cannot share them."""

    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(LEVEL).compress
        self.decompress = zstandard.ZstdDecompressor().decompress


_zstandard = _Zstandard()
_pack_in = msgspec.msgpack.Decoder(_Pack).decode


@contextmanager
def decoding() -> Iterator[None]:
    """A checksum can fit by chance. That of four erased bytes, all ones, is itself all ones."""
    try:
        yield
    except (zstandard.ZstdError, ValueError, IndexError, OverflowError) as error:
        raise Damaged(f"stored readings are damaged: {error}") from None


def seal(content: object) -> bytes:
    """As MessagePack, compressed, after a CRC-32."""
    frame = _zstandard.compress(msgspec.msgpack.encode(content))
    return crc32(frame).to_bytes(CRC_SIZE) + frame


def checked(body: object) -> memoryview:
    if isinstance(body, bytes) and len(body) > CRC_SIZE:
        frame = memoryview(body)[CRC_SIZE:]
        if crc32(frame) == int.from_bytes(body[:CRC_SIZE]):
            return frame
    raise Damaged


def unseal(body: bytes) -> bytes:
    return _zstandard.decompress(checked(body))


def encode_pack(columns: Columns) -> bytes:
    """Of at least one reading."""
    gaps = np.isnan(columns.values)
    filled = np.flatnonzero(~gaps.all(axis=1))
    values, gaps = columns.values[filled], gaps[filled]
    if has_gaps := gaps.any():
        values = _bridge(values, gaps)
    steps, multiples = _as_multiples(values)
    rows = np.concatenate([columns.whole, multiples])
    differences = np.zeros(rows.shape, np.int64)
    np.subtract(rows[:, 1:], rows[:, :-1], out=differences[:, 1:])  # wraps round, as the sum will
    folded = ((differences << 1) ^ (differences >> 63)).astype("<i8", copy=False)  # the sign goes last
    used = np.bitwise_or.reduce(folded, axis=1).astype("<i8").view(np.uint8).reshape(-1, 8) != 0
    starts = run_starts(columns.areas)
    pack = _Pack(
        tuple(columns.keys[row] for row in filled),
        columns.areas[starts].tolist(),
        np.diff(starts, append=len(columns)).tolist(),
        steps.tolist(),
        np.packbits(gaps).tobytes() if has_gaps else b"",
        rows[:, 0].tolist(),
        np.packbits(used).tobytes(),
        memoryview(_planes(folded)[used].tobytes()),
    )
    return seal(pack)


@decoding()
def decode_pack(body: bytes, where: Where | None = None) -> Columns:
    pack = _pack_in(unseal(body))
    if (count := sum(pack.lengths)) > MOST_READINGS or min(pack.lengths) < 1:
        raise ValueError("a pack has an impossible length")
    folded = np.zeros((len(pack.firsts), count), "<u8")
    _planes(folded)[_bits(pack.used, len(folded), 8)] = np.frombuffer(pack.planes, np.uint8).reshape(
        -1, count
    )
    rows = (folded >> 1).view(np.int64) ^ -(folded & 1).view(np.int64)
    rows[:, 0] = pack.firsts
    rows.cumsum(axis=1, out=rows)
    wanted = where.mask(rows).nonzero()[0] if where else np.arange(count)
    whole, multiples = rows[: len(WHOLE)].take(wanted, axis=1), rows[len(WHOLE) :].take(wanted, axis=1)
    steps = np.array(pack.steps, np.int64)[:, None]
    values = np.where(steps, multiples * steps / BILLION, multiples.view(np.float64))
    if pack.gaps:
        values[_bits(pack.gaps, len(values), count)[:, wanted]] = np.nan
    return Columns(whole, pack.keys, values, np.array(pack.areas, object).repeat(pack.lengths)[wanted])


def _bridge(values: Floats, gaps: Mask) -> Floats:
    """Each gap repeats the value before it, and so makes no difference."""
    places = np.where(gaps, gaps.argmin(axis=1)[:, None], np.arange(gaps.shape[1]))
    return np.take_along_axis(values, np.maximum.accumulate(places, axis=1), axis=1)


def _as_multiples(values: Floats) -> tuple[Integers, Integers]:
    billionths = np.rint(values.clip(-LARGEST_DECIMAL, LARGEST_DECIMAL) * BILLION).astype(np.int64)
    multiples = values.view(np.int64).copy()
    steps = np.zeros(len(values), np.int64)
    for row in ((billionths / BILLION).view(np.int64) == multiples).all(axis=1).nonzero()[0]:
        steps[row] = step = np.gcd.reduce(billionths[row]) or 1
        multiples[row] = billionths[row] // step
    return steps, multiples


def _planes(rows: np.typing.NDArray[np.integer]) -> np.typing.NDArray[np.uint8]:
    """A view by row, byte and reading."""
    return rows.view(np.uint8).reshape(*rows.shape, 8).transpose(0, 2, 1)


def _bits(packed: bytes, rows: int, width: int) -> Mask:
    return np.unpackbits(np.frombuffer(packed, np.uint8), count=rows * width).view(bool).reshape(rows, width)
