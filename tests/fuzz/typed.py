"""What people type: places, `site.toml` and commands."""

import json
import re
import tomllib
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from gateway.config.chainages import Chainages
from gateway.config.models import load_models
from gateway.config.settings import Settings
from gateway.model.chainage import Chainage
from gateway.model.commands import Refused
from gateway.model.errors import InputError, explain
from gateway.model.point_names import wider_names
from gateway.model.readings import Tick
from gateway.monitor.discovery import command_parser
from gateway.monitor.engine import Monitor
from gateway.service.layout_summary import summarise
from gateway.service.site_file import parse_settings
from tests.fuzz.target import NOW, spoilt, spoilt_json, target
from tests.monitor.rig import START, Rig, models, well

PATH = Path("site.toml")
DOCS = Path(__file__).parents[2] / "docs"
LAYOUT = """
[areas.L-west]
face = 990
chainage = "ZK7+200"
ends = { area = "L-east", length = 1800 }
[areas.L-east]
face = "ZK8+208"
chainage = "ZK9+000"
chainage_falls = true
"""
SITE = parse_settings(LAYOUT, PATH)
EXAMPLES = [
    example.encode()
    for page in sorted(DOCS.rglob("*.md"))
    for example in re.findall(r"```toml\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
]
AIR_TEST = {"instrument": "GX-1", "tester": "Bo", "gas": {"co": 2, "o2": 20.9, "ch4": 0}}
PLACE = {"area": "L-west", "position": "ZK7+650", "force": True}
COMMANDS = [
    {"do": "air_test", "time": "2027-01-15T07:59:00Z"} | AIR_TEST | PLACE,
    {"do": "correct_air_test", "test": 1, "reason": "A slip", "gas": {"co": None, "h2s": 1}} | PLACE,
    {"do": "face"} | PLACE,
    {"do": "move_device", "device": "air-1"} | PLACE,
    {"do": "blast", "step": "clear", "area": "L-west", "start": "ZK8+000", "advance": 3, "force": True},
    {"do": "evacuate", "area": "L-west", "zones": [1, 2], "reason": "Smoke", "drill": True},
    {"do": "calibrate", "device": "air-1", "minutes": 10, "force": True},
    {"do": "annul_exposure", "quantity": "co", "device": "air-1", "since": START, "reason": "A faulty cell"},
    {"do": "roster", "people": [{"id": "7", "name": "Li", "tag": "w1", "born": "1980-02-03", "phone": "1"}]},
    {"do": "visitor", "name": "Bo", "company": "Acme", "tag": "w2", "area": "L-west"},
    {"do": "correct_value", "point": "P1", "time": START, "value": 2, "note": "A slip"},
    {"do": "close_points", "points": ["P1"], "area": "L-west", "note": "Lined"},
]


@target(b"ZK8+650", "d1k 12＋5.5".encode(), b"GD-ZK8%2B650-6.5m@Pit", b"Ch 0+040")
def chainages(data):
    written = data.decode(errors="replace")
    wider_names(written)
    for chainage in filter(None, (Chainage.parse(written), Chainage.in_name(written))):
        str(chainage)
        with suppress(InputError):
            Chainages(SITE.areas).place(chainage, None)


@target(*EXAMPLES)
def site_text(data):
    with suppress(InputError):
        _start(parse_settings(data.decode(errors="replace"), PATH))


@target(*(bytes([number]) for number in range(len(EXAMPLES))))
def site_values(data):
    """The first byte chooses one of the manual's examples, and the others spoil it."""
    example = tomllib.loads(EXAMPLES[data[0] % len(EXAMPLES)].decode()) if data else {}
    try:
        settings = Settings.model_validate(spoilt(example, data[1:]), context=PATH.parent)
    except ValidationError as error:
        explain(error)
        return
    with suppress(InputError):
        _start(settings)


def _start(settings: Settings) -> None:
    """Settings that were accepted must be fit to run on."""
    is_usual = not settings.model_fields_set & {"models", "health", "network", "risk"}  # loading is slow
    monitor = Monitor(settings, models() if is_usual else load_models(settings), Tick(NOW, 0, 0))
    monitor.process([Tick(NOW + 1, 1, 1)])
    summarise(settings, {})


@target(*(json.dumps(command | {"by": "Ana"}).encode() + b"\0" for command in COMMANDS))
def commands(data):
    try:
        command = command_parser().validate_json(spoilt_json(data))
    except ValidationError as error:
        explain(error)
        return
    rig = Rig(**tomllib.loads(LAYOUT))
    rig.send("w1", **well(450, area="L-west"))
    rig.send("air-1", co=40, area="L-west", position=400)
    rig.send("P1", settlement=1, area="L-west")
    rig.act("air_test", **AIR_TEST, **PLACE)
    with suppress(Refused):
        rig.monitor.summary_of(command)
        rig.take(rig.monitor.act(command, rig.now))
        rig.restart()
