"""Fetches what the gateway offers, checks it, and puts it to use. `loader` does the rest for code."""

import asyncio
import binascii
import json
import os

import machine

from firmware.update import files, settings
from firmware.update.offer import RefusedError, check_fit, hexadecimal, read_terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from firmware.runtime.device import Application, Device

REPORT_EVERY_MS = 60_000  # a gateway that has restarted knows no challenge
FETCH_AGAIN_MS = 5000
FETCHES_UNANSWERED = 12  # then it waits for the next offer
ON_TRIAL_MS = 60_000  # twice the watchdog's time, so that a task that hangs is found
IDLE_S, FETCHING_S = 0.25, 0.02


class Download:
    def __init__(self, terms: "dict[str, Any]") -> None:
        self.terms = terms
        self.size = self.fetch_at = self.unanswered = 0
        self.is_open = False  # there is room for it, and nothing of another is left
        self.piece: bytes | None = None

    def is_due(self, now: int) -> bool:
        return self.is_open and now >= self.fetch_at and self.unanswered < FETCHES_UNANSWERED

    def is_urgent(self) -> bool:
        """Settings go before code, as long as their pieces come."""
        return self.terms["what"] == "settings" and self.unanswered < FETCHES_UNANSWERED


class Updater:
    """The link only hands messages over. All that is slow happens in `run`."""

    def __init__(self, config: "dict[str, Any]", device: "Device") -> None:
        self._device = device
        self._signer, self._topic = config["signer"], config["broker"]["topic"]
        self._running = {"code": files.label("firmware").get("id"), "settings": None}
        self._is_on_trial = files.exists("previous")
        self._challenge = hexadecimal(os.urandom(8))
        self._offers: list[dict[str, Any]] = []
        self._download: Download | None = None
        self._ready: str | None = None
        self._go_ahead: str | None = None
        self._refused: dict[str, Any] | None = None
        self._subject: dict[str, Any] = {}  # the package that the present step is about
        self._report_at = 0
        if failed := files.label("failed"):
            self._refused = dict(failed, why="rolled_back")

    def take(self, message: "dict[str, Any]") -> None:
        kind, package, download = message["type"], message["id"], self._download
        if len(package) != 16 or str(package).strip("0123456789abcdef"):
            raise ValueError("not an id")  # the gateway would refuse each report that repeats it
        if kind == "offer":
            self._offers.append(message)
            del self._offers[:-2]  # one of settings, one of code
        elif kind == "install":
            self._go_ahead = package
        elif download and (package, message["from"]) == (download.terms["id"], download.size):
            download.piece = binascii.a2b_base64(message["data"])

    def start_over(self) -> None:
        self._report_at = 0

    def next_message(self) -> tuple[str, bytes, int] | None:
        now, download = self._device.clock.now(), self._download
        if not (self._device.outbox.is_heard() and self._running["settings"]):
            self._report_at = 0
        elif now >= self._report_at:
            self._report_at = now + REPORT_EVERY_MS
            return "event", json.dumps(self._report()).encode(), 1
        elif download and download.is_due(now):
            download.fetch_at, download.unanswered = now + FETCH_AGAIN_MS, download.unanswered + 1
            return "event", json.dumps({"fetch": download.terms["id"], "from": download.size}).encode(), 0
        return None

    async def run(self, app: "Application") -> None:
        self._running["settings"] = (await files.sha256(settings.FILE))[:16]
        while True:
            await asyncio.sleep(FETCHING_S if self._download else IDLE_S)
            try:
                await self._step(app)
            except RefusedError as error:
                self._refuse(error.args[0])
            except (OSError, MemoryError):
                self._refuse("flash")
            except (ValueError, TypeError, KeyError, AttributeError):
                self._refuse("invalid")

    def _report(self) -> "dict[str, Any]":
        report = {"running": self._running, "boot": self._device.outbox.boot, "challenge": self._challenge}
        news = {"trial": self._is_on_trial, "ready": self._ready, "refused": self._refused}
        report.update({key: value for key, value in news.items() if value})
        return report

    def _refuse(self, why: str) -> None:
        if self._download and self._download.terms is self._subject:
            self._download = None
        self._refused = {key: value for key, value in self._subject.items() if key in ("id", "asked")}
        self._refused["why"], self._report_at = why, 0
        print("update: refused,", why)

    async def _step(self, app: "Application") -> None:
        if self._is_on_trial:
            self._offers, self._go_ahead = [], None
            self._judge_trial()
        elif self._go_ahead:
            self._subject, self._go_ahead = {"id": self._go_ahead}, None
            self._install(app)
        elif self._offers:
            self._subject = {"id": self._offers[0]["id"]}
            await self._consider(self._offers.pop(0))
        elif self._download and self._download.piece is not None:
            self._subject = self._download.terms
            try:
                await self._store(self._download, self._download.piece, app)
            except Exception:
                await self._make_room(self._subject)  # a full flash could not keep an SOS
                raise

    def _judge_trial(self) -> None:
        self._subject = files.label("firmware")
        if self._device.clock.now() >= ON_TRIAL_MS and self._device.outbox.has_been_heard():
            os.rename("previous", files.SPARE)
            self._is_on_trial, self._report_at = False, 0
            print("update: the new code is kept")

    def _install(self, app: "Application") -> None:
        if self._subject["id"] == self._ready:
            if app.is_busy():
                raise RefusedError("busy")
            os.rename(files.SPARE, "next")
            machine.reset()

    async def _consider(self, offer: "dict[str, Any]") -> None:
        terms = self._subject = read_terms(offer, self._signer, self._topic, self._challenge)
        is_code, download = terms["what"] == "code", self._download
        if terms["id"] in (self._running[terms["what"]], self._ready):
            self._report_at = 0
        elif download and download.terms["id"] == terms["id"]:
            download.unanswered = 0
        elif is_code and files.label("failed") == {"id": terms["id"], "asked": terms["asked"]}:
            raise RefusedError("rolled_back")
        elif not (is_code and download and download.is_urgent()):
            download = self._download = Download(terms)
            await self._make_room(terms)
            check_fit(terms)
            download.is_open, self._refused, self._report_at = True, None, 0

    async def _make_room(self, terms: "dict[str, Any]") -> None:
        await files.discard(files.DOWNLOAD)
        if terms["what"] == "code":
            self._ready = None
            await files.discard(files.SPARE)
            await files.discard("failed")

    async def _store(self, download: Download, piece: bytes, app: "Application") -> None:
        terms = download.terms
        download.size += len(piece)
        if not piece or download.size > terms["size"]:
            raise RefusedError("damaged")
        files.append(files.DOWNLOAD, piece)
        download.piece, download.fetch_at, download.unanswered = None, 0, 0
        if download.size < terms["size"]:
            return
        download.is_open = False
        if await files.sha256(files.DOWNLOAD) != terms["sha256"]:
            raise RefusedError("damaged")
        if terms["what"] == "code":
            await files.unpack(terms)
            os.remove(files.DOWNLOAD)
            self._ready = terms["id"]
        else:
            await self._use_settings(app)
            self._running["settings"] = terms["id"]
        self._download, self._challenge, self._report_at = None, hexadecimal(os.urandom(8)), 0
        print("update: has", terms["what"], terms["id"])

    async def _use_settings(self, app: "Application") -> None:
        if not await settings.are_sound(files.DOWNLOAD, self._device.measured):
            raise RefusedError("invalid")
        new = settings.load(files.DOWNLOAD)
        os.rename(files.DOWNLOAD, settings.FILE)
        app.use(new)
