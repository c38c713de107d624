"""The delay from an SOS to a subscriber, under a steady load, with open pages too, and behind a backlog."""

import json
import random
import time
from argparse import Namespace
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from itertools import count
from typing import NamedTuple

import numpy as np
from paho.mqtt.client import MQTTMessage

from benchmarks import builds, crew
from benchmarks.gateway.contender import QUICK_WARM_UP, Contender
from benchmarks.gateway.load import (
    TOPICS,
    WARM_UP_APART,
    Script,
    connect,
    fresh_broker,
    packet,
    receive_answers,
    send,
)
from benchmarks.gateway.ours import running
from benchmarks.gateway.pages import AREA, VIEWS, open_pages
from benchmarks.report import Figures, Table
from gateway.cli.terminal import progress
from gateway.config.models import load_models
from gateway.config.settings import Settings
from tests.live import Client, LiveGateway, wait_until
from tests.web.client import User, add_account

DEVICES = 2000  # each sends one reading a second
STEADY_SECONDS = 5
BACKLOG = 200_000  # messages
EVERY = 0.037  # s; out of step with the gateway's batches, so that every phase of them is met
PAGES_SECONDS = 10
FINDINGS = 6  # in an inspection, of which one comes each second
MOST = 1000  # presses in a step

_tags = (f"sos{number}" for number in count())
_random = random.Random(0)
_network = cache(lambda: load_models(Settings()).network)


class Delay(NamedTuple):
    """Seconds until the subscriber hears the alert, and the SOS itself, which has passed only the broker."""

    alerted: float
    relayed: float


def run(options: Namespace) -> Iterator[Table]:
    delays: defaultdict[str, list[Delay]] = defaultdict(list)
    [build] = builds.chosen(options.builds[:1])
    with fresh_broker() as (folder, broker):
        live = LiveGateway(folder, f"[areas.{AREA}]\nface = {crew.TUNNEL_LENGTH}", broker=broker)
        medic = User(live, token := add_account(live, "medic", "medic"))
        script = Script(DEVICES, partial(_time_of, time.time()), area_of=lambda _: AREA)
        with running(live, build) as gateway:
            names = map(crew.name, range(DEVICES))
            medic.do("roster", people=[{"id": name, "name": f"Worker {name}", "tag": name} for name in names])
            gateway.warm_up_quickly(script)
            gateway.catch_up()
            for _ in progress(range(options.rounds), options.rounds, "Pressing under a steady load"):
                delays["Steady"] += under_load(gateway, script.singles(DEVICES * STEADY_SECONDS))
            with open_pages(live.http_port, token) as received:
                for _ in progress(range(options.rounds), options.rounds, "Pressing beside open pages"):
                    packets = script.singles(DEVICES * PAGES_SECONDS)
                    delays[f"Steady, {len(VIEWS)} pages, inspections"] += under_load(gateway, packets, True)
            for _ in progress(range(options.rounds), options.rounds, "Pressing behind a backlog"):
                delays[f"Backlog of {BACKLOG:,}"] += _behind_backlog(gateway, script.singles(BACKLOG))
    rows = []
    for load, found in delays.items():
        ours, bare = map(summary, zip(*found, strict=True))
        ratio = ours["99th percentile ms"] / bare["99th percentile ms"]
        rows.append({"Load": load, "Through": "the gateway"} | ours | {"Over bare, 99th": ratio})
        rows.append({"Load": load, "Through": "the bare broker"} | bare | {"Over bare, 99th": 1.0})
    yield Table(f"SOS to a subscriber, {DEVICES:,} wearables at one reading a second ({build.name})", rows)
    yield Table("What the pages received", [received])


def _time_of(now: float, seq: int) -> float:
    """The warm-up ends now, so that the pages show a live site."""
    return now - WARM_UP_APART * (QUICK_WARM_UP - seq) if seq < QUICK_WARM_UP else now + seq - QUICK_WARM_UP


def summary(seconds: tuple[float, ...]) -> Figures:
    headings = ("Median ms", "99th percentile ms", "Longest ms")
    return {"Presses": len(seconds)} | dict(
        zip(headings, np.percentile(seconds, (50, 99, 100)) * 1000, strict=True)
    )


def under_load(gateway: Contender, packets: list[bytes], is_inspected: bool = False) -> list[Delay]:
    load = list(packets)
    for at in range(DEVICES // 2, len(packets), DEVICES) if is_inspected else ():
        load.insert(at, _inspection(at))
    with ThreadPoolExecutor(1) as thread:
        sending = thread.submit(send, gateway.port, load, DEVICES)
        delays = _press(gateway.port, until=sending.done)
        sending.result()
    gateway.expect(len(packets) + len(delays))
    return delays


def _inspection(number: int) -> bytes:
    """Its findings are new, so the network is worked out again."""
    causes = [(name, node) for name, node in _network().nodes.items() if not node.parents]
    findings = {name: _random.choice(node.states) for name, node in _random.sample(causes, FINDINGS)}
    content = {"area": AREA, "indexes": {"R11": round(_random.uniform(1, 5), 1)}, "findings": findings}
    return packet(number, TOPICS.inspection, content)


def _behind_backlog(gateway: Contender, packets: list[bytes]) -> list[Delay]:
    gateway.process.suspend()
    send(gateway.port, packets)
    gateway.process.resume()
    delays = _press(gateway.port, until=lambda: gateway.stored() >= gateway.sent + len(packets))
    gateway.expect(len(packets) + len(delays))
    return delays


def _press(port: int, until: Callable[[], bool]) -> list[Delay]:
    """Press buttons, each on a new tag, until the condition holds."""
    pressed: dict[str, float] = {}
    relayed: dict[str, float] = {}
    alerted: dict[str, float] = {}

    def hear(_client: object, _user: object, message: MQTTMessage) -> None:
        now = time.perf_counter()
        if device := TOPICS.device_of(message.topic):
            relayed.setdefault(device, now)
        else:
            alerted.setdefault(json.loads(message.payload)["device"], now)

    subscriber = Client(port, topics=("devices/+/event", "alerts/+/sos"))
    subscriber.paho.on_message = hear
    with subscriber, connect(port) as link:
        for number, device in zip(range(MOST), _tags, strict=False):
            press = packet(number, TOPICS.device(device, "event"), {"boot": 1, "seq": 0, "sos": True})
            pressed[device] = time.perf_counter()
            link.sendall(press)
            time.sleep(EVERY)
            if until():
                break
        receive_answers(link, len(pressed))
        wait_until(lambda: pressed.keys() <= alerted.keys() & relayed.keys(), lambda: "an SOS was lost")
    return [Delay(alerted[device] - at, relayed[device] - at) for device, at in pressed.items()]
