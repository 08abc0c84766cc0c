"""Chains of relations, and the sentences that they make with the words between them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from boundkit.syntax import tree
from boundkit.syntax.domains import INFINITY, membership, similar
from boundkit.syntax.phrases.pieces import Piece, Words
from boundkit.syntax.phrases.sentences import sentence
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.symbols import is_symbol
from boundkit.syntax.tex.maths import opaque
from boundkit.syntax.tex.maths.atoms import Atom, Row, all_rows, holds, split
from boundkit.syntax.tex.maths.parts import Part, has_relation, is_keyword, parted
from boundkit.syntax.tex.maths.reach import bound_by, mentions
from boundkit.syntax.tex.maths.rows import without_idle_braces
from boundkit.syntax.tex.maths.verbatim import undefined, verbatim
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.tex.source.tokens import Gap
from boundkit.syntax.tree import Node, Reason

if TYPE_CHECKING:
    from boundkit.syntax.tex.maths.operands import Operands

_SETS = (r"\in", r"\notin", r"\subseteq", r"\supseteq")
_ORDERED = ("<", r"\le", "=", r"\ge", ">")
_NOTES: dict[str, tree.Note] = {"negated": "negated", "or proper": "or proper"}
_OTHER_RELATIONS = {
    **{f"\\{sign}": sign for sign in tree.ORDERINGS},
    **dict.fromkeys(known.VAGUE_RELATIONS, "approx"),
}


def refused(refusal: Refusal) -> Node:
    """Stands in for a part that cannot be read, so that the other links of its chain can be."""
    return Node("unread", text="?", place=refusal.place, note="refused", reason=Reason(refusal.cause))


def refusal_in(node: Node) -> Refusal | None:
    parts = (part for part in node.walk() if part.note == "refused" and part.reason)
    return next((Refusal(part.reason.words, part.place) for part in parts if part.reason), None)


def read(operands: "Operands", parts: Sequence[Part]) -> list[Node]:
    for first, comma, second in zip(parts, parts[1:], parts[2:], strict=False):
        if comma.words == "," and not second.is_apart:
            _refuse_shared_bounds(first.row, second.row)
    return sentence(list(_pieces(operands, parts)))


def _pieces(operands: "Operands", parts: Sequence[Part]) -> Iterator[Piece]:
    for before, part in zip([None, *parts], parts, strict=False):
        # After "for all" or "where", a wide gap parts nothing.
        if before and part.is_apart and (before.row or not is_keyword(before.words) or before.words == ","):
            yield Words(";", part.place)
        if isinstance(part.piece, Words):
            yield part.piece
        elif inner := _bracketed_sentence(part):
            if before and before.row and inner[0].row:
                yield Words("for", part.place)
            yield from _pieces(operands, inner)
        elif before and before.words.split()[-1:] == ["in"] and [atom.text for atom in part.row] == ["[ ]"]:
            yield operands.set(part.row)  # After the word too, [K] is a range.
        else:
            yield chain(operands, part.row)


def _bracketed_sentence(part: Part) -> list[Part]:
    """The content of a remark in brackets, such as (for x > 0) or (x > 0)."""
    if not part.is_apart or len(part.row) != 1 or not part.row[0].is_bracket or part.row[0].has_scripts:
        return []
    inner = list(parted(part.row[0].parts[0]))
    is_sentence = any(has_relation(each.row) or each.words.strip(",;") for each in inner)
    return inner if is_sentence else []


def chain(operands: "Operands", row: Row) -> Node:
    """An expression, or the links of a chain. What is refused leaves a node that says so."""
    row = _without_repeated_signs(without_idle_braces(row))
    row = _without_skipped_steps(row) if operands.usage.is_lenient else row
    signs = [atom for atom in row if atom.symbol in known.ALL_RELATIONS]
    rows = split(row, *known.ALL_RELATIONS)
    if signs and (cause := _beyond_first_side(rows, signs)):
        return tree.relation(verbatim(rows[0]), "approx", refused(Refusal(cause, signs[0].place)))
    around = [{sign.text for sign in signs[max(n - 1, 0) : n + 1]} for n in range(len(rows))]
    sides = []
    for n, side in enumerate(rows):
        is_set = not around[n].isdisjoint(_SETS[2:]) or (n > 0 and signs[n - 1].text in _SETS)
        is_set |= r"\to" in around[n] and any(atom.text.endswith("_bb") for atom in side)
        is_bound = len(signs) > 1 or r"\to" in around[n]
        if 0 < n < len(signs) and _may_be_connective(*rows[n - 1 : n + 2]):
            cause = r"this \vee or \wedge may join two relations. Write \text{or}, or \max"
            sides.append(refused(Refusal(cause, side[0].place)))
            continue
        if 0 < n < len(signs) and _may_start_condition(rows[n - 1], side, rows[n + 1], signs[n]):
            cause = r"this may be a factor, or may start a condition. Put \cdot or \quad before it"
            sides.append(refused(Refusal(cause, side[-1].place)))
            continue
        if 0 < n < len(signs) and (macro := opaque.joining_macro(side)):
            sides.append(refused(undefined(macro)))
            continue
        if signs and operands.usage.is_lenient and _is_infinite(side) and around[n] <= {"=", ":="}:
            sides.append(verbatim(side))
            continue
        sides.append(
            _side(operands, side, signs[max(n - 1, 0)].place if signs else 0, is_set, is_bound, bool(signs))
        )
    if signs and operands.before and all(atom.symbol in ("&", r"\dots") for atom in rows[0]):
        sides[0], operands.before = operands.before, None
    # In S = (z_1, ..., z_n) ~ D^n, it is S that is drawn.
    is_sample = [sign.text for sign in signs] == ["=", r"\sim"] and sides[0].kind == "name"
    lefts = [sides[0]] * 2 if is_sample and sides[1].text == "tuple" else sides
    links = [
        replace(_link(left, sign, right), place=sign.place)
        for left, sign, right in zip(lefts, signs, sides[1:], strict=False)
    ]
    if len(links) > 1 and is_symbol(sides[-2]) and links[-1].args[-1].text == r"\infty":
        links.pop()  # In 0 < x < \infty, the last link says nothing of a real number.
    return tree.conjunction(links) if links else sides[0]


def _beyond_first_side(sides: Sequence[Row], signs: Sequence[Atom]) -> str:
    """Why the first relation belongs to what stands before it, as in X | Y = y ~ N."""
    if holds(signs[1:], [r"\sim"]) and holds(sides[0], known.CONDITIONAL):
        return "a law under a condition is not read. Name the variable that has it"
    if holds(sides[0][:1], [r"\bigcup", r"\bigcap"]) and signs[0].symbol in _ORDERED:
        letters = bound_by(sides[0][0])
        if signs[0].symbol != "=" or any(mentions(sides[1], letter) for letter in letters):
            return f"it is unclear how far {sides[0][0].text} reaches. Put its event in braces"
    return ""


def _is_infinite(side: Row) -> bool:
    return [atom.symbol for atom in side if atom.symbol not in ("&", *known.SIGNS)] == [r"\infty"]


def _may_be_connective(before: Row, side: Row, after: Row) -> bool:
    """As in x > 0 \\vee y > 0. In 0 < a \\wedge b < 1 and in a < a \\vee b < a + b, it joins numbers."""
    left, *others = split(side, r"\vee", r"\wedge")
    if len(others) != 1 or holds(side, ["&", r"\\"]):
        return False
    is_bounded = not _letters(before) and _letters(others[0])
    return not is_bounded and _letters(left).isdisjoint(_letters(before) | _letters(after))


def _may_start_condition(before: Row, side: Row, after: Row, sign: Atom) -> bool:
    """As in sqrt(x) <= x ~ x >= 1, where only a word space parts the claim from a range."""
    if len(side) < 2 or side[-1].gap is not Gap.WORD or not side[-2].ends_operand or side[-1].sup:
        return False
    if side[-1].kind == "number":
        return len(after) == 1 and after[0].kind == "name"
    is_bounded = sign.text == r"\in" or (sign.text != "=" and not _letters(after))
    return side[-1].kind == "name" and side[-1].text in _letters((*before, *side[:-1])) and is_bounded


def _without_repeated_signs(row: Row) -> Row:
    """A relation that ends a line may be repeated at the start of the next."""
    atoms: list[Atom] = []
    for atom in row:
        earlier = [part.symbol for part in atoms[-3:] if part.symbol != "&"][-2:]
        if atom.symbol not in known.ALL_RELATIONS or earlier != [atom.symbol, r"\\"]:
            atoms.append(atom)
    return tuple(atoms)


def _without_skipped_steps(row: Row) -> Row:
    """a <= ... <= b says at least that a <= b, and so does a = ... <= b."""
    signs = [at for at, atom in enumerate(row) if atom.symbol in known.ALL_RELATIONS]
    for first, second in pairwise(signs):
        between = [atom.symbol for atom in row[first + 1 : second] if atom.symbol not in ("&", r"\\")]
        if (
            between == [r"\dots"]
            and row[first].symbol in ("=", row[second].symbol)
            and row[second].symbol in _ORDERED
        ):
            return _without_skipped_steps((*row[:first], *row[second:]))
    return row


def _side(operands: "Operands", row: Row, near: int, is_set: bool, is_bound: bool, is_side: bool) -> Node:
    row = tuple(atom for atom in row if atom.symbol != "&")
    try:
        if (
            is_side
            and [atom.text for atom in row] == [r"\{ \}"]
            and (event := operands.set(row)).is_statement
        ):
            return Node("set", (event,), "list")
        if is_set and row:
            return operands.set(row)
        side = operands.end(row, near) if is_bound or len(row) <= 2 else operands.item(row, near)
        return replace(side, note="refused") if side.note == "ambiguous" and not is_side else side
    except Refusal as refusal:
        if is_side and operands.usage.is_lenient:
            with suppress(Refusal):
                return opaque.whole_side(row, refusal)
        return refused(refusal)


def _link(left: Node, sign: Atom, right: Node) -> Node:
    if left.note == right.note == "ambiguous":  # A link of which nothing was read does not count as read.
        right = replace(right, note="refused")
    has_script = sign.sub or sign.primes or [atom.text for atom in sign.sup] not in ([], ["( )"])
    if has_script and sign.text != r"\approx":
        right = refused(
            Refusal(rf"a script on {sign.text} is not read. Use \overset for a remark", sign.place)
        )
    if (sign.text, right) == ("<", INFINITY) or (sign.text, right.args) == (">", (INFINITY,)):
        right = Node("unread", text=r"\infty" if sign.text == "<" else r"-\infty")
    match sign.text:
        case r"\in":
            return membership(left, right)
        case r"\notin":
            return Node("not", (membership(left, right),))
        case r"\sim":
            return similar(left, right)
        case ":=" | "=:":
            return Node(
                "relation", (left, right) if sign.text == ":=" else (right, left), "=", note="definition"
            )
    if text := known.RELATIONS.get(sign.text) or _OTHER_RELATIONS.get(sign.text):
        return Node("relation", (left, right), text, note=_NOTES.get(sign.style, "") if text != "!=" else "")
    cause = f"{sign.text} is no relation between two values. Write an inequality or an equation"
    return tree.relation(left, "approx", refused(Refusal(cause, sign.place)))


def _refuse_shared_bounds(first: Row, second: Row) -> None:
    """0 < a, b < 1 may bound both a and b on both sides."""
    for signs in (("<", r"\le"), (">", r"\ge")):
        left, right = (split(row, *signs) for row in (first, second))
        if len(left) != 2 or len(right) != 2:
            continue
        (start, a), (b, end) = left, right
        # The ends of a range are numbers, or are tied as in gamma <= a, b <= 1 - gamma.
        is_range = _letters(start) <= (_letters(end) if "<" in signs else set())
        if is_range and _is_quantity(a) and _is_quantity(b) and verbatim(a) != verbatim(b):
            raise Refusal(
                "in 0 < a, b < 1 each bound may hold of one name or of both. Write a chain for each name, "
                r"or put \quad after the comma",
                b[0].place,
            )


def _letters(row: Row) -> set[str]:
    return {atom.text for inner in all_rows(row) for atom in inner if atom.kind == "name"}


def _is_quantity(row: Row) -> bool:
    """A name, with or without its argument."""
    return len(row) in (1, 2) and row[0].kind == "name" and all(atom.is_bracket for atom in row[1:])
