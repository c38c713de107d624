"""On a process's PYTHONPATH, moves its wall clock by the seconds in the file that CLOCK_STEP_FILE names.

Stepping the machine's own clock would need root, and disturb everything else on it.
With HELD_STEPS_FILE it also lets `tests.chaos.steps` hold the steps of maintenance.
"""

import mmap
import os
import time
from pathlib import Path

if name := os.environ.get("CLOCK_STEP_FILE"):
    with Path(name).open("rb") as file:
        step = memoryview(mmap.mmap(file.fileno(), 8, prot=mmap.PROT_READ)).cast("d")
    true_time = time.time
    time.time = lambda: true_time() + step[0]

if name := os.environ.get("HELD_STEPS_FILE"):
    from tests.chaos.steps import obey

    obey(Path(name))
