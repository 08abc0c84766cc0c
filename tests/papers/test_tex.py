"""Documents are read as TeX reads them. pdflatex says what each of these typesets."""

import re
import shutil
import subprocess

import pytest

import boundkit as bk
from boundkit.papers.files import parts_of
from boundkit.papers.outline import read_through
from boundkit.papers.parts import Damage, Display, Prose
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.tex.source.macros import expand

PACKAGES = r"\usepackage{amsmath,mathtools,ifthen,etoolbox,xparse,import,pgffor,comment,environ}"
PACKAGES += r"\usepackage{xargs,xstring,empheq,bm}"
# In each, \K and the name KK belong to that case alone. The digits are those of its displays, in order.
CASES = {
    r"\def\K{1}{\def\K{2}}\[\K\]": "1",
    r"\def\K{1}\begin{quote}\global\long\def\K{2}a\end{quote}\[\K\]": "2",
    r"\def\K{1}{\def\K{3}\global\let\K=2}\[\K\]": "2",
    r"\def\K{1}\bgroup\def\K{2}\[\K\]\egroup\[\K\]": "2 1",
    r"\def\K{1}\textbf{\def\K{2}}$\def\K{3}$\[\K\]": "1",
    r"\def\K{1}\[\K\gdef\K{2}\]\[\def\K{3}\K\]\[\K\]": "1 3 2",
    r"\def\K{1}\section*{A\gdef\K{2}}\[\K\]\section*{B\def\K{3}}\[\K\]": "2 2",
    r"\def\K{1}\begin{tabular}{p{2cm}p{2cm}}\def\K{2}\[\K\]&\[\K\]\end{tabular}": "2 1",
    r"\def\K{1}\expandafter\def\csname KK\endcsname{2}\[\K\]": "2",
    r"\newcommand\K{1}\newcommand\KKset[1]{\renewcommand\K{#1}}\KKset{2}\[\K\]": "2",
    r"\def\KKmake#1#2{\def#1##1{#2##1}}\KKmake\K1\[\K2\]": "12",
    r"\def\K{1}\let\KKold\K\edef\KKnow{\K}\def\KKlate{\K}\def\K{2}\[\KKold\KKnow\KKlate\]": "112",
    r"\def\K{1}\edef\KKa{\noexpand\K\unexpanded{\K}\K}\def\K{2}\[\KKa\]": "221",
    r"\def\K{1}\expandafter\def\expandafter\K\expandafter{\K2}\appto\K{3}\preto\K{4}\[\K\]": "4123",
    r"\def\K(#1,#2){#2#1}\[\K(12,{3})\]": "312",
    r"\def\K{2}\providecommand\K{1}\@ifundefined{KK}{\def\K{3}}{}\[\K\]": "2",
    r"\let\K\relax\@ifundefined{KK}{\def\K{3}}{\def\K{4}}\[\K\]": "3",
    r"\ifx\K\undefined\def\K{1}\fi\[\K\]": "1",
    r"\def\KKa{x}\def\KKb{x}\ifx\KKa\KKb\[1\]\else\[2\]\fi\def\KKb{y}\unless\ifx\KKa\KKb\[3\]\fi": "1 3",
    r"\def\K{2}\ifnum\K>1 \[1\]\else\[2\]\fi\ifcase\K\or\[3\]\or\[4\]\else\[5\]\fi\ifodd\K\[6\]\fi": "1 4",
    r"\if0 \[1\]\fi\if aa\[2\]\fi\iffalse\ifx\a\b\else\fi\[3\]\else\[4\]\fi": "2 4",
    r"\newif\ifKK\def\K{\KKtrue}{\K}\ifKK\[1\]\fi\K\ifKK\[2\]\fi": "2",
    r"\newboolean{KK}\setboolean{KK}{true}\ifthenelse{\boolean{KK}}{\def\K{2}}{\def\K{1}}\[\K\]": "2",
    r"\newcommand\K[1][]{\ifthenelse{\equal{#1}{}}{1}{#1}}\[\K\K[2]\ifthenelse{\not 1<2}{3}{4}\]": "124",
    r"\newtoggle{KK}\iftoggle{KK}{\[1\]}{\[2\]}\toggletrue{KK}\nottoggle{KK}{\[3\]}{\[4\]}": "2 4",
    r"\csdef{KK}{1}\[\ifcsdef{KK}{\csuse{KK}}{2}\ifblank{ }{3}{4}\ifnumgreater{1+2}{2}{5}{6}\]": "135",
    r"\NewDocumentCommand\K{s O{1} m o}{\IfBooleanT{#1}{9}#2#3\IfValueT{#4}{#4}}\[\K2\K*[3]4[5]\]": "129345",
    r"\def\K{\@ifstar{1}{\@ifnextchar[{\KKo}{2}}}\def\KKo[#1]{#1}\[\K*\K[3]\K\]": "132",
    r"\def\K#1{\if\relax\detokenize{#1}\relax1\else#1\fi}\[\K{}\K{2}\]": "12",
    r"\def\K{\ifmmode1\else\def\KKb{2}\fi}\K\[\K\KKb\ensuremath{3}\]": "123",
    r"\def\KKl#1{\ifx\KKl#1\else\csdef{KK#1}{7}\expandafter\KKl\fi}\KKl ab\KKl\[\KKa\KKb\]": "77",
    r"\@for\KKi:=a,b\do{\csedef{KK\KKi}{\ifx\KKa\undefined1\else2\fi}\def\KKa{1}}\[\KKa\]": "1",
    r"\@tfor\KKi:=12\do{\[\KKi\]}\forcsvlist{\def\K}{3,4}\[\K\]": "1 2 4",
    r"\foreach\KKi in {a,...,c}{\expandafter\xdef\csname KK\KKi\endcsname{5}}\[\KKb\]": "5",
    r"\newcounter{KK}\loop\stepcounter{KK}\[\arabic{KK}\]\ifnum\value{KK}<3\repeat": "1 2 3",
    r"\newcount\K\K=7 \advance\K by 2 {\K=1 }\[\the\K\the\numexpr(\K+4)/2*3\relax\]": "921",
    r"\newcommand\K[1]{}\K{\[1\]}\[2\]": "2",
    r"\newenvironment{KKe}[1]{\begin{equation*}#1}{\end{equation*}}\begin{KKe}{1}\end{KKe}": "1",
    r"\newenvironment{KKe}{\csuse{equation*}}{\csuse{endequation*}}\begin{KKe}2\end{KKe}": "2",
    r"\NewEnviron{KKa}{}\NewEnviron{KKb}{\[\BODY\]}\begin{KKa}\[1\]\end{KKa}\begin{KKb}2\end{KKb}": "2",
    "\\excludecomment{KKa}\n\\begin{KKa}\n\\[1\\]\n\\end{KKa}\n\\[2\\]": "2",
    r"\newcommandx\K[3][usedefault, 1=1, 3={3}]{#1#2#3}\[\K2\K[]4[5]\K{6} [7]\]": "123145167",
    r"{\newcommandx\K[2][addprefix=\global, 1=1, 2=2]{#1#2}}\[\K[][3]\K[4]\]": "342",
    r"\NewDocumentCommand\K{E{_^}{{1}} m}{#1\IfValueT{#2}{#2}#3}\[\K^2_34\K5\]": "32415",
    r"\NewDocumentCommand\K{o}{4}\[\K[1[2]3]5\]": "45",
    r"\NewDocumentCommand\K{>{\SplitArgument{1}{|}}m}{\KKa#1}\def\KKa#1#2{\IfValueT{#2}{#2}#1}"
    r"\[\K{1|2}\K{3}\]": "213",
    r"\def\K{1}\DeclarePairedDelimiterX\KKa[1]..{\def\K{2}#1}\[\KKa{\left.\right.\K}\]\[\K\]": "2 1",
    r"\def\K#1{\ifthenelse{\equal{#1}{a}\OR\equal{#1}{b}}{1}{2}}\[\K a\K b\K c\]": "112",
    r"\def\K#1{\ifthenelse{\NOT#1<2\AND#1<3}{1}{2}}\[\K1\K2\K3\]": "212",
    r"\newcommand\K[1][\@nil]{\def\KKa{#1}\ifx\KKa\@nnil1\else#1\fi}\[\K\K[2]\]": "12",
    r"\def\K#1{\IfStrEq{#1}{}{1}{#1}\@ifnotempty{#1}{3}}\[\K{}\K{2}\]": "123",
    r"\foreach\KKi in {1,2,...,4,7}{\[\KKi\]}": "1 2 3 4 7",
    r"\def\K{1}\def\KKa{\K}\edef\KKb{\expandonce\KKa}\def\K{2}\bmdefine\KKc{3}\[\KKb\KKc\]": "23",
    r"\input{once}\input{once}": "1 2",
    r"\InputIfFileExists{none}{\[3\]}{\[4\]}\IfFileExists{a.tex}{\input a }{}": "4 5",
    r"\import{d/}{outer}\input{a}": "6 7 5",
    r"\def\input@path{{d/e/}}\input{b}": "7",
}
FILES = {
    "once.tex": "\\ifx\\seen\\undefined\\else\\endinput\\fi\n\\def\\seen{}\\[1\\]\\endinput\\[2\\]\n\\[9\\]",
    "a.tex": r"\[5\]",
    "d/outer.tex": r"\input{a}\subimport{e/}{b}",
    "d/a.tex": r"\[6\]",
    "d/e/b.tex": r"\[7\]",
}


