"""A board on real littlefs, and a depot that offers it packages, both good and bad."""

import json
import time
from contextlib import suppress

from gateway.provisioning import packages
from gateway.provisioning.bundle import loader
from gateway.provisioning.registry import Registry
from gateway.provisioning.signing import SigningKey
from simulators.board.power_cuts import FLASH_BYTES, FlashChip
from tests.firmware.conftest import compiled
from tests.live import Client

# What to add to which module, for code that goes wrong.
CRASHES = "start", "raise ValueError('a bug')"
HANGS = "start", "while True:\n    time.sleep(1)\n    machine.RTC().datetime((2000, 1, 1))"
IS_DEAF = "runtime/mqtt", "def _text(text):\n    raise OSError('deaf')"
WORKS = "start", "print('second version')"


def flash_by_usb(chip: FlashChip, bundle) -> None:
    chip.run(f"{loader('before_copying')}littlefs.copy(outside, {str(bundle)!r}, 'copying')\nafter_copying()")


class Depot(Client):
    """With `confirms`, it also answers readings and calls, so that no gateway need run."""

    def __init__(self, workshop, port: int, name: str, *options, confirms=True, flash_bytes=FLASH_BYTES):
        super().__init__(port, topics=(f"devices/{name}/#",))
        self.board = workshop.board(name, *options, port=port)
        self.chip = FlashChip(workshop.folder / f"{name}.img", flash_bytes)
        flash_by_usb(self.chip, self.board.flash)
        self.board.prelude = self.chip.mount
        self.config, self.key = Registry(workshop.data).config(name), SigningKey(workshop.data)
        self.confirms, self.stock, self.stops_at = confirms, {}, None
        self.folder, self._topic, self._heard = workshop.folder, f"devices/{name}/", []
        self.paho.on_message = self._answer

    def code(self, module: str, addition: str) -> packages.Package:
        return packages.code_package(self.files_with(module, addition))

    def files_with(self, module: str, addition: str) -> dict[str, bytes]:
        source = self.folder / "changed.py"
        source.write_text(f"{(packages.FIRMWARE / f'{module}.py').read_text('utf-8')}\n{addition}\n", "utf-8")
        return compiled() | {f"{module}.mpy": packages.compile_file(source, module)}

    def settings(self, **changes) -> packages.Package:
        return packages.settings_package(self.config | changes)

    def heard(self, key: str) -> list[dict]:
        """Since the power came on, from the board or to it."""
        return [message for message in self._heard[:] if key in message]

    def power_on(self) -> None:
        self.board.power_off()
        self._heard = []
        self.board.power_on()

    def report(self, is_wanted=lambda report: True) -> dict:
        """Waits until the board's latest is wanted."""
        self.board.wait_for(lambda: any(map(is_wanted, self.heard("running")[-1:])))
        return self.heard("running")[-1]

    def tell(self, message: dict) -> None:
        self.paho.publish(f"{self._root}{self._topic}down", json.dumps(message))

    def sign(self, package: packages.Package, **changes) -> dict:
        self.stock.setdefault(package.id, package)
        terms = {"topic": self.config["broker"]["topic"], "challenge": self.report()["challenge"]}
        return changes.pop("key", self.key).offer(package, **terms | changes)

    def refusal(self, message: dict) -> str:
        before = len(self.heard("running"))
        self.tell(message)
        self.board.skip_until(lambda: any("refused" in each for each in self.heard("running")[before:]), 0.3)
        refused = self.heard("refused")[-1]["refused"]
        assert refused["id"] == message["id"]
        return refused["why"]

    def deliver(self, package: packages.Package, **changes) -> None:
        self.tell(self.sign(package, **changes))
        self.wait_until_it_has(package)

    def wait_until_it_has(self, package: packages.Package) -> None:
        def has_it() -> bool:
            report = self.heard("running")[-1]
            return package.id in (report["running"]["settings"], report.get("ready"))

        self.board.wait_for(has_it)

    def install(self, package: packages.Package) -> None:
        self.tell({"type": "install", "id": package.id})
        self.run_until_it_stops(0)
        assert self.board.has_reset
        self.power_on()

    def run_until_it_stops(self, seconds: float = 200) -> None:
        with suppress(RuntimeError):
            self.board.skip(seconds) if seconds else self.board.wait_for(lambda: False)
        assert not self.board.is_running

    def _answer(self, _client, _user, received) -> None:
        content = json.loads(received.payload)
        for message in content if isinstance(content, list) else [content]:
            self._heard.append(message)
            if "fetch" in message and message["from"] != self.stops_at:
                self.tell(self.stock[message["fetch"]].piece(message["from"]))
                # Time leaps only when a piece has gone out, so a slow computer cannot make the board give up.
                self.board.begin_skip(0.3)
            elif self.confirms and isinstance(seq := message.get("seq"), int):
                now = int(1000 * time.time())
                self.tell({"type": "confirm", "boot": message["boot"], "seq": [[seq, seq]], "now": now})
