"""What a symbol may depend on, though its notation does not show it."""

from collections import defaultdict
from typing import TYPE_CHECKING

from boundkit.elaborate.families import (
    Family,
    Occurrence,
    family_of,
    occurrences,
    parts_of,
)
from boundkit.elaborate.preparing import OF_FUNCTIONS, is_draw
from boundkit.elaborate.shape_table import Slot
from boundkit.syntax.names import Spelling
from boundkit.syntax.node_kinds import EXTREMES
from boundkit.syntax.tree import Node

if TYPE_CHECKING:
    from boundkit.elaborate.kinds import Kinds


def may_vary_unseen(kinds: "Kinds", derivative: Node) -> bool:
    """Whether what is differentiated may depend on the variable through another letter, as in dy/dx."""
    inside, tied = set(derivative.args[0].names()), set(derivative.letters)
    if inside and inside.isdisjoint(tied):
        return True
    equations = [set(node.names()) for node, _ in kinds.statements if node.text == "="]
    while joined := [letters for letters in equations if letters & tied and not letters <= tied]:
        tied.update(*joined)
    plain = {use.family.base for use in occurrences(derivative.args[:1]) if not use.family.arguments}
    return not plain.isdisjoint(tied.difference(derivative.letters))


def defined_from_letters(kinds: "Kinds", binder: Node) -> list[str]:
    """The symbols in a binder's body that a hypothesis gives a value or a law in terms of its letters."""
    definitions = [
        (subject, {use.family for use in occurrences(value) if use.is_free} - bound)
        for node, prefix in kinds.statements
        if node.kind == "draw" or (node.kind, node.text) == ("relation", "=")
        for subject, *value in [_subject_first(node)]
        for bound in [{Family(letter) for each in prefix for letter in each.letters}]
    ]
    letters = set(map(Family, binder.letters))
    moving: set[Family | None] = set()
    for _ in definitions:
        for subject, sources in definitions:
            is_shown = not set(binder.letters).isdisjoint(subject.names())
            if not is_shown and sources & (letters | moving):
                moving.add(family_of(subject))
    inside = (use.family for use in occurrences(binder.args[:1]) if use.is_free)
    return sorted({family.base for family in inside if family in moving})


def hidden_dependence(kinds: "Kinds") -> dict[Family, tuple[str, ...]]:
    """The bound letters that a symbol may depend on unseen, as an empirical risk does on S."""
    hidden = defaultdict[Family, dict[str, None]](dict)
    for use in kinds.uses:
        if kinds.whole_of(use.family) or kinds.is_replacement(use.family):
            continue
        for binder in use.binders:
            for letter in binder.letters:
                if _may_hide(kinds, use, binder, letter):
                    hidden[use.family][letter] = None
    for statement, _ in kinds.statements:
        # h = A(S) makes h depend on S, and then g = h + 1 makes g.
        is_definition = statement.kind == "member" or (statement.kind, statement.text) == (
            "relation",
            "=",
        )
        subject, *value = _subject_first(statement)
        family = family_of(subject) if is_definition else None
        if (
            family
            and family.base not in (*kinds.drawn_letters, *kinds.size_letters)
            and not kinds.says(family, "constant", *OF_FUNCTIONS)
        ):
            inside = [use.family for use in occurrences(value) if use.is_free]
            letters = [letter for each in inside for letter in (each.base, *hidden.get(each, ()))]
            shown = subject.names()
            for letter in (each for each in letters if each in kinds.drawn_letters and each not in shown):
                hidden[family][letter] = None
    return {family: tuple(letters) for family, letters in hidden.items()}


def _may_hide(kinds: "Kinds", use: Occurrence, binder: Node, letter: str) -> bool:
    family = use.family
    if family.base == letter:
        return bool(family.places) and not kinds.is_declared(family) and not _is_peer(kinds, family)
    is_inside = any(part is use.node for part in binder.args[0].walk())
    if (
        is_inside
        and use.is_free
        and letter not in use.node.names()
        and _is_part_by_custom(kinds, use, binder, letter)
    ):
        return True
    # Nobody takes the extreme of what does not vary, so the L of min_x max_y L depends on both letters.
    if binder.text in EXTREMES and letter not in binder.args[0].names():
        return is_inside and use.is_free and not kinds.is_declared(family)
    if not any(clause.kind == "draw" and letter in clause.args[0].names() for clause in binder.domain):
        return False
    if family.base in (*kinds.drawn_letters, *kinds.whole_letters, *kinds.size_letters):
        return False
    if not is_inside or not use.is_free or letter in use.node.names() or kinds.says(family, "constant"):
        return False
    if set(binder.letters).isdisjoint(binder.args[0].names()):
        return True  # Nothing there would be random.
    if shows_copy(use.node, letter):
        return False
    is_estimate = letter in kinds.samples and "hat" in Spelling.of(family.base).marks
    return is_estimate or (bool(family.arguments) and not kinds.is_declared(family))


def shows_copy(node: Node, letter: str) -> bool:
    """What is written as a function of S or of S' does not depend on the other unseen."""
    plain = letter.replace("_prime", "")
    return any(name.replace("_prime", "") == plain for name in node.names())


def _is_part_by_custom(kinds: "Kinds", use: Occurrence, binder: Node, letter: str) -> bool:
    """As w_1 is of a bold w, z_i of a sample, r_t of a trajectory, and a bare function f of its variable."""
    family, own, bound = use.family, Spelling.of(use.family.base), Spelling.of(letter)
    if binder.text in ("forall", "exists", "tuple"):
        return False
    if kinds.says(family, *OF_FUNCTIONS) or (binder.text == "integral" and family.base in tuple("fguv")):
        return not family.arguments and _is_operand(use.node, binder.args[0])
    if kinds.is_declared(family) or own.marks or not (family.places or own.subscripts) or family.arguments:
        return False
    if own.base == bound.base.lower() and (
        bound.base.isupper() or "bold" in bound.marks or "vec" in bound.marks
    ):
        return not kinds.shapes.of(family) and letter not in kinds.samples
    if not is_draw(binder):
        return False
    return (letter in kinds.samples and own.base in tuple("xyzXYZ")) or (
        letter == "tau" and own.base in tuple("sar")
    )


def _is_operand(symbol: Node, formula: Node) -> bool:
    """Whether it stands in plain arithmetic, and not inside a norm or an argument."""
    is_arithmetic = formula.kind in ("add", "negate", "multiply", "divide", "power", "call")
    return formula is symbol or (is_arithmetic and any(_is_operand(symbol, arg) for arg in formula.args))


def _is_peer(kinds: "Kinds", family: Family) -> bool:
    """Whether w_t is a thing like w, and not a part of it: they have one shape, or stand in one place."""
    plain = Family(family.base)
    if kinds.shapes.of(family):
        return len(kinds.shapes.of(family)) == len(kinds.shapes.of(plain))
    if not kinds.shapes.of(plain) and kinds.shapes.is_number(plain):
        return True
    places = defaultdict[Family | None, set[Slot]](set)
    for use in kinds.uses:
        for position, part in enumerate(parts_of(use.node)):
            places[family_of(part)].add((use.family, position))
    return bool(places[family] & places[plain])


def _subject_first(statement: Node) -> tuple[Node, ...]:
    """2x = y gives y a value, as y = 2x does."""
    is_reversed = (statement.kind, statement.text) == ("relation", "=") and statement.args[1].kind == "name"
    is_formula = is_reversed and statement.args[0].kind in ("add", "multiply", "divide", "power", "call")
    return statement.args[::-1] if is_formula else statement.args or (statement,)
