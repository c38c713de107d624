"""A running gateway is reloaded, watched, copied, and given a reading that trips a bug."""

import json
import os
import signal
import socket
import sys
import threading
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from detector.model_file import starter_path
from tests.inboxes import Webhook
from tests.live import wait_until
from tests.servers import HOST, free_port

SECRET = "/ping/5f0c-secret"


class Supervisors:
    """Plays systemd and an outside monitor."""

    def __init__(self, name):
        self.told, self.beats = [], []
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._socket.bind(f"\0{name}")
        self._socket.setblocking(False)
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                outer.beats.append(self.path)
                self.send_response(200)
                self.end_headers()

        self._server = ThreadingHTTPServer((HOST, free_port()), Handler)
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        url = f"http://{HOST}:{self._server.server_port}{SECRET}"
        self.env = {"NOTIFY_SOCKET": f"@{name}", "WATCHDOG_USEC": "2000000", "TUNNELGUARD_HEARTBEAT_URL": url}

    def count(self, text):
        with suppress(BlockingIOError):
            while True:
                self.told.append(self._socket.recv(4096).decode())
        return sum(text in message for message in self.told)

    def close(self):
        self._socket.close()
        self._server.shutdown()
        self._server.server_close()


@pytest.fixture
def supervisors():
    with closing(Supervisors(f"tunnelguard-test-{os.getpid()}")) as made:
        yield made


def with_planted(gateway, program):
    gateway.command[:3] = [sys.executable, "-c", f"{program}\nfrom gateway.cli.main import main\nmain()"]


def test_files_reload_by_themselves_and_bad_ones_leave_the_old_in_force(new_gateway, mosquitto):
    gateway = new_gateway(broker=mosquitto, options=("--config", "etc/tunnel.toml"), start=False)
    config, model, roster = (
        gateway.folder / "etc" / name for name in ("tunnel.toml", "air.json", "crew.csv")
    )
    config.parent.mkdir()
    config.write_text(own := '[models]\nair = "air.json"\n[shift]\nroster = "crew.csv"\n')
    model.write_text(starter := starter_path("air").read_text())
    roster.write_text("id,name,tag\n1,Li Wei,w1\n")
    gateway.start()
    client = gateway.client
    client.send("w1", {"sos": True}, "event")
    sos = client.wait_for_alert(kind="sos", person="Li Wei")

    model.write_text(starter[:200])
    assert "air.json: not JSON" in client.wait_for_alert(kind="configuration")["message"]
    client.send("air-1", {"co": 500, "air_temp": 20})
    client.wait_for_alert(kind="gas")

    model.write_text(json.dumps(json.loads(starter) | {"starter": False}))
    roster.write_text("id,name,tag\n1,Li Wei,w1\n2,Ana Ruiz,w2\n")
    client.wait_for_alert(kind="configuration", state="cleared")
    client.wait_for("state", starter_models=["vitals", "heat", "risk", "network"])

    with closing(Webhook()) as hook:
        hook.start()
        more = '[quantities.dust]\nunit = "mg"\n[limits.dust]\nwarning = 5\n'
        config.write_text(f'site = "other"\n{own}{more}[[notify]]\nname = "Chief"\nurl = "{hook.url}"')
        gateway.process.send_signal(signal.SIGHUP)
        assert client.wait_for_alert(kind="restart")["message"].endswith(": site")
        client.send("w2", {"dust": 9, "fall": True})
        client.wait_for_alert(kind="air_limit")
        hook.wait_for("Fall", "Ana Ruiz")

    assert client.alerts(kind="sos") == [sos]
    wait_until(lambda: sos in client.messages("state")[-1]["alerts"])
    assert "Trying again" not in gateway.log
    assert "Restarted with its new settings: notification\n" in gateway.log
    assert gateway.log.count("Restarted") == 1


def test_files_that_would_wedge_it_leave_the_old_settings_in_force(new_gateway, mosquitto):
    gateway = new_gateway("[limits.co]\nwarning = 10", mosquitto)
    network = json.loads(starter_path("network").read_text())
    network["nodes"] |= {f"pump {at}": network["nodes"]["C12"] for at in range(40)}
    (gateway.folder / "network.json").write_text(json.dumps(network))

    for settings, cause in [
        ("a = " + "[" * 5000, "nested"),
        ('models.network = "network.json"', "carry over"),
    ]:
        (gateway.folder / "site.toml").write_text(settings)
        gateway.process.send_signal(signal.SIGHUP)
        wait_until(lambda cause=cause: cause in gateway.log)

    gateway.wait_for_rows("alerts", kind="configuration")
    gateway.client.send("air-1", {"co": 12})
    assert gateway.client.wait_for_alert(kind="gas")["details"]["limit"] == 10


