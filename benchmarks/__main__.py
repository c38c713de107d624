"""`python -m benchmarks [NAME...]`."""

import argparse
import os
from importlib import import_module

from benchmarks.report import Skipped
from gateway.cli.terminal import notify

# Each names a module here whose `run(options)` yields `Table`s, or raises `Skipped`.
BENCHMARKS = {
    "alarms": "false alarms and catches on real recordings",
    "analyses": "the engineer's analyses on public data, beside their baselines",
    "control_room": "an SOS to ten open pages, a 12-hour chart, and what the pages cost",
    "disk.size": "bytes a reading on real recordings, beside the released version's and InfluxDB's",
    "disk.shift": "one worker's shift from a cold disk, beside the released version's",
    "firmware": "pulse and falls on real and synthetic signals, and heap in use on the simulated board",
    "gateway.peer": "processor time and memory beside Node-RED's, steady and in a flood",
    "gateway.arrays": "readings a second in arrays of 100, beside the released version's",
    "gateway.sos": "SOS delay at 2,000 devices and behind a backlog, beside a bare broker's",
    "gateway.devices": "the cost of a message with ten times the devices",
    "ground_view": "the Ground view in Chromium, with 200 and 2,000 points",
    "interfaces.routes": "every route of the API, on small and large inputs",
    "interfaces.commands": "the operator's commands, on small and large inputs",
    "interfaces.analyses": "the engineer's commands, on small and large inputs",
    "interfaces.calls": "the main Python calls, on small and large inputs",
    "layout": "an SOS, the ways out and a blast zone, with 50 areas and 2,000 people",
    "models": "the SVM beside scikit-learn, and the network beside pyAgrum",
    "month": "memory and disk over thirty simulated days",
    "month_report": "the month's report, for 20 and for 200 people",
    "movement": "alarms for rates and acceleration, on simulated ground and real surveys",
    "power_cuts": "a tag's SOS after a power cut at every step of new code, new settings and a flashing",
    "replay": "the speed of `tunnelguard replay`, beside the released version's",
    "rising_gas": "the lead of the warning ahead on simulated leaks, and its false warnings",
    "startup": "`--help`, a restart after kill -9, and an idle gateway",
    "store": "the record's speed as it fills",
}
BUILDS = ("compiled", "uncompiled", "released")


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the `tunnelguard` command has it
    options = _parse_options()
    for name in [name for wanted in options.names for name in _called(wanted)] or BENCHMARKS:
        notify(f"{name}: {BENCHMARKS[name]}")
        try:
            for table in import_module(f"benchmarks.{name}").run(options):
                print(table.as_json() if options.json else table.as_markdown(), flush=True)
        except Skipped as reason:
            notify(f"{name} is skipped: {reason}")


def _called(wanted: str) -> list[str]:
    """`gateway` stands for all of `gateway.*`."""
    return [name for name in BENCHMARKS if wanted in (name, name.partition(".")[0])]


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m benchmarks",
        epilog="benchmarks:\n" + "\n".join(f"  {name:22}{what}" for name, what in BENCHMARKS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help="benchmarks, or groups such as gateway (default: all)"
    )
    parser.add_argument("--json", action="store_true", help="print each table as a line of JSON")
    parser.add_argument("--stored", type=count, default=1_000_000, help="store: readings (%(default)s)")
    parser.add_argument("--devices", type=count, default=500, help="timings: wearables (%(default)s)")
    parser.add_argument("--rounds", type=count, default=3, help="timings: runs to a median (%(default)s)")
    parser.add_argument("--builds", nargs="+", choices=BUILDS, default=BUILDS, help="the contenders (all)")
    options = parser.parse_args()
    for name in options.names:
        if not _called(name):
            parser.error(f"no benchmark is called {name!r}; choose from {', '.join(BENCHMARKS)}")
    return options


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


if __name__ == "__main__":
    main()
