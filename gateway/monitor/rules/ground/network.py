"""An area's outlook by the dynamic Bayesian network, and what to tell people about it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from detector.network import roles
from detector.network.model import Cause, DynamicNetwork, ImpossibleEvidence
from gateway.model.alert_kinds import AlertKind
from gateway.model.events import RANK, Severity
from gateway.model.quantities import MONITORED
from gateway.model.readings import Inspection
from gateway.model.times import DAY
from gateway.model.wording import Text, Words, catalogue, text
from gateway.monitor.conditions import Condition
from gateway.monitor.rules.ground.area import AreaState, Verdict
from gateway.monitor.rules.ground.network_judgement import Basis, Judgement
from gateway.monitor.rules.ground.network_memo import NetworkMemo
from gateway.monitor.site import Site

NETWORK_RISK = AlertKind("network_risk", "structure", is_impersonal=True)

MOST_NAMED = 4  # found causes in a message; its details have them all


def run_network(
    site: Site, memo: NetworkMemo, area: AreaState, live: dict[str, float], time: float
) -> Verdict:
    """Also updates the area's outlook."""
    network, outlook, past_control = site.models.network, area.outlook, _past_control(site, area, live)
    _advance(network, area, site.now.clock)
    before = area.basis
    area.evidence, area.measured = _findings(site, area, time), _measured(site, area, live)
    area.is_past_control = past_control is not None
    if area.basis != before or area.judgement is None:
        belief, area.judgement, causes = memo.conclusion(area.basis)
        area.belief, area.causes = list(belief), list(causes)
    judgement = area.judgement
    outlook.p_low = None if judgement.p_low is None else round(judgement.p_low, 4)
    outlook.causes = outlook.found = outlook.suspected = ()
    if not judgement.severity:
        return Verdict()
    condition = _condition(site, area, judgement, judgement.severity, past_control, time)
    threats = (f"{each.node} threatens" for each in judgement.threats if each.severity == judgement.severity)
    return Verdict(
        RANK[judgement.severity], condition, (*judgement.failures, *judgement.past_control, *threats)
    )


def basis_after(site: Site, area: AreaState, inspection: Inspection) -> Basis:
    """What an inspection will most likely make of it. The area is left as it is."""
    entered = {name: (state, inspection.time) for name, state in inspection.findings.items()}
    after = replace(area, findings=area.findings | entered, outlook=replace(area.outlook))
    return replace(area.basis, findings=_findings(site, after, inspection.time))


def restart_belief(network: DynamicNetwork, area: AreaState) -> None:
    area.belief, area.judgement = network.monotone.initial(), None


def _condition(
    site: Site,
    area: AreaState,
    judgement: Judgement,
    severity: Severity,
    past_control: Words | None,
    time: float,
) -> Condition:
    network, outlook = site.models.network, area.outlook
    causes = area.causes or []
    outlook.found = tuple(cause.node for cause in causes if cause.observed)
    outlook.suspected = tuple(cause.node for cause in causes if not cause.observed)
    outlook.causes = outlook.found + outlook.suspected
    message, named = _headline(site, area, judgement, past_control)
    message = _with_causes(network, message, [cause for cause in causes if cause.node not in named])
    details = {
        "p_low": outlook.p_low,
        "baseline": round(judgement.usual, 4),
        "causes": [
            {"node": cause.node, "state": cause.state, "probability": round(cause.probability, 3)}
            | {"found": cause.observed}
            for cause in causes
        ],
        "failures": judgement.failures,
        "threats": {threat.node: round(threat.chance, 3) for threat in judgement.threats},
        "stale": outlook.stale_findings,
        "starter_model": network.starter,
    }
    is_unknown = judgement.p_low is None and severity != "critical"
    action, score = text(f"network.action.{'impossible' if is_unknown else severity}"), outlook.p_low
    return Condition(
        NETWORK_RISK.name, severity, message, action, time, area=area.name, score=score, details=details
    )


def _headline(
    site: Site, area: AreaState, judgement: Judgement, past_control: Words | None
) -> tuple[Text, tuple[str, ...]]:
    """Also the nodes that it names."""
    network, place = site.models.network, area.place
    if names := judgement.failures or judgement.past_control:
        key = "network.failed" if judgement.failures else "network.found_past_control"
        return text(key, place=place, what=[_describe(network, name) for name in names]), names
    if past_control:
        return text("network.past_control", place=place, what=past_control), ()
    if judgement.p_low is None:
        return text("network.impossible", place=place), ()
    for threat in judgement.threats:
        if threat.severity == judgement.severity and threat.chance < 1:
            what, chance, usual = (
                _describe(network, threat.node),
                f"{threat.chance:.0%}",
                f"{threat.usual:.1%}",
            )
            return text("network.threat", place=place, what=what, chance=chance, usual=usual), (threat.node,)
    chance, usual = f"{judgement.p_low:.0%}", f"{judgement.usual:.0%}"
    return text("network.chance", place=place, chance=chance, usual=usual), ()


