"""The `tunnelguard` command."""

import gc
import io
import os
import sqlite3
import sys
from typing import Annotated

import typer

from gateway.cli import (
    air_test,
    alerts,
    backup,
    blast,
    command,
    cutoffs,
    demo,
    device,
    evacuate,
    export,
    exposure,
    firmware,
    handover,
    hold,
    look_back,
    muster,
    replay,
    report,
    run,
    sensor,
    setup,
    simulate,
    user,
    ventilation,
    watch,
)
from gateway.cli.analyses import anomaly, cost, network, risk, settlement
from gateway.cli.options import Json, SiteConfig
from gateway.cli.site_options import OuterData, pass_down
from gateway.model.errors import InputError
from gateway.tables.terminal import plain_lines

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
for function in (
    demo.demo,
    setup.init,
    setup.check,
    run.run,
    simulate.simulate,
    replay.replay,
    watch.watch,
    blast.blast,
    blast.face,
    air_test.air_test,
    ventilation.ventilation,
    command.command,
    export.export,
    backup.backup,
    report.report,
    report.log,
    look_back.look_back,
    firmware.firmware,
):
    app.command()(function)
for group in (
    alerts,
    muster,
    evacuate,
    handover,
    cutoffs,
    exposure,
    device,
    sensor,
    hold,
    user,
    anomaly,
    risk,
    network,
    settlement,
    cost,
):
    if group.app.registered_callback is None:
        group.app.callback(help=group.app.info.help)(pass_down)
    app.add_typer(group.app, name=group.__name__.rpartition(".")[2])


def is_compiled() -> bool:
    """Whether the code that runs for each reading was compiled on installing."""
    from detector.wearer import bouts

    return not bouts.__file__.endswith(".py")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"tunnelguard {version('tunnelguard')} ({'compiled' if is_compiled() else 'not compiled'})")
        raise typer.Exit


@app.callback()
def _options(
    context: typer.Context,
    data: OuterData = None,
    config: SiteConfig = None,
    json: Json = False,
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, help="Show the version, and whether it is compiled."
        ),
    ] = False,
) -> None:
    """The safety gateway of a tunnel construction site."""
    pass_down(context, data, config, json)


def main() -> None:
    # The matrices here are small, and a pool of spinning BLAS threads would only burn the other core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # modules live on and readings die by reference count, so scans find little
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # names are in any script
    try:
        app()
    except InputError as error:
        print(plain_lines(f"tunnelguard: {error}"), file=sys.stderr)
        sys.exit(2)
    except sqlite3.DatabaseError as error:
        print(plain_lines(f"tunnelguard: the record cannot be read: {error}"), file=sys.stderr)
        sys.exit(2)
