import csv
import json
import os
import signal
import subprocess
import sys
import time

import pytest

import boundkit as bk
from boundkit.compression import schemes
from boundkit.runs import plans
from boundkit.runs.sweep import sweep

PROBLEM = bk.problems.gaussian(d=2)
GRID = {"n": [10, 20], "T": [1, 2], "gamma": "1/3", "samples": 20, "replacements": 8}


def test_each_point_is_a_run_of_simulate():
    told = []
    found = sweep(PROBLEM, **GRID, progress=lambda *pair: told.append(pair))
    assert (len(found), found.varied) == (4, ("n", "T"))
    assert dict(found[2]) == dict(bk.simulate(PROBLEM, **GRID | {"n": 20, "T": 1}))
    assert told == sorted(told)
    assert told[-1] == (80, 80)
    record = found.records()[2]
    assert (record["n"], record["gap_high"]) == (20, found[2]["gap"].high)
    assert record["theorem5_beta_2_printed"] == found[2].compare()[1].bounds["printed"].value


@pytest.mark.parametrize("name", ["runs.csv", "runs.json"])
def test_an_interrupted_sweep_goes_on_from_its_file(name, tmp_path, monkeypatch):
    def interrupt(done, total):
        if done > 45:
            raise KeyboardInterrupt

    path, whole = tmp_path / name, sweep(PROBLEM, **GRID)
    with pytest.raises(KeyboardInterrupt):
        sweep(PROBLEM, **GRID, save=path, progress=interrupt)
    read = json.load if path.suffix == ".json" else csv.DictReader
    with path.open() as file:
        assert [float(row["gap"]) for row in read(file)] == [m["gap"].value for m in whole[:2]]
    ran, run = [], plans.Plan.run
    monkeypatch.setattr(
        plans.Plan, "run", lambda plan, *rest: ran.append(plan.blank["n"].value) or run(plan, *rest)
    )
    assert sweep(PROBLEM, **GRID, save=path).records() == whole.records()
    sweep(PROBLEM, **GRID | {"n": 30, "T": 1}, save=path)
    assert ran == [20, 20, 30]
    with path.open() as file:
        assert len(list(read(file))) == 5
    assert os.listdir(tmp_path) == [name]


def constant(label):
    return lambda X, y: lambda rows: [label] * len(rows)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({}, {"seed": 1}),
        ({}, {"samples": 3}),
        ({}, {"problem": bk.problems.finite([0, 1], [1, -1])}),
        ({"base": constant(1)}, {"base": constant(-1)}),
    ],
)
def test_the_file_of_another_sweep_is_left_alone(first, second, tmp_path):
    options = {
        "problem": bk.problems.finite([0, 1], [-1, 1]),
        "n": 3,
        "T": 1,
        "samples": 2,
        "save": tmp_path / "a.csv",
    }
    sweep(**options | first)
    before = options["save"].read_bytes()
    with pytest.raises(bk.BoundkitError, match="another problem, learner, seed"):
        sweep(**options | second)
    assert options["save"].read_bytes() == before


@pytest.mark.parametrize(
    ("name", "text"), [("a.csv", "x,y\n1,2\n"), ("a.csv", "notes"), ("a.json", '{"a": 1}'), ("a.json", "[1")]
)
def test_a_file_that_is_no_sweep_is_left_alone(name, text, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(bk.BoundkitError, match="not a sweep"):
        sweep(PROBLEM, **GRID, save=tmp_path / name)
    assert (tmp_path / name).read_text() == text


def test_schemes_whose_theorems_apply_at_some_sizes_only(tmp_path):
    first, again = (
        sweep(schemes.rectangles(), n=[3, 300], samples=200, save=tmp_path / "a.csv") for _ in range(2)
    )
    assert first.records() == again.records()
    assert [record["theorem1_risk_quantile_stated_standing"] for record in first.records()] == [
        "hypotheses not met",
        "holds",
    ]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"n": [10, 10**12]}, "n must be"),
        ({"n": range(1, 10**12)}, "points"),
        ({"n": []}, "points"),
        ({"sample": 1}, "mean samples"),
        ({"save": "a.xlsx"}, ".csv or .json"),
    ],
)
def test_refusals_come_before_any_work(options, cause):
    with pytest.raises(bk.BoundkitError, match=cause):
        sweep(PROBLEM, **GRID | options, progress=lambda *_: pytest.fail("work began"))


def test_ctrl_c_at_the_command_line(tmp_path):
    line = "simulate --n 10,1000000 --samples 2000 --save a.csv"
    command = [sys.executable, "-m", "boundkit", *line.split()]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        while not (tmp_path / "a.csv").exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate()[1]
    assert (process.returncode, os.listdir(tmp_path)) == (130, ["a.csv"])
    assert len((tmp_path / "a.csv").read_text().splitlines()) == 2
