"""What is not arithmetic, kept as an opaque term in one spelling, with a slot for each name in it."""

import re
from dataclasses import replace

from boundkit.errors import suggestion
from boundkit.syntax import tree
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.tex.maths.atoms import Atom, Row
from boundkit.syntax.tex.maths.symbols import name_and_power
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.tree import Node

_SHORTER = {r"\lvert \rvert": "| |", r"\lVert \rVert": r"\| \|"}


def verbatim(row: Row, note: tree.Note = "verbatim") -> Node:
    names: list[Node] = []
    template = _spelled(row, names)
    return Node("opaque", tuple(names), template, note=note)


def undefined(atom: Atom) -> Refusal:
    if not atom.text.startswith("\\"):
        return Refusal(
            f"{atom.text} cannot stand here. Remove it, or write it as a LaTeX command", atom.place
        )
    nearest = suggestion(atom.text, known.SYMBOLS | known.LETTERS.keys() | known.ARITY.keys() | {r"\sqrt"})
    return Refusal(
        f"the macro {atom.text} is not defined.{nearest} Define it with \\newcommand{{{atom.text}}}{{...}}",
        atom.place,
    )


def _spelled(row: Row, names: list[Node]) -> str:
    return " ".join(_with_scripts(atom, names) for atom in row if atom.symbol not in ("&", r"\\")).replace(
        " ,", ","
    )


def _with_scripts(atom: Atom, names: list[Node]) -> str:
    if atom.kind == "name":
        name, power = name_and_power(atom)
        atom = replace(atom, text=name, sub=(), sup=power, primes=0) if name else atom
    spelled = _nucleus(atom, names)
    if atom.sub:
        spelled += f"_{{{_spelled(atom.sub, names)}}}"
    return spelled + "'" * atom.primes + (f"^{{{_spelled(atom.sup, names)}}}" if atom.sup else "")


def _nucleus(atom: Atom, names: list[Node]) -> str:
    if atom.kind == "name":
        names.append(tree.name(atom.text))
        return f"#{len(names) - 1}"
    parts = [_spelled(part, names) for part in atom.parts]
    match atom.kind:
        case "fence":
            opening, closing = _SHORTER.get(atom.text, atom.text).split()
            return opening + " " * opening[-1].isalpha() + parts[0] + closing
        case "command" if atom.text == r"\sqrt" and len(parts) > 1:
            return rf"\sqrt[{parts[1]}]{{{parts[0]}}}"
        case "command" | "group":
            return atom.text + "".join(f"{{{part}}}" for part in parts)
        case "prose" if re.fullmatch(r"[A-Za-z0-9 ().,;:/'-]*", atom.text):
            return rf"\text{{{atom.text}}}"
        case "prose":
            raise Refusal("this text holds more than words. Put its mathematics between $ signs", atom.place)
        case "symbol" if atom.text not in known.SYMBOLS:
            raise undefined(atom)
    return atom.text
