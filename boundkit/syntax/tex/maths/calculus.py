"""Integrals, derivatives and gradients."""

from dataclasses import replace
from itertools import pairwise, zip_longest
from typing import TYPE_CHECKING

from boundkit.syntax import tree
from boundkit.syntax.finishing import lone_letters
from boundkit.syntax.latex import to_latex
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.tex.maths import reach
from boundkit.syntax.tex.maths.atoms import Atom, Row, all_rows, holds, split
from boundkit.syntax.tex.maths.grammar import Factor
from boundkit.syntax.tex.maths.scripts import ROUNDS, bare, family, is_upper_index, plain_name
from boundkit.syntax.tex.maths.verbatim import verbatim
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.tex.source.tokens import Gap
from boundkit.syntax.tree import Node
from boundkit.syntax.usage import Usage, looks_like_function

if TYPE_CHECKING:
    from boundkit.syntax.tex.maths.operands import Operands

_MAX_ORDER = 6
_MEASURES = ("mu", "nu", "P", "Q", "P_bb")
_LAWS = ("P", "Q", "D", "D_cal", "P_cal")  # Other letters may be measures of any mass.


def read(operands: "Operands", row: Row, at: int) -> tuple[Factor, int] | None:
    """The integral or the derivative that starts at `at`, if one does, and where it ends."""
    atom = row[at]
    found: tuple[Node, int] | None = None
    if atom.symbol == r"\int":
        found = _integral(operands, row, at)
    elif atom.symbol == r"\nabla" or _is_marked_gradient(atom):
        found = _gradient(operands, row, at)
    elif atom.symbol == r"\partial" and at + 1 < len(row):
        end = _operand_end(row, at + 1)
        found = verbatim(row[at:end]), end
    elif (atom.kind, atom.text) == ("command", r"\frac") and all(
        part and _is_d(part[0]) for part in atom.parts
    ):
        found = _derivative(operands, row, at)
    return (Factor(found[0], atom.place, True), found[1]) if found else None


def _is_marked_gradient(atom: Atom) -> bool:
    return atom.text in known.ACCENTS and [part.symbol for part in atom.parts[0]] == [r"\nabla"]


def _is_d(atom: Atom) -> bool:
    return (atom.symbol == r"\partial" or (atom.kind, atom.text) == ("name", "d")) and not atom.sub


def _differential_at(row: Row, at: int) -> bool:
    is_letter = at + 1 < len(row) and row[at + 1].kind == "name"
    is_letter = is_letter and not _differential_at(row, at + 1)  # The first d of d \, dx is a factor.
    return is_letter and row[at].kind == "name" and _is_d(row[at]) and not row[at].has_scripts


def _integral(operands: "Operands", row: Row, at: int) -> tuple[Node, int]:
    atom = row[at]
    letter, body, end = _integrand(row, at)
    name = plain_name(letter)
    if operands.usage.is_lenient and not atom.sup and (pointwise := _with_points(row[at:end], letter)):
        return _integral(operands, pointwise, 0)[0], end
    if body and row[end - 1].is_bracket and row[end - 2] is letter and row[end - 1] is not body[-1]:
        point = row[end - 1]
        is_mean = letter.text in _LAWS and not atom.has_scripts and not letter.sup and not point.has_scripts
        drawn = plain_name(point.parts[0][0]) if len(point.parts[0]) == 1 else None
        if is_mean and drawn and "_" not in drawn:
            draw = Node("draw", (tree.name(drawn), operands.symbol(letter)[0]))
            return tree.bind("expectation", operands.anything(body), [drawn], draw), end
        if drawn and "_" not in drawn and operands.usage.is_lenient and not (atom.sup or point.has_scripts):
            # Against any other measure it is known to be linear and monotone, as one over a set is.
            measure = verbatim((atom, *row[end - 3 : end]), [drawn])
            clause = Node("member", (tree.name(drawn), measure))
            return tree.bind("integral", operands.anything(body), [drawn], clause), end
        return verbatim(row[at:end]), end
    # Without limits it may be an antiderivative, or over all of a space. Both are linear.
    is_whole = not atom.has_scripts and operands.usage.is_lenient and name and reach.mentions(body, name)
    # In the integral of f d mu, the f is no constant, and the mu is no dummy.
    pairs = (pair for each in all_rows(body) for pair in zip_longest(each, each[1:]))
    lone = (part for part, after in pairs if part.kind == "name" and not (after and after.is_bracket))
    is_measure = not atom.sup and letter.text not in tuple("stuvwxyz")
    is_hidden = any(is_measure or looks_like_function(part.text) for part in lone)
    is_hidden = is_hidden and not reach.mentions(body, name or "?")
    is_function = any(a.text == name and b.is_bracket for a, b in pairwise(body)) and letter.text[0].isupper()
    if not name or letter.sub or not (atom.sub or is_whole) or is_hidden or is_function:
        return verbatim(row[at:end]), end
    variable = tree.name(name)
    if is_whole:
        clause = Node("member", (variable, Node("unread", text=rf"\mathrm{{dom}}({to_latex(variable)})")))
    elif atom.sup:
        lower = atom.sub[2:] if [part.text for part in atom.sub[:2]] == [name, "="] else atom.sub
        clause = Node("range", (variable, *(operands.end(limit, atom.place) for limit in (lower, atom.sup))))
    else:
        region = operands.set(atom.sub)
        is_condition = region.is_statement and name in region.names()
        clause = region if is_condition else Node("member", (variable, region))
    integrand = operands.anything(body) if body else tree.number(1)
    return tree.bind("integral", integrand, [name], clause), end


