"""Blocks as a LaTeX appendix. Its pictures are the pages of one PDF file."""

from collections.abc import Iterable
from itertools import count

from boundkit.escaping import escape
from boundkit.report.pages.blocks import (
    Badge,
    Block,
    Code,
    Document,
    Entry,
    Heading,
    Inline,
    Link,
    Math,
    Paragraph,
    Picture,
    Quoted,
    Strong,
    Table,
    Tone,
    Words,
)

_HEADINGS = {1: "section", 2: "subsection", 3: "subsubsection*", 4: "bkminor"}
_PREAMBLE = r"""\documentclass[10pt]{article}
\usepackage[T1]{fontenc}
\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\usepackage[margin=2.3cm]{geometry}
\usepackage{amsmath,amssymb,array,booktabs,graphicx,longtable,xcolor}
\usepackage[hidelinks,bookmarks=false]{hyperref}

% To put the appendix into a paper, copy these definitions and the body.
\newsavebox{\bkbox}
\newcommand{\bkbadge}[2]{\textcolor{bk#1}{\textsf{\textbf{\small #2}}}}
\newcommand{\bkminor}[1]{\par\medskip\noindent\textit{#1}\par\nopagebreak}
\newcommand{\bkentry}[3]{\par\medskip\noindent\hangindent=1.5em #1\quad #2\hskip 1em plus 1fill\mbox{}%
  \hfill{\scriptsize\color{bkquiet}#3}\par}
\newenvironment{bkbody}{\nopagebreak\small\leftskip=1.5em}{\par}
\newcommand{\bkfit}[1]{\sbox{\bkbox}{#1}%
  \ifdim\wd\bkbox>0.9\linewidth\resizebox{0.9\linewidth}{!}{\usebox{\bkbox}}\else\usebox{\bkbox}\fi}
\newcommand{\bkpicture}[3]{\begin{minipage}[t]{#1\linewidth}\raggedright\vspace{1ex}
  \includegraphics[width=\linewidth,height=0.8\textheight,keepaspectratio,page=#2]{FIGURES}\par
  {\footnotesize #3\par}\end{minipage}\hfill}
"""
_LONG_FORMULA = 250  # Characters of LaTeX, past which one fraction or root may be wider than the page.


def _inline(piece: Inline) -> str:
    match piece:
        case Math(latex):
            formula = rf"$\displaystyle {latex}$"
            return rf"\bkfit{{{formula}}}" if len(latex) > _LONG_FORMULA else formula
        case Code(text) | Quoted(text):
            return rf"\texttt{{{escape(text)}}}"
        case Strong(text):
            return rf"\textbf{{{escape(text)}}}"
        case Badge(text, tone):
            return rf"\bkbadge{{{tone.name.lower()}}}{{{escape(text)}}}"
        case Link(text, anchor):
            return rf"\hyperlink{{bk-{anchor}}}{{{escape(text)}}}"
    return escape(piece)


def _words(words: Words) -> str:
    return "".join(map(_inline, words))


def _target(anchor: str) -> str:
    return rf"\hypertarget{{bk-{anchor}}}{{}}" if anchor else ""


def _table(table: Table) -> str:
    """Columns share the line by the length of their text."""
    titles = [[Strong(title)] for title in table.header]
    columns = zip(*filter(None, (titles, *table.rows)), strict=True)
    needs = [min(28, 5 + max(sum(map(_length, cell)) for cell in column)) for column in columns]
    widths = (0.99 * need / max(sum(needs), 100) for need in needs)
    layout = "".join(
        rf">{{\raggedright\arraybackslash}}p{{\dimexpr {w:.3f}\linewidth-2\tabcolsep}}" for w in widths
    )
    top, *lines = (" & ".join(map(_words, row)) + r" \\" for row in (titles, *table.rows))
    opening = rf"{{\small\setlength{{\tabcolsep}}{{3pt}}\begin{{longtable}}[l]{{{layout}}}"
    head = [top, r"\midrule\endhead"] if titles else []
    return "\n".join([opening, r"\toprule", *head, *lines, r"\bottomrule\end{longtable}}"])


def _length(piece: Inline) -> int:
    return (
        len(piece)
        if isinstance(piece, str)
        else len(piece.latex) // 2
        if isinstance(piece, Math)
        else len(piece.text)
    )


class _Writer:
    def __init__(self) -> None:
        self._pages = count(1)

    def blocks(self, blocks: Iterable[Block]) -> str:
        return "\n".join(map(self._block, blocks))

    def _block(self, block: Block) -> str:
        match block:
            case Heading(level, words, anchor):
                return f"\n\\{_HEADINGS[level]}{{{_words(words)}}}{_target(anchor)}"
            case Paragraph(words, indent):
                text = _words(words)
                return rf"\par{{\advance\leftskip {indent}em {text}\par}}" if indent else f"\n{text}\n"
            case Table():
                return _table(block)
            case Picture(_, caption, is_wide):
                return rf"\bkpicture{{{1 if is_wide else 0.48}}}{{{next(self._pages)}}}{{{escape(caption)}}}"
        return self._entry(block)

    def _entry(self, entry: Entry) -> str:
        badge = _target(entry.anchor) + _inline(entry.badge)
        head = rf"\bkentry{{{badge}}}{{{_words(entry.claim)}}}{{{escape(entry.place)}}}"
        return head + (f"\n\\begin{{bkbody}}{self.blocks(entry.body)}\\end{{bkbody}}" if entry.body else "")


def appendix(document: Document, figures: str) -> str:
    colours = (rf"\definecolor{{bk{tone.name.lower()}}}{{HTML}}{{{tone.ink[1:].upper()}}}" for tone in Tone)
    return "\n".join(
        [
            _PREAMBLE.replace("FIGURES", figures),
            *colours,
            "",
            r"\begin{document}",
            r"\appendix\raggedright\setlength{\parskip}{0.6ex}\setlength{\lineskip}{3pt}",
            rf"{{\LARGE\bfseries {escape(document.title)}\par}}\medskip",
            _words(document.summary),
            _Writer().blocks(document.blocks),
            r"\end{document}",
            "",
        ]
    )
