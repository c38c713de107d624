"""One worker's shift from a cold disk, beside the released version's."""

import os
from argparse import Namespace
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import builds, crew, inside
from benchmarks.report import Figures, Table, in_turns
from gateway.model.times import HOUR
from gateway.store.schema import FILE_NAME

SHIFT = round(8 * HOUR)


def run(options: Namespace) -> Iterator[Table]:
    """The builds of this version share one record."""
    chosen = builds.chosen([*dict.fromkeys([*options.builds, "released"])])
    with TemporaryDirectory() as root, ExitStack() as stack:
        calls = {build.name: stack.enter_context(build.inside()) for build in chosen}
        folders = {name: Path(root, "old" if name == "Released" else "new") for name in calls}
        writers = {folders[name]: call for name, call in reversed(calls.items())}
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda new: writers[new](inside.write_crew, new, options.devices, SHIFT), writers))
        turns = {name: partial(_load, call, folders[name], options.devices) for name, call in calls.items()}
        columns = in_turns(turns, 3 * options.rounds)
    for column in columns.values():
        column["Times as fast, cold"] = columns["Released"]["Cold, ms"] / column["Cold, ms"]
    yield Table.side_by_side(f"One worker's 8 hours among {options.devices}, at a reading a second", columns)


def drop_from_cache(folder: Path) -> None:
    with (folder / FILE_NAME).open("rb") as file:
        os.fsync(file.fileno())  # only clean pages can be dropped
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def _load(call: Callable[..., tuple[int, float]], folder: Path, devices: int) -> Figures:
    load = partial(call, inside.load, folder, crew.name(devices // 2), inside.START, inside.START + SHIFT)
    drop_from_cache(folder)
    (count, cold), (_, cached) = load(), load()
    if count != SHIFT:
        raise RuntimeError(f"the shift has {SHIFT:,} readings, but {count:,} were loaded")
    return {
        "Record, MB": (folder / FILE_NAME).stat().st_size / 1e6,
        "Cached, ms": cached * 1000,
        "Cold, ms": cold * 1000,
    }