def _with_points(integral: Row, measure: Atom) -> Row:
    """The integral of f d mu as that of f(omega) d mu(omega). Any letter in it may be a function."""
    point = Atom("fence", "( )", measure.place, Gap.NONE, ((Atom("name", "omega", measure.place),),))

    def applied(row: Row) -> Row:
        atoms = (replace(atom, parts=tuple(map(applied, atom.parts))) for atom in row)
        return tuple(each for atom in atoms for each in (atom, point)[: 1 + (atom.kind == "name")])

    body = integral[1:-2]
    rows = all_rows(body)
    is_plain = all(a.kind != "name" or not b.is_bracket for row in rows for a, b in pairwise(row))
    is_plain &= all(_is_pointwise(atom) for row in rows for atom in row)
    if not body or not is_plain or integral[-1] is not measure or measure.text not in _MEASURES:
        return ()
    is_taken = reach.mentions(body, measure.text) or reach.mentions(integral, "omega")
    return () if is_taken else (integral[0], *applied(body), *integral[-2:], replace(point))


def _is_pointwise(atom: Atom) -> bool:
    """Arithmetic, with no letter in an exponent."""
    is_known = atom.kind not in ("prose", "opaque")
    is_arithmetic = is_known and atom.symbol in ("", r"\log", r"\ln", *known.OPERATIONS)
    is_norm = atom.text in known.VECTOR_FENCES or (atom.kind == "fence" and atom.sub)
    return is_arithmetic and not is_norm and all(part.kind == "number" for part in atom.sup)


def _integrand(row: Row, at: int) -> tuple[Atom, Row, int]:
    """The letter of the differential, the integrand without it, and where the integral ends."""
    inner = 0
    for n in range(at + 1, len(row)):
        atom = row[n]
        inner += atom.symbol == r"\int"
        above = atom.parts[0] if (atom.kind, atom.text) == ("command", r"\frac") else ()
        is_fraction = (
            len(above) > 1 and _differential_at(above, len(above) - 2) and not _is_d(atom.parts[1][0])
        )
        if not is_fraction and not _differential_at(row, n):
            continue
        if inner:
            inner -= 1
        elif is_fraction:
            # What follows dx/x within the term may stand inside the integral, as after a leading dx.
            fraction = replace(atom, parts=(above[:-2] or (Atom("number", "1", atom.place),), atom.parts[1]))
            end = _trailing_end(row, n + 1, above[-1])
            return above[-1], (*row[at + 1 : n], fraction, *row[n + 1 : end]), end
        elif n == at + 1:
            end = _trailing_end(row, n + 2, row[n + 1])
            return row[n + 1], row[n + 2 : end], end
        else:
            is_measure = n + 2 < len(row) and row[n + 2].is_bracket and not row[n + 2].gap
            body = row[at + 1 : n - (row[n - 1].symbol in known.TIMES)]
            return row[n + 1], body, n + 2 + is_measure
    raise Refusal(
        "it is unclear where this integral ends. End it with its differential, as in dx", row[at].place
    )


def _trailing_end(row: Row, start: int, letter: Atom) -> int:
    """The end of the term after a differential, if that term speaks of its letter."""
    if start == len(row) or row[start].symbol in known.SIGNS:
        end = start
    else:
        end = reach.term_end(row, start, set())
        end = next(
            (n for n in range(start, end) if row[n].symbol == r"\int" and not _uses(row[n:end], letter)), end
        )
    if _uses(row[end:], letter) and not holds(row[end:], [r"\int"]):
        raise reach.unclear_reach(r"\int", letter.place)
    return end


