"""The paper's three axioms, which a sensible risk network should meet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyagrum

from detector.arrays import Floats
from detector.network.agrum import engine_for, slice_name, unroll
from detector.network.model import DynamicNetwork, Node

_NUDGE = 0.05
_NO_EFFECT = 1e-10


@dataclass(frozen=True)
class Axiom:
    number: int
    says: str
    checked: int
    broken_by: list[str]
    """The arcs that break it, as "parent → child"."""


def check(network: DynamicNetwork) -> list[Axiom]:
    """Test every arc, by shifting the parent's probabilities towards its dangerous state, or away."""
    static = unroll(network, 1)

    def chance(child: str, tables: Mapping[str, Floats]) -> float:
        """That the child is in its dangerous state, once these tables are in place."""
        changed = pyagrum.BayesNet(static)
        for name, table in tables.items():
            changed.cpt(slice_name(name, 0)).fillWith(table.ravel().tolist())
        node, engine = network.nodes[child], engine_for(changed)
        engine.addTarget(slice_name(child, 0))  # so that only its ancestors are worked through
        return float(engine.posterior(slice_name(child, 0))[node.states.index(node.worst)])

    usual = {name: chance(name, {}) for name, node in network.nodes.items() if node.parents}

    def effect(parents: Sequence[str], child: str, shift: float) -> float:
        return chance(child, {name: _nudged(network.nodes[name], shift) for name in parents}) - usual[child]

    rises, steady, adds_up = {}, {}, {}
    for child, node in network.nodes.items():
        together = effect(node.parents, child, _NUDGE) if len(node.parents) > 1 else None
        for parent in node.parents:
            arc = f"{parent} → {child}"
            down, up, further = (effect([parent], child, size * _NUDGE) for size in (-1, 1, 2))
            rises[arc] = down < -_NO_EFFECT and up > _NO_EFFECT
            steady[arc] = bool(np.isclose(further, 2 * up, rtol=0.01, atol=_NO_EFFECT))
            if together is not None:
                others = [each for each in node.parents if each != parent]
                adds_up[arc] = together > effect(others, child, _NUDGE) + _NO_EFFECT
    verdicts = {
        "a likelier cause makes its effect likelier, and the reverse": rises,
        "the effect stays in proportion to the change in the cause": steady,
        "all causes together have more effect than all but one": adds_up,
    }
    return [
        Axiom(number, says, len(arcs), [arc for arc, holds in arcs.items() if not holds])
        for number, (says, arcs) in enumerate(verdicts.items(), 1)
    ]


def _nudged(node: Node, shift: float) -> Floats:
    is_worst = np.array(node.states) == node.worst
    towards = is_worst if shift > 0 else ~is_worst / (len(is_worst) - 1)
    table = np.array(node.table)
    # Away from danger, only the dangerous state gives, or a middling state could gain from the best.
    moved = table * (1 if shift > 0 else is_worst) * abs(shift)
    nudged: Floats = table - moved + moved.sum(axis=1, keepdims=True) * towards
    return nudged