def write(folder, body, preamble="", **files):
    text = f"\\documentclass{{article}}{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"
    for name, content in {"main.tex": text, **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content.replace("@@", "\n% boundkit: "), encoding="utf-8")
    return folder / "main.tex"


def digits(display):
    try:
        return "".join(t.text for t in expand(display.source.text, display.source.macros) if t.text.isdigit())
    except Refusal:
        return "?"


def displays(path):
    return " ".join(digits(part) for part in parts_of(path) if isinstance(part, Display))


def own(case, number=0):
    name = "KK" + "".join(chr(ord("A") + int(digit)) for digit in str(number))
    return re.sub(r"KK|(?<=\\)K(?![A-Za-z])", name, case)


@pytest.mark.parametrize("case", CASES, ids=range(len(CASES)))
def test_what_is_typeset(case, tmp_path):
    assert displays(write(tmp_path, own(case), PACKAGES + r"\let\seen\undefined", **FILES)) == CASES[case]


def has_packages():
    files = [f"{name}.sty" for listed in re.findall(r"\{(.*?)\}", PACKAGES) for name in listed.split(",")]
    tools = map(shutil.which, ("pdflatex", "pdftotext", "kpsewhich"))
    return (
        all(tools) and not subprocess.run(["kpsewhich", *files], capture_output=True, check=False).returncode
    )