@pytest.mark.parametrize("damage", ["[limits.co\n", "", '[models]\nair = "gone.json"'])
def test_a_bad_file_does_not_keep_the_gateway_down_after_a_power_cut(new_gateway, mosquitto, damage):
    gateway = new_gateway("[limits.co]\nwarning = 10", mosquitto)
    gateway.kill()
    (gateway.folder / "site.toml").write_text(damage)

    gateway.start()

    gateway.wait_for_rows("alerts", kind="configuration")
    gateway.client.send("air-1", {"co": 12})
    assert gateway.client.wait_for_alert(kind="gas")["details"]["limit"] == 10


def test_the_watchdog_follows_the_core_loop_and_the_heartbeat_the_round_trip(
    new_gateway, mosquitto, supervisors
):
    gateway = new_gateway("[heartbeat]\nevery = 1", mosquitto, env=supervisors.env, start=False)
    with_planted(
        gateway,
        """
import signal
from gateway.service import gateway as service
from gateway.monitor.rules.sensor_faults import Faults
def plant(*_): Faults.tick, service.HEALTHY_FOR = None, 0.1
signal.signal(signal.SIGUSR1, plant)
""",
    )
    gateway.start()
    wait_until(lambda: supervisors.beats and supervisors.count("WATCHDOG=1\nSTATUS=Watching"))
    assert (supervisors.told[0], supervisors.beats[0]) == ("READY=1", SECRET)
    gateway.process.send_signal(signal.SIGHUP)
    wait_until(
        lambda: supervisors.count("RELOADING=1\nMONOTONIC_USEC=") and supervisors.count("READY=1") == 2
    )

    mosquitto.kill()
    deaf = "WATCHDOG=1\nSTATUS=No message"
    fed = supervisors.count(deaf)
    wait_until(lambda: supervisors.count(deaf) >= fed + 2)
    beats = len(supervisors.beats)
    wait_until(lambda: supervisors.count(deaf) >= fed + 6)
    assert len(supervisors.beats) <= beats + 1  # one may have been on its way

    gateway.process.send_signal(signal.SIGUSR1)
    wait_until(lambda: supervisors.count("STATUS=Stuck"))
    assert "WATCHDOG" not in supervisors.told[-1]
    assert gateway.stop() == 0
    assert supervisors.count("STOPPING=1")
    assert SECRET not in gateway.log


def test_a_copy_ends_while_the_first_carries_on_past_a_reading_that_trips_a_bug(new_gateway, mosquitto):
    first = new_gateway(broker=mosquitto, start=False)
    with_planted(
        first,
        """
from gateway.monitor.rules.calls import Calls  # not compiled, so it can be patched
sound = Calls.judge
Calls.judge = lambda self, sample: 1 / 0 if "h2s" in sample.values else sound(self, sample)
""",
    )
    first.start()
    wait_until(lambda: first.client.payloads("gateway"))
    copy = new_gateway(broker=mosquitto, start=False)

    copy.start(wait=False)

    assert copy.process.wait(60) == 2
    assert "another gateway already serves the site main" in copy.log
    assert str(first.data) in copy.log
    assert "Traceback" not in copy.log
    assert "Trying again" not in first.log
    assert first.client.payloads("gateway") == [b"online"]

    first.client.send("w1", {"boot": 7, "seq": 0, "h2s": 1, "sos": True}, "event")
    first.client.wait_for_alert(kind="sos")
    assert "a reading of w1" in first.client.wait_for_alert(kind="monitor")["message"]
    first.client.wait_for("devices/w1/down", type="confirm", seq=[[0, 0]])
    assert first.health()["unjudged"] == 1


def test_the_gateway_ends_when_its_private_broker_cannot_be_kept_running(new_gateway):
    gateway = new_gateway(start=False)
    with_planted(
        gateway,
        """
import asyncio
start = asyncio.create_subprocess_exec
async def once(*command, **options):
    asyncio.create_subprocess_exec = None
    return await start(*command, **options)
asyncio.create_subprocess_exec = once
""",
    )
    gateway.start()

    [broker] = [child for child in gateway.process.children(recursive=True) if child.name() == "mosquitto"]
    broker.kill()

    assert gateway.process.wait(60) == 1
    assert "_keep_running" in gateway.log
