"""The files in saved/ were written by version 0.1.0."""

import csv
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

import boundkit as bk
from boundkit.runs import plans, sweep_file
from boundkit.runs.sweep_file import SweepFile

SAVED = Path(__file__).with_name("saved")
LINE = bk.problems.finite([0, 0, 1, 2], ["a", "b", "b", "a"], [3, 1, 2, 2])
EARLY = {
    "exact": {"problem": LINE, "n": [3, 4], "T": 2, "gamma": "1/3", "exact": True},
    "learner": {
        "problem": LINE,
        "n": [3, 4],
        "learner": KNeighborsClassifier(1),
        "samples": 5,
        "replacements": 2,
    },
    "scheme": {"problem": bk.schemes.rectangles(), "n": [3, 300], "samples": 20},
    "stumps": {"problem": bk.problems.gaussian(d=2), "n": [10, 20], "T": 2, "samples": 20, "replacements": 8},
}


def mean(X, y, shrink=1.0):
    return lambda rows: np.full(len(rows), shrink * y.mean())


SMALL = {
    "problem": bk.problems.finite([0, 0], [0, 1]),
    "learner": mean,
    "loss": "squared",
    "B": 1,
    "samples": 3,
}
ENDINGS = pytest.mark.parametrize("name", ["a.csv", "a.json"])


def rows(path):
    with path.open(newline="") as file:
        return json.load(file) if path.suffix == ".json" else list(csv.DictReader(file))


@pytest.fixture
def ran(monkeypatch):
    points, run = [], plans.Plan.run
    monkeypatch.setattr(plans.Plan, "run", lambda plan, *rest: points.append(plan.blank) or run(plan, *rest))
    return points


@pytest.mark.parametrize("source", sorted(SAVED.iterdir()), ids=lambda path: path.name)
def test_a_sweep_of_the_first_release_opens_whole_and_grows(source, tmp_path, ran):
    path, options, before = Path(shutil.copy(source, tmp_path)), EARLY[source.stem], rows(source)
    opened = bk.sweep(**options, save=path)
    assert (ran, path.read_bytes()) == ([], source.read_bytes())
    for old, record, fresh in zip(before, opened.records(), bk.sweep(**options).records(), strict=True):
        numbers = {name: float(cell) for name, cell in old.items() if isinstance(record.get(name), float)}
        assert {name for name, cell in old.items() if cell != ""} - record.keys() == {"run"}
        assert numbers == pytest.approx({name: record[name] for name in numbers})
        assert numbers == pytest.approx({name: fresh[name] for name in numbers})
    grown = bk.sweep(**options | {"n": [*options["n"], 5]}, save=path)
    assert all(old.items() <= new.items() for old, new in zip(before, rows(path), strict=False))
    assert bk.sweep(**options | {"n": [*options["n"], 5]}, save=path).records() == grown.records()


def test_an_early_row_is_run_again_for_a_bound_that_needs_its_risk(tmp_path, ran):
    options = EARLY["learner"] | {"save": shutil.copy(SAVED / "learner.csv", tmp_path)}
    first, again = (bk.sweep(**options, against="classic.bousquet_elisseeff") for _ in range(2))
    assert len(ran) == len(rows(Path(options["save"]))) == 2
    assert [m.compare() for m in first] == [m.compare() for m in again]
    assert again[0].compare()[0].bounds["stated"].failure


@ENDINGS
def test_a_sweep_over_a_parameter_of_the_learner(name, tmp_path, ran):
    options = SMALL | {"n": 2, "save": tmp_path / name}
    bk.sweep(**options, parameters={"shrink": np.array([0, 0.5])})
    found = bk.sweep(**options, parameters={"shrink": [1, 0.5, 0.0]})
    assert ([m["shrink"].value for m in ran], found.varied) == ([0, 0.5, 1], ("shrink",))
    assert found[2]["risk"].value == 0.5
    assert dict(found[1]) == dict(bk.simulate(**SMALL, n=2, parameters={"shrink": 0.5}))
    assert found.plot("risk").axes[0].get_xlabel() == "shrink"

    def edited(X, y, shrink):
        return lambda rows: np.full(len(rows), 0.1)

    edited.__name__ = "mean"
    for change in ({"learner": edited}, {"loss": "absolute"}, {"B": 2}):
        with pytest.raises(bk.BoundkitError, match="another problem, learner"):
            bk.sweep(**options | change, parameters={"shrink": 0.5})