@pytest.mark.skipif(not has_packages(), reason="needs pdflatex and its packages")
def test_pdflatex_agrees(tmp_path):
    body = "\n".join(f"{own(case, number)}\n\nnext\n" for number, case in enumerate(CASES))
    write(tmp_path, body, PACKAGES + r"\pagestyle{empty}\makeatletter", **FILES)
    subprocess.run(["pdflatex", "-halt-on-error", "main"], cwd=tmp_path, check=True, capture_output=True)
    text = subprocess.check_output(["pdftotext", "-layout", "main.pdf", "-"], cwd=tmp_path, text=True)
    assert [" ".join(re.findall(r"\d+", page)) for page in text.split("next")[:-1]] == list(CASES.values())


@pytest.mark.parametrize(
    "body",
    [
        r"\def\K{1}\ifdim\hsize>1pt\def\K{2}\fi",
        r"\ifpdf\def\K{1}\else\def\K{2}\fi",
        r"\def\K{1}\IfStrEq{a}{b}{\def\K{2}}{}",
        r"\def\K{1}\ifpdf\def\a{\def\K{2}}\else\def\a{}\fi\a",
        r"\def\K{1}\newif\ifa\ifpdf\atrue\fi\ifa\def\K{2}\fi",
        r"\def\K{1}\ifpdf\expandafter\@firstoftwo\else\expandafter\@secondoftwo\fi{\def\K{2}}{}",
        r"\def\K{1}\pgfmathsetmacro{\K}{2}",
        r"\def\K{1}\patchcmd{\K}{1}{2}{}{}",
        r"\def\K{1}\ExplSyntaxOn\cs_set:Npn\K{2}\ExplSyntaxOff",
        r"\newcommandx\K[1][1=2, other]{#1}",
        r"\NewDocumentCommand\KKa{m !o}{#1}\def\K{\KKa{1} [2]}",
        r"\edef\K{\thepage\the\hsize}",
        r"\def\K{1}\ifpdf\renewcommand\log{2}\fi\def\K{\log}",
        r"\def\K{1+1}\catcode`\+=13",
    ],
)
def test_what_cannot_be_told_is_unknown(body, tmp_path):
    assert displays(write(tmp_path, body + r"\[\K\]")) == "?"


