"""A data folder as the released commit wrote it, and what that commit exported from it."""

import os
import time
from pathlib import Path
from random import Random
from typing import NamedTuple

from benchmarks import builds, inside
from tests.chaos.crew import UNCONFIRMED, Crew, values_of
from tests.live import tunnelguard

DEVICES = 20


class Legacy(NamedTuple):
    data: Path
    exported: Path
    unconfirmed: list[float]  # the times of each tag's readings that it has stored


def make_legacy(folder: Path, readings: int, tags: int) -> Legacy:
    """Its last readings are the crew's first, which they will send again."""
    rng, now = Random(0), round(time.time())
    start = now - readings // DEVICES - UNCONFIRMED
    rows = [_row(number, start, rng) for number in range(readings)]
    times = list(range(now - UNCONFIRMED, now))
    rows += [
        (tag.name, taken, {"boot": tag.boot, "seq": seq} | values_of(seq))
        for seq, taken in enumerate(times)
        for tag in Crew(tags, tags * (UNCONFIRMED + 1), rng).tags.values()
    ]
    legacy, release = Legacy(folder / "data", folder / "exported.jsonl", times), builds.released()
    with release.inside() as call:
        call(inside.write, legacy.data, rows)
    command = "export", "readings", "--json", "--data", legacy.data
    exported = tunnelguard(*command, cwd=folder, env=os.environ | release.env, check=True).stdout
    assert exported.count("\n") == len(rows)
    legacy.exported.write_text(exported, "utf-8")
    return legacy


def _row(number: int, start: float, rng: Random) -> inside.Row:
    """Of all shapes: late, unnumbered, with gaps and flags, and with values that no decimal holds."""
    seq, device = divmod(number, DEVICES)
    fields = {"boot": 2**31 + device, "seq": seq} if device else {}
    if device % 2:
        fields |= {"heart_rate": rng.randrange(60, 120), "score": rng.gauss(), "core_temp": 37 + rng.random()}
        fields |= {"position": round(rng.uniform(-20, 900), 1), "zone": rng.randrange(1, 19)}
        fields |= {"fall": rng.random() < 0.5} if rng.random() < 0.01 else {}
    else:
        fields |= {
            "co": rng.choice([0.0, -0.0, 1.5, 1e-12, 1e300]),
            "area": rng.choice(["北洞", "Adit 2", None]),
        }
        fields |= {"o2": round(rng.gauss(20.9, 0.05), 2)} if rng.random() < 0.7 else {}
    late = 86_400 * rng.random() if rng.random() < 0.0001 else 0
    return f"old-{device}", round(start + seq + rng.random() - late, 3), fields
