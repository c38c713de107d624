"""Fuzzes each parser with atheris: python -m tests.fuzz [--minutes N] [--jobs N] [TARGET ...]"""

import argparse
import logging
import multiprocessing
import os
import re
import sys
from multiprocessing.connection import wait
from pathlib import Path

import atheris

FINDINGS = Path(__file__).resolve().parents[2] / ".tools" / "fuzz"
OURS = ["firmware", "gateway", "detector.network"]
HANGS_AFTER = 20  # s, for one input

# It takes a while, so it is done once, and each target runs in a fork.
with atheris.instrument_imports(include=OURS):
    from tests.fuzz.targets import TARGETS


def fuzz_here(name: str, seconds: int) -> None:
    """libFuzzer ends the process when it is done."""
    corpus = FINDINGS / name
    corpus.mkdir(exist_ok=True)
    for number, seed in enumerate(TARGETS[name].seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
    with corpus.with_suffix(".log").open("wb") as log:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(log.fileno(), stream.fileno())
    logging.disable()
    options = f"-max_total_time={seconds}", f"-timeout={HANGS_AFTER}", f"-artifact_prefix={corpus}-"
    atheris.Setup([name, str(corpus), *options], TARGETS[name].parse)
    atheris.Fuzz()


def survived(name: str) -> bool:
    log = FINDINGS / f"{name}.log"
    done = re.search(rb"Done (\d+) runs", log.read_bytes())
    print(f"{name:18}", f"{int(done[1]):>11,} inputs, no crash" if done else f"FAILED: see {log}", flush=True)
    return bool(done)


def all_survive(names: list[str], seconds: int, jobs: int) -> bool:
    running, verdicts = {}, []
    while names or running:
        while names and len(running) < jobs:
            name, *names = names
            job = multiprocessing.get_context("fork").Process(
                target=fuzz_here, args=(name, seconds), name=name
            )
            job.start()
            running[job.sentinel] = job
        verdicts += [survived(running.pop(ended).name) for ended in wait(running)]
    return all(verdicts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"any of {', '.join(TARGETS)}")
    parser.add_argument("--minutes", type=float, default=0.5, help="for each target")
    parser.add_argument("--jobs", type=int, default=2)
    given = parser.parse_args()
    for unknown in set(given.targets) - TARGETS.keys():
        parser.error(f"no target is named {unknown}")
    FINDINGS.mkdir(parents=True, exist_ok=True)
    sys.exit(not all_survive(given.targets or list(TARGETS), max(1, round(60 * given.minutes)), given.jobs))


if __name__ == "__main__":
    main()
