"""A seeded virtual site. A driver steps it through time, and passes on what is said."""

import tomllib
from pathlib import Path

from simulators.devices import Node, Tag
from simulators.heading import OUTSIDE, Heading, Place
from simulators.operator import Operator
from simulators.outputs import Inspection, Json, Output, Remark
from simulators.timeline import HOUR, MINUTE, Ramp, Script, Timeline
from simulators.truck import Truck
from simulators.worker import Worker

ROLE = "Simulated worker"
TAG_EVERY = 5.0  # s
RAIN_EVERY = MINUTE
ARRIVING_TAKES = 3 * MINUTE  # for a crew to pass the lamp room

# What an inspection finds on a well-run site. The gateway measures the other indexes itself.
GOOD_INDEXES = {
    "R11": 0.5, "R12": 2, "R13": 0, "R15": 4, "R21": 0.5, "R22": 0.3, "R23": 1, "R31": 99.6, "R32": 99.7,
    "R33": 98, "R34": 1, "R43": 18, "R44": 15, "R45": 5, "R51": 10, "R52": 10, "R53": 6, "R54": 12,
}  # fmt: skip
GOOD_FINDINGS = {"C2": "no", "C3": "no", "C11": "no", "C12": "no", "C13": "high"}  # `high` is high safety


class VirtualSite:
    def __init__(self, seed: int = 0, start: float = 0.0) -> None:
        self.timeline = Timeline(seed, start)
        self.operator = Operator(self.timeline)
        self.headings: list[Heading] = []
        self.workers: list[Worker] = []
        self.tags: dict[str, Tag] = {}
        self.rain = Ramp(self.timeline)  # mm an hour
        Node(self.timeline, "rain-gauge", RAIN_EVERY, self._measure_rain)

    # For the driver.

    def advance(self, elapsed: float) -> list[Output]:
        """All that happens up to that many seconds from the start, in order."""
        return self.timeline.advance(self.timeline.start + elapsed)

    def hear(self, device: str, order: Json) -> None:
        """Take an order, with its `type` and `id`, from a device's `down` topic."""
        if device in self.tags:
            self.tags[device].hear(order)

    # For scripts.

    def say(self, text: str) -> None:
        self.timeline.emit(Remark(self.timeline.now, text))

    def add_heading(self, name: str, face: float) -> Heading:
        heading = Heading(self.timeline, name, face)
        self.headings.append(heading)
        self.survey(heading, force=True)  # an earlier run may have left the face elsewhere
        self.inspect(heading)
        return heading

    def dig(self, layout: Path) -> dict[str, Heading]:
        """The bores, passages and refuges of a settings file, which lists the bores first."""
        settings = tomllib.loads(layout.read_text("utf-8"))
        dug: dict[str, Heading] = {}

        def place(table: Json) -> Place:
            return Place(dug[table["area"]], table["position"])

        for name, area in settings["areas"].items():
            if "starts" in area:
                dug[name] = Heading(self.timeline, name, area["face"], place(area["starts"]))
                if area["face"] >= area["ends"]["length"]:
                    dug[name].join(area["face"], place(area["ends"]))
            else:
                dug[name] = self.add_heading(name, area["face"])
        for bore in self.headings[1:]:
            bore.join(OUTSIDE, self.headings[0].outside)
        for refuge in map(place, settings["refuges"].values()):
            refuge.heading.refuges.append(refuge)
        return dug

    def add_truck(self, name: str, heading: Heading) -> Truck:
        truck = Truck(self.timeline, self.tags.setdefault(name, Tag(self.timeline, name)), heading)
        self.timeline.run(truck.haul(TAG_EVERY))
        return truck

    def survey(self, heading: Heading, force: bool = False) -> None:
        self.operator.command("face", area=heading.name, position=heading.face, new=True, force=force)

    def inspect(self, heading: Heading, **faults: float | str) -> None:
        """Report a full inspection, which finds all well but for the given indexes and findings."""
        found: Json = GOOD_INDEXES | GOOD_FINDINGS | faults
        content = {
            "ts": round(self.timeline.now, 3),
            "area": heading.name,
            "indexes": {key: value for key, value in found.items() if not isinstance(value, str)},
            "findings": {key: value for key, value in found.items() if isinstance(value, str)},
        }
        self.timeline.emit(Inspection(self.timeline.now, content))

    def hire(self, size: int, oldest: int = 50) -> list[Worker]:
        """Put a crew on the roster, shared among the headings. Every crew uses the tags from `w001` on."""
        crew = []
        for place in range(size):
            name = f"w{place + 1:03}"
            tag = self.tags.get(name) or self.tags.setdefault(name, Tag(self.timeline, name))
            heading = self.headings[place % len(self.headings)]
            crew.append(Worker(self.timeline, len(self.workers) + place + 1, tag, heading, oldest))
        self.workers += crew
        people = [
            {"id": worker.id, "name": worker.name, "role": ROLE, "age": worker.body.age}
            for worker in self.workers
        ]
        self.operator.command("roster", people=people)
        return crew

    def send_in(self, crew: list[Worker], reports_every: float = TAG_EVERY) -> list[Worker]:
        dice = self.timeline.dice(f"arrival/{crew[0].id}")
        for worker in crew:
            # An earlier run may have left the tag underground, with someone else.
            self.operator.command("assign", tag=worker.tag.name, who=worker.id, force=True)
            self.timeline.run(worker.work_shift(reports_every), after=dice.uniform(0, ARRIVING_TAKES))
        return crew

    def send_home(self, crew: list[Worker]) -> None:
        for worker in crew:
            worker.go_home()

    def until_out(self, crew: list[Worker]) -> Script:
        while not all(worker.is_out for worker in crew):
            yield TAG_EVERY

    def until(self, elapsed: float) -> Script:
        yield max(self.timeline.start + elapsed - self.timeline.now, 0)

    def _measure_rain(self, _: Node) -> Json:
        return {"rainfall": round(self.rain.level * RAIN_EVERY / HOUR, 2)}
