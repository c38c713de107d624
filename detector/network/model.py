"""A dynamic Bayesian network as the live gateway runs it: filtered forward, a slice at a time."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np
from pydantic import PositiveFloat, model_validator

from detector.arrays import Floats
from detector.model_file import ModelFile
from detector.network.inference import ImpossibleEvidence, Inference
from detector.network.node import Node

__all__ = ["Belief", "Cause", "DynamicNetwork", "Evidence", "ImpossibleEvidence", "Node"]

Belief = Sequence[float]
"""The joint distribution of the temporal nodes on entering a slice. It is all that the past leaves behind."""
Evidence = Mapping[str, str]
"""The state in which each observed node was found in this slice."""

_LEAST_EFFECT = 1e-4  # a finding that moves the risk by less is not worth naming
_LEAST_SUSPICION = 0.02  # nor is a suspect whose probability rose by less
_MOST_SUSPECTS = 3


@dataclass(frozen=True)
class Cause:
    node: str
    state: str
    probability: float
    """That the node is in this state, given the evidence: 1 when it was observed."""
    observed: bool


class DynamicNetwork(ModelFile):
    """The network holds no state: the caller keeps the belief and the current slice's evidence.

    >>> from detector.model_file import starter_path
    >>> network = DynamicNetwork.load(starter_path("network"))
    >>> belief, evidence = network.initial(), {"C12": "yes", "C13": "low"}
    >>> network.p_low(belief, evidence) > 1.5 * network.baseline
    True
    >>> [network.nodes[cause.node].label for cause in network.causes(belief, evidence)]
    ['High groundwater', 'Pump failure', 'Water inrush']
    >>> next_week = network.advance(belief, evidence)
    >>> round(network.posterior(next_week, {}, "C12")["yes"], 3)
    0.5
    """

    kind: Literal["network"] = "network"
    target: str
    """The node for overall safety."""
    slice_days: PositiveFloat
    nodes: dict[str, Node]
    """Parents come before their children."""

    @model_validator(mode="after")
    def _check_structure(self) -> Self:
        if self.target not in self.nodes:
            raise ValueError(f"the target, {self.target!r}, is not a node")
        sizes: dict[str, int] = {}
        for name, node in self.nodes.items():
            if absent := [parent for parent in node.parents if parent not in sizes]:
                raise ValueError(f"{name} needs its parent {absent[0]!r} listed before it")
            rows = math.prod(sizes[parent] for parent in node.parents)
            if len(node.table) != rows:
                raise ValueError(f"the table of {name} needs {rows} rows, not {len(node.table)}")
            sizes[name] = len(node.states)
        return self

    def title(self, name: str) -> str:
        """A node's name, and its label if that says more."""
        return name if self.nodes[name].label == name else f"{name} {self.nodes[name].label}"

    @property
    def danger(self) -> str:
        """What `p_low` is the probability of, as a heading."""
        return f"P({self.target}={self.nodes[self.target].worst})"

    def initial(self) -> list[float]:
        """The belief on entering the first slice."""
        priors = [node.table for node in self.nodes.values() if node.transition is not None]
        belief: list[float] = _independent(priors)[0].tolist()
        return belief

    def advance(self, belief: Belief, evidence: Evidence) -> list[float]:
        """Close the slice with its evidence, and return the belief on entering the next."""
        closing = self._inference.joint(self._inference.temporal, belief, evidence)
        entering: list[float] = (closing.ravel() @ self._transition).tolist()
        return entering

    def posterior(self, belief: Belief, evidence: Evidence, node: str) -> dict[str, float]:
        """Raises `ImpossibleEvidence`, or a plain `ValueError` for a node or state that does not exist."""
        probabilities = self._inference.joint((node,), belief, evidence)
        return dict(zip(self.nodes[node].states, probabilities.tolist(), strict=True))

    def p_worst(self, belief: Belief, evidence: Evidence, node: str) -> float:
        """The probability that a node is in its dangerous state."""
        return self.posterior(belief, evidence, node)[self.nodes[node].worst]

    def p_low(self, belief: Belief, evidence: Evidence) -> float:
        """The probability that overall safety is in its dangerous state."""
        return self.p_worst(belief, evidence, self.target)

    @cached_property
    def baseline(self) -> float:
        """`p_low` in the first slice, with no evidence."""
        return self.p_low(self.initial(), {})

    def causes(self, belief: Belief, evidence: Evidence) -> list[Cause]:
        """The findings that raise the risk, by their effect; then the unobserved nodes that rose most."""
        return self._harmful_findings(belief, evidence) + self._suspects(belief, evidence)

    def _harmful_findings(self, belief: Belief, evidence: Evidence) -> list[Cause]:
        risk = self.p_low(belief, evidence)
        effects = {}
        for name, state in evidence.items():
            if name != self.target:
                # Once an inrush is seen, the failed pump behind it adds nothing, yet it still needs mending.
                # So a finding's effect beside the others is averaged with its effect alone.
                beside = risk - self.p_low(belief, {key: evidence[key] for key in evidence if key != name})
                alone = self.p_low(self.initial(), {name: state}) - self.baseline
                effects[Cause(name, state, 1.0, observed=True)] = (beside + alone) / 2
        return _ranked(effects, _LEAST_EFFECT)

    def _suspects(self, belief: Belief, evidence: Evidence) -> list[Cause]:
        rises = {}
        for name, usual in self._usual_p_worst.items():
            if name not in evidence:
                probability = self.p_worst(belief, evidence, name)
                rises[Cause(name, self.nodes[name].worst, probability, observed=False)] = probability - usual
        return _ranked(rises, _LEAST_SUSPICION)[:_MOST_SUSPECTS]

    @cached_property
    def _usual_p_worst(self) -> dict[str, float]:
        suspects = [name for name, node in self.nodes.items() if not node.summary and name != self.target]
        return {name: self.p_worst(self.initial(), {}, name) for name in suspects}

    @cached_property
    def _transition(self) -> Floats:
        return _independent([node.transition for node in self.nodes.values() if node.transition is not None])

    @cached_property
    def _inference(self) -> Inference:
        return Inference(self.nodes)


def _independent(tables: Sequence[Sequence[Sequence[float]]]) -> Floats:
    """The one table of several independent variables."""
    joint: Floats = np.ones((1, 1))
    for table in tables:
        joint = np.kron(joint, np.array(table)).astype(np.float64)
    return joint


def _ranked(importance: Mapping[Cause, float], least: float) -> list[Cause]:
    named = [cause for cause in importance if importance[cause] >= least]
    return sorted(named, key=lambda cause: (-importance[cause], cause.node))
