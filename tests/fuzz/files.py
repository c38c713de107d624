"""Files that people give to a command or upload."""

import io
import json
import zipfile
from contextlib import suppress
from datetime import date
from functools import cache
from pathlib import Path

import msgspec

from detector.model_file import ModelError
from detector.network.files import read_network
from gateway.analyses.cost.sheet import read_finished
from gateway.analyses.network.sources import read_records, read_sheet
from gateway.analyses.risk.sheet import read_cases, read_ungraded
from gateway.analyses.risk.site_criteria import read_criteria
from gateway.analyses.settlement.replayed import read_replayed
from gateway.analyses.settlement.sheet import read_survey
from gateway.analyses.settlement.stated import Stated
from gateway.analyses.settlement.surveys import dated_rows, places_of
from gateway.config.chainages import Chainages
from gateway.model.errors import InputError
from gateway.tables import cells
from gateway.tables.roster import read_roster
from tests.fuzz.target import NOW, as_file, spoilt_json, target
from tests.fuzz.typed import SITE
from tests.monitor.rig import models

TESTS = Path(__file__).parents[1]
WORKBOOK = TESTS / "tables/cases/two-sections.xlsx"
STATED = (Stated(), Stated(unit="m"), Stated(levels=True, down="negative"), Stated(quantity="strut_load"))
GUM = {
    "type": "BN",
    "nodes": ["rain{no|yes}", "flood[0,1.5,3]"],
    "parents": {"rain": [], "flood": ["rain"]},
    "cpt": {"rain": [0.8, 0.2], "flood": [0.9, 0.1, 0.3, 0.7]},
}


@target(
    b"time,device,co (ppm),sos\n2027-01-02 08:15,w1,1.5,yes\n2027-01-02 08:16,007,,\n",
    'date;point;settlement_mm\r\n31.01.2027;"P 1";1,5\r\n'.encode("utf-16"),
    "Shift log\n日期,时间 (UTC+8),device,chainage,co,air_temp\n"
    ",,,,mg/m3,°F\n2027/1/2,8:15,a,ZK7+650,2,70\n".encode(),
    b"No.,elapsed (min),device,ch4,unit\n1,0,a,5 %LEL,\n2,1,a,0.2,%vol\n# end\nTotal,,,5.2,\n",
    b"area,R11,C12\nNorth,3.2,yes\n",
)
def tables(data):
    with suppress(InputError):
        list(read_replayed(as_file(data), SITE, models()))


@target(b"1,500\n1.234,5\n12 %", b"31/01/2027 8:15 pm\n2 Jan 2027\n2027-01-02T08:15+08:00", b"yes\n0")
def columns(data):
    column = [cell.strip() for cell in data.decode(errors="replace").split("\n")]
    marks = cells.decimal_marks(column)
    for read in (
        cells.texts,
        cells.flags,
        cells.chainages,
        lambda column: cells.numbers(column, marks),
        lambda column: cells.times(column, lambda: marks, elapsed=True),
        lambda column: cells.times(column, lambda: marks, elapsed=False),
    ):
        with suppress(cells.CellError):
            assert len(read(column)) == len(column)


@target(
    b"name\ttag\tborn\tage\nLi\tw1\t1980-02-03\t46\n",
    "花名册\n工号,姓名,单位,手机,出生日期,年龄\n"
    "007,李伟,甲,1.38E+10,19800203,46岁\n8,Bo,,+44 20 7946,,\n".encode(),
)
def rosters(data):
    with suppress(InputError):
        read_roster(as_file(data))[0].model_dump_json()


@target(
    b"date,P1 (m),P2 level\n2026-03-01,4.812,-12.5\n2026-03-02,4.808,-12.503\n"
    b"2062-03-03,4.807,\n2026-03-04,4.8,x\n",
    b"point,2026-03-01,2026-03-02,2026-03-03\nGD-ZK7+650-1,0,1,2\nCX1-6.5m,0,-1,-2\n",
    b"area,section,point,kind,day,mm\nL-west,ZK7+650,G1,crown,0,0\nL-west,ZK7+650,G1,convergence,1,-0.6\n",
    b"Crown,down is negative\nNo.,Date,A,,B,\n,,Change (mm),Total (mm),Change (mm),Total (mm)\n"
    b"1,1/3/2026,0,0,0,0\n2,13/3/2026,-1,-1,-2,-2\n3,14/3/2026,reset,0,-1,-3\nSigned,Li\n",
    "断面 ZK7+650\n单位：mm\n日期,拱顶下沉,轴力 (kN),水位 (m)\n"
    "2026年3月1日,0,900,-3\n2026年3月2日,1,910,-3.1\n".encode(),
    b"date,depth (m),wall movement (mm)\n2026-03-01,0.5,0\n2026-03-01,1,0\n2026-03-02,0.5,2\n",
    (TESTS / "tables/cases/logger.dat").read_bytes(),
)
def surveys(data):
    _import_survey(as_file(data), STATED[len(data) % len(STATED)])


def _import_survey(path: Path, stated: Stated) -> None:
    with suppress(InputError):
        survey = read_survey(path, stated, with_gauges=True)
        for notice in survey.notices + places_of(survey, Chainages(SITE.areas), None)[1]:
            notice.render("zh")
        rows = dated_rows(survey, "it", None if survey.start else date(2026, 1, 1), NOW)
        json.dumps(rows, allow_nan=False)


@cache
def _parts() -> dict[str, bytes]:
    with zipfile.ZipFile(WORKBOOK) as book:
        return {name: book.read(name) for name in book.namelist() if "theme" not in name}


@target(*(bytes([number]) + part for number, part in enumerate(_parts().values())), WORKBOOK.read_bytes())
def workbooks(data):
    """Unless it is a whole archive, the first byte says which part it replaces, past the checksums."""
    if data and not data.startswith(b"PK"):
        replaced, file = list(_parts())[data[0] % len(_parts())], io.BytesIO()
        with zipfile.ZipFile(file, "w") as book:
            for name, part in (_parts() | {replaced: data[1:]}).items():
                book.writestr(name, part)
        data = file.getvalue()
    _import_survey(as_file(data, "book.xlsx"), Stated())


@target(
    b"case,rock,depth (m),stress,level\n1,granite,200,5 MPa,I\n2,shale,,7,III\n3,shale,0.4 km,9,II\n",
    b"area,R11,R12,C12,count,level\nNorth,3.2,1,yes,2,low\nSouth,1,,no,1,high\n",
)
def case_sheets(data):
    path = as_file(data)
    for read in (
        lambda: read_cases(path, "level"),
        lambda: read_criteria(read_ungraded(path, models().risk, "level"), SITE, models()),
        lambda: read_finished(path, "stress"),
        lambda: read_records(read_sheet(path), models().network, others=True),
    ):
        with suppress(InputError):
            read()


def _network_format(suffix: str, *seeds: bytes, prepare=bytes) -> None:
    def parse(data):
        with suppress(ModelError):
            read_network(as_file(prepare(data), f"network.{suffix}"))

    parse.__name__ = f"network_{suffix}"
    samples = sorted((TESTS / "detector/networks").glob(f"*.{suffix}"))
    target(*seeds, *(sample.read_bytes() for sample in samples))(parse)


for _suffix in ("bif", "xml", "net", "xdsl", "dsl", "dne", "uai"):
    _network_format(_suffix)
_network_format("jgum", json.dumps(GUM).encode() + b"\0", prepare=spoilt_json)
_network_format("bgum", bytes(8) + msgspec.msgpack.encode(GUM))
