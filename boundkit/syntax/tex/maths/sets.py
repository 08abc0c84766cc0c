"""Sets and events: intervals, lists, sets of numbers, set builders, and the operations on them."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from boundkit.syntax import tree
from boundkit.syntax.domains import INFINITY, bound_over, subjects_of
from boundkit.syntax.ellipses import DOTS, listed_set, without_dots
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.symbols import is_symbol
from boundkit.syntax.tex.maths.atoms import Atom, Row, holds, split
from boundkit.syntax.tex.maths.reach import bound_by, mentions
from boundkit.syntax.tex.maths.rows import listed
from boundkit.syntax.tex.maths.scripts import bare
from boundkit.syntax.tex.maths.verbatim import verbatim
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.tree import Node

if TYPE_CHECKING:
    from boundkit.syntax.tex.maths.operands import Operands

OPERATIONS = {r"\cup": "union", r"\cap": "intersection", r"\setminus": "difference"}
_NUMBERS = {"R": "reals", "Z": "integers", "N": "naturals"}
_FROM_ZERO, _ABOVE_ZERO = ("+", r"\ge0", "0"), ("++", ">0")
_COMPLEMENTS = ("c", "C", "c_sf", "C_sf", "c_rm", r"\complement")
_SUCH_THAT = (":", r"\mid", "|")


def read(operands: "Operands", row: Row) -> Node:
    """A row that stands for a set or an event."""
    signs = [atom.symbol for atom in row if atom.symbol in OPERATIONS]
    if len(set(signs)) > 1 or signs.count(r"\setminus") > 1:
        raise Refusal("these operations on sets have no order. Use brackets", row[0].place)
    if scripted := [atom for atom in row if atom.symbol in OPERATIONS and atom.has_scripts]:
        raise Refusal(r"a script on this sign is not read. Use \bigcup or \bigcap", scripted[0].place)
    for at in (at for at, atom in enumerate(row) if signs and atom.symbol in (r"\bigcup", r"\bigcap")):
        later = split(row[at:], signs[0])[1:]
        if any(mentions(part, letter) for part in later for letter in bound_by(row[at])):
            return verbatim(row) if at else operands.arithmetic(row)  # It reaches as far as its letter.
    if signs:
        operation = OPERATIONS[signs[0]]
        members = [
            DOTS if holds(p, [r"\dots"]) and len(p) == 1 else read(operands, p) for p in split(row, signs[0])
        ]
        members = members if operation == "difference" else without_dots(members, operation)
        return tree.operator(operation, *members) if len(members) > 1 else members[0]
    if holds(row, [r"\times"]):
        return Node("set", tuple(read(operands, part) for part in split(row, r"\times")), "product")
    if row and row[0].symbol == r"\neg":
        return _complement(read(operands, row[1:]))
    if len(row) == 2 and row[1].text == "( )" and [part.text for part in row[1].sup] == ["c"]:
        return _complement(read(operands, (row[0], replace(row[1], sup=()))))
    if len(row) == 1 and (found := _single(operands, row[0])):
        return found
    return operands.expression(row, 0)


def _complement(event: Node) -> Node:
    return Node("not", (event,)) if event.is_statement else tree.operator("complement", event)


def _single(operands: "Operands", atom: Atom) -> Node | None:
    if len(atom.sup) == 1 and atom.sup[0].text in _COMPLEMENTS:
        return _complement(read(operands, (replace(atom, sup=()),)))
    is_space = operands.usage.is_lenient and atom.text in ("R", "R_cal") and atom.sup and not atom.sub
    if found := numbers(
        operands, replace(atom, text="R_bb" if is_space else atom.text.replace("_bold", "_bb"))
    ):
        return found
    if atom.symbol == r"\emptyset":
        return Node("set", text="list")
    if atom.kind != "fence" or (atom.text[0] not in "([" and atom.text != r"\{ \}"):
        return None
    if atom.sub or atom.primes:
        return verbatim((atom,))
    found = fenced(operands, atom)
    return _power(operands, found, atom.sup) if atom.sup else found


def _power(operands: "Operands", base: Node, script: Row) -> Node:
    dimensions = (operands.expression(part, script[0].place) for part in split(script, r"\times"))
    return Node("set", (base, *dimensions), "power")


def numbers(operands: "Operands", atom: Atom) -> Node | None:
    """R, Z or N in blackboard bold, with a sign or a dimension. With any other script it is a letter."""
    if atom.kind != "name" or not re.fullmatch("[RZN]_bb", atom.text):
        return None
    letter = atom.text[0]
    below, above = ("".join(part.text for part in script) for script in (atom.sub, atom.sup))
    is_signed = above in (*_FROM_ZERO[:2], *_ABOVE_ZERO, "*")
    sign = below + above * is_signed
    is_positive = sign in _ABOVE_ZERO or (letter == "N" and sign in ("+", "*")) or sign == "+*"
    is_positive |= letter != "R" and sign == r"\ge1"
    if atom.primes or (sign and not is_positive and sign not in _FROM_ZERO):
        return verbatim((atom,)) if holds(atom.sub, known.ALL_RELATIONS | known.SIGNS | {"*"}) else None
    if not sign:
        found = Node("set", text=_NUMBERS[letter])
    elif letter == "R":
        found = Node("set", (tree.number(0), INFINITY), "()" if is_positive else "[)")
    else:
        found = Node("set", (tree.number(int(is_positive)), INFINITY), "range")
    if not is_positive and (sign == "+" or (letter, sign) == ("N", "")):
        found = replace(found, note="or zero")
    return _power(operands, found, atom.sup) if above and not is_signed else found


def fenced(operands: "Operands", atom: Atom) -> Node:
    """What stands in brackets or braces, as a set or an event."""
    inside, brackets = atom.parts[0], atom.text.replace(" ", "")
    parts = listed(inside, ";")
    is_logic = holds(inside, [*known.ALL_RELATIONS, r"\exists", r"\forall"])
    if brackets == r"\{\}" and holds(inside, _SUCH_THAT) and inside[0].symbol not in (r"\exists", r"\forall"):
        return _built(operands, atom)
    if is_logic or any(part.kind == "prose" for part in inside):
        return operands.event(inside)
    if brackets == r"\{\}":
        return listed_set(
            [member for part in parts if inside for member in _members(operands, part, atom.place)]
        )
    if len(parts) == 2:
        return Node("set", tuple(operands.end(end, atom.place) for end in parts), brackets)
    if len(parts) > 2:
        return verbatim((bare(atom),))
    if brackets == "[]" and len(ends := split(inside, ":")) <= 2 and not holds(inside, OPERATIONS):
        counts = [operands.expression(end, atom.place) for end in ends]
        return Node("set", tuple([tree.number(1), *counts][-2:]), "range")
    return read(operands, inside)


def _members(operands: "Operands", row: Row, place: int) -> list[Node]:
    if not row or row[0].symbol != r"\pm":
        return [operands.item(row, place)]
    value = operands.expression(row[1:], place)
    if value.kind == "add":
        raise Refusal(r"it is unclear how far \pm reaches. List both values", place)
    return [Node("negate", (value,)), value]


def _built(operands: "Operands", atom: Atom) -> Node:
    """{x in S : P(x)} and {f(x) : x in S}."""
    inside = atom.parts[0]
    bar = next(at for sign in _SUCH_THAT for at, part in enumerate(inside) if part.symbol == sign)
    head, clauses = operands.anything(inside[:bar]), operands.conditions(inside[bar + 1 :])
    subjects = subjects_of(head)
    if (head.is_statement and len(subjects) == 1) or (is_symbol(head) and head.kind == "name"):
        letter = subjects[0]
        domain = [head] * head.is_statement + clauses
        found = tree.bind("set", letter, [letter.text], *domain) if letter.kind == "name" else None
    else:
        found = None if head.is_statement else bound_over("set", head, clauses)
    is_read = found and all(clause.is_statement for clause in clauses)
    return found if found and is_read else verbatim((bare(atom),))