@pytest.mark.parametrize(
    "display",
    [
        r"\begin{empheq}[box=\fbox]{align} CLAIM \end{empheq}",
        r"\begin{empheq}[left=\empheqlbrace]{alignat*=2} CLAIM \end{empheq}",
        r"\begin{dgroup*}\begin{dmath}[compact, label={a}] CLAIM \end{dmath}\end{dgroup*}",
        r"\begin{dmath*} x + CLAIM + 2x \condition{for $x > 0$} \end{dmath*}",
    ],
)
def test_the_displays_of_packages(display, tmp_path):
    for claim, is_true in (("1 < 2", True), ("2 < 1", False)):
        path = write(tmp_path, "@@check\n" + display.replace("CLAIM", claim), r"\usepackage{breqn,empheq}")
        assert bk.verify(path).ok is is_true


def test_the_second_column_of_numcases_is_text(tmp_path):
    rows = r"x, & for $x \ge 0$ \label{a} \\ SIGN x, & otherwise"
    for sign, is_true in (("-", True), ("", False)):
        display = r"\begin{numcases}{|x| =}" + rows.replace("SIGN", sign) + r"\end{numcases}"
        assert bk.verify(write(tmp_path, "@@check\n" + display)).ok is is_true


def test_a_mark_before_a_group_of_displays_is_refused(tmp_path):
    group = r"\begin{dgroup}\begin{dmath}1 < 2\end{dmath}\begin{dmath}2 < 1\end{dmath}\end{dgroup}"
    with pytest.raises(bk.BoundkitError, match="only the first display"):
        bk.verify(write(tmp_path, "@@check\n" + group))


def test_mathematics_in_the_options_of_a_display_is_not_dropped(tmp_path):
    path = write(tmp_path, "@@check\n" + r"\begin{empheq}[left={5 +}]{align} 1 < 2 \end{empheq}")
    with pytest.raises(bk.BoundkitError, match="empheq"):
        bk.verify(path)


def test_the_preamble_of_a_subfile_defines_only_what_is_otherwise_undefined(tmp_path):
    start, end = r"\documentclass[main]{subfiles}", r"\begin{document}\[\K\]\[\L\]\end{document}"
    files = {"a.tex": start + r"\newcommand\K{1}" + end, "b.tex": start + r"\newcommand\K{2}\def\L{4}" + end}
    assert displays(write(tmp_path, r"\subfile{a}\subfile{b}", r"\def\L{3}", **files)) == "1 3 2 ?"


def test_a_local_package_takes_options_and_may_wait_for_the_document(tmp_path):
    package = r"\def\K{1}\DeclareOption{two}{\def\K{2}}\ProcessOptions\AtBeginDocument{\def\L{3}}"
    for options, expected in (("", "13"), ("[two]", "23")):
        preamble = rf"\usepackage{options}{{mine}}\def\L{{4}}"
        assert displays(write(tmp_path, r"\[\K\L\]", preamble, **{"mine.sty": package})) == expected


