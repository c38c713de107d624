"""`export`."""

import csv
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gateway.cli.control import Row
from gateway.cli.options import Since, seconds_of
from gateway.cli.site_options import SiteOptions, with_site_options
from gateway.cli.terminal import progress
from gateway.model.errors import InputError

if TYPE_CHECKING:
    from gateway.store.reader import Reader, Selection, StoredReading
    from gateway.store.sound_readings import Loss


NEVER_A_FORMULA = {float, int, type(None)}
GAS_TEST_COLUMNS = (
    "device",
    "start",
    "end",
    "kind",
    "by",
    "area",
    "position",
    "peak",
    "result",
    "ended_by",
    "note",
)


class What(StrEnum):
    READINGS = "readings"
    ALERTS = "alerts"
    GAS_TESTS = "gas-tests"


class ExportFormat(StrEnum):
    CSV = "csv"
    JSONL = "jsonl"


@with_site_options
def export(
    options: SiteOptions,
    what: What,
    format: Annotated[
        ExportFormat, typer.Option(help="jsonl, like --json, is one object a line.")
    ] = ExportFormat.CSV,
    device: Annotated[str | None, typer.Option(help="Only this device.")] = None,
    since: Since = None,
    until: Annotated[str | None, typer.Option(metavar="TIME", help="Before this time.")] = None,
) -> None:
    """Write the readings, alert events or gas tests to standard output, also while the gateway runs."""
    from gateway.model.events import AlertEvent
    from gateway.store.layouts import chainage_of, recorded_chainages, with_chainages
    from gateway.store.reader import Reader, Selection

    selection = Selection(device, seconds_of("--since", since), seconds_of("--until", until))
    if selection.start is not None and not selection.covers(selection.start):
        raise InputError(f"--until ({until}) must be later than --since ({since})")
    is_csv = format is ExportFormat.CSV and not options.json
    losses: set[Loss] = set()
    with closing(Reader(options.folder)) as reader:
        if what is What.READINGS:
            fields, readings = with_chainages(reader, selection, losses)
            total, columns, rows = (
                reader.last_id("readings"),
                ["time", "device", *fields],
                _readings(readings),
            )
        elif what is What.GAS_TESTS:
            total, columns, rows = 0, list(GAS_TEST_COLUMNS), _gas_tests(reader, selection)
        else:
            total, columns, rows = 0, list(AlertEvent.model_fields), _alerts(reader, selection)
            if is_csv and (chainages := recorded_chainages(reader.database)).datums:
                columns.append("chainage")
                rows = (row | {"chainage": chainage_of(row, chainages)} for row in rows)
        if not sys.stdout.isatty():
            rows = iter(progress(rows, total if total and selection == Selection() else None, "Exporting"))
        if is_csv:
            _write_csv(rows, columns)
        else:
            _write_jsonl(rows)
    sys.stdout.flush()  # here a closed pipe ends the command quietly; at exit it would not
    if losses:
        raise InputError(_left_out(losses))


def _left_out(losses: "set[Loss]") -> str:
    from gateway.model.times import iso

    _, counts, earliest, latest = zip(*losses, strict=True)
    return (
        f"the record is damaged. Up to {sum(counts):,} of its readings, from {iso(min(earliest) / 1000)} "
        f"to {iso(max(latest) / 1000)}, are left out. All others were exported"
    )


def _readings(stored: "Iterable[StoredReading]") -> Iterator[Row]:
    from gateway.model.times import iso

    for reading in stored:
        yield {"time": iso(reading.time), "device": reading.device, **reading.fields}


def _alerts(reader: "Reader", selection: "Selection") -> Iterator[Row]:
    from pydantic_core import from_json

    for entry in reader.entries("alert"):
        event = from_json(entry.body)
        if selection.covers(entry.time) and selection.device in (None, event["device"], *event["devices"]):
            yield event


def _gas_tests(reader: "Reader", selection: "Selection") -> Iterator[Row]:
    """A result that was given afterwards is a second entry, which replaces the first."""
    from pydantic_core import from_json

    tests = (from_json(entry.body) for entry in reader.entries("gas_test") if selection.covers(entry.time))
    wanted = (test for test in tests if selection.device in (None, test["device"]))
    return iter({(test["device"], test["start"]): test for test in wanted}.values())


def _write_jsonl(rows: Iterable[Row]) -> None:
    from pydantic_core import to_json

    sys.stdout.buffer.writelines(to_json(row) + b"\n" for row in rows)


def _write_csv(rows: Iterable[Row], columns: list[str]) -> None:
    from pydantic_core import to_json

    from gateway.tables.writing import as_text

    def cell(value: Any) -> Any:
        return to_json(value).decode() if isinstance(value, list | dict) else as_text(value)

    table = csv.writer(sys.stdout)
    table.writerow(columns)
    table.writerows(
        [value if type(value) in NEVER_A_FORMULA else cell(value) for value in map(row.get, columns)]
        for row in rows
    )
