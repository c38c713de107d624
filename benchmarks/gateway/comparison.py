"""Two running contenders take turns at messages of one reading each."""

from collections.abc import Callable, Mapping
from functools import partial

from benchmarks.gateway.contender import Contender
from benchmarks.gateway.load import STEADY_RATE, Script
from benchmarks.report import Figures, Table, in_turns

Steps = dict[str, Callable[[Contender, Script], Figures]]


def once_a_second(seconds: int) -> Steps:
    return {
        "Each device once a second": lambda contender, script: contender.cost(
            script.singles(seconds * script.devices), script.devices
        )
    }


def steady() -> Steps:
    """Most rounds pay for a step of the record's index. In a longer turn, the other's tags fall silent."""
    return {f"Steady {STEADY_RATE:,} a second": partial(_cost, 20 * STEADY_RATE, STEADY_RATE)}


def flood(messages: int) -> Steps:
    """Put it last, since it raises the peak of memory."""
    return {"Flood": partial(_cost, messages, None)}


def compare(
    title: str, contenders: Mapping[str, tuple[Contender, Script]], steps: Steps, rounds: int
) -> Table:
    columns: dict[str, Figures] = {name: {} for name in contenders}
    for step, take in steps.items():
        turns = {name: partial(take, *contender) for name, contender in contenders.items()}
        for name, medians in in_turns(turns, rounds).items():
            columns[name] |= {f"{step}: {figure}": value for figure, value in medians.items()}
    return Table.with_ratio(f"{title}, one reading a message at QoS 1, median of {rounds}", columns)


def _cost(messages: int, rate: float | None, contender: Contender, script: Script) -> Figures:
    return contender.cost(script.singles(messages), rate)
