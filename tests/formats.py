"""A small record with every kind of row and document, kept as SQL for each format.

`python -m tests.formats` writes the current format's. A released format's file is never written again.
"""

import re
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic_core import to_json

from gateway.config.models import load_models
from gateway.config.settings import Settings
from gateway.connectors.native.updates import decode_update
from gateway.connectors.notifications import NotificationsConnector
from gateway.connectors.notifications.outbox import Progress
from gateway.model.changes import Changes
from gateway.model.readings import Inspection, Reading, Tick
from gateway.model.updates import Running
from gateway.monitor.discovery import command_parser
from gateway.monitor.engine import Monitor
from gateway.monitor.journal import SavedDict
from gateway.store import in_force
from gateway.store.holds import add_hold
from gateway.store.schema import APPLICATION_ID, FILE_NAME, FORMAT
from gateway.store.writer import Writer
from tests.records import let_pass, query

FOLDER = Path(__file__).parent / "store" / "formats"
START = 1_800_000_000
SETTINGS = Settings.model_validate(
    {NotificationsConnector.name: [{"name": "Ana", "url": "json://127.0.0.1:9"}]}
    | {"limits": {"co_smoothed": {"quantity": "co", "warning": 500, "average": 60}}}
)


def unpack(dump: Path, folder: Path) -> None:
    with closing(sqlite3.connect(folder / FILE_NAME)) as database:
        database.executescript(dump.read_text("utf-8"))


def _live_a_minute(monitor: Monitor, writer: Writer) -> None:
    def act(second: int, **command: object) -> None:
        now = Tick(START + second, START + second, second)
        writer.commit(monitor.act(command_parser().validate_python({"by": "Ana"} | command), now))

    driller = {"id": "7", "name": "李伟", "tag": "w1", "age": 40}
    act(0, do="roster", people=[driller, {"id": "8", "name": "Tom"}])
    act(0, do="face", position=900)
    act(0, do="visitor", name="Bo")
    act(0, do="offer_handover", note="All quiet")
    act(0, do="evacuate", drill=True)
    ground = Reading("point-1", START, START, {"settlement": 40.0, "rainfall": 0.2}, area="Pit")
    writer.commit(monitor.process([ground, Inspection(START, START, None, {"R11": 3.2}, {"C12": "yes"})]))
    writer.commit(monitor.process([Reading("point-2", START, START, {"convergence": 1.0}, area="Pit")]))
    act(0, do="retire", device="point-2")
    [withdrawal] = [
        event for event in monitor.alerts()["alerts"] if event.kind == "withdrawal" and event.area
    ]
    act(0, do="close", alert=withdrawal.id, outcome="Passed")
    for seq, second in enumerate(range(0, 70, 10)):
        time = START + second
        tag = {
            "heart_rate": 80.0 + seq,
            "body_temp": 34.0,
            "motion": 0.05,
            "position": 312.5,
            "sos": seq == 5,
        }
        air = {"air_temp": 24.0, "humidity": 70.0, "co": 150.0 if seq == 1 else 2.0, "position": 310.0}
        readings = [Reading("w1", time, time, tag, 7, seq), Reading("air-1", time, time, air, 9, seq)]
        writer.commit(monitor.process([Tick(time, time, second), *readings]))
    writer.commit(monitor.report_trouble("storage", "it is full", time))
    writer.commit(monitor.report_trouble("storage", None, time))
    act(60, do="roster", people=[driller | {"tag": None}, {"id": "9", "name": "Eva", "tag": "w1"}])
    writer.commit(monitor.process([Reading("air-1", time, time, {"air_temp": 85.0}, 9, 7)]))
    writer.commit(monitor.process([Reading("fan-1", time, time, {"fan": False}, area="Pit")]))
    running = to_json({"running": {"code": "0" * 16, "settings": "1" * 16}, "challenge": "c" * 16})
    writer.commit(monitor.process([decode_update("air-1", running, time)]))
    act(60, do="air_test", position=300, instrument="GX-1", tester="Bo", gas={"co": 2}, force=True)
    act(60, do="move_device", device="air-1", position=320)
    act(60, do="calibrate", device="air-1", minutes=10, force=True)
    act(60, do="annul_exposure", quantity="co", device="air-1", since=START, reason="A faulty cell")
    writer.commit(monitor.process([Running("air-1", time, "c0de", "5e77", "0123", boot=9)]))
    act(60, do="blast", step="clear")
    act(60, do="evacuate", reason="A drill")
    writer.commit(monitor.save_everything())


def make_record(folder: Path) -> None:
    models = load_models(SETTINGS)
    monitor = Monitor(SETTINGS, models, Tick(START, START, 0))
    notified = SavedDict("notified", Progress, {})
    notified.put("Ana", Progress(3, {"0123456789abcdef"}))
    own = {("gateway", "salt"): b'"00"', ("gateway", "clock_lead"): b"0.0", ("cursors", "alerts"): b"3"}
    own["former_faces", "Adit"] = b'{"position": 63.0, "configured": 60.0}'
    with closing(Writer(folder)) as writer:
        _live_a_minute(monitor, writer)
        writer.commit(Changes(documents=own | notified.collect()))
    add_hold(folder, START, START + 60, "A drill", "Ana")
    query(folder, "UPDATE holds SET added = until")
    in_force.record(folder, START, SETTINGS, models)
    query(folder, "DELETE FROM in_force WHERE name != 'model-heat'")  # the others are long
    let_pass(folder, 1)
    with closing(Writer(folder)) as writer:  # which stays a batch
        writer.commit(Changes([Reading("air-1", START + 60, START + 60, {"co": 2.0})]))
    saved = {shelf for (shelf,) in query(folder, "SELECT shelf FROM documents")}
    missing = {shelf._name for shelf in monitor._site.journal._collections} - saved
    assert not missing, f"have `_live_a_minute` put something on these shelves: {missing}"


def _readable(blob: re.Match[str]) -> str:
    try:
        return "CAST('{}' AS BLOB)".format(bytes.fromhex(blob[1]).decode().replace("'", "''"))
    except UnicodeDecodeError:  # readings
        return blob[0]


def main() -> None:
    with TemporaryDirectory() as name:
        make_record(Path(name))
        with closing(sqlite3.connect(Path(name, FILE_NAME))) as database:
            lines = [re.sub(r"X'([0-9A-F]+)'", _readable, line) for line in database.iterdump()]
    lines += [f"PRAGMA user_version = {FORMAT};", f"PRAGMA application_id = {APPLICATION_ID};", ""]
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / f"{FORMAT}.sql").write_text("\n".join(lines), "utf-8")


if __name__ == "__main__":
    main()
