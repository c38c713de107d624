"""A site whose every part can be broken. Each fault is a context: it holds inside, and is mended after."""

import os
import shutil
import struct
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from random import Random

import psutil

from tests.chaos.steps import Steps
from tests.live import LiveGateway
from tests.relay import Relay
from tests.servers import InfluxDB, Mosquitto

HOUR = 3600.0
LARGEST_FILE = 40_000  # bytes


class FragileSite:
    def __init__(self, folder: Path, stack: ExitStack, rng: Random, data: Path | None) -> None:
        """The gateway starts from a copy of `data`."""
        self._rng = rng
        self.broker = stack.enter_context(Mosquitto(folder / "mosquitto"))
        self.influxdb = stack.enter_context(InfluxDB(folder / "influxdb"))
        self.gateway_link = stack.enter_context(Relay(self.broker.port))
        self.tag_link = stack.enter_context(Relay(self.broker.port))
        self._clock = folder / "clock-step"
        self._clock.write_bytes(bytes(8))
        self.steps = Steps(folder / "held-steps")
        here = Path(__file__).parent
        env = {
            "PYTHONPATH": f"{here / 'stepped_clock'}{os.pathsep}{here.parents[1]}",
            "HELD_STEPS_FILE": str(folder / "held-steps"),
            "CLOCK_STEP_FILE": str(self._clock),
        }
        config = f'[influxdb]\nurl = "{self.influxdb.url}"\n'
        self.gateway = LiveGateway(folder / "gateway", config, self.gateway_link, env=env)
        if data:
            shutil.copytree(data, self.gateway.data)
        stack.enter_context(closing(self.gateway)).start()
        self.faults = [
            self.kill_gateway,
            self.kill_broker,
            self.kill_influxdb,
            self.cut_gateway_link,
            self.cut_tag_link,
            self.fill_disk,
            self.step_clock,
        ]

    def require_gateway_running(self) -> None:
        assert self.gateway.process.poll() is None, f"the gateway ended by itself:\n{self.gateway.log}"

    @contextmanager
    def kill_gateway(self) -> Iterator[None]:
        self.require_gateway_running()
        self.gateway.kill()
        yield
        self.gateway.start(wait=False)

    @contextmanager
    def kill_broker(self) -> Iterator[None]:
        self.broker.kill()
        yield
        self.broker.start()

    @contextmanager
    def kill_influxdb(self) -> Iterator[None]:
        self.influxdb.kill()
        yield
        self.influxdb.start()

    @contextmanager
    def cut_gateway_link(self) -> Iterator[None]:
        yield from _lose_packets_then_break(self.gateway_link)

    @contextmanager
    def cut_tag_link(self) -> Iterator[None]:
        yield from _lose_packets_then_break(self.tag_link)

    @contextmanager
    def fill_disk(self) -> Iterator[None]:
        """The kernel refuses to let any file pass a size that only the smallest ones are under."""
        process, unlimited = self.gateway.process, psutil.RLIM_INFINITY
        self.require_gateway_running()
        process.rlimit(psutil.RLIMIT_FSIZE, (LARGEST_FILE, unlimited))
        yield
        if process.poll() is None:
            process.rlimit(psutil.RLIMIT_FSIZE, (unlimited, unlimited))

    @contextmanager
    def step_clock(self) -> Iterator[None]:
        """It stays wrong until the next step."""
        with self._clock.open("r+b") as file:
            file.write(struct.pack("d", self._rng.uniform(-12, 12) * HOUR))
        yield


def _lose_packets_then_break(link: Relay) -> Iterator[None]:
    link.swallow(b"tunnel/")
    yield
    link.cut()
    link.swallow(None)
