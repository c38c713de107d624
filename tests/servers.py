"""A real Mosquitto and a real InfluxDB on loopback, for tests and benchmarks."""

import getpass
import json
import os
import random
import shutil
import socket
import subprocess
import sys
import threading
import time
from collections import deque
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Self
from urllib.parse import parse_qsl, urlencode, urlsplit

HOST = "127.0.0.1"
TOOLS = Path(__file__).resolve().parent.parent / ".tools"
os.environ["PATH"] = f"{TOOLS / 'bin'}{os.pathsep}{os.environ['PATH']}"

_claims: deque[socket.socket] = deque()


def free_port() -> int:
    """A TCP port that stays ours while its server is starting or stopped.

    It lies below the range from which the kernel serves outgoing connections, and holding the UDP
    port of the same number keeps other test processes from choosing it.
    """
    if len(_claims) > 100:
        _claims.popleft().close()
    while True:
        port = random.SystemRandom().randrange(20_000, 32_000)  # a test may have seeded `random`
        claim = socket.socket(type=socket.SOCK_DGRAM)
        try:
            claim.bind((HOST, port))
            with socket.socket() as trial:
                trial.bind((HOST, port))
        except OSError:
            claim.close()
        else:
            _claims.append(claim)
            return port


class Server:
    """A server process that can be stopped and started again, with the same port and data."""

    def __init__(self, folder: Path, program: str, config_option: str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.port = free_port()
        self.config = folder / f"{program}.conf"
        self.log = folder / f"{program}.log"
        self._command = [program, config_option, str(self.config)]
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        """Return once the server takes connections."""
        program = self._command[0]
        if not shutil.which(program):
            raise RuntimeError(f"{program} is not on PATH: run `make servers`")
        if self._process:
            raise RuntimeError(f"{program} is running already")
        with self.log.open("ab") as log:
            self._process = subprocess.Popen(self._command, stdout=log, stderr=log)
        deadline = time.monotonic() + 30
        while not self._listens():
            if self._process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise RuntimeError(f"{program} did not start:\n{self.log.read_text()}")
            time.sleep(0.02)

    def stop(self) -> None:
        """Shut down in good order, so that the server saves its state."""
        try:
            if self._process:
                self._process.terminate()
                self._process.wait(30)
        finally:
            self.kill()

    def kill(self) -> None:
        """End at once, as in a crash."""
        if self._process:
            self._process.kill()
            self._process.wait()
            self._process = None

    def _listens(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex((HOST, self.port)) == 0


MOSQUITTO_CONFIG = """\
listener {port} {host}
allow_anonymous true
# Started by root, Mosquitto would become a user who cannot write to the folder.
user {user}
# The defaults drop messages, throttle a client that acknowledges late, and forget sessions.
max_queued_messages 1000000
max_inflight_messages 20000
set_tcp_nodelay true
persistence true
persistence_location {folder}/
autosave_interval 5
"""


class Mosquitto(Server):
    """A broker that loses nothing. Lines in `extra_config` come last, and so override ours."""

    def __init__(self, folder: Path, extra_config: str = "") -> None:
        super().__init__(folder, "mosquitto", "-c")
        self.url = f"mqtt://{HOST}:{self.port}"
        config = MOSQUITTO_CONFIG.format(host=HOST, port=self.port, user=getpass.getuser(), folder=folder)
        self.config.write_text(f"{config}{extra_config}\n")


INFLUXDB_CONFIG = """\
reporting-enabled = false
bind-address = "{host}:{backup_port}"
[meta]
dir = "{folder}/meta"
[data]
dir = "{folder}/data"
wal-dir = "{folder}/wal"
query-log-enabled = false
[monitor]
store-enabled = false
[http]
bind-address = "{host}:{port}"
log-enabled = false
"""


class InfluxDB(Server):
    """InfluxDB 1.x, which at `url` also takes writes the way 2.x does."""

    bucket = "tunnelguard"

    def __init__(self, folder: Path) -> None:
        super().__init__(folder, "influxd", "-config")
        self._front_port = free_port()
        self._front: _Front | None = None
        self.url = f"http://{HOST}:{self._front_port}"
        self.config.write_text(
            INFLUXDB_CONFIG.format(host=HOST, port=self.port, backup_port=free_port(), folder=folder)
        )

    def start(self) -> None:
        super().start()
        self.query(f"CREATE DATABASE {self.bucket}")
        self._front = _Front(self._front_port, self.port)
        threading.Thread(target=self._front.serve_forever, args=(0.02,), daemon=True).start()

    def kill(self) -> None:
        super().kill()
        if self._front:
            self._front.shutdown()
            self._front.server_close()
            self._front = None

    def query(self, influxql: str) -> list[dict[str, Any]]:
        """The rows of one statement, each with its series' tags, and `time` in nanoseconds."""
        path = "/query?" + urlencode({"db": self.bucket, "epoch": "ns", "q": influxql})
        answer = json.loads(_request(self.port, "POST", path, b"", {})[1])
        result = answer.get("results", [answer])[0]
        if "error" in result:
            raise RuntimeError(f"{influxql}: {result['error']}")
        return [
            series.get("tags", {}) | dict(zip(series["columns"], values, strict=True))
            for series in result.get("series", [])
            for values in series.get("values", [])
        ]


def _request(port: int, method: str, path: str, body: bytes, headers: dict[str, str]) -> tuple[int, bytes]:
    connection = HTTPConnection(HOST, port, timeout=60)
    try:
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        return response.status, response.read()
    finally:
        connection.close()


class _Front(ThreadingHTTPServer):
    def __init__(self, port: int, influxd_port: int) -> None:
        super().__init__((HOST, port), _Forwarder)
        self.influxd_port = influxd_port

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # as when the gateway is killed
            super().handle_error(request, client_address)


class _Forwarder(BaseHTTPRequestHandler):
    """Passes requests on, turning /api/v2/write, which InfluxDB gained in 1.8, into /write."""

    server: _Front

    def do_POST(self) -> None:
        path, url = self.path, urlsplit(self.path)
        if url.path == "/api/v2/write":
            options = dict(parse_qsl(url.query))
            precision = options.get("precision", "ns").replace("us", "u")
            path = "/write?" + urlencode({"db": options.get("bucket", ""), "precision": precision})
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {"Content-Encoding": self.headers.get("Content-Encoding", "identity")}
        try:
            status, answer = _request(self.server.influxd_port, self.command, path, body, headers)
        except OSError:
            status, answer = 503, b'{"error": "InfluxDB is stopping"}'
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    do_GET = do_POST

    def log_message(self, format: str, *args: object) -> None:
        """Keep a line per request out of the tests' output."""
