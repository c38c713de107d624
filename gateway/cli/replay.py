"""`replay`."""

import csv
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gateway.analyses.settlement.stated import Down, Item, Stated
from gateway.cli.options import DEFAULT_DATA, Config, Json
from gateway.cli.simulate import Seed
from gateway.cli.terminal import notify, notify_all, progress
from gateway.model.errors import InputError

if TYPE_CHECKING:
    from collections.abc import Iterable

    from gateway.model.changes import Changes

LONGEST_ELAPSED = 1e8  # s; smaller times count from the start of a recording, not from 1970


def replay(
    source: Annotated[
        str,
        typer.Argument(
            metavar="FILE or SCENARIO",
            help="A recording, an inspection or settlement table, or a scenario. An unknown name lists them.",
        ),
    ],
    readings: Annotated[
        Path | None, typer.Option(metavar="OUT.csv", help="Also write each reading's derived values.")
    ] = None,
    quantity: Annotated[Item | None, typer.Option(help="Of a survey's columns that state none.")] = None,
    down: Annotated[Down | None, typer.Option(help="The sign of sinking in a survey.")] = None,
    seed: Seed = 0,
    config: Config = None,
    data: Annotated[Path, typer.Option(help="Not used: a replay leaves no record.")] = DEFAULT_DATA,
    json: Json = False,
) -> None:
    """Run a file or a scenario through the monitor, offline, and print its alert events."""
    import gc

    from gateway.analyses.settlement.replayed import read_replayed
    from gateway.cli.simulation.layouts import with_layout
    from gateway.cli.simulation.offline import ClosedLoop
    from gateway.cli.simulation.sources import find_source
    from gateway.config.models import load_models
    from gateway.service.replay import replay
    from gateway.service.site_file import load_settings

    found, settings = find_source(source), load_settings(config)
    models = load_models(settings)
    if not isinstance(found, Path):
        settings = with_layout(found, settings)
        loop = ClosedLoop(
            settings, models, found.begin(seed), lambda said: notify(f"{_elapsed(said.time)}  » {said.text}")
        )
        _report(loop.run(found.duration), readings, False, json)
        return
    if readings and readings.exists() and found.exists() and readings.samefile(found):
        raise InputError(f"--readings would overwrite {found}. Choose another name")
    recording = read_replayed(found, settings, models, Stated(down, quantity=quantity))
    gc.freeze()  # or its columns would be scanned again and again
    notify_all(recording.notices)
    changes = replay(settings, models, progress(recording, len(recording), "Replaying"))
    _report(changes, readings, recording.is_dated, json)


def _report(batches: "Iterable[Changes]", out: Path | None, is_dated: bool, as_json: bool) -> None:
    from datetime import datetime

    from gateway.cli.event_printer import EventPrinter
    from gateway.model.events import RANK
    from gateway.model.times import iso
    from gateway.tables.writing import as_text, open_to_write

    peaks: dict[str, int] = {}
    count, printer = 0, EventPrinter(as_json)
    with ExitStack() as stack:
        if out:
            table = csv.writer(stack.enter_context(open_to_write(out)))
            table.writerow(["time", "device", "area", "zone", "score", "core_temp"])
        for changes in batches:
            count += len(changes.readings)
            for _, event in changes.events:
                peaks[event.id] = max(RANK[event.severity], peaks.get(event.id, 0))
                time = datetime.fromisoformat(event.time).timestamp()
                printer.print(event, _elapsed(time) if time < LONGEST_ELAPSED else None)
            if out:
                table.writerows(
                    (
                        iso(r.time) if is_dated else f"{r.time:.15g}",
                        as_text(r.device),
                        as_text(r.area),
                        r.zone,
                        None if r.score is None else round(r.score, 4),
                        r.core_temp,
                    )
                    for r in changes.readings
                )
    found = Counter(peaks.values())
    summary = ", ".join(f"{found[RANK[severity]]} {severity}" for severity in reversed(RANK))
    notify(f"{f'{count:,} readings. ' if count else ''}Alerts: {summary}.")


def _elapsed(seconds: float) -> str:
    """
    >>> _elapsed(90_061)
    'day   1 01:01:01'
    """
    minutes, second = divmod(round(seconds), 60)
    return f"day {minutes // 1440:3} {minutes // 60 % 24:02}:{minutes % 60:02}:{second:02}"
