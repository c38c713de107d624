"""Metrics for Prometheus. They name no person, device or place."""

from collections import Counter
from collections.abc import Iterator
from typing import get_args

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Metric,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from gateway.model.events import RANK, Category
from gateway.web.context import Context, WebContext
from gateway.web.snapshots import Overview

routes = APIRouter(tags=["metrics"])


class _Site(Collector):
    def __init__(self, context: WebContext, overview: Overview) -> None:
        self._context, self._overview = context, overview

    def collect(self) -> Iterator[Metric]:
        now, alerts = self._overview, self._context.gateway.monitor.alerts()["alerts"]
        for name, count in now.system.counts.items():
            yield CounterMetricFamily(
                f"tunnelguard_{name}", f"{name.replace('_', ' ')} since the start", count
            )
        unanswered = sum(
            event.severity != "advisory" and event.state in ("raised", "escalated") for event in alerts
        )
        for name, meaning, value in (
            ("listening", "1 while probes make the round trip through the broker", now.system.listening),
            ("people_underground", "the head count", now.underground),
            ("people_missing", "people underground whose tag is silent", now.missing),
            ("devices", "devices known", now.system.devices),
            ("devices_silent", "devices that should be heard and are not", now.system.silent),
            ("alarms_unanswered", "open warnings and critical alerts with no answer", unanswered),
            ("risk_level", "1 to 5, of the worst area", now.risk.level),
            ("low_safety_ratio", "the chance of low overall safety, in the worst area", now.risk.p_low),
            ("streams", "open event streams", len(self._context.streams)),
        ):
            if value is not None:
                yield GaugeMetricFamily(f"tunnelguard_{name}", meaning, value)
        counts = Counter((event.category, event.severity) for event in alerts if not event.is_drill)
        family = GaugeMetricFamily("tunnelguard_alerts_open", "open alerts", labels=["category", "severity"])
        for category in get_args(Category):
            for severity in RANK:
                family.add_metric([category, severity], counts[category, severity])
        yield family


@routes.get("/metrics", response_class=PlainTextResponse)
async def metrics(context: Context) -> PlainTextResponse:
    registry = CollectorRegistry()
    registry.register(_Site(context, (await context.snapshots.overview.get()).content))
    ProcessCollector(registry=registry)
    return PlainTextResponse(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)