def _uses(row: Row, letter: Atom) -> bool:
    """Whether the letter stands in the row, and is not integrated over anew there."""
    is_bound = any(_differential_at(row, n) and row[n + 1].text == letter.text for n in range(len(row)))
    return not is_bound and reach.mentions(row, letter.text)


def _derivative(operands: "Operands", row: Row, at: int) -> tuple[Node, int] | None:
    atom = row[at]
    (mark, *above), below = atom.parts
    is_italic = mark.kind == "name" and not mark.style
    letters = _letters_below(below)
    if letters is None and mark.sup and not above and at + 1 < len(row) and len(below) == 2:
        end = _operand_end(row, at + 1)  # Of an order that is no numeral.
        return verbatim(row[at:end]), end
    if letters is None or (is_italic and holds(above, known.SIGNS)):
        # Nobody writes a factor d both above and below the line.
        is_product = len(below) > 1 and below[1].starts_operand and not holds(below, known.SIGNS)
        is_unread = operands.usage.is_lenient and is_product and not reach.mentions((*above, *below[1:]), "d")
        return (verbatim((atom,)), at + 1) if is_unread or not is_italic else None
    end = at + 1 if above else _operand_end(row, at + 1) if at + 1 < len(row) else at + 1
    inside = tuple(above) or row[at + 1 : end]
    is_explicit = all(reach.mentions(inside, letter) for letter in letters)
    is_unclear = is_italic and (not is_explicit or _is_number(operands, row[at]))
    if is_unclear and not operands.usage.is_lenient:
        raise Refusal(r"this is a derivative, or d is a factor. Put \cdot after a factor d", atom.place)
    order = mark.sup[0].text if len(mark.sup) == 1 else "" if mark.sup else "1"
    # In dy/dx the y depends on x, although it is not written so.
    is_unread = is_unclear or not is_explicit or order != str(len(letters)) or "_" in "".join(letters)
    point = row[end].parts[0] if above and end < len(row) and row[end].text == "( )" else ()
    has_point = bool(point) and not holds(point, known.SIGNS) and not row[end].has_scripts
    if is_unread or has_point:
        end += has_point  # Its value there.
        return verbatim(row[at:end]), end
    if not above and any(reach.mentions(row[end : reach.term_end(row, at, set())], x) for x in letters):
        raise reach.unclear_reach("this derivative", atom.place)
    node = operands.expression(inside, atom.place)
    if mark.symbol and any(_may_be_partial(node, letter) for letter in letters):
        return verbatim(row[at:end]), end
    for letter in reversed(letters):
        node = _at_itself("derivative", node, letter)
    return operands.scripted(node, atom), end


def _may_be_partial(body: Node, letter: str) -> bool:
    """In L(x, w(x)), it may be the first argument alone that varies."""
    return body.kind == "apply" and sum(letter in lone_letters(arg) for arg in body.args[1:]) > 1


def _at_itself(binder: str, body: Node, letter: str) -> Node:
    return tree.bind(binder, body, [letter], Node("at", (tree.name(letter), tree.name(letter))))


def _letters_below(row: Row) -> list[str] | None:
    """x and x for dx^2, and x and y for dx dy."""
    letters: list[str] = []
    for mark, letter in zip(row[::2], row[1::2], strict=False):
        count = letter.sup[0].text if len(letter.sup) == 1 and letter.sup[0].kind == "number" else ""
        name = plain_name(replace(letter, sup=()) if count else letter)
        if not _is_d(mark) or not name or not (count or "1").isdigit() or int(count or 1) > _MAX_ORDER:
            return None
        letters += [name] * int(count or 1)
    return letters if letters and len(row) % 2 == 0 else None


def _operand_end(row: Row, start: int) -> int:
    """A derivative acts on the bracket or the value of a function that follows it, or else on the term."""
    if row[start].is_bracket:
        return start + 1
    is_value = row[start].kind == "name" and start + 1 < len(row) and row[start + 1].text == "( )"
    if is_value and not holds(row[start + 1].parts[0], known.SIGNS):
        return start + 2
    return reach.term_end(row, start, set())


