"""One seeded hour of a site, with the real decoder and monitor on a simulated clock."""

from dataclasses import dataclass
from random import Random

from gateway.connectors.native.messages import JUST_TAKEN
from gateway.connectors.native.payloads import PayloadError, ReadingDecoder
from tests.monitor.rig import HOUR, START, Rig
from tests.worlds.air import SIGNALS, Air, Fan
from tests.worlds.crew import Crew
from tests.worlds.decisions import Decisions
from tests.worlds.devices import Node, Tag
from tests.worlds.evidence import Evidence
from tests.worlds.heads import Heads
from tests.worlds.operator import Operator
from tests.worlds.promises import Promises
from tests.worlds.sites import Site
from tests.worlds.strain import Strain
from tests.worlds.technician import Technician
from tests.worlds.truth import FLAGS, GROUND, STEP, Person, Truth
from tests.worlds.updates import Updates
from tests.worlds.ventilation import Ventilation

PROMISES = {
    1: "Nobody inside is shown out or accounted for",
    2: "A firing is accepted only if nobody may be in the danger zone, and no gas or fire alarm stands",
    3: "Only a person gives an all-clear, and only on fresh, clean air",
    4: "Everyone whom a danger may reach is told",
    5: "Every call for help that arrives sounds, with the right name and the latest place",
    6: "Every value past a limit sounds",
    7: "What is shown as current is current",
    0: "On a sound site, work goes on and the room is quiet",
}
NAMES = ["Li Wei", "Ana Silva", "Tom Berg", "Omar Said", "Eva Kos", "Raj Patel", "Yuki Mori"]
FAULTS_AN_HOUR = 2.5  # of each device
STORY_LINES, LAST_LINES = 25, 8  # the last are told whole, and the rest if they concern those involved


@dataclass
class Break:
    seed: int
    promise: int
    kind: str
    story: list[str]

    def __str__(self):
        title = f"World {self.seed} breaks promise {self.promise}: {PROMISES[self.promise]}"
        return "\n  ".join([title, *self.story])


