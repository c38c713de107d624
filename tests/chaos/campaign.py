"""Random faults under load, and then an audit of the record against what the tags sent."""

import asyncio
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from random import Random

from gateway.model.address import Address
from tests.chaos.audit import SETTLES_WITHIN, audit
from tests.chaos.crew import Crew
from tests.chaos.faults import FragileSite
from tests.chaos.legacy import Legacy
from tests.servers import HOST


def run_campaign(
    folder: Path, faults: int, readings: int, tags: int, seed: int, legacy: Legacy | None = None
) -> Counter:
    """Raises AssertionError at the first broken promise. Gives the counts of the faults and of the audit."""
    rng = Random(seed)
    with ExitStack() as stack:
        site, crew = FragileSite(folder, stack, rng, legacy and legacy.data), Crew(tags, readings, rng)
        crew.still_hold(legacy.unconfirmed if legacy else [])
        return asyncio.run(_drive(site, crew, faults, rng)) + audit(site, crew, legacy)


async def _drive(site: FragileSite, crew: Crew, faults: int, rng: Random) -> Counter:
    # Every kind comes up as often as any other.
    plan = [fault for _ in range(faults) for fault in rng.sample(site.faults, len(site.faults))][:faults]
    counts = Counter(fault.__name__ for fault in plan)
    talking = asyncio.create_task(crew.stay_in_touch(Address(HOST, site.tag_link.port)))
    breaking = asyncio.create_task(asyncio.to_thread(_inflict, site, plan, rng, counts))
    share = 0.0
    while not breaking.done():
        share += (1 - len(plan) / faults - share) / 10  # it trails the faults, so that it never stands still
        crew.measure_up_to(share)
        await asyncio.wait([breaking], timeout=0.15)
    await breaking
    crew.measure_up_to(1)
    deadline = time.monotonic() + SETTLES_WITHIN
    while crew.held:
        site.require_gateway_running()
        assert time.monotonic() < deadline and not talking.done(), (
            f"{crew.held} readings were never confirmed"
        )
        await asyncio.sleep(0.2)
    talking.cancel()
    return counts


def _inflict(site: FragileSite, plan: list, rng: Random, counts: Counter) -> None:
    """Uses up the plan, and counts the faults that began in the middle of a step of maintenance."""
    harshest = site.kill_gateway, site.fill_disk
    while plan:
        step = site.steps.wait_for_one(rng.uniform(0.3, 2))
        if (
            step
            and rng.random() < 0.7
            and (harsh := [at for at, each in enumerate(plan) if each in harshest])
        ):
            plan.insert(0, plan.pop(harsh[0]))
        # A disk can be filled only under a gateway that is still running.
        together = sorted(
            dict.fromkeys(plan[: rng.choice([1, 1, 2])]), key=lambda each: each == site.kill_gateway
        )
        with ExitStack() as broken:
            for fault in together:
                broken.enter_context(fault())
                plan.remove(fault)
                counts.update([f"during {step}", f"during {step}: {fault.__name__}"] if step else [])
            site.steps.release()
            time.sleep(rng.uniform(0.2, 3))
    site.steps.hold_no_more()
