"""Association rules by Apriori, with support counted within each outcome."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations
from operator import and_

import numpy as np
from efficient_apriori.itemsets import apriori_gen
from numpy.typing import NDArray
from scipy.stats import hypergeom

from detector.network.records import UNKNOWN, Records
from detector.progress import Track

SUPPORT, LIFT, MOST_CAUSES = 0.4, 1.1, 3
SIGNIFICANCE = 0.01

Itemset = tuple[int, ...]


@dataclass(frozen=True)
class Rule:
    causes: dict[str, str]
    outcome: str
    state: str
    cases: int
    """Those with both the causes and the outcome."""
    support: float
    """The share of the outcome's cases that have the causes."""
    confidence: float
    """The share of the cases with the causes that have the outcome."""
    base_rate: float
    """The share of all cases that have the outcome."""
    lift: float
    p_value: float
    """Fisher's exact test, one-sided, with no allowance for the number of rules tried."""


def mine(
    records: Records,
    outcomes: Sequence[tuple[str, str]] | None = None,
    *,
    support: float = SUPPORT,
    lift: float = LIFT,
    most_causes: int = MOST_CAUSES,
    significance: float = SIGNIFICANCE,
    track: Track = iter,
) -> list[Rule]:
    """Rules for each (node, state) of `outcomes`, or of all. A node's causes are the columns before it.

    A rule of several causes is kept only if each adds to the others: by `lift`, and beyond chance.

    >>> records = Records.of({"storm": ["yes"] * 10 + ["no"] * 90, "slip": ["yes"] * 4 + ["no"] * 96})
    >>> [(rule.causes, rule.support, rule.lift) for rule in mine(records, [("slip", "yes")])]
    [({'storm': 'yes'}, 1.0, 10.0)]
    """
    if outcomes is None:
        outcomes = [(name, state) for name, states in records.states.items() for state in states]
    limits = support, lift, most_causes, significance
    rules = [
        rule for outcome, state in track(outcomes) for rule in _rules_for(records, outcome, state, *limits)
    ]
    order = list(records.states)
    return sorted(rules, key=lambda rule: (-order.index(rule.outcome), -rule.lift, len(rule.causes)))


def _rules_for(
    records: Records, outcome: str, state: str, support: float, lift: float, most: int, significance: float
) -> Iterator[Rule]:
    records = records[records.codes[outcome] != UNKNOWN]
    happened = records.codes[outcome] == records.states[outcome].index(state)
    total, names = int(happened.sum()), list(records.states)
    if not total or total * lift > len(records):  # no rule can lift an outcome past certainty
        return
    items = [(name, each) for name in names[: names.index(outcome)] for each in records.states[name]]
    has = [_bits(records.codes[name] == records.states[name].index(each)) for name, each in items]

    tallies: dict[Itemset, tuple[int, int]] = {(): (total, len(records))}
    for itemset, hits, cases in _apriori(has, _bits(happened), support, most):
        tallies[itemset] = hits, cases
        simpler = [tallies[()], *(tallies[less] for less in combinations(itemset, len(itemset) - 1))]
        if all(hits / cases >= lift * some / among for some, among in simpler):
            chances = [float(hypergeom.sf(hits - 1, among, some, cases)) for some, among in simpler]
            if max(chances) <= significance:
                confidence, base_rate = hits / cases, total / len(records)
                figures = hits / total, confidence, base_rate, confidence / base_rate, chances[0]
                yield Rule(dict(items[item] for item in itemset), outcome, state, hits, *figures)


def _apriori(
    has: Sequence[int], happened: int, support: float, most: int
) -> Iterator[tuple[Itemset, int, int]]:
    """Each frequent itemset, shortest first, with how many cases have it and the outcome, and have it."""
    total = happened.bit_count()
    candidates: list[Itemset] = [(item,) for item in range(len(has))]
    for size in range(1, most + 1):
        frequent = []
        for itemset in candidates:
            cases = reduce(and_, (has[item] for item in itemset))
            if (hits := (cases & happened).bit_count()) and hits / total >= support:
                frequent.append(itemset)
                yield itemset, hits, cases.bit_count()
        candidates = sorted(apriori_gen(frequent)) if size < most else []


def _bits(flags: NDArray[np.bool_]) -> int:
    """A set of cases as one bit each, which makes intersecting and counting them quick."""
    return int.from_bytes(np.packbits(flags).tobytes())