class World:
    """One seed in five gives a sound site: it has its dangers, but nothing and nobody errs."""

    def __init__(self, seed):
        self.seed, self.dice = seed, Random(seed)
        self.is_faulty = seed % 5 != 0
        self.flags = FLAGS if seed % 7 == 3 else {}
        self.ground = GROUND[seed % 4 % 3]
        site = Site(self.dice)
        self.truth = Truth(site.plan, START)
        self.worked = self._choose_faces()
        self._settings = {
            "areas": site.areas,
            "refuges": site.refuges,
            "devices": {"truck": {"kind": "vehicle"}} if self.dice.random() < 0.4 else {},
            "blasting": {
                "ventilate_minutes": 3,
                "misfire_minutes": 5,
                "reentry_gases": ["co", "o2", "no2", "dust"],
            },
            "ventilation": {"withdraw_after": self.dice.choice([60, 120, 300])},
            "quantities": {"dust": {"unit": "mg/m³", "blast_fume": True}},
            "limits": {"dust": {"warning": 4}},
        }
        self.rig = Rig(**self._settings)
        self.started_at = START
        self.breaks = {}
        self.devices = []
        self._decode = ReadingDecoder(self.rig.settings.all_quantities).decode
        self._story, self._queue, self._down_until = [], [], None
        self.ventilation, self.heads = Ventilation(self), Heads(self)
        self.strain = Strain(self)
        self.evidence, self.decisions = Evidence(self), Decisions(self)
        self.promises = Promises(self, self.evidence)
        self._crew, self._operator = Crew(self), Operator(self)
        self._technician = Technician(self, self._operator)
        self._updates = Updates(self)
        self.air = Air(self.truth)
        self._furnish()

    def run(self, seconds=HOUR):
        """Gives the first break of each kind."""
        for _ in range(round(seconds / STEP)):
            self._step()
        return list(self.breaks.values())

    def chance(self, per_hour):
        return self.dice.random() < per_hour * STEP / HOUR

    def tell(self, text, is_routine=False):
        minutes, seconds = divmod(round(self.truth.now - START), 60)
        self._story.append((f"{minutes:02}:{seconds:02} {text}", is_routine))

    def note_break(self, promise, kind, detail):
        if kind not in self.breaks:
            self.tell(f"BROKEN: {kind}: {detail}")
            people = [person for person in self.truth.people + self.truth.vehicles if person.name in detail]
            names = {"gateway", *(device.name for device in self.devices if device.name in detail)}
            names.update(person.name[:6] for person in people)
            names.update(person.tag.name for person in people if person.tag)
            for fan in filter(lambda each: str(each) in detail, self.truth.fans.values()):
                names |= {str(fan), f"{fan.area.lower()}-fan", f"{fan.area.lower()}-flow"}
            earlier = [text for text, is_routine in self._story[:-LAST_LINES] if not is_routine]
            story = [text for text in earlier if any(name in text for name in names)]
            story += [text for text, _ in self._story[-LAST_LINES:]]
            self.breaks[kind] = Break(
                self.seed, promise, kind, [str(self._settings["areas"]), *story[-STORY_LINES:]]
            )

    def tags(self):
        return [device for device in self.devices if isinstance(device, Tag)]

    def publish(self, device, payload, reports):
        self._queue.append((device.name, payload, reports))

    def _choose_faces(self):
        """Two areas are at work, and those that are about to break through come first."""
        drives = [drive for drive in self.truth.plan.drives.values() if drive.left]
        drives.sort(key=lambda drive: self.dice.random() - 0.4 * (drive.left <= 20))
        return [drive.name for drive in drives[:2]] or ["North"]

    def _furnish(self):
        dice, plan = self.dice, self.truth.plan
        drives = [drive for drive in plan.drives.values() if drive.face]
        for drive in [plan.drives[area] for area in self.worked]:
            if drive.face and dice.random() < 0.8:
                gases = ["co", "o2", "no2", "ch4", "dust", "air_temp"]
                self._add_node(drive, "face", drive.face - 10, gases)
                self._add_node(drive, "ch4", drive.face - 25, ["ch4"])
            if drive.face > 60 and dice.random() < 0.6:
                self._add_fan(drive)
        for drive in dice.sample(drives, min(2, len(drives))):
            self._add_node(drive, "mid", drive.face * dice.uniform(0.3, 0.8), ["co", "ch4", "air_temp"])
        for drive in dice.sample(drives, min(2, len(drives))):
            self._add_node(drive, "crown", dice.choice([drive.face - 30, drive.face / 2]), [self.ground])
        for number, name in enumerate(NAMES[: dice.randrange(3, 8)], 1):
            pace, obeys = dice.choice([1.3, 1.3, 4.0]), dice.random() < 0.8
            person = Person(f"p{number}", name, plan, pace, obeys, plan.lamp_room)
            self.truth.people.append(person)
            tag = self._add_tag(f"w{number}", person)
            if dice.random() < 0.1:
                tag.names_area, tag.senses_body, tag.senses = dice.choice([0, 0.1]), dice.random() < 0.5, []
        for name in self._settings["devices"]:
            truck = Person(name, name, plan, 5.0, True, plan.lamp_room, is_vehicle=True)
            self.truth.vehicles.append(truck)
            tag = self._add_tag(name, truck)
            tag.senses_body, tag.senses = False, []
        for device in self.devices:
            if self.is_faulty and dice.random() < 0.15:
                device.has_erred = True
                self.tell(device.name + device.set_clock())
        self._operator.load_roster()

    def _add_fan(self, drive):
        """With a signal from its motor, an anemometer, or both."""
        dice = self.dice
        signals = dice.choice([["fan"], ["fan"], ["air_speed"], SIGNALS, SIGNALS])
        self.truth.fans[drive.name] = Fan(drive.name, dice.choice([0.5, 1.0, 1.5]), signals)
        if "fan" in signals:
            self._add_node(drive, "fan", 0, ["fan"])
        if "air_speed" in signals:
            self._add_node(drive, "flow", drive.face - 40, ["air_speed"])

    def _add_node(self, drive, suffix, position, quantities):
        quantities = [self.flags.get(each, each) for each in quantities]
        self.devices.append(
            Node(self, f"{drive.name.lower()}-{suffix}", drive.cell(max(0, position)), quantities)
        )

    def _add_tag(self, name, carrier):
        carrier.tag = Tag(self, name, carrier)
        self.devices.append(carrier.tag)
        return carrier.tag

    def _step(self):
        self.truth.now += STEP
        self.rig.advance(STEP)
        self.air.step()
        self.ventilation.step()
        self._crew.step()
        self.strain.step()
        for device in list(self.devices):
            if self.is_faulty and self.chance(FAULTS_AN_HOUR):
                device.has_erred = True
                self.tell(device.name + self.dice.choice(device.faults())())
            device.step()
        if self._is_down():
            return
        self._updates.step()
        self._deliver()
        self._pass_orders_on()
        self.promises.check()
        self._operator.step()
        self._technician.step()
        self._pass_orders_on()

    def _is_down(self):
        """While the gateway is away, the broker queues what the devices send."""
        now = self.truth.now
        if self._down_until is None and self.chance(per_hour=1):
            self._down_until = now + self.dice.choice([0, 10, 120])
            self.tell(f"the gateway is down for {self._down_until - now:g} s")
        elif self._down_until is None and self.chance(per_hour=1):
            self._settings["zone_length"] = self.dice.choice([25, 50, 100])
            self.tell(f"the settings are reloaded, with zones of {self._settings['zone_length']} m")
            self.rig.renew(**self._settings)
        if self._down_until is not None and now >= self._down_until:
            self.rig.restart(clean=self.dice.random() < 0.5)
            self._down_until, self.started_at = None, now
        return self._down_until is not None

    def _deliver(self):
        now, items = self.truth.now, []
        is_queued, (queue, self._queue) = now == self.started_at, (self._queue, [])
        for name, payload, reports in queue:
            try:
                readings = self._decode(name, payload, now)
            except PayloadError:
                readings = []
            for reading in readings if is_queued else ():
                reading.live = reading.stamped and now - reading.time <= JUST_TAKEN
            items += readings
            for report in reports:
                self.evidence.note_arrival(self.heads.as_air(report, is_queued), is_queued)
                self.ventilation.note_arrival(report, is_queued)
                self.strain.note_arrival(report, is_queued)
                report.has_arrived = True
        self.rig.process([*items, self.rig.now])

    def _pass_orders_on(self):
        orders, self.rig.orders = self.rig.orders, []
        for name, order in orders:
            for tag in self.tags():
                if tag.name == name and order["type"] == "install":
                    self._updates.note_install(tag)
                elif tag.name == name:
                    tag.hear(order)
                    self.decisions.note_order(tag, order)