def _with_causes(network: DynamicNetwork, message: Text, causes: list[Cause]) -> Text:
    found = [_describe(network, cause.node, cause.state) for cause in causes if cause.observed]
    if more := len(found[MOST_NAMED:]):
        message = text("network.many_found", message=message, causes=found[:MOST_NAMED], more=more)
    elif found:
        message = text("network.found", message=message, causes=found)
    suspected = [_describe(network, cause.node) for cause in causes if not cause.observed]
    return text("network.suspected", message=message, causes=suspected) if suspected else message


def _findings(site: Site, area: AreaState, time: float) -> dict[str, str]:
    network, lasts = site.models.network, site.settings.network.stale_after_days * DAY
    # The site may have changed its network since these were given.
    findings = {
        name: found
        for name, found in area.findings.items()
        if name in network.nodes and found[0] in network.nodes[name].states
    }
    stale = tuple(name for name, (_, given) in findings.items() if abs(time - given) > lasts)
    area.outlook.stale_findings = stale
    # A stale finding is dropped if it is good, and kept until the next inspection if it is bad.
    return {
        name: state
        for name, (state, _) in findings.items()
        if name not in stale or network.monotone.is_bad(name, state)
    }


def _measured(site: Site, area: AreaState, live: dict[str, float]) -> dict[str, str]:
    shares: dict[str, float] = {}
    for point in area.points.values():
        if point.share is not None and point.share >= shares.get(point.quantity, 0):
            shares[point.quantity] = point.share
    states = {}
    for name, sensor in site.models.sensor_evidence(site.settings).items():
        value = (shares if sensor.share else live).get(sensor.quantity)
        if value is None:
            continue
        if sensor.share:
            states[name] = sensor.state if round(value, 9) >= sensor.share else sensor.otherwise
        elif sensor.above is not None:
            states[name] = sensor.state if value > sensor.above else sensor.otherwise
        elif (cutoffs := roles.cutoffs(name, site.models.network.nodes[name])) and cutoffs.accepts(value):
            states[name] = cutoffs.state(value)
    return {name: state for name, state in states.items() if state}


def sensor_thresholds(site: Site) -> Iterator[tuple[str, float]]:
    """Each value of a quantity at which a node changes state."""
    for name, sensor in site.models.sensor_evidence(site.settings).items():
        if sensor.above is not None:
            yield sensor.quantity, sensor.above
        elif not sensor.share and (cutoffs := roles.cutoffs(name, site.models.network.nodes[name])):
            yield from ((sensor.quantity, cut) for cut in cutoffs.cuts)


def _advance(network: DynamicNetwork, area: AreaState, clock: float) -> None:
    """Close each time slice that has ended, with its last evidence."""
    if area.belief_key not in (None, network.belief_key) or len(area.belief) != len(network.initial()):
        restart_belief(network, area)
    area.belief_key = network.belief_key
    while clock - area.slice_began >= network.slice_days * DAY:
        area.slice_began += network.slice_days * DAY
        with suppress(ImpossibleEvidence):
            area.belief = network.monotone.close_slice(area.belief, area.basis.evidence(network))
        area.evidence, area.measured, area.judgement = {}, {}, None


def _past_control(site: Site, area: AreaState, live: dict[str, float]) -> Words | None:
    for point in area.points.values():
        if (point.share or 0) >= 1:
            way = MONITORED[point.quantity].way(point.movement)
            return text(f"network.measure.{way}" if way in ("settlement", "heave") else f"quantity.{way}")
    if any((point.rate_share or 0) >= 1 for point in area.points.values()):
        return text("network.measure.settlement_rate")
    for name, limit in site.settings.limits.items():
        value, control = live.get(limit.quantity), limit.critical
        if (
            limit.enabled
            and name not in site.settings.total_limits  # each point has its own control value
            and not limit.below
            and value is not None
            and control is not None
            and value >= control
        ):
            label = site.settings.all_quantities[limit.quantity].label
            return _built_in(f"network.measure.{limit.quantity}", label.lower())
    return None


def _describe(network: DynamicNetwork, node: str, state: str | None = None) -> Text:
    name = _built_in(f"node.{node}", network.nodes[node].label)
    facts: list[Words] = [node]
    if state and state != network.nodes[node].worst:
        # In the starter network "low" means unsafe. In a site's own node it may mean anything.
        facts.append(_built_in(f"network.state.{state}", state) if isinstance(name, Text) else state)
    return text("network.cause", name=name, facts=facts)


def _built_in(key: str, name: str) -> Words:
    """The catalogue's text if that is the name in use. A site's own name stays as it was typed."""
    return text(key) if catalogue("en").get(key) == name else name
