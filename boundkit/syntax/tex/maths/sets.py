"""Membership of an interval, a list of values or a set of numbers, as relations."""

import re

from boundkit.syntax import tree
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.tex.maths.atoms import Atom, Row, holds, split
from boundkit.syntax.tex.maths.operands import Operands
from boundkit.syntax.tree import Node

_SIGNS = {"+": ">=", "++": ">", r"\ge0": ">=", ">0": ">", "0": ">=", "*": ">", r"\ge1": ">"}


def membership(operands: Operands, element: Node, row: Row, place: int) -> list[Node]:
    only = row[0] if len(row) == 1 else None
    if only and (numbers := re.fullmatch("([RZN])_(bb|bold)", only.text)):
        return _numbers(element, numbers[1], only)
    if only and only.kind == "fence" and not only.has_scripts:
        parts = split(only.parts[0], ",", ";")
        if only.text == r"\{ \}" and not holds(only.parts[0], [":", "|", r"\mid"]):
            return _listed(operands, element, parts, place)
        if only.text == "[ ]" and len(parts) == 1:
            return _counted(element, tree.number(1), operands.expression(parts[0], place))
        if only.text[0] in "([" and len(parts) == 2:
            return _interval(operands, element, parts, only)
    raise Refusal("this set is not read. Write an interval, a list of values, or inequalities", place)


def _numbers(element: Node, letter: str, atom: Atom) -> list[Node]:
    script = "".join(part.text for part in (*atom.sub, *atom.sup))
    if atom.primes or (script and script not in _SIGNS) or (script in ("*", r"\ge1") and letter == "R"):
        raise Refusal(
            "only numbers are read, and this set is not one of numbers. Write inequalities", atom.place
        )
    # Authors differ on whether N and R_+ hold 0. The wider reading proves nothing that fails in the other.
    sign = ">" if (letter, script) == ("N", "+") else _SIGNS.get(script, ">=" if letter == "N" else "")
    links = [Node("integer", (element,))] if letter != "R" else []
    links += [tree.relation(element, sign, tree.number(0))] if sign else []
    return links or [tree.relation(element, "=", element)]


def _counted(element: Node, first: Node, last: Node) -> list[Node]:
    return [
        tree.relation(first, "<=", element),
        tree.relation(element, "<=", last),
        Node("integer", (element,)),
    ]


def _listed(operands: Operands, element: Node, parts: list[Row], place: int) -> list[Node]:
    spelled = ["".join(atom.text for atom in part) for part in parts]
    if spelled[:-1] in (["1", r"\dots"], ["1", "2", r"\dots"], ["0", r"\dots"], ["0", "1", r"\dots"]):
        return _counted(element, *(operands.expression(end, place) for end in (parts[0], parts[-1])))
    options: list[Node] = []
    for part in parts:
        is_pair = bool(part) and part[0].symbol == r"\pm"
        value = operands.expression(part[is_pair:], place)
        if is_pair and value.kind == "add":
            raise Refusal(r"it is unclear how far \pm reaches. List both values", place)
        options += [Node("negate", (value,)), value] if is_pair else [value]
    return [Node("in", (element, *options))]


def _interval(operands: Operands, element: Node, ends: list[Row], fence: Atom) -> list[Node]:
    low, high = ("".join(atom.text for atom in end) for end in ends)
    links = []
    if low != r"-\infty":
        sign = "<=" if fence.text[0] == "[" else "<"
        links.append(tree.relation(operands.expression(ends[0], fence.place), sign, element))
    if high not in (r"\infty", r"+\infty"):
        sign = "<=" if fence.text[-1] == "]" else "<"
        links.append(tree.relation(element, sign, operands.expression(ends[1], fence.place)))
    return links or [tree.relation(element, "=", element)]
