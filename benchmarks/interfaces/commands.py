"""The commands that work on a running site. They run in order, and some undo others."""

import json
import re
import shlex
import time
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from typer.main import get_command

from benchmarks.interfaces import analyses
from benchmarks.interfaces.cost import BATCH, PROMPT, Cost, compare
from benchmarks.interfaces.inputs import SURVEYS, days_ago
from benchmarks.interfaces.processes import time_command, time_script
from benchmarks.interfaces.site import SHIFT, Site, running_site
from benchmarks.report import Table
from gateway.cli.main import app
from gateway.cli.terminal import notify
from gateway.model.times import iso
from tests.live import Client, output_of
from tests.servers import HOST, free_port
from tests.web.client import PASSWORD

DEVICES = 5  # with a login
RESTART = 3.0  # s

CONFIG = """
[cutoffs.power]
levels = { ch4 = 1.0 }
devices = ["head1"]
topic = "relay/set"
state_topic = "relay/state"
"""
OPERATING = """
cutoffs:
cutoffs reset: power
init: new-site
check: --broker {broker}
alerts:
alerts show: {alert}
alerts ack: {alert}
alerts comment: {alert} 'On the way'
alerts close: {alert} --outcome 'A false alarm'
alerts shelve: {battery}
alerts unshelve: {battery}
muster:
muster roster: roster.csv
muster tags:
muster visitor: Guest
muster assign: spare Guest
muster unassign: spare
muster in: Guest
muster seen: Guest --refuge
muster out: Guest
muster retire: node1
face: 2000 --force
sensor calibrate: head2 --minutes 5 --force
sensor end: head2 --result passed --force
sensor move: head2 120 --force
sensor list:
sensor history: head2
air-test: 100 --gas co=2 --instrument GX-1 --tester Mei
exposure:
exposure annul: co --since {began} --device head2 --reason 'A dead cell' --force
exposure reinstate: 1 --reason 'A mistake'
ventilation:
command: visitor name=Driver
look-back: {midway}
log: air-tests
blast: clear
evacuate:
evacuate end: --outcome 'A drill' --force
user add: guest --role viewer
user passwd: guest
user role: guest operator
user token: guest
user list:
user audit:
user remove: guest
device add: new {device}
device list: --data devices
firmware: new --out firmware --data devices
device update: --all
device remove: new --data devices
hold add: --since {began} --reason 'An inquiry'
hold:
hold list:
"""
LONG = """
hold export: 1 held.zip
export (readings, csv): readings
export (readings, jsonl): readings --format jsonl
export (alerts): alerts
settlement import: settlement.csv --start {day_0}
report: --since {began} --output report.html
report (weekly): --weekly --output weekly.html
report (month): --month {month} --output month.html
backup: backup.zip
backup (restore): backup.zip --restore --data restored
simulate: recording.csv --speed inf --broker {broker} --config elsewhere.toml
"""
AFTERWARDS = """
hold release: 1
handover offer: --by Outgoing
handover:
"""
SIGNING = "handover sign: {code} --by Incoming"
SCRIPTS = {OPERATING: PROMPT, LONG: BATCH, AFTERWARDS: PROMPT}
# These never end, so each is timed until it has printed the words.
ENDLESS = {
    "watch: --broker {broker}": "Watching",
    "run: --data restored --mqtt {mqtt} --http {http}": "data in",
    "demo: --mqtt {mqtt} --http {http}": "Open the control room",
}


def run(_: Namespace) -> Iterator[Table]:
    lines = "\n".join([*SCRIPTS, SIGNING, *ENDLESS, *analyses.SCRIPTS])
    for name in sorted(
        {*_every(get_command(app))} - {*re.findall(r"^([a-z ]+)(?::| \()", lines, re.MULTILINE)}
    ):
        notify(f"{name} is not timed")
    yield compare("The operator's commands", _costs)


def _every(command: Any, name: str = "") -> Iterator[str]:
    if not hasattr(command, "commands") or command.invoke_without_command:
        yield name
    for word, each in getattr(command, "commands", {}).items():
        yield from _every(each, f"{name} {word}".strip())


def _costs(folder: Path, scale: int) -> Iterator[Cost]:
    with running_site(folder, scale, CONFIG) as site:
        names, password = _prepare(site), folder / "password"
        for script, allowed in SCRIPTS.items():
            yield from time_script(script.format(**names), allowed, folder, password)
        sheet = json.loads(output_of("handover", "--json", "--data", site.gateway.data))
        yield time_command(SIGNING.format(**sheet), PROMPT, folder, password)
        for line, words in ENDLESS.items():
            ports = {name: f"{HOST}:{free_port()}" for name in ("mqtt", "http")}
            yield time_command(line.format(**names, **ports), RESTART, folder, password, until=words)


def _prepare(site: Site) -> dict[str, object]:
    """Gives what the lines' braces stand for."""
    gateway = site.gateway
    folder = shlex.quote(str(gateway.folder))
    (gateway.folder / "elsewhere.toml").write_text('site = "elsewhere"')  # which the gateway does not hear
    (gateway.folder / "password").write_text(PASSWORD, encoding="utf-8")
    device = f"--kind wearable --broker {gateway.broker_url} --no-tls --ssid site --data {folder}/devices"
    device += f" --wifi-password-file {folder}/password --config {folder}/site.toml"
    for number in range(DEVICES * site.scale):
        output_of("device", "add", f"tag{number}", *shlex.split(device))
    output_of("device", "add", "old", *shlex.split(device), "--data", gateway.data)
    with Client(gateway.mqtt_port, topics=("alerts/#",)) as client:
        client.send(
            "old", {"running": {"code": "0" * 16, "settings": "0" * 16}, "challenge": "0" * 16}, "event"
        )
        for head in ("head1", "head2"):
            client.send(head, {"ch4": 0, "co": 2, "air_speed": 0.5, "position": 100})
        client.send("node1", {"battery": 1})
        battery = client.wait_for_alert(device="node1")["id"]
    return {
        "broker": gateway.broker_url,
        "alert": site.alerts[-1],
        "battery": battery,
        "began": iso(site.began),
        "midway": iso(site.began + SHIFT / 2),
        "month": time.strftime("%Y-%m"),
        "day_0": days_ago(SURVEYS),
        "device": device,
    }
