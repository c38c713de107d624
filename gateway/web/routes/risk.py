"""An area's risk: as it is, as it would be, and as it was."""

import time
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field, StringConstraints

from detector.risk.model import SetBy
from gateway.model.events import Severity
from gateway.model.tasks import give_way
from gateway.model.times import DAY
from gateway.monitor.rules.ground.area import AreaState, IndexInUse, WorstPoint
from gateway.monitor.rules.ground.network_judgement import Basis, Check, NodeChances, SliceAhead, Threat
from gateway.store.assessments import assessed_steps, first_searched
from gateway.store.reader import Reader
from gateway.web.context import Context, WebContext
from gateway.web.factors import FindingField, IndexField, finding_fields, index_fields
from gateway.web.routes.inspection import check_area, entries_of

routes = APIRouter(tags=["risk"])

STEPS = 180
LONGEST = 366  # days

Supposition = Annotated[str, StringConstraints(pattern="=")]


class GradedIndex(IndexField):
    graded: IndexInUse | None = Field(description="The value that counts. Null if none does.")


class NodeView(FindingField):
    parents: list[str]
    found: str | None = Field(description="The state that counts, inspected or measured.")
    is_measured: bool = Field(description="`found` is from sensors or monitored points.")
    is_bad: bool = Field(description="`found` is bad news.")
    is_suspected: bool = Field(description="It was not found bad, but the findings point to it.")
    chance: float | None = Field(description="That it is or comes to be in its worst state.")
    usual: float = Field(description="`chance` when nothing is known.")


class AreaRisk(BaseModel):
    area: str | None
    level: int | None = Field(description="1 to 5; null while there is too little to grade.")
    basis: SetBy | None = Field(description="What set the level.")
    model_level: int | None = Field(description="Before the floors and the rules.")
    drivers: list[str]
    rules: list[str] = Field(description="The words of the site's rules that hold.")
    point: WorstPoint | None
    indexes: list[GradedIndex]
    target: str = Field(description="The node for overall safety.")
    p_low: float | None = Field(description="Null if the network holds the findings to be impossible.")
    usual_p_low: float
    severity: Severity | None = Field(description="Of the alert that the network calls for.")
    failures: list[str] = Field(description="The nodes found failed, or past their control value.")
    past_control: bool = Field(description="A monitored item is past its control value.")
    threats: list[Threat]
    nodes: list[NodeView] = Field(description="Parents come before their children.")
    outlook: list[SliceAhead]
    checks: list[Check] = Field(description="What to check next, in order.")


class WhatIf(BaseModel):
    today: AreaRisk
    supposed: AreaRisk


class RiskStep(BaseModel):
    start: float
    end: float
    level: int | None = Field(description="The highest that stood in the step.")
    indexes: dict[str, IndexInUse] = Field(description="Behind that level.")
    p_low: float | None = Field(description="The highest that stood in the step.")


class RiskHistory(BaseModel):
    start: float
    end: float
    steps: list[RiskStep] = Field(description="From the area's first assessment on.")
    cut_short: bool = Field(description="The period has more assessments than are searched.")


@routes.get("/risk")
async def area_risk(context: Context, area: str | None = None) -> AreaRisk:
    """The level and its grounds, each node of the network, the outlook, and what to check next."""
    check_area(context, area)
    known = context.gateway.monitor.views().places.inspected(area)
    return await _described(context, known, known.basis)


@routes.get("/risk/what-if")
async def what_if(
    context: Context,
    area: str | None = None,
    suppose: Annotated[list[Supposition] | None, Query(description="As C12=yes.", max_length=100)] = None,
) -> WhatIf:
    """Today, beside what would follow if these replaced what was entered or measured. It stores nothing."""
    check_area(context, area)
    views = context.gateway.monitor.views()
    indexes, findings = entries_of(context, dict(each.split("=", 1) for each in suppose or ()))
    today, supposed = views.places.supposing(area, {}, {}), views.places.supposing(area, indexes, findings)
    basis = today.basis
    return WhatIf(
        today=await _described(context, today, basis),
        supposed=await _described(context, supposed, basis.supposing(findings)),
    )


@routes.get("/risk/history")
async def risk_history(
    context: Context, area: str | None = None, days: Annotated[float, Query(ge=0.01, le=LONGEST)] = 30
) -> RiskHistory:
    """The last `days` in 180 steps. Each has the worst that stood in it, so no peak is lost."""
    check_area(context, area)
    end = time.time()
    start = end - days * DAY

    def read(reader: Reader) -> RiskHistory:
        first, first_time = first_searched(reader.database)
        edges = [start + (end - start) * step / STEPS for step in range(STEPS + 1)]
        steps = [
            RiskStep(
                start=step.start,
                end=step.end,
                level=step.worst["level"],
                indexes=step.worst.get("indexes", {}),  # older entries have none
                p_low=step.p_low,
            )
            for step in assessed_steps(reader.database, area or None, first, edges)
        ]
        return RiskHistory(start=start, end=end, steps=steps, cut_short=(first_time or start) > start)

    return await context.read(read)


async def _described(context: WebContext, area: AreaState, basis: Basis) -> AreaRisk:
    settings, models = context.gateway.settings, context.gateway.monitor.views().models
    network, outlook = models.network, area.outlook
    # These are taken first, since the monitor goes on while the network is worked out.
    indexes = index_fields(models.risk_criteria(settings, area.name), area)
    findings, evidence = finding_fields(models, settings, area), basis.evidence(network)
    inferred = await context.inferences.of(network, settings.network, basis)
    await give_way()
    judgement = inferred.judgement
    threatened = {threat.node for threat in judgement.threats}

    def node(field: FindingField) -> NodeView:
        key, found, chances = field.key, evidence.get(field.key), inferred.nodes.get(field.key)
        is_bad = found is not None and network.monotone.is_bad(key, found)
        return NodeView(
            **dict(field),
            parents=list(network.nodes[key].parents),
            found=found,
            is_measured=found != basis.findings.get(key),
            is_bad=is_bad,
            is_suspected=not is_bad and (key in threatened or bool(chances and chances.is_suspected)),
            chance=_chance(chances, key == network.target) if chances else None,
            usual=network.monotone.usual[key],
        )

    return AreaRisk(
        area=area.name,
        level=outlook.level,
        basis=outlook.basis,
        model_level=outlook.model_level,
        drivers=list(outlook.drivers),
        rules=list(outlook.rules),
        point=outlook.point,
        indexes=[GradedIndex(**dict(each), graded=outlook.indexes.get(each.key)) for each in indexes],
        target=network.target,
        p_low=judgement.p_low,
        usual_p_low=judgement.usual,
        severity=judgement.severity,
        failures=[*judgement.failures, *judgement.past_control],
        past_control=basis.past_control,
        threats=list(judgement.threats),
        nodes=[node(each) for each in findings],
        outlook=inferred.outlook,
        checks=inferred.checks,
    )


def _chance(chances: NodeChances, is_target: bool) -> float:
    """`chance` looks only from causes to effects, and so misses a cause to which a found effect points."""
    return chances.chance if is_target else max(chances.chance, chances.probabilities[chances.worst])
