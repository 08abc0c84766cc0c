"""Workers that fail, the cache, and executors. A worker's process id shows whether a call was made again."""

import os
import pickle
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import boundkit as bk
from boundkit import cache, jobs, worker
from boundkit.jobs import Jobs
from boundkit.papers.steps import Checker
from boundkit.syntax.tree import Node

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and file modes")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return cache.cache_folder()


def fresh(size=16, seconds=60):
    """Random bytes, so two calls agree only through the cache."""
    with Jobs(cache=True) as pool:
        return pool.submit(lambda: worker.run("os:urandom", size, seconds=seconds)).result()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (("math:sqrt", -1), "A fault in boundkit.*ValueError"),
        (("no_such_module:f",), "ModuleNotFoundError"),
        (("threading:Lock",), "cannot pickle"),
        (("os:_exit", 1), "exit code 1"),
        pytest.param(("signal:raise_signal", 9), "signal 9", marks=posix_only),
        pytest.param(
            ("builtins:bytearray", 3 << 30),
            "2048 MB of memory",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="the cap is Linux's"),
        ),
    ],
)
def test_a_failure_names_its_cause(call, cause):
    with pytest.raises(worker.StoppedError, match=cause) as raised:
        worker.run(*call, seconds=60)
    assert not isinstance(raised.value, worker.TimeLimitError)


def test_a_fault_costs_one_step(tmp_path, monkeypatch):
    (tmp_path / "a.md").write_text("```boundkit\ncheck x^2 >= 0\ncheck x^2 >= -1\n```\n")
    usual = Checker.step
    monkeypatch.setattr(
        Checker, "step", lambda self, task: usual(self, task) if task.place.line > 2 else 1 / 0
    )
    report = bk.verify(tmp_path / "a.md", timeout=60)
    assert [step.verdict.status for step in report.steps] == ["unknown", "proved"]
    assert "ZeroDivisionError" in report.steps[0].verdict.message
    assert report.exit_code == 3


def test_what_an_interpreter_prints_is_no_answer(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("print('early', end='', flush=True); print('late')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    started = worker.Worker()
    worker.run("os:getpid", seconds=60)
    assert started.ask(worker.Call("builtins:pow", (2, 3), 60)).outcome == 8


@posix_only
def test_a_busy_worker_ends_with_its_parent():
    task = "import sys, time; print('busy', file=sys.stderr, flush=True); time.sleep(600)"
    script = f"from boundkit import worker; worker.run('builtins:exec', {task!r}, seconds=600)"
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE) as parent:
        assert parent.stderr.readline() == b"busy\n"
        parent.send_signal(signal.SIGKILL)
        parent.communicate(timeout=60)  # The worker holds the pipe open for as long as it lives.


def test_only_the_same_call_to_the_same_code_is_answered_from_the_cache(monkeypatch):
    first = fresh()
    assert fresh() == first
    assert fresh(seconds=61) != first
    monkeypatch.setattr(cache, "source_digest", lambda: b"another version")
    assert fresh() != first


def test_nothing_is_kept_once_the_source_is_edited(monkeypatch):
    opened = cache.Cache.open()
    monkeypatch.setattr(cache, "IMPORTED_AT", 0)
    opened.put("key", worker.Answer("proved"))
    assert opened.get("key") is None
    assert cache.Cache.open() is None


def test_a_key_ignores_places_and_nothing_else():
    def key(**fields):
        return cache.Cache.open().key(worker.Call("f", (Node("name", **{"text": "x"} | fields),), 1))

    assert key(place=1) == key(place=2)
    assert len({key(), key(text="y"), key(note="definition")}) == 3


@pytest.mark.parametrize(
    ("answer", "is_kept"),
    [
        (worker.Answer(worker.TimeLimitError("late")), True),
        (worker.Answer(worker.StoppedError("killed")), False),
        (worker.Answer("unknown", was_starved=True), False),
    ],
)
def test_only_what_would_happen_again_is_kept(answer, is_kept):
    (opened := cache.Cache.open()).put("key", answer)
    assert (opened.get("key") is not None) == is_kept


class Planted:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_damaged_swapped_and_planted_entries_are_ignored(folder, tmp_path):
    other = fresh(8)
    (others_entry,) = (folder / "entries").iterdir()
    kept = fresh()
    (entry,) = set((folder / "entries").iterdir()) - {others_entry}
    whole, planted = entry.read_bytes(), pickle.dumps(Planted(tmp_path / "ran"))
    for content in (b"", whole[:-1], others_entry.read_bytes(), planted, whole[:32] + planted):
        entry.write_bytes(content)
        assert fresh() not in (kept, other, None)
    assert not (tmp_path / "ran").exists()


@posix_only
def test_a_cache_that_was_brought_along_is_not_believed(tmp_path, monkeypatch):
    kept = fresh()
    shutil.copytree(tmp_path / "cache", tmp_path / "copy")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "copy"))
    assert fresh() != kept
    monkeypatch.setenv("XDG_CACHE_HOME", "copy")
    assert cache.cache_folder().is_absolute()


def test_the_cache_is_bounded(folder, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 25_000)
    for size in range(10_000, 10_005):
        fresh(size)
    assert len(list((folder / "entries").iterdir())) == 2


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path):
    (tmp_path / "cache").write_text("a file")
    assert fresh() != fresh()


class Counting(ThreadPoolExecutor):
    calls = 0

    def submit(self, function, *args):
        self.calls += 1
        return super().submit(function, *args)


def test_after_an_edit_only_what_changed_goes_to_the_executor(tmp_path):
    def run(text, **options):
        (tmp_path / "a.md").write_text(text)
        with Counting(1) as executor:
            report = bk.verify(tmp_path / "a.md", executor=executor, timeout=60, **options)
        return executor.calls, [step.verdict.status for step in report.steps]

    text = "```boundkit\ncheck y^2 >= 0\ngiven x > 0\ncheck log(x) < x\n```\n"
    assert run(text) == (2, ["proved", "proved"])
    assert run("Moved.\n\n" + text.replace("log(x)", "  log( x )")) == (0, ["proved", "proved"])
    assert run(text.replace("x > 0", "x >= 0"))[1] == ["proved", "undefined"]
    assert run(text, cache=False)[0] == 2


def test_an_executor_with_other_code_is_refused():
    with pytest.raises(bk.BoundkitError, match="another version"):
        jobs._answer_elsewhere(worker.Call("os:getpid", (), 60), b"other")


@pytest.mark.parametrize("options", [{"jobs": 0}, {"jobs": 1.5}, {"executor": "dask"}, {"cache": "here"}])
def test_bad_options(options):
    with pytest.raises(bk.BoundkitError, match=f"{next(iter(options))} must"):
        bk.verify("a.md", **options)