def test_a_file_that_a_spreadsheet_has_saved_again(tmp_path, ran):
    path, options = tmp_path / "a.csv", EARLY["exact"]
    header, first, second = (SAVED / "exact.csv").read_text().splitlines()
    path.write_text("\n".join([header, first, " ", "," * header.count(","), second]))
    assert (len(bk.sweep(**options, save=path)), ran) == (2, [])
    path.write_text("\n".join([header, first]).replace(",", ";"))
    with pytest.raises(bk.BoundkitError, match="commas between cells"):
        bk.sweep(**options, save=path)


def test_parameters_that_are_words_or_that_the_run_has_too():
    def learner(X, y, n, kind):
        return mean(X, y, n if kind == "shrunk" else 1)

    found = bk.sweep(**SMALL | {"learner": learner}, n=2, parameters={"n": 0, "kind": ["shrunk", "plain"]})
    assert [(r["n"], r["learner_n"], r["learner_kind"]) for r in found.records()] == [
        (2, 0, "shrunk"),
        (2, 0, "plain"),
    ]
    assert [tick.get_text() for tick in found.plot().axes[0].get_xticklabels()] == ["shrunk", "plain"]


@ENDINGS
def test_two_sweeps_at_once_lose_no_row(name, tmp_path):
    def add(numbers):
        file = sweep_file.SweepFile(tmp_path / name, "run-")
        for n in numbers:
            file.add({"n": n, f"column_{n // 10}": n, "run": f"run-{0:012}-{n:012}"})

    with ThreadPoolExecutor(2) as threads:
        list(threads.map(add, [range(40), range(60, 30, -1)]))
    assert sorted(int(row["n"]) for row in rows(tmp_path / name)) == list(range(61))


@ENDINGS
def test_a_row_is_added_without_reading_or_writing_the_others(name, tmp_path, monkeypatch):
    handled, put, read = [], sweep_file._put, sweep_file.SweepFile._read
    monkeypatch.setattr(sweep_file, "_put", lambda *args: handled.append(len(args[-1])) or put(*args))
    monkeypatch.setattr(
        sweep_file.SweepFile, "_read", lambda *args: handled.append(len(args[-1])) or read(*args)
    )
    bk.sweep(**SMALL, n=range(1, 13), save=tmp_path / name)
    assert len(rows(tmp_path / name)) == 12
    assert 1 <= sum(handled) / (tmp_path / name).stat().st_size < 1.5


@ENDINGS
def test_a_full_disk_leaves_the_finished_rows(name, tmp_path, monkeypatch):
    bk.sweep(**SMALL, n=1, save=tmp_path / name)
    before, failures = (tmp_path / name).read_bytes(), [OSError(28, "No space left on device")]

    def sync(_):
        if failures:
            raise failures.pop()

    monkeypatch.setattr(sweep_file.os, "fsync", sync)
    with pytest.raises(bk.BoundkitError, match="no space left"):
        bk.sweep(**SMALL, n=2, save=tmp_path / name)
    assert (tmp_path / name).read_bytes() == before


@pytest.mark.parametrize("name", ["exact.csv", "exact.json"])
@pytest.mark.parametrize("lost", [5, 20, 200])
def test_a_file_that_is_cut_off_is_called_so(name, lost, tmp_path):
    (tmp_path / name).write_bytes(cut := (SAVED / name).read_bytes()[:-lost])
    with pytest.raises(bk.BoundkitError, match="cut off or damaged at line"):
        bk.sweep(**EARLY["exact"], save=tmp_path / name)
    assert (tmp_path / name).read_bytes() == cut


@ENDINGS
def test_links_and_permissions_are_kept(name, tmp_path):
    real, link = tmp_path / "private", tmp_path / name
    real.touch(0o600)
    link.symlink_to(real)
    bk.sweep(**SMALL, n=[1, 2], save=link)
    assert (link.is_symlink(), real.stat().st_mode & 0o777, len(rows(link))) == (True, 0o600, 2)
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("step", ["touch", "write_bytes", "unlink"])
def test_ctrl_c_at_any_step_of_a_rewrite_leaves_only_the_sweep(step, tmp_path, monkeypatch):
    real = getattr(Path, step)

    def interrupted(path, *args, **options):
        monkeypatch.setattr(Path, step, real)
        if step != "unlink":
            real(path, *args, **options)
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, step, interrupted)
    with pytest.raises(KeyboardInterrupt):
        SweepFile(tmp_path / "a.csv", "run-").add({"n": 1, "run": f"run-{'0' * 12}-{'0' * 12}"})
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]
    assert len((tmp_path / "a.csv").read_text().splitlines()) == 2
