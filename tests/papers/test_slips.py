import numpy as np
import pytest

from boundkit.papers.survey import read_paper
from boundkit.papers.survey.documents import papers_named
from boundkit.papers.survey.slips.contexts import Contexts, spelled
from boundkit.papers.survey.slips.corpus import Corpus
from boundkit.papers.survey.slips.editing import edits_of
from boundkit.papers.survey.slips.effects import effects
from boundkit.papers.survey.slips.odds import candidates
from boundkit.papers.survey.slips.strays import without_stray_index
from boundkit.papers.survey.slips.values import POINTS, Points


@pytest.fixture
def read(tmp_path):
    def formulas(*displays):
        body = "\n".join(rf"Then \[ {each} \]" for each in displays)
        (tmp_path / "paper.tex").write_text(
            rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}"
        )
        (paper,) = papers_named([tmp_path / "paper.tex"])
        return read_paper(paper)[0].formulas

    return formulas


STEPS = [
    (r"\|u - v\|^2 = \|u\|^2 @ 2 \langle u, v \rangle + \|v\|^2", "-", "+"),
    (r"\sum_{s=1}^t (a_s - a_{s+1}) = a_1 - a_{@}", "t+1", "t"),
    (r"\sum_{i=1}^n \sum_{j=1}^i c_j = \sum_{j=1}^n (n - j @) c_j", "+ 1", "- 1"),
    (r"\mathbb{E}[2 X + Y] = @ \mathbb{E}[X] + \mathbb{E}[Y]", "2", "4"),
    (r"a b \le \frac{a^2}{2 \eta} + \frac{\eta b^2}{@}", "2", "8"),
    (r"\log \prod_{k=1}^m w_k = \sum_{k=1}^m \log w_{@}", "k", "m"),
    (r"\sup_{h} (A(h) + B(h)) @ \sup_{h} A(h) + \sup_{g} B(g)", r"\le", r"\ge"),
    (r"\max_i g_i(\theta x + (1 - \theta) y) \le \max_i (\theta g_i(x) + (1 - \theta) @(y))", "g_i", "g"),
    (r"h(y) @ h(x) + \langle \nabla h(x), y - x \rangle", r"\ge", r"\le"),
]


@pytest.mark.parametrize(("step", "right", "wrong"), STEPS)
def test_rough_values_tell_a_step_from_its_slip(read, step, right, wrong):
    (meant,), (printed,) = read(step.replace("@", right)), read(step.replace("@", wrong))
    assert effects([printed, meant], [], [])["gained: holds"].tolist() == [0, 1]
    assert effects([meant, printed], [], [])["lost: holds"].tolist() == [0, 1]


@pytest.mark.parametrize(("step", "right", "wrong"), [STEPS[n] for n in (0, 1, 3, 5, 7)])
def test_the_likeliest_edit_undoes_the_slip(read, step, right, wrong):
    (meant,), (printed,) = read(step.replace("@", right)), read(step.replace("@", wrong))
    best, as_meant = candidates(Corpus([printed]), printed)[0], candidates(Corpus([meant]), meant)
    assert effects([printed, best.relation], [], [])["gained: holds"][1]
    assert all(each.odds < best.odds for each in as_meant)


def test_rough_values_follow_the_arithmetic(read):
    (link,) = read(r"\sum_{k=1}^{3} k^2 + \sqrt{16} = \frac{x^2 - 1}{x + 1} - x")
    points = Points(link)
    assert np.allclose([points.values(side)[:POINTS] for side in link.args], [[18], [-1]])


def test_a_step_that_adds_two_facts_is_seen_to_rest_on_them(read):
    *facts, meant, printed = read(r"A \le 2 p", r"B \le 3 q", r"A + B \le 2 p + 3 q", r"A + B \le 2 p + q")
    assert effects([printed, meant], [], facts)["gained: is a sum of other formulas"].tolist() == [0, 1]
    assert not effects([printed, meant], [], facts[:1])["gained: is a sum of other formulas"].any()


def test_a_pattern_is_found_with_other_letters(read):
    other, printed, meant = (link.args[1] for link in read("A = e^{-x y}", "B = e^{u v}", "B = e^{-u v}"))
    for hides_letters in (True, False):
        clues = Contexts(printed, {"there": spelled(other, hides_letters)}, hides_letters).clues(meant)
        reach = clues.get(f"edited: {'pattern' if hides_letters else 'writing'} around it, there", 0)
        assert (reach > 2) == hides_letters


@pytest.mark.parametrize(
    ("printed", "meant"),
    [
        (r"R \le \frac{G D}{T}", r"R \le \frac{G D}{\sqrt{T}}"),
        (r"R \le \exp(n \epsilon)", r"R \le \exp(-n \epsilon)"),
        (r"L(\hat{w}) \le L(w) + 1", r"L(\hat{w}) \le L(\hat{w}) + 1"),
        (r"3 (a + b) \le 3 a + b c", r"3 (a + b) \le 3 a + 3 b c"),
        (r"x_{-1} \le 1", r"x_{0} \le 1"),
    ],
)
def test_an_edit_undoes(read, printed, meant):
    (printed,), (meant,) = read(printed), read(meant)
    assert meant in [edit.relation for edit in edits_of(printed, Corpus([printed]), 0)]


@pytest.mark.parametrize(
    ("step", "meant", "slip"),
    [
        (r"\sum_{i=1}^k f(x_k) \le \sum_{i=1}^k @(x_i)", "f", "g"),
        (r"R \le \sum_{t=1}^T \mu_@", "i", "s"),
        (r"\sum_{j \in N(@)} x_i/d_i = x_i", "i", "k"),
    ],
)
def test_a_constant_term_that_is_meant_has_no_stray_index(read, step, meant, slip):
    assert not without_stray_index(*read(step.replace("@", meant)))
    assert without_stray_index(*read(step.replace("@", slip)))
