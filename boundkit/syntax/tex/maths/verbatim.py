"""What cannot be structured, kept as an unread term in one spelling, with a slot for each symbol in it."""

import re
from collections.abc import Container, Sequence
from dataclasses import replace

from boundkit.errors import suggestion
from boundkit.syntax import tree
from boundkit.syntax.latex import to_latex
from boundkit.syntax.phrases.pieces import Words, unread
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.symbols import BRACKETED, indexed
from boundkit.syntax.tex.maths.atoms import Atom, Row, all_rows, holds, split
from boundkit.syntax.tex.maths.scripts import Scripts, is_upper_index, may_be_operation, scripts_of
from boundkit.syntax.tex.source import symbols
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.tree import Node

_COMMA = Atom("symbol", ",", 0)
_ENVIRONMENTS = {known.MATRIX: "matrix", known.CASES: "cases"}
_BINDING = known.LARGE_OPERATORS | {
    r"\int",
    r"\iint",
    r"\partial",
    r"\forall",
    r"\exists",
    r"\mapsto",
    r"\dots",
    known.EVALUATED,
}
_DENOMINATOR = re.compile(r"(?:\}\{|/ )(?:(?:\\partial \S+ )*\\partial|#(\d+)) $")
_SHORTER = {r"\lvert \rvert": "| |", r"\lVert \rVert": r"\| \|"}


def verbatim(row: Row, bound: Container[str] = ()) -> Node:
    """It does not depend on the letters that are `bound` within it, so those get no slots."""
    speller = _Speller(has_whole_symbols=not bound and not _may_bind(row))
    template = speller.spelled(row)
    free: list[Node] = []

    def slot(match: re.Match[str]) -> str:
        name = speller.slots[int(match[1])]
        if name.text in bound:
            return to_latex(name)
        free.append(name)
        # A derivative in x is none in y, even where x = y. So that letter is also part of the text.
        return to_latex(name) if _is_variable(match, speller.slots) else f"#{len(free) - 1}"

    template = re.sub(r"#(\d+)", slot, template)
    return Node("unread", tuple(free), template, row[0].place if row else 0)


def _is_variable(slot: re.Match[str], names: Sequence[Node]) -> bool:
    """Whether a slot is that of the letter which a derivative is taken in."""
    before = slot.string[: slot.start()]
    below = _DENOMINATOR.search(before)
    is_differential = below is not None and (not below[1] or names[int(below[1])].text == "d")
    # With nothing after it, the t of \nabla_t is the index of a gradient.
    acts = bool(re.match(r"\} [#(\[\\]", slot.string[slot.end() :]))
    return is_differential or (acts and before.endswith((r"\partial_{", r"\nabla_{")))


def undefined(atom: Atom) -> Refusal:
    if atom.text.endswith("@@"):
        return Refusal(
            f"the meaning of {atom.text.rstrip('@')} is not known here. Name the quantity", atom.place
        )
    if atom.text.startswith("\\") and (kind := symbols.class_of(sign := atom.text.split()[0])):
        return Refusal(f"the {kind} symbol {sign} has no meaning here. Write what it stands for", atom.place)
    if not atom.text.startswith("\\"):
        return Refusal(
            f"{atom.text} cannot stand here. Remove it, or write it as a LaTeX command", atom.place
        )
    nearest = suggestion(atom.text, known.SYMBOLS | known.LETTERS.keys() | known.ARITY.keys() | {r"\sqrt"})
    return Refusal(
        f"the macro {atom.text} is not defined.{nearest} Define it with \\newcommand{{{atom.text}}}{{...}}",
        atom.place,
    )


def _may_bind(row: Row) -> bool:
    """Under a sum, a derivative or a set's braces, x_t need not be the x_t that is known outside."""
    return any(
        atom.kind in ("opaque", "prose")
        or atom.text in _BINDING
        or (atom.kind == "fence" and (atom.sub or atom.primes) and atom.text[0] in "([")
        or (atom.text == r"\{ \}" and (atom.sub or holds(atom.parts[0], [":", *known.CONDITIONAL])))
        or (atom.symbol in (r"\nabla", known.PROBABILITY) and atom.sub)
        or (atom.kind == "name" and (atom.text == "d" or (atom.style and atom.sub)))
        for inner in all_rows(row)
        for atom in inner
    )


def _symbol(scripts: Scripts) -> Node | None:
    """x_t, x_{t+1} or x_i^{(t)}, as it is read outside an unread term."""
    rows = list(scripts.indices)
    if [atom.text for atom in scripts.power] == ["( )"] and is_upper_index(scripts.power):
        rows += [(BRACKETED, row) for row in split(scripts.power[0].parts[0], ",")]
    indices = [index for _, row in rows if (index := _index(row))]
    if not rows or len(indices) < len(rows):
        return None
    return indexed(tree.name(scripts.name), *indices, places="".join(place for place, _ in rows))


