"""Simulated boards, which run the compiled firmware that `device add` and `firmware` make for them."""

import subprocess
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import pytest

from gateway.provisioning import bundle, packages
from simulators.board.process import Board
from tests.live import output_of, wait_until
from tests.servers import HOST, free_port

compiled = cache(packages.compile_firmware)
SITE = """
[wifi]
ssid = "tunnel"
access_points."02:00:00:00:00:01" = { position = 100 }
access_points."02:00:00:00:00:02" = { position = 400, area = "北 heading" }

[devices.air-3]
position = 300
"""


class WatchedBoard(Board):
    def wait_for_line(self, text: str, times: int = 1) -> None:
        self.wait_for(lambda: sum(text in line for line in self.console) >= times)

    def skip_until(self, condition, step: float = 1):
        """A little real time passes between the steps, in which a broker can answer."""
        return wait_until(lambda: condition() or self.skip(step), lambda: "".join(self.console[-30:]))

    def pulses(self, pin: str, seconds: float) -> int:
        """How often an output comes on in that much simulated time."""
        began = self.now
        self.skip(seconds)
        return sum(began < time <= began + 1000 * seconds for time in self.rises[pin])


class Workshop:
    def __init__(self, folder: Path) -> None:
        self.folder, self.data, self.config = folder, folder / "provisioned", folder / "site.toml"
        self.config.write_text(SITE, encoding="utf-8")
        self.boards: list[WatchedBoard] = []

    def run(self, *arguments: object) -> str:
        return output_of(*arguments, "--data", self.data, "--config", self.config)

    def add(self, name: str, *options: object, port: int | None = None) -> str:
        """Later options override these."""
        kind = "node" if name.startswith("air") else "wearable"
        broker = f"mqtt://{HOST}:{port or free_port()}"
        return self.run("device", "add", name, "--kind", kind, "--broker", broker, *options)

    def board(self, name: str, *options: object, port: int | None = None) -> WatchedBoard:
        self.add(name, *options, port=port)
        self.run("firmware", name, "--out", self.folder / name)
        self.boards.append(WatchedBoard(self.folder / name))
        return self.boards[-1]

    def authority(self, name: str) -> Path:
        """A new certificate authority. NAME-broker.pem and .key beside it are for a broker on loopback."""
        new = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
        signed = ["-CA", f"{name}.pem", "-CAkey", f"{name}.key", "-addext", f"subjectAltName=IP:{HOST}"]
        for stem, more in ((name, []), (f"{name}-broker", [*signed, "-addext", "basicConstraints=CA:FALSE"])):
            files = ["-subj", f"/CN={stem}", "-keyout", f"{stem}.key", "-out", f"{stem}.pem"]
            subprocess.run([*new, *files, *more], cwd=self.folder, check=True, capture_output=True)
        return self.folder / f"{name}.pem"


@pytest.fixture
def workshop(tmp_path, monkeypatch) -> Iterator[Workshop]:
    monkeypatch.setenv("TUNNELGUARD_WIFI_PASSWORD", "wifi secret")
    monkeypatch.setattr(bundle, "compile_firmware", compiled)
    made = Workshop(tmp_path)
    yield made
    for board in made.boards:
        board.power_off()
        print(*board.console[-40:], sep="")  # pytest shows it when a test fails
