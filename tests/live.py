"""Drives a real gateway from outside, as its devices, subscribers and users do.

def test_an_sos_is_announced(gateway):
    gateway.client.send("w17", {"sos": True}, "event")
    assert gateway.client.wait_for_alert(kind="sos")["device"] == "w17"
"""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable
from functools import cache
from http.client import HTTPConnection
from pathlib import Path
from socket import IPPROTO_TCP, TCP_NODELAY
from typing import Any, NamedTuple, Self, TypeVar

import psutil
import typer.testing
from paho.mqtt import client as paho
from typer.testing import CliRunner

from gateway.cli.main import app
from tests.forked import Forked
from tests.relay import Relay
from tests.servers import HOST, Mosquitto, free_port

T = TypeVar("T")
Json = dict[str, Any]

COMMAND = [sys.executable, "-m", "gateway"]
PATIENCE = 60.0  # s; only a failing test waits this long

# CliRunner builds every command anew for each call, which takes longer than most of them do.
typer.testing._get_command = cache(typer.main.get_command)


def wait_until(condition: Callable[[], T], explain: Callable[[], object] = str) -> T:
    """Give the condition's first true value. `explain` words the failure."""
    deadline, pause = time.monotonic() + PATIENCE, 0.01
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting after {PATIENCE:g} s: {explain()}"
        time.sleep(pause)
        pause = min(pause * 1.3, 0.2)
    return value


def tunnelguard(*arguments: object, **options: Any) -> subprocess.CompletedProcess[str]:
    """Run a command to its end. `options` are those of `subprocess.run`."""
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=PATIENCE, **options)


def output_of(*arguments: object) -> str:
    """What a command prints. It runs in this process, which is quick, and so raises its InputError."""
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def matching(rows: list[Json], **wanted: Any) -> list[Json]:
    return [row for row in rows if all(row.get(key) == value for key, value in wanted.items())]


class Received(NamedTuple):
    topic: str  # under the site's root
    payload: bytes
    retained: bool


class Client:
    """Plays any device, and hears all that the gateway publishes. It reconnects by itself."""

    HEARS = ("alerts/#", "state", "gateway", "devices/+/down")

    def __init__(self, port: int, site: str = "main", topics: tuple[str, ...] = HEARS) -> None:
        self.received: list[Received] = []
        self.paho = paho.Client(paho.CallbackAPIVersion.VERSION2)
        self._port, self._root = port, f"tunnel/{site}/"
        self._subscribed = threading.Event()
        self.paho.reconnect_delay_set(0.05, 0.2)
        self.paho.max_inflight_messages = 0
        self.paho.on_socket_open = lambda _client, _user, link: link.setsockopt(IPPROTO_TCP, TCP_NODELAY, 1)
        self.paho.on_connect = lambda *_: self.paho.subscribe([(self._root + topic, 1) for topic in topics])
        self.paho.on_subscribe = lambda *_: self._subscribed.set()
        self.paho.on_disconnect = lambda *_: self._subscribed.clear()
        self.paho.on_message = lambda _client, _user, message: self.received.append(
            Received(message.topic.removeprefix(self._root), message.payload, message.retain)
        )

    def __enter__(self) -> Self:
        self.paho.connect(HOST, self._port)
        self.paho.loop_start()
        self.wait_until_subscribed()
        return self

    def __exit__(self, *_: object) -> None:
        self.paho.disconnect()
        self.paho.loop_stop()

    def wait_until_subscribed(self) -> None:
        assert self._subscribed.wait(PATIENCE), "the broker did not take the subscription"

    def publish(self, topic: str, *payloads: Any, retain: bool = False) -> None:
        """Publish one message for each payload, and wait for the broker. All but bytes are sent as JSON."""
        sent = [
            self.paho.publish(self._root + topic, p if isinstance(p, bytes) else json.dumps(p), 1, retain)
            for p in payloads
        ]
        wait_until(sent[-1].is_published, lambda: f"the broker has not taken a message on {topic}")

    def send(self, device: str, payload: Any, channel: str = "up", retain: bool = False) -> None:
        self.publish(f"devices/{device}/{channel}", payload, retain=retain)

    def payloads(self, topic: str) -> list[bytes]:
        """What has come on the topics that match a filter, oldest first."""
        return [got.payload for got in self.received[:] if paho.topic_matches_sub(topic, got.topic)]

    def messages(self, topic: str, **wanted: Any) -> list[Json]:
        return matching([json.loads(payload) for payload in self.payloads(topic)], **wanted)

    def wait_for(self, topic: str, **wanted: Any) -> Json:
        """The first JSON message with these values, whether it has come already or is still to come."""
        return wait_until(lambda: self.messages(topic, **wanted), lambda: self.payloads(topic)[-20:])[0]

    def alerts(self, **wanted: Any) -> list[Json]:
        return self.messages("alerts/#", **wanted)

    def wait_for_alert(self, **wanted: Any) -> Json:
        return self.wait_for("alerts/#", **wanted)


