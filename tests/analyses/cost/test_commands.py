import csv
import io
import json

import numpy as np
import pytest

from benchmarks.analyses.cost_cases import tunnels
from detector.cost.model import CostModel
from detector.cost.training import fit
from gateway.analyses.cost.sheet import read_finished
from gateway.model.errors import InputError
from tests.live import output_of

PROJECTS, COSTS = tunnels(50, seed=3)
COLUMNS = {"Project": [f"Lot {number}" for number in range(50)], **PROJECTS, "Price (M$)": COSTS}


def write(path, columns):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([["Finished tunnels"], columns, *zip(*columns.values(), strict=True)])
    return path


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A model of a sheet with empty cells and two more outcomes, and what training printed."""
    folder = tmp_path_factory.mktemp("cost")
    gaps = {name: ["", "n/a", *PROJECTS[name][2:]] for name in ("geology", "shield")}
    sheet = write(folder / "past.csv", COLUMNS | gaps | {"Labour cost": COSTS**0.9, "In euros": 0.93 * COSTS})
    options = (
        "--target",
        "price",
        "--model",
        folder / "model.json",
        "--plot",
        folder / "plot.svg",
        "--seed",
        5,
    )
    return folder / "model.json", json.loads(output_of("cost", "train", sheet, *options, "--json"))


def test_training_records_its_data_scores_and_seed_and_leaves_outcomes_out(trained):
    path, result = trained
    model = CostModel.load(path)

    assert list(result["left_out"]) == ["project", "Labour cost", "In euros"]
    assert 3 < model.scores["mape"] == result["mape"] < result["methods"]["linear regression"]["mape"]
    assert model.data.startswith("50 projects in past.csv (SHA-256 ")
    assert (model.seed, model.interval_ratio) == (5, result["interval_ratio"])
    assert "plain BP" in path.with_name("plot.svg").read_text()


def test_predictions_have_an_interval_and_say_what_is_unfamiliar(trained, tmp_path):
    new, actual = tunnels(30, seed=4)
    new = {
        **new,
        "region": ["Oslo", *map(str.upper, new["region"][1:])],
        "diameter": [7, 40, "", *new["diameter"][3:]],
    }
    command = "cost", "predict", write(tmp_path / "new.csv", new), "--model", trained[0]
    rows = json.loads(output_of(*command, "--json"))

    covered = [row["low"] < cost < row["high"] for row, cost in zip(rows, actual, strict=True) if row["low"]]
    assert len(covered) >= 25
    assert np.mean(covered[1:]) > 0.75
    assert "region Oslo is new" in rows[0]["doubts"]
    assert any(doubt.startswith("diameter is outside") for doubt in rows[1]["doubts"])
    assert "diameter is empty" in rows[2]["doubts"]
    assert not any("is new" in doubt for doubt in rows[3]["doubts"])
    assert "and linear regression by" in output_of(*command, "--plot", tmp_path / "plot.svg")
    assert "90% interval" in (tmp_path / "plot.svg").read_text()


def test_predicting_needs_a_model_and_its_factors(trained, tmp_path):
    sheet = write(tmp_path / "new.csv", {"region": ["Wuhan"], "year": [2027]})

    with pytest.raises(InputError, match=r"lacks .*diameter"):
        output_of("cost", "predict", sheet, "--model", trained[0])
    with pytest.raises(InputError, match="cost train"):
        output_of("cost", "predict", sheet, "--model", tmp_path / "none.json")


def test_the_template_can_be_filled_in_part_and_evaluated(tmp_path, monkeypatch):
    monkeypatch.setattr("detector.cost.evaluation.FOLDS", 2)  # the scores do not matter here
    template = output_of("cost", "template")
    header = template.splitlines()[-1].split(",")
    filled = io.StringIO()
    csv.DictWriter(filled, header).writerows(
        {
            "clearance": 5 + row / 5,
            "financing": ["1", "3", "3.0"][row % 3],
            "cost": (50 + row) * (1 + row % 3 / 9),
        }
        for row in range(15)
    )
    (tmp_path / "past.csv").write_text(template + filled.getvalue())

    assert len(json.loads(output_of("cost", "template", "--json"))) == len(header) - 4 == 18
    assert set(read_finished(tmp_path / "past.csv", "cost").projects["financing"]) == {"1", "3"}
    assert "Kept 2 of 20 factors" in output_of("cost", "evaluate", tmp_path / "past.csv")


def test_the_user_has_the_last_word_on_columns(tmp_path):
    sheet = write(
        tmp_path / "past.csv", COLUMNS | {"Land cost": COSTS[::-1], "Per day": COSTS / PROJECTS["period"]}
    )
    plain, chosen = read_finished(sheet, "price"), read_finished(sheet, "price", ["per_day"], ["land cost"])

    assert "Land cost" not in plain.projects
    assert "almost exactly from period and Per day" in plain.notices[-1]
    assert "land cost" in chosen.projects
    assert not chosen.notices


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"period": ["2OO", *PROJECTS["period"][1:]]}, r"row 3, column period \('2OO'\)"),
        ({"Price (M$)": [0, *COSTS[1:]]}, r"row 3, column price \('0'\): must be over 0"),
        ({"Price (M$)": [*COSTS[:5], *[""] * 45]}, "has 5 projects"),
        ({"Price (M$)": [9] * 50}, "never varies"),
        ({"year_index": ["", *[1] * 49]}, r"row 3, column year_index \(empty\)"),
        ({name: [1] * 50 for name in PROJECTS}, "0 usable factors"),
        ({name: [1] * 50 for name in PROJECTS if name != "year"}, "no factor other than region and year"),
    ],
)
def test_a_mistake_is_named(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        output_of("cost", "evaluate", write(tmp_path / "past.csv", COLUMNS | changes), "--target", "price")


def test_a_project_unlike_those_learnt_from_gets_no_interval(tmp_path):
    rng = np.random.default_rng(0)
    lengths = np.linspace(1, 5, 20) + rng.normal(0, 0.05, 20)
    past = {"length": lengths, "clearance": [5.4] * 20, "lining": ["segments"] * 20, "speed": [80, 90] * 10}
    model = fit(
        {key: np.array(cells, object if key == "lining" else float) for key, cells in past.items()},
        70 * lengths,
    )
    model.save(tmp_path / "model.json")
    planned = {
        "length": [3, 5.2, 9, 3, 3, 3],
        "clearance (cm)": [540, "", 540, 1400, 540, 540],
        "lining": ["Segments", "", "segments", "segments", "sprayed", "segments"],
        "speed": [91, 80, 80, 80, 80, 350],
    }
    command = "cost", "predict", write(tmp_path / "new.csv", planned), "--model", tmp_path / "model.json"
    rows = json.loads(output_of(*command, "--json"))

    assert model.factors == ["length"]
    assert [row["low"] is None for row in rows] == [False, False, True, True, True, True]
    assert [row["doubts"] for row in rows[3:]] == [
        ["clearance was always 5.4"],
        ["lining sprayed is new"],
        ["speed is outside 80 to 90"],
    ]
    assert "Do not rely on 4" in output_of(*command)
    assert "Train it again" not in output_of(*command)

    (tmp_path / "model.json").write_text(model.model_dump_json(exclude={"experience"}))
    assert "checks only length" in output_of(*command)
