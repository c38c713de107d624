"""What a large layout costs: a twin bore with 48 cross passages and 12 refuges, and 2,000 people in it."""

import tomllib
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from statistics import median

from benchmarks import crew
from benchmarks.gateway.load import Script
from benchmarks.gateway.ours import tunnelguard
from benchmarks.gateway.sos import STEADY_SECONDS, summary, under_load
from benchmarks.report import Figures, Table, in_turns, timed
from gateway.model.steps import at_once
from gateway.monitor.operations.exits import Exits
from gateway.monitor.presence import Presences
from tests.monitor.rig import Rig

PEOPLE = 2000
PASSAGES, REFUGES = 48, 12
REPEATS = 7


def run(options: Namespace) -> Iterator[Table]:
    sizes = {f"{passages + 2} areas, {people:,} people": (passages, people) for passages, people in _sizes()}
    yield Table.side_by_side(
        "The monitor's work, in ms", {name: _work(*size) for name, size in sizes.items()}
    )
    turns = {
        f"{PASSAGES + 2} areas": partial(_sos, _twin_bore(PASSAGES), _bore_of),
        "No areas": partial(_sos, ""),
    }
    yield Table.with_ratio(f"SOS to a subscriber, {PEOPLE:,} wearables", in_turns(turns, options.rounds))


def _sizes() -> list[tuple[int, int]]:
    return [(PASSAGES // 10, PEOPLE // 10), (PASSAGES, PEOPLE)]


def _twin_bore(passages: int) -> str:
    length = crew.TUNNEL_LENGTH
    tables = [f'[areas.L]\nface = {length}\nchainage = "ZK7+200"\nbeside = {{ area = "R", gap = 25 }}']
    tables.append(f'[areas.R]\nface = {length}\nchainage = "YK7+200"')
    for number in range(1, passages + 1):
        at = round(number * length / (passages + 4))
        tables.append(f'[areas.CP{number}]\nface = 25\nstarts = {{ area = "L", position = {at} }}')
        tables.append(f'ends = {{ area = "R", position = {at}, length = 25 }}')
    for number in range(1, REFUGES + 1):
        at = round(number * length / (REFUGES + 1))
        tables.append(f'[refuges.R{number}]\narea = "{"LR"[number % 2]}"\nposition = {at}\ncapacity = 20')
    return "\n".join(tables) + "\n"


def _bore_of(tag: str) -> str:
    return "LR"[int(tag[1:]) % 2]


def _work(passages: int, people: int) -> Figures:
    """Gas in both bores, so that some go round it, some take refuge and some are cut off."""
    rig = Rig(**tomllib.loads(_twin_bore(passages)))
    tags = {
        each.device: each.values | {"area": _bore_of(each.device)}
        for each in islice(crew.reports(people), people)
    }
    rig.run(20, **tags)
    figures = {"A tick": _ms(lambda: rig.monitor.process([rig.now]))}
    figures["Ordering a blast zone cleared"] = 1000 * timed(lambda: rig.act("blast", step="clear", area="L"))
    for number, (area, position) in enumerate([("L", 600), ("L", 1500), ("R", 1510)]):
        rig.send(f"gas-{number}", area=area, position=position, co=900)
    site = rig.monitor._site
    everyone = {key: (each.area, each.position) for key, each in site.part(Presences).underground().items()}
    assert len(at_once(site.part(Exits).escape(everyone).ways_out())) == len(everyone) >= people - 2
    return figures | {
        "All the ways out": _ms(lambda: at_once(site.part(Exits).escape(everyone).ways_out())),
        "The muster, with them": _ms(rig.monitor.muster),
        "A tick under a blast and two withdrawals": _ms(lambda: rig.monitor.process([rig.now])),
    }


def _ms(task: Callable[[], object]) -> float:
    return 1000 * median(timed(task) for _ in range(REPEATS))


def _sos(settings: str, area_of: Callable[[str], str] | None = None) -> Figures:
    script = Script(PEOPLE, area_of=area_of)
    with tunnelguard(settings) as gateway:
        gateway.warm_up_quickly(script)
        gateway.catch_up()
        delays = under_load(gateway, script.singles(PEOPLE * STEADY_SECONDS))
    return summary(tuple(delay.alerted for delay in delays))