def _index(row: Row) -> Node | None:
    if any(atom.has_scripts for atom in row):
        return None
    match [atom.symbol or atom.kind for atom in row]:
        case ["name"]:
            return tree.name(row[0].text)
        case ["number"]:
            return Node("number", text=row[0].text)
        case ["name", "+" | "-" as sign, "number"]:
            shift = Node("number", text=row[2].text)
            return Node("add", (tree.name(row[0].text), shift if sign == "+" else Node("negate", (shift,))))
    return None


class _Speller:
    """`slots` are what #0, #1, ... stand for: symbols with their indices, or else single letters."""

    def __init__(self, has_whole_symbols: bool) -> None:
        self.slots: list[Node] = []
        self._has_whole_symbols = has_whole_symbols

    def _slot(self, node: Node) -> str:
        self.slots.append(node)
        return f"#{len(self.slots) - 1}"

    def spelled(self, row: Row) -> str:
        return " ".join(self._with_scripts(atom) for atom in row if atom.symbol not in ("&", r"\\")).replace(
            " ,", ","
        )

    def _with_scripts(self, atom: Atom) -> str:
        if atom.kind == "name" and not may_be_operation(atom):
            scripts = scripts_of(atom)
            if self._has_whole_symbols and (symbol := _symbol(scripts)):
                is_raised = scripts.power and BRACKETED not in symbol.text
                return self._slot(symbol) + (f"^{{{self.spelled(scripts.power)}}}" if is_raised else "")
            lower = [part for _, index in scripts.indices for part in (_COMMA, *index)]
            atom = replace(atom, text=scripts.name, sub=tuple(lower[1:]), sup=scripts.power, primes=0)
        spelled = self._nucleus(atom)
        if atom.sub:
            spelled += f"_{{{self.spelled(atom.sub)}}}"
        return spelled + "'" * atom.primes + (f"^{{{self.spelled(atom.sup)}}}" if atom.sup else "")

    def _table(self, row: Row) -> str:
        lines = (" & ".join(self.spelled(cell) for cell in split(line, "&")) for line in split(row, r"\\"))
        return r" \\ ".join(lines)

    def _opaque(self, atom: Atom) -> str:
        """A macro is spelled as text: it is never run, and like words it may hide any bound letter."""
        if atom.style:
            return " ".join(
                [*atom.text.split()[:1], *(self.spelled(p) for p in atom.parts), *atom.text.split()[1:]]
            )
        parts = (
            rf"\begin{{matrix}} {self._table(part)} \end{{matrix}}"
            if holds(part, ["&", r"\\"])
            else self.spelled(part)
            for part in atom.parts
        )
        name = atom.text.removeprefix("\\").removesuffix("@@")
        return rf"\text{{macro {name}}}" + "".join(rf"\{{{part}\}}" for part in parts)

    def _nucleus(self, atom: Atom) -> str:
        if atom.kind == "name":
            return self._slot(tree.name(atom.text))
        if atom.kind == "opaque":
            return self._opaque(atom)
        parts = [self.spelled(part) for part in atom.parts if atom.text not in _ENVIRONMENTS]
        match atom.kind:
            case "fence":
                opening, closing = _SHORTER.get(atom.text, atom.text).split()
                return opening + " " * opening[-1].isalpha() + parts[0] + closing
            case "command" if atom.text == r"\sqrt" and len(parts) > 1:
                return rf"\sqrt[{parts[1]}]{{{parts[0]}}}"
            case "command" if atom.text in _ENVIRONMENTS:
                body = self._table(atom.parts[0])
                return rf"\begin{{{_ENVIRONMENTS[atom.text]}}} {body} \end{{{_ENVIRONMENTS[atom.text]}}}"
            case "command" | "group":
                return atom.text + "".join(f"{{{part}}}" for part in parts)
            case "prose":
                words = unread([Words(atom.text, atom.place)], atom.place)
                first = len(self.slots)
                self.slots += words.args
                return re.sub(r"#(\d+)", lambda slot: f"#{first + int(slot[1])}", words.text)
            case "broken":
                raise Refusal(atom.text, atom.place)
            case "symbol" if atom.text == r"\to" and atom.style:
                return r"\downarrow" if atom.style == "+" else r"\uparrow"
            case "symbol" if atom.text not in known.SYMBOLS:
                raise undefined(atom)
        return atom.text
