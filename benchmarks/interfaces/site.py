"""A running gateway with a shift behind it: a roster, readings, open emergencies and accounts."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from threading import Event

from benchmarks import crew
from benchmarks.gateway.load import TOPICS, Script, fresh_broker, packet, send
from benchmarks.gateway.ours import running
from benchmarks.interfaces.inputs import WORKERS
from gateway.cli.options import DEFAULT_DATA
from tests.live import LiveGateway, wait_until
from tests.web.client import User, add_account

SHIFT = 8 * 3600  # s, with a reading a minute from each worker
ARRAY = 60  # readings
EMERGENCIES = 10
ACCOUNTS = 5
HEARD_EVERY = 5.0  # s


@dataclass(frozen=True)
class Site:
    gateway: LiveGateway
    scale: int
    began: float  # the shift
    tokens: dict[str, str]  # by role
    alerts: list[str]  # the open SOS alerts


@contextmanager
def running_site(folder: Path, scale: int, config: str = "") -> Iterator[Site]:
    """Commands that run in `folder` find it without `--data`."""
    workers, began = WORKERS * scale, time.time() - SHIFT
    with fresh_broker() as (_, broker):
        gateway = LiveGateway(folder, config, broker=broker)
        (folder / DEFAULT_DATA).symlink_to(gateway.data)
        tokens = {role: add_account(gateway, role, role) for role in ("admin", "medic")}
        for number in range(ACCOUNTS * scale):
            add_account(gateway, f"viewer{number}", "viewer")
        with running(gateway) as contender, User(gateway, tokens["admin"]) as admin:
            admin.post("/api/roster", content=(folder / "roster.csv").read_bytes()).raise_for_status()
            script = Script(workers, lambda seq: began + 60 * seq)
            contender.take(script.arrays(workers * SHIFT // 60 // ARRAY, ARRAY), size=ARRAY)
            contender.catch_up()
            with _heard(broker.port, workers):
                yield Site(gateway, scale, began, tokens, _press_buttons(gateway, admin, EMERGENCIES * scale))


def _press_buttons(gateway: LiveGateway, admin: User, count: int) -> list[str]:
    def alerts() -> list[str]:
        return [alert["id"] for alert in admin.read("alerts")["alerts"] if alert["kind"] == "sos"]

    presses = [packet(at, TOPICS.device(crew.name(at), "event"), {"sos": True}) for at in range(count)]
    send(gateway.mqtt_port, presses)
    wait_until(lambda: len(alerts()) == count, alerts)
    return alerts()


@contextmanager
def _heard(port: int, workers: int) -> Iterator[None]:
    """Or the tags would fall silent half way through, and all that came later would meet more alerts."""
    reports, done = crew.reports(workers), Event()

    def report() -> None:
        while not done.wait(HEARD_EVERY):
            batch = enumerate(islice(reports, workers))
            send(port, [packet(at, TOPICS.device(each.device, "up"), each.values) for at, each in batch])

    with ThreadPoolExecutor(1) as thread:
        reporting = thread.submit(report)
        try:
            yield
        finally:
            done.set()
        reporting.result()
