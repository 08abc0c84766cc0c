import doctest
import re

from click.testing import CliRunner
from support import ROOT

from boundkit.cli.verify import command

PAPERS = (ROOT / "docs" / "papers.md").read_text(encoding="utf-8")


def test_the_examples_of_latex():
    outcome = doctest.testfile(str(ROOT / "docs" / "latex.md"), module_relative=False, encoding="utf-8")
    assert outcome.attempted
    assert not outcome.failed


def test_the_walk_through_quotes_the_example():
    excerpts = re.findall(r"```latex\n(.*?)```", PAPERS, re.DOTALL)
    assert excerpts
    assert all(
        excerpt in (ROOT / "examples" / "hedge.tex").read_text(encoding="utf-8") for excerpt in excerpts
    )


def test_the_walk_through_shows_real_output(monkeypatch):
    monkeypatch.chdir(ROOT)
    path, shown = re.search(r"\$ boundkit verify (\S+)\n(.*?)```", PAPERS, re.DOTALL).groups()
    printed = CliRunner().invoke(command, [path], standalone_mode=False)
    # The search for a repair has a time limit, so a busy machine may not find it.
    without_repair = re.compile(" It holds as .*")
    assert without_repair.sub("", printed.stdout) == without_repair.sub("", shown)
    assert printed.return_value == 1