@pytest.mark.parametrize(
    ("preamble", "claim"),
    [
        (r"\usepackage{physics}", r"\abs{-2} \qty(1 + (2)) = \log[2](e) \cdot 6"),
        (r"\usepackage{commath}", r"\abs[1]{-2} \del{1 + 2} = 6"),
        (r"\newcommand\wh{\ensuremath{\widehat}}", r"\wh{P} - \hat P + 6 = 6"),
        (r"\usepackage{breqn}", r"6 \hiderel{=} 6"),
        (r"\DeclareMathAlphabet{\mathcal}{OMS}{cmsy}{m}{n}", r"\mathcal{L} - \mathcal{L} + 6 = 6"),
        (r"\unknown{\def\\{}}", r"2 < 3 \\ 6 = 6"),
        (r"\titleformat{\section}{\large}{}{0pt}{}", "6 = 6"),
    ],
)
def test_the_macros_of_packages(preamble, claim, tmp_path):
    assert bk.verify(write(tmp_path, f"@@check\n\\[ {claim} \\]", preamble)).ok
    assert not bk.verify(write(tmp_path, f"@@check\n\\[ {claim} + 1 \\]", preamble)).ok


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("@@check\n\\ifpdf \\[1 < 2\\] \\else \\[2 < 1\\] \\fi", "may skip the display"),
        ("@@check\n\\todo{\\[1 < 2\\]} \\[2 < 1\\]", "may skip the display"),
        ("\\ifpdf @@given x > 1\n\\fi @@check x > 0", "may skip the 'given'"),
        ("\\ifpdf @@cite (a) A: x > 1\n\\fi @@check x > 0 using a", "may skip the 'cite'"),
        (r"\input{missing}", "no file missing"),
        (r"\input{notes.txt}", "not a TeX source"),
        (r"\input{FOLDER/marked}", "absolute"),
        (r"\includestandalone{marked}", "may include marked"),
        (r"\input{\jobname-proofs}", "could not be worked out"),
    ],
)
def test_verify_fails_where_a_step_may_be_missing_but_reading_goes_on(body, cause, tmp_path):
    files = {"marked.tex": "@@check 2 < 1", "notes.txt": r"\[ 7 \]"}
    path = write(
        tmp_path, body.replace("FOLDER", tmp_path.as_posix()) + "\n@@check 1 < 2\n\\[ 8 \\]", **files
    )
    with pytest.raises(bk.BoundkitError, match=cause):
        bk.verify(path)
    assert displays(path).endswith("8")
    assert "7" not in displays(path)


def test_included_plots_do_not_count_towards_the_size_of_a_document(tmp_path):
    plot = "\\begin{tikzpicture}" + "(0, 1) " * 200_000 + "\\end{tikzpicture}"
    body = r"\input{plot} \input{plot} \input{plot} \[1\]"
    assert displays(write(tmp_path, body, **{"plot.tex": plot})) == "1"
    assert displays(write(tmp_path, r"\input{plot} \[1\]", **{"plot.tex": plot + r"\[2\]"})) == "2 1"
    with pytest.raises(bk.BoundkitError, match="exceed"):
        displays(write(tmp_path, body, **{"plot.tex": "word " * 250_000}))


def test_a_fault_costs_its_own_part(tmp_path):
    body = "\\def\\a{\\a\\a}\\a \\[1\\] \\input{plot.pgf} $x\n\n\\begin{proof}\\[ \\frac \\end{proof} \\[2\\]"
    path = write(tmp_path, body)
    assert displays(path) == "1 2"
    assert [part.may_hide_steps for part in parts_of(path) if isinstance(part, Damage)] == [True, False, True]


def test_prose_comes_with_its_mathematics_and_references(tmp_path):
    body = "\\def\\e{\\ensuremath{\\epsilon}}Let \\emph{any}~\\e{} be\n$\\e>0$, by \\eqref{a}."
    body += "\n\nSo \\[x\\label{a}\\]"
    parts = list(parts_of(write(tmp_path, body)))
    prose = [(p.source.first_line, p.source.text.split()) for p in parts if isinstance(p, Prose)]
    assert prose == [
        (3, ["Let", "any", r"$\epsilon$", "be", r"$\epsilon>0$,", "by", r"\ref{a}."]),
        (6, ["So"]),
    ]
    assert [(label.name, label.line) for label in parts[-1].labels] == [("a", 6)]


