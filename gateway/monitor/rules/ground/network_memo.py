"""The network's conclusions, kept so that a thread can reach them before the monitor needs them."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from detector.network.model import Cause, DynamicNetwork, ImpossibleEvidence
from gateway.config.network import Network
from gateway.monitor.rules.ground.network_judgement import Basis, Judgement, judge, possible_belief

MOST_KEPT = 64

States = tuple[tuple[str, str], ...]


class Conclusion(NamedTuple):
    belief: tuple[float, ...]
    judgement: Judgement
    causes: tuple[Cause, ...]  # none unless it alerts


class NetworkMemo:
    """Any thread may ask, and what is kept changes no answer."""

    def __init__(self, network: DynamicNetwork, settings: Network) -> None:
        self._network, self._settings = network, settings
        self._kept = lru_cache(MOST_KEPT)(self._conclude)

    def conclusion(self, basis: Basis) -> Conclusion:
        findings, measured = tuple(basis.findings.items()), tuple(basis.measured.items())
        return self._kept(basis.belief, findings, measured, basis.past_control)

    def _conclude(
        self, belief: tuple[float, ...], findings: States, measured: States, is_past: bool
    ) -> Conclusion:
        network, basis = self._network, Basis(belief, dict(findings), dict(measured), is_past)
        basis = replace(basis, belief=possible_belief(network, basis))
        judgement, causes = judge(network, self._settings, basis), []
        if judgement.severity:
            with suppress(ImpossibleEvidence):
                causes = network.causes(basis.belief, basis.evidence(network))
            # A failure that was found absent may threaten all the same.
            listed, orders = {cause.node for cause in causes}, network.monotone.orders
            causes += [
                Cause(each.node, orders[each.node][0], each.chance, observed=False)
                for each in judgement.threats
                if each.node not in listed
            ]
        return Conclusion(basis.belief, judgement, tuple(causes))
