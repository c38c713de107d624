"""Each route, timed at the client. Memory is the gateway's peak during the request.

Its time on the event loop is the sum of its steps, between which an SOS gets its turn.
"""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import httpx

from benchmarks import crew
from benchmarks.gateway.contender import peak_megabytes
from benchmarks.interfaces.cost import INSTANT, PROMPT, Cost, compare
from benchmarks.interfaces.inputs import SURVEYS, days_ago
from benchmarks.interfaces.site import Site, running_site
from benchmarks.report import Table
from gateway.cli.terminal import notify
from tests.web.client import PASSWORD, User, first

PLAIN = "site overview muster workers zones devices rescue state alerts history tags roster inspection me"
PLAIN += " handover shifts exposure"
RESET_PEAK = "5"  # for /proc/PID/clear_refs


class Client:
    def __init__(self, site: Site, user: User, rounds: int) -> None:
        self.answer = httpx.Response(204)  # the latest
        self._site, self._user, self._rounds = site, user, rounds
        self.names: dict[str, object] = {"alert": site.alerts[0], "name": "guest"}

    def call(self, route: str, variant: str = "", allowed: float = INSTANT, **request: Any) -> Cost:
        """What only reads is asked several times, for the median."""
        method, path = route.format(**self.names).split()
        process, seconds, on_loop = self._site.gateway.process, [], []
        Path(f"/proc/{process.pid}/clear_refs").write_text(RESET_PEAK)
        for _ in range(self._rounds if method == "GET" else 1):
            used, began = _loop_seconds(process.pid), perf_counter()
            if path == "/api/events":
                with self._user.events(overview=True) as messages:
                    first(messages, "overview")
            else:
                self.answer = self._user.request(method, path, **request)
            seconds.append(perf_counter() - began)
            on_loop.append(_loop_seconds(process.pid) - used)
            if self.answer.is_error:
                raise RuntimeError(f"{route}: {self.answer.status_code} {self.answer.text}")
        return Cost(
            route, variant, allowed, median(seconds), peak_megabytes(process), {"loop": median(on_loop)}
        )


def run(options: Namespace) -> Iterator[Table]:
    yield compare("Routes", partial(_costs, rounds=options.rounds))


def _costs(folder: Path, scale: int, rounds: int) -> Iterator[Cost]:
    with running_site(folder, scale) as site:
        untimed = set(_every(site))
        for cost in _visit(site, rounds):
            untimed.discard(cost.interface)
            yield cost
    for route in sorted(untimed):
        notify(f"{route} is not timed")


def _loop_seconds(pid: int) -> float:
    """The processor time of the main thread alone."""
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9


def _every(site: Site) -> list[str]:
    with User(site.gateway, site.tokens["admin"]) as admin:
        paths = admin.read("openapi.json")["paths"]
    return [f"{method.upper()} {path}" for path, methods in paths.items() for method in methods]


def _visit(site: Site, rounds: int) -> Iterator[Cost]:
    for token, script in (
        (site.tokens["medic"], _reading),
        (site.tokens["admin"], _acting),
        (site.tokens["admin"], _accounts),
        (None, _logging_in),
    ):
        with User(site.gateway, token) as user:
            yield from script(Client(site, user, rounds), site)


def _reading(client: Client, site: Site) -> Iterator[Cost]:
    paths = ["/", "/healthz", "/metrics", "/api/openapi.json", "/api/vitals", "/api/alerts/{alert}"]
    paths += ["/api/alerts/{alert}/readings", *(f"/api/{name}" for name in PLAIN.split())]
    for path in paths:
        yield client.call(f"GET {path}")
    yield client.call("GET /api/events", "to the first overview")
    yield client.call("GET /api/history", "by text", params={"text": crew.name(1)})
    yield client.call("GET /api/device-history", params={"device": crew.name(0)})
    yield client.call("GET /api/look-back", "", PROMPT)
    for name in ("month", "air_tests", "blasts", "drills"):
        yield client.call(f"GET /api/report/{name}", "", PROMPT)
    for key in ("device", "person"):
        yield client.call("GET /api/series", f"of a {key}", params={key: crew.name(0), "since": site.began})
    for form in ("html", "xlsx", "json"):
        yield client.call("GET /api/report", form, PROMPT, params={"format": form, "since": site.began})


def _acting(client: Client, site: Site) -> Iterator[Cost]:
    yield client.call(
        "POST /api/commands", "acknowledge", json={"do": "acknowledge", "alert": site.alerts[0]}
    )
    yield client.call("POST /api/commands", "evacuate", json={"do": "evacuate"})
    evacuation = next(
        event["id"] for event in client.answer.json()["events"] if event["kind"] == "evacuation"
    )
    yield client.call(
        "POST /api/commands",
        "close",
        json={"do": "close", "alert": evacuation, "outcome": "A drill", "force": True},
    )
    yield client.call("POST /api/inspection", json={"indexes": {"R11": 3.2}, "findings": {"C12": "yes"}})
    yield client.call(
        "POST /api/roster", "", PROMPT, content=(site.gateway.folder / "roster.csv").read_bytes()
    )
    sheet, start = (site.gateway.folder / "settlement.csv").read_bytes(), days_ago(SURVEYS)
    for variant, params in (
        ("preview", {"preview": True}),
        ("", {}),
        ("its area corrected", {"area": "South", "moved": True}),
    ):
        yield client.call(
            "POST /api/settlement", variant, PROMPT, content=sheet, params={"start": start} | params
        )
    yield client.call("GET /api/risk", "", PROMPT)
    yield client.call("GET /api/risk/what-if", "", PROMPT, params={"suppose": ["R11=6", "C12=no"]})
    yield client.call("GET /api/risk/history", "", PROMPT)
    yield client.call("GET /api/report/weekly", "", PROMPT)
    yield client.call("GET /api/ground", "", PROMPT)
    name = client.answer.json()["points"][-1]["name"]
    yield client.call("GET /api/ground/point", "", PROMPT, params={"name": name})
    yield client.call("GET /api/ground/profiles", "", PROMPT, params={"instrument": name})


def _accounts(client: Client, _: Site) -> Iterator[Cost]:
    """Hashing a password is slow on purpose."""
    yield client.call(
        "POST /api/users", "", PROMPT, json={"name": "guest", "role": "viewer", "password": PASSWORD}
    )
    yield client.call("PUT /api/users/{name}/password", "", PROMPT, json={"password": PASSWORD * 2})
    yield client.call("PUT /api/users/{name}/role", json={"role": "operator"})
    yield client.call("POST /api/users/{name}/tokens", json={})
    client.names["number"] = client.answer.json()["id"]
    yield client.call("DELETE /api/users/{name}/tokens/{number}")
    yield client.call("DELETE /api/users/{name}")
    yield client.call("GET /api/users")
    yield client.call("GET /api/audit")


def _logging_in(client: Client, _: Site) -> Iterator[Cost]:
    login = {"name": "viewer0", "password": PASSWORD}
    yield client.call("GET /api/login")
    yield client.call("POST /api/login", "", PROMPT, json=login)
    yield client.call("POST /api/logout")
    client.call("POST /api/login", json=login)
    yield client.call("POST /api/password", "", PROMPT, json={"current": PASSWORD, "new": PASSWORD * 2})
