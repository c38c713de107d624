"""Ten open pages, each on another view. They ask the gateway for what the page's own code asks for.

They run in a process of their own, so that they take no time from the thread that holds the stopwatch.
"""

import multiprocessing
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPResponse
from multiprocessing.connection import Connection
from threading import Event

from benchmarks import crew
from tests.servers import HOST

AREA, WORKER = "North", crew.name(0)
ON_EVERY_VIEW = {"site": 30}
# What each view loads beside the event stream, and again after how many seconds.
VIEWS: dict[str, dict[str, float]] = {
    "overview": {"inspection": 3600},
    "muster": {"roster": 60},
    "roster": {"workers": 5},
    "devices": {"devices": 3},
    "alerts": {"history": 5},
    "rescue": {"rescue": 2},
    "handover": {"handover": 3},
    "ground": {"ground": 10},
    "risk": {f"risk?area={AREA}": 5, f"risk/history?area={AREA}": 60},
    "worker": {f"exposure?who={WORKER}": 15, f"series?person={WORKER}&points=360": 10},
}
LOOKS_EVERY = 0.5  # s, for what is due


@contextmanager
def open_pages(port: int, token: str) -> Iterator[dict[str, float]]:
    """Once they have closed, the dictionary says what they received."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(target=_browse, args=(port, token, theirs))
    process.start()
    theirs.close()
    received: dict[str, float] = {}
    try:
        ours.recv()
        yield received
        ours.send("close")
        received |= ours.recv()
    finally:
        process.kill()


def _browse(port: int, token: str, parent: Connection) -> None:
    pages = [Page(port, token, ON_EVERY_VIEW | loads) for loads in VIEWS.values()]
    with ThreadPoolExecutor(2 * len(pages)) as threads:
        began = time.monotonic()
        running = [threads.submit(job) for page in pages for job in (page.follow, page.load)]
        parent.send("open")
        parent.recv()
        seconds = time.monotonic() - began
        for page in pages:
            page.closing.set()
    for job in running:
        job.result()
    parent.send(
        {
            "Overviews a second, on the slowest page": min(page.overviews for page in pages) / seconds,
            "Requests a second": sum(page.requests for page in pages) / seconds,
            "MB a second": sum(page.size for page in pages) / 1e6 / seconds,
        }
    )


class Page:
    def __init__(self, port: int, token: str, loads: dict[str, float]) -> None:
        self.closing = Event()
        self.overviews = self.requests = self.size = 0
        self._port, self._token, self._loads = port, token, loads
        self._due = dict.fromkeys(loads, 0.0)

    def follow(self) -> None:
        """As the page does, it loads its charts again when the open emergencies have changed."""
        name, emergencies = b"", 0
        with closing(HTTPConnection(HOST, self._port)) as link:
            stream = self._get(link, "events?overview=true")
            for line in self._lines(stream):
                if line.startswith(b"event"):
                    name = line.split()[1]
                    self.overviews += name == b"overview"
                elif name == b"alerts" and line.startswith(b"data"):
                    before, emergencies = emergencies, line.count(b'"emergency"')
                    if emergencies != before:
                        self._due |= {path: 0.0 for path in self._loads if path.startswith("series")}

    def load(self) -> None:
        while not self.closing.wait(LOOKS_EVERY):
            for path, every in self._loads.items():
                if time.monotonic() >= self._due[path]:
                    self._due[path] = time.monotonic() + every
                    with closing(HTTPConnection(HOST, self._port)) as link:
                        body = self._get(link, path).read()
                    self.requests, self.size = self.requests + 1, self.size + len(body)

    def _lines(self, stream: HTTPResponse) -> Iterator[bytes]:
        """`readline` takes a chunked body a few kB at a time, which costs more than the gateway's sending."""
        rest: list[bytes] = []
        while not self.closing.is_set():
            if not (data := stream.read1(2**20)):
                raise ConnectionError("the gateway has ended a page's stream")
            self.size += len(data)
            *ends, begun = data.split(b"\n")
            for end in ends:
                yield b"".join([*rest, end])
                rest = []
            rest.append(begun)

    def _get(self, link: HTTPConnection, path: str) -> HTTPResponse:
        link.request("GET", f"/api/{path}", headers={"Authorization": f"Bearer {self._token}"})
        if (response := link.getresponse()).status != 200:
            raise RuntimeError(f"{path}: {response.status} {response.read().decode()}")
        return response