class LiveGateway:
    """`tunnelguard run` with its own ports and folder. It can be stopped or killed, and started again.

    `config` is the text of its site.toml. Without a `broker` it starts its private one. `options` are
    added to the command line, and `env` to the environment.
    """

    may_fork = False  # pytest sets it; a benchmark must measure a process as a user starts it

    def __init__(
        self,
        folder: Path,
        config: str = "",
        broker: Mosquitto | Relay | None = None,
        options: tuple[str, ...] = (),
        env: dict[str, str] | None = None,
    ) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.data, self.config = folder, folder / "data", folder / "site.toml"
        self.config.write_text(config, encoding="utf-8")
        self.http_port = free_port()
        self.mqtt_port = broker.port if broker else free_port()
        self.broker_url = f"mqtt://{HOST}:{self.mqtt_port}"
        self.command = [*COMMAND, "run", "--data", str(self.data), "--http", f"{HOST}:{self.http_port}"]
        self.command += ["--broker", self.broker_url] if broker else ["--mqtt", f"{HOST}:{self.mqtt_port}"]
        self.command += options
        self.env = os.environ | (env or {})
        self.process: psutil.Popen | Forked | None = None
        self._client: Client | None = None
        self._log = folder / "gateway.log"

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def client(self) -> Client:
        """Connects when it is first used."""
        self._client = self._client or Client(self.mqtt_port).__enter__()
        return self._client

    @property
    def log(self) -> str:
        return self._log.read_text(encoding="utf-8")

    def start(self, wait: bool = True) -> None:
        with self._log.open("ab") as log:
            if self._can_fork():
                self.process = Forked(self.command[len(COMMAND) :], self.folder, self.env, self._log)
            else:
                self.process = psutil.Popen(
                    self.command, cwd=self.folder, env=self.env, stdout=log, stderr=log
                )
        if wait:
            self.wait_until_healthy()

    def _can_fork(self) -> bool:
        """A restart is never forked, so that it has its own imports and its own order of hashing."""
        runs_other_code = (
            self.command[: len(COMMAND)] != COMMAND
            or self.env.get("PYTHONPATH") != os.environ.get("PYTHONPATH")
            or (self.folder / "gateway").exists()  # Python looks in the working folder first
        )
        return self.may_fork and not self.process and not runs_other_code

    def wait_until_healthy(self) -> None:
        wait_until(lambda: self.process.poll() is not None or self.health(), lambda: self.log)
        assert self.process.poll() is None, self.log

    def stop(self, number: int = signal.SIGTERM) -> int:
        """Send a signal, and give the exit status."""
        if self.process.poll() is None:
            self.process.send_signal(number)
        return self.process.wait(PATIENCE)

    def kill(self) -> None:
        self.stop(signal.SIGKILL)

    def close(self) -> None:
        if self._client:
            self._client.__exit__()
        if self.process:
            self.kill()
            print(self.log)  # pytest shows it when a test fails

    def get(self, path: str) -> tuple[int, bytes]:
        connection = HTTPConnection(HOST, self.http_port, timeout=PATIENCE)
        try:
            connection.request("GET", path)
            response = connection.getresponse()
            return response.status, response.read()
        finally:
            connection.close()

    def health(self) -> Json | None:
        """The body of /healthz, while that answers 200."""
        try:
            status, body = self.get("/healthz")
        except ConnectionError:
            return None
        return json.loads(body) if status == 200 else None

    def flood(self, device: str, readings: Iterable[Json]) -> None:
        """Publish a message for each reading, far faster than `client` can."""
        url = f"{self.broker_url}/tunnel/main/devices/{device}/up"
        lines = "".join(f"{json.dumps(reading)}\n" for reading in readings)
        subprocess.run(["mosquitto_pub", "-L", url, "-q", "1", "-l"], input=lines.encode(), check=True)

    def export(self, what: str, *options: object, **wanted: Any) -> list[Json]:
        """The rows of `export readings` or `export alerts` that have the `wanted` values."""
        lines = output_of("export", what, "--json", "--data", self.data, *options).split("\n")[:-1]
        return matching([json.loads(line) for line in lines], **wanted)

    def wait_for_rows(self, what: str, count: int = 1, **wanted: Any) -> list[Json]:
        """The exported rows, once there are at least `count`."""
        return wait_until(
            lambda: rows if len(rows := self.export(what, **wanted)) >= count else [],
            lambda: f"{len(self.export(what, **wanted))} of {count} {what}",
        )
