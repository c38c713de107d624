"""Every analysis converts the units that a sheet states, and learns nothing from a row counter."""

import numpy as np
import pytest

from detector.cost.model import CostModel
from detector.one_class import OneClassModel
from gateway.analyses.anomaly.sources import read_file
from gateway.analyses.cost.sheet import read_finished, read_planned
from gateway.analyses.network.sources import open_network, read_records, read_sheet
from gateway.analyses.risk.sheet import load_model, read_cases, read_ungraded
from gateway.model.errors import InputError
from tests.live import output_of
from tests.sheets import write_sheet

DEPTH, NOISE = (1 + 9 * np.random.default_rng(0).random((2, 40))).round(2)
LEVELS = np.ceil(DEPTH / 4).astype(int)
COUNTERS = {"#": range(40), "obs": range(501, 541)}


def sheet(folder, text):
    (folder / "new.csv").write_text(text)
    return folder / "new.csv"


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    folder = tmp_path_factory.mktemp("risk")
    columns = {"depth": [f"{each} m" for each in DEPTH], "cover [m]": NOISE[::-1], "noise": NOISE}
    output_of(
        "risk",
        "train",
        write_sheet(folder / "a.csv", columns | {"level": LEVELS}),
        "--out",
        folder / "m.json",
    )
    return load_model(folder / "m.json")


@pytest.mark.parametrize(
    "text",
    [
        "depth,cover [m],noise\n2,3,4\n",
        "depth (cm),cover_mm,noise\n200,3000,4\n",
        "depth,cover,noise\ncm,km,-\n200,0.003,4\n",
        "depth,cover [m],noise\n2000 mm,300cm,4\n",
    ],
)
def test_a_sheet_is_converted_to_the_units_that_the_model_learnt(tmp_path, grader, text):
    assert read_ungraded(sheet(tmp_path, text), grader, "level").values.tolist() == [[2, 3, 4]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("depth (kN),cover [m],noise\n2,3,4\n", "depth: it is in kN"),
        ("depth,cover,noise\n2,3,4\n", r"lacks cover \[m\]"),
        ("depth,cover [m],noise\n2,3,40%\n", "noise: it is in %, and the model learnt it with no unit"),
    ],
)
def test_a_unit_that_the_model_cannot_take_is_refused(tmp_path, grader, text, message):
    with pytest.raises(InputError, match=message):
        read_ungraded(sheet(tmp_path, text), grader, "level")


def test_the_risk_indexes_are_converted(tmp_path):
    read = read_ungraded(
        sheet(tmp_path, "R11,R13,R41,R43 (score)\n3%,2次,0.044 m,40\n"), load_model(None), "x"
    )

    assert read.values[~np.isnan(read.values)].tolist() == [3, 2, 44, 40]
    with pytest.raises(InputError, match="R13 has no unit, so it cannot be in '%'"):
        read_ungraded(sheet(tmp_path, "R13\n2%\n"), load_model(None), "x")


def test_a_one_class_model_keeps_its_units(tmp_path):
    path = write_sheet(tmp_path / "a.csv", {"depth": ["m", *DEPTH], "noise": ["", *NOISE]})
    output_of("anomaly", "train", path, "--out", tmp_path / "m.json")
    model = OneClassModel.load(tmp_path / "m.json")

    rows, _ = read_file(sheet(tmp_path, "depth,noise\n200 cm,4\n"), "table", None, (), model)

    assert rows.values.tolist() == [[2, 4]]


def test_the_factors_and_the_cost_of_a_project_are_converted(tmp_path, monkeypatch):
    monkeypatch.setattr("detector.cost.evaluation.FOLDS", 2)  # the scores do not matter here
    columns = {
        "segment_thickness (mm)": DEPTH * 1000,
        "cost": [f"{3 * each + 9:.2f}万元" for each in DEPTH + NOISE],
    }
    path = write_sheet(tmp_path / "a.csv", columns | {"length_km": NOISE})
    output_of("cost", "train", path, "--out", tmp_path / "m.json", "--reduction", "none")
    new = sheet(tmp_path, "segment_thickness,length (m),cost\n35 cm,2500,0.01亿元\n")

    planned = read_planned(new, CostModel.load(tmp_path / "m.json"), "cost")

    assert read_finished(path, "cost").projects["segment_thickness"].tolist() == DEPTH.tolist()
    assert {key: [*each] for key, each in planned.projects.items()} == {
        "segment_thickness": [0.35],
        "length_km": [2.5],
    }
    assert planned.costs.tolist() == [100]


def test_one_length_in_two_units_is_one_state(tmp_path):
    states, _ = network_columns(sheet(tmp_path, "gap,leak\n5 mm,no\n0.5 cm,no\n1cm,yes\n"))

    assert sorted(states["gap"]) == ["10", "5"]


def risk_columns(path):
    cases, notices = read_cases(path, "level")
    return cases.columns, notices


def anomaly_columns(path):
    rows, notices = read_file(path, "table", None, (), None)
    return rows.columns, notices


def cost_columns(path):
    finished = read_finished(path, "level")
    return finished.projects, finished.notices


def network_columns(path):
    records, notices = read_records(read_sheet(path), open_network(None), others=True)
    return records.states, notices


@pytest.mark.parametrize("read", [risk_columns, anomaly_columns, cost_columns, network_columns])
def test_a_row_counter_is_no_feature_but_a_steady_measurement_is(tmp_path, read):
    columns = {"": range(40), "noise": NOISE, **COUNTERS, "advance (m)": range(40), "level": LEVELS}

    used, notices = read(write_sheet(tmp_path / "a.csv", columns))

    assert {*used} - {"level"} == {"noise", "advance (m)"}
    assert any("obs" in notice and "only counts the rows" in notice for notice in notices)
