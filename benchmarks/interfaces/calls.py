"""The main Python calls. Memory is the peak of what Python and NumPy allocate, traced in a run of its own."""

import tracemalloc
from argparse import Namespace
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.analyses.cost_cases import tunnels
from benchmarks.analyses.risk import synthetic_days
from benchmarks.interfaces import inputs
from benchmarks.interfaces.cost import BATCH, INSTANT, PROMPT, Cost, compare
from benchmarks.interfaces.site import running_site
from benchmarks.report import Table, timed
from detector import qpso
from detector.anomaly import tables
from detector.cost import training as cost_training
from detector.lssvm import LSSVM
from detector.network import analysis, learning
from detector.network.diagnosis import diagnose
from detector.network.records import sample
from detector.network.rules import mine
from detector.one_class_training import OneClassDetector
from detector.risk import training as risk_training
from detector.risk.prediction import predict
from detector.settlement.acceleration import acceleration_of
from detector.settlement.backtest import backtest
from detector.settlement.forecast import forecast_settlement
from detector.settlement.hc_lssvm import HCLSSVM, lagged
from detector.settlement.outlook import outlook_of
from detector.settlement.series import Series
from gateway.config.models import load_models
from gateway.config.settings import Settings
from gateway.service.replay import replay
from gateway.store.reader import Reader, Selection
from gateway.tables.recordings import read_recording

Call = tuple[str, float, Callable[[], object]]  # its name, and the seconds allowed


def run(options: Namespace) -> Iterator[Table]:
    yield compare("Python calls", partial(_costs, rounds=options.rounds))


def _costs(folder: Path, scale: int, rounds: int) -> Iterator[Cost]:
    with running_site(folder, scale):
        pass  # it leaves a record to read
    for name, allowed, call in (*_gateway_calls(folder), *_detector_calls(scale)):
        seconds = [timed(call)]
        if seconds[0] < INSTANT:
            seconds = [timed(call) for _ in range(rounds)]
        tracemalloc.start()
        call()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        yield Cost(f"{name}()", "", allowed, median(seconds), peak / 1e6)


def _gateway_calls(folder: Path) -> list[Call]:
    settings, path = Settings(), folder / "recording.csv"
    models = load_models(settings)
    recording = read_recording(path, settings, models)

    def read_record() -> None:
        with closing(Reader(folder / "data")) as reader:
            deque(reader.readings(Selection()), 0)

    return [
        ("load_models", INSTANT, lambda: load_models(settings)),
        ("read_recording", PROMPT, lambda: read_recording(path, settings, models)),
        ("replay", PROMPT, lambda: deque(replay(settings, models, recording), 0)),
        ("Reader.readings", BATCH, read_record),
    ]


def _detector_calls(scale: int) -> list[Call]:
    random, models = np.random.default_rng(0), load_models(Settings())
    rows = random.normal(size=(inputs.READINGS * scale, len(models.vitals.features)))
    normal, few = rows[: 1000 * scale], rows[: 100 * scale]
    cases = synthetic_days(inputs.RISK_CASES * scale)
    projects, costs = tunnels(inputs.PROJECTS * scale, seed=0)
    cost_model = cost_training.fit(projects, costs)
    records = sample(models.network, inputs.RECORDS * scale)
    days = np.arange(100.0 * scale)
    settled = 40 * (1 - np.exp(-3 * days / len(days))) + random.normal(0, 0.3, len(days))
    series = Series(days, settled)
    table = tables.Rows(
        models.vitals.features, normal, np.zeros(len(normal), bool), np.arange(len(normal)) % 10
    )
    return [
        ("OneClassModel.score", INSTANT, lambda: models.vitals.score(rows)),
        ("OneClassDetector.fit", BATCH, lambda: OneClassDetector().fit(normal)),
        ("anomaly.tables.fit", BATCH, lambda: tables.fit(table, data="synthetic")),
        ("LSSVM.fit", PROMPT, lambda: LSSVM().fit(few, few.sum(axis=1))),
        ("qpso.minimise", PROMPT, lambda: qpso.minimise(lambda x: float(x @ x), [(-5, 5)] * 2 * scale)),
        ("risk.training.fit", BATCH, lambda: risk_training.fit(cases)),
        ("risk.prediction.predict", PROMPT, lambda: predict(models.risk, cases.values)),
        ("cost.training.fit", BATCH, lambda: cost_training.fit(projects, costs)),
        ("CostModel.predict", INSTANT, lambda: cost_model.predict(projects)),
        ("network.analysis.forecast", PROMPT, lambda: analysis.forecast(models.network, [{}] * 20 * scale)),
        ("network.learning.learn", PROMPT, lambda: learning.learn(models.network, records)),
        ("network.diagnosis.diagnose", PROMPT, lambda: diagnose(models.network, {}, 20 * scale)),
        ("network.rules.mine", BATCH, lambda: mine(records)),
        ("forecast_settlement", PROMPT, lambda: forecast_settlement(days, settled, 7)),
        ("outlook_of", PROMPT, lambda: outlook_of(series, 7, behind=[series] * 3)),
        ("acceleration_of", INSTANT, lambda: acceleration_of(days, settled)),
        ("settlement.backtest", BATCH, lambda: list(backtest(series, 7))),
        ("HCLSSVM.fit", PROMPT, lambda: HCLSSVM().fit(*lagged(settled[: 10 * scale]))),
    ]