def test_bytes_that_are_not_utf8(tmp_path):
    path = tmp_path / "a.tex"
    (tmp_path / "._a.tex").write_bytes(b"\0\5\x16\7")
    path.write_bytes("Café % é\n% boundkit: check\n\\[ 2 < 3 \\]".encode("latin-1"))
    assert bk.verify(tmp_path).ok
    path.write_bytes("% boundkit: check\n\\[ 2 × 3 = 6 \\]".encode("latin-1"))
    with pytest.raises(bk.BoundkitError, match="--encoding"):
        bk.verify(path)
    assert bk.verify(path, encoding="latin-1").ok


RESULTS = r"\section{A}\begin{theorem}\end{theorem}\begin{lemma}\label{b}\end{lemma}\begin{lemma}\end{lemma}"
SHARED = r"\newtheorem{theorem}{Theorem}[section]\newtheorem{lemma}[theorem]{Lemma}"


@pytest.mark.parametrize(
    ("preamble", "proof", "expected"),
    [
        ("", r"\begin{proof}", 2),
        ("", r"\begin{proof}[Proof of Thm.~1]", 0),
        ("", r"\begin{proof}[Proof of Lemma 1]", 1),
        ("", r"\begin{proof}[Proof of Lemma 2]", None),
        ("", r"\begin{proof}[Proof of Lemma 7]", None),
        ("", r"\begin{proof}[Proof of the main result]", None),
        ("", r"\begin{proof}[Sketch of proof]", 2),
        ("", r"\begin{proof}\end{proof}\begin{proof}", None),
        ("", r"\begin{proof}(of Lemma~\ref{b})", 1),
        ("", r"We now prove the theorem. \begin{proof}", 0),
        ("", r"\section{Proof of Theorem 1}\subsection{First step}\begin{proof}", 0),
        (SHARED, r"\begin{proof}[Proof of Lemma 1.2]", 1),
        (SHARED, r"\begin{proof}[Proof of Lemma 1.1]", None),
        (r"\newenvironment{pf}[1]{\textbf{Proof of #1.}}{}", r"\begin{pf}{Theorem 1}", 0),
        (r"\newenvironment{proofb}{\begin{proof}[Of \ref{b}]}{\end{proof}}", r"\begin{proofb}", 1),
        ("", r"\begin{restatable}{lemma}{again}\end{restatable}\section{B}\again*\begin{proof}", 3),
    ],
)
def test_which_result_a_proof_is_of(preamble, proof, expected, tmp_path):
    regions = [
        r for r, entry in read_through(parts_of(write(tmp_path, RESULTS + proof, preamble))) if not entry
    ]
    results = [region for region in regions if region.is_result]
    assert regions[-1].result is (None if expected is None else results[expected])


@pytest.mark.parametrize(
    "wrapped",
    [
        "!!! note\n\n    BLOCK",
        '??? tip "Title"\n    === "Tab"\n\n        BLOCK',
        "- item\n\n  1. inner\n\n     BLOCK",
        "> quote\n> > BLOCK",
        "<details>\n<summary>Proof</summary>\nBLOCK\n</details>",
        "````{note}\nBLOCK\n````",
        ":::note\nBLOCK\n:::",
    ],
)
def test_markdown_blocks_in_containers_are_checked(wrapped, tmp_path):
    margin = wrapped.partition("BLOCK")[0].rpartition("\n")[2]
    block = f"```boundkit\n{margin}check 2 <= 1\n{margin}```"
    text = "---\ntitle: A\n---\n```boundkit\ngiven x > 0\n```\n## One\n```boundkit\ncheck x >= 0\n```\n\n"
    (tmp_path / "a.md").write_text(text + wrapped.replace("BLOCK", block) + "\n")
    assert [step.ok for step in bk.verify(tmp_path / "a.md").steps] == [True, False]


def test_a_markdown_block_that_is_indented_as_code_is_not_passed_over(tmp_path):
    (tmp_path / "a.md").write_text(
        "```boundkit\ncheck 1 < 2\n```\nText\n\n    ```boundkit\n    check 2 < 1\n"
    )
    with pytest.raises(bk.BoundkitError, match=r"a\.md:6: This block is indented"):
        bk.verify(tmp_path / "a.md")