def _gradient(operands: "Operands", row: Row, at: int) -> tuple[Node, int]:
    atom, rest = row[at], row[at + 1 : at + 3]
    # A gradient that is known by its round alone is a vector, and may be transposed.
    if atom.sub and [part.text for part in atom.sup] in (["T"], ["T_sf"], [r"\top"]):
        return tree.operator("transpose", verbatim((replace(atom, sup=()),))), at + 1
    if not rest or rest[0].symbol in known.OPERATIONS:
        return verbatim((atom,)), at + 1
    is_value = len(rest) == 2 and (rest[0].kind in ("name", "command") or rest[0].is_bracket)
    is_value = is_value and rest[1].text == "( )" and rest[0].text != r"\frac"
    is_value = is_value and not _is_factor(operands.usage, rest[0])
    end = at + 3 if is_value else at + 2 if rest[0].kind != "symbol" else _operand_end(row, at + 1)
    letter = plain_name(atom.sub[0]) if len(atom.sub) == 1 else None
    # It goes on past a constant factor, as in the gradient in w of (1/n) sum f_i(w), or of x^T w.
    is_factor = rest[0].kind == "number" or rest[0].text == r"\frac" or holds(rest[0].sup, [r"\top"])
    if is_factor and not is_value and not reach.mentions(rest[:1], letter or "?"):
        end = reach.term_end(row, at + 1, set())
        if holds(row[at + 3 : end], known.TIMES):
            return verbatim(row[at:end]), end  # The dot may be that of an inner product.
    elif letter and not is_value and reach.mentions(row[at + 1 : end], letter):
        term_end = reach.term_end(row, at + 1, set())
        if reach.mentions(row[end:term_end], letter) and not holds(row[end:term_end], [r"\nabla"]):
            return verbatim(row[at:term_end]), term_end  # It may act on all of x^T A x.
    last, order = row[end - 1], [power.text for power in atom.sup]
    if not atom.symbol or atom.primes:
        return operands.raised(verbatim((*row[at : end - 1], replace(last, sup=()))), last.sup), end
    # A script on f(w) is one on its gradient, while the square of (w - y)^2 is differentiated.
    is_outer = last.is_bracket and (is_value or [part.kind for part in last.sup] != ["number"])
    inside = (*row[at + 1 : end - 1], replace(last, sup=())) if is_outer else row[at + 1 : end]
    # In a gradient in w at w_t, the letter names the argument, and w_t is the point.
    named = [part for each in all_rows(inside) for part in each if part.text == letter]
    is_at_member = is_value and bool(named) and all(part.sub or is_upper_index(part.sup) for part in named)
    if is_at_member and not order and len(last.parts[0]) == 1 and named == [*last.parts[0]]:
        atom = replace(atom, sub=())
    if letter and "_" not in letter and not order and not is_at_member and reach.mentions(inside, letter):
        body = operands.anything(inside)
        if is_value and body.kind not in ("operator", "call"):
            body = operands.applied(rest[0], bare(last))
        node = (
            verbatim((atom, *inside))
            if _may_be_partial(body, letter) or _is_round(body, letter)
            else _at_itself("gradient", body, letter)
        )
    elif is_value and not atom.sub and order in ([], ["2"]) and (function := operands.function(rest[0])):
        arguments = [operands.anything(argument) for argument in split(last.parts[0], ",", ";")]
        node = tree.apply(tree.operator("hessian" if order else "gradient", function), *arguments)
    else:
        node = verbatim((atom, *inside))
    if is_outer and last.sub:
        return verbatim(row[at:end]), end  # A coordinate of a gradient is not structured.
    return operands.scripted(node, last) if is_outer else node, end


def _is_round(body: Node, letter: str) -> bool:
    """The t below the gradient of f_t(x_t) is an index, as it is everywhere else in it."""
    plain = body.replace_outermost(lambda part: tree.number(0) if part.kind == "indexed" else None)
    return letter in ROUNDS and letter not in plain.names()


def _is_factor(scope: Usage, function: Atom) -> bool:
    """Whether its gradient multiplies a letter somewhere, and the scope never shows it at a point."""
    return scope.is_lenient and family(function) in scope.slopes and family(function) not in scope.pointed


def _is_number(operands: "Operands", fraction: Atom) -> bool:
    """Whether d counts dimensions in this scope, so that d n / (d k) may be a plain quotient."""
    above = fraction.parts[0]
    is_of_function = len(above) == 3 and above[1].kind == "name" and above[2].text == "( )"
    is_of_function = is_of_function and not holds(above[2].parts[0], known.SIGNS)
    return len(above) > 1 and "d" in operands.usage.bare and not is_of_function
