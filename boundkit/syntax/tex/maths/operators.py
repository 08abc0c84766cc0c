"""Operators that bind a letter or take an event: sums, products, suprema, expectations, probabilities."""

from dataclasses import replace
from typing import TYPE_CHECKING

from boundkit.syntax import tree
from boundkit.syntax.ellipses import without_dots
from boundkit.syntax.names import Spelling
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.symbols import base_of, is_symbol
from boundkit.syntax.tex.maths import events, reach
from boundkit.syntax.tex.maths.atoms import Atom, Row, all_rows, holds, split
from boundkit.syntax.tex.maths.brackets import may_be_operator
from boundkit.syntax.tex.maths.clauses import MEANS, VARIANCE
from boundkit.syntax.tex.maths.grammar import Factor
from boundkit.syntax.tex.maths.limits import BINDERS, COUNTING, over_scripts
from boundkit.syntax.tex.maths.rows import listed
from boundkit.syntax.tex.maths.scripts import bare, family
from boundkit.syntax.tex.maths.verbatim import verbatim
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.tree import Node
from boundkit.syntax.usage import family_of_symbol

if TYPE_CHECKING:
    from boundkit.syntax.tex.maths.operands import Operands

_LOGIC = known.ALL_RELATIONS | {r"\cup", r"\cap", r"\bigcup", r"\bigcap", r"\exists", r"\forall", r"\neg"}
_LAWS = ("Q", "Q_bb", "D", "D_cal", "P_cal")
_INTEGRANDS = ("f", "g", "h", "ell")
_VARIANCES = ("Var", "var", "V_bb", "Var_bold", "Var_bb")


def read(operands: "Operands", row: Row, at: int) -> tuple[Factor, int] | None:
    """The operator that starts at `at` with all that it acts on, if one does, and where it ends."""
    atom = _as_operator(operands, row, at)
    if atom.symbol not in BINDERS and atom.symbol != known.INDICATOR:
        return None
    bracket = row[at + 1] if at + 1 < len(row) and row[at + 1].is_bracket else None
    if atom.symbol == known.INDICATOR:
        return _indicator(operands, atom, bracket, at)
    if atom.symbol == known.PROBABILITY and not bracket:
        raise Refusal(f"{atom.text} has no event. Put one in brackets after it", atom.place)
    end = at + 2
    if bracket and (atom.symbol in (known.PROBABILITY, VARIANCE) or _is_whole_argument(atom, row, at + 1)):
        node = operands.scripted(_mean(operands, atom, bracket), bracket)
        if node.kind == "power" and atom.symbol == known.EXPECTATION:
            node = replace(node, note="on brackets")
    elif (
        atom.symbol in known.EXTREMES
        and bracket
        and not atom.has_scripts
        and (node_ := _extreme(operands, atom, bracket))
    ):
        node = operands.scripted(node_, bracket)
    else:
        node, end = _large(operands, (*row[:at], atom, *row[at + 1 :]), at)
    return Factor(node, atom.place, True), end


def _as_operator(operands: "Operands", row: Row, at: int) -> Atom:
    """E, P, I, 1 and Var are operators by what follows them."""
    atom, following = row[at], row[at + 1] if at + 1 < len(row) else None
    inside = following.parts[0] if following and following.is_bracket else ()
    has_event = holds(split(inside, *known.CONDITIONAL)[0], _LOGIC) and not holds(inside, ";")
    symbol = ""
    if atom.symbol in MEANS and atom.style in operands.second_fonts:
        law = Atom("name", "P" + atom.style[1:], atom.place)  # It is under a law of its own.
        return replace(atom, sub=(law, Atom("symbol", ",", atom.place), *atom.sub) if atom.sub else (law,))
    if (atom.kind, atom.text) == ("number", "1"):
        symbol = known.INDICATOR * bool(atom.sub or has_event)
    elif atom.kind != "name" or not following:
        return atom
    elif atom.text in ("E", "P") and holds(atom.sub, [r"\sim"]):
        symbol = known.EXPECTATION if atom.text == "E" else known.PROBABILITY
    elif (
        atom.text in ("E", "E_bb")
        and (following.text == "[ ]" or family(atom) not in operands.usage.bare | operands.usage.functions)
        and inside + atom.sub
    ):
        symbol = known.EXPECTATION * bool(inside or (atom.sub and following.starts_operand))
    elif atom.text == "E" and following.symbol in (known.INDICATOR, r"\int", r"\sum", r"\sup", r"\max"):
        symbol = known.EXPECTATION * (family(atom) not in operands.usage.final)
    elif atom.text == "E" and following.kind in ("name", "fence") and may_be_operator(atom, operands.usage):
        symbol = known.EXPECTATION
    elif (
        atom.text in ("P", "P_bb") and following.text in _INTEGRANDS and may_be_operator(atom, operands.usage)
    ):
        # P f and P_n f are means.
        return replace(atom, kind="symbol", text=known.EXPECTATION, sub=(atom,), sup=(), primes=0)
    elif atom.text == "E":
        # Where E also counts something, only the usual letters of random variables make it a mean.
        first = following.parts[0][:1] if following.kind == "fence" else (following,)
        is_random = any(part.text in ("X", "Y", "Z") for part in first)
        symbol = known.EXPECTATION * (is_random and not operands.usage.is_function("E"))
    elif atom.text == "P":
        is_event = (
            len(inside) == 1 and inside[0].kind == "name" and operands.usage.is_event(family(inside[0]))
        )
        is_event |= (
            operands.usage.is_lenient and operands.usage.has_italic_probability and _names_event(inside)
        )
        symbol = known.PROBABILITY * (has_event or is_event)
    elif atom.text in _LAWS and has_event and not atom.sub and not atom.primes:
        # Q^n(X > t) is the probability under Q^n.
        return replace(atom, kind="symbol", text=known.PROBABILITY, sub=(bare(atom),))
    elif atom.text == "I" and not atom.has_scripts:
        symbol = known.INDICATOR * (has_event and not holds(inside, known.CONDITIONAL))
    elif (
        atom.text in _VARIANCES
        and following.starts_operand
        and not holds(split(inside, *known.CONDITIONAL)[0], ",")
    ):
        symbol = VARIANCE
    return replace(atom, kind="symbol", text=symbol) if symbol else atom


def _names_event(row: Row) -> bool:
    """A, or A | B."""
    first = split(row, *known.CONDITIONAL)[0]
    return len(first) == 1 and Spelling.of(first[0].text).base in events.LETTERS


def _indicator(operands: "Operands", atom: Atom, bracket: Atom | None, at: int) -> tuple[Factor, int]:
    if atom.sub and not _is_dimension(atom.sub) and not atom.primes:
        rows = atom.sub[0].parts[0] if len(atom.sub) == 1 and atom.sub[0].is_bracket else atom.sub
        event = _event(operands, rows)
        if bracket and not (event and event.is_statement):
            if event and is_symbol(event) and holds(bracket.parts[0], known.SIGNS):
                # 1_A (X - m) is a product if A is an event, and a value if it is a set of numbers.
                return Factor(verbatim((atom, bracket)), atom.place), at + 2
            # The indicator of a set, at a point.
            point = Node("member", (operands.anything(bracket.parts[0]), operands.set(atom.sub)))
            return Factor(operands.scripted(tree.operator("indicator", point), bracket), atom.place), at + 2
        if event:
            return Factor(operands.raised(tree.operator("indicator", event), atom.sup), atom.place), at + 1
    if not bracket or atom.has_scripts:
        # A vector of ones.
        return Factor(operands.unread(atom), atom.place), at + 1
    event = _event(operands, bracket.parts[0])
    node = tree.operator("indicator", event) if event else verbatim((atom, replace(bracket, sup=())))
    return Factor(operands.scripted(node, bracket), atom.place, True), at + 2


def _is_dimension(script: Row) -> bool:
    """The n of a vector of ones."""
    return len(script) == 1 and script[0].text in ("n", "d", "m")


def _event(operands: "Operands", row: Row) -> Node | None:
    """None for what is no event: P_n(f) and P(f - g) are means, and I(X; Y) is an information."""
    if not row:
        raise Refusal("these brackets are empty. Put the event in them", 0)
    event = operands.event(row)
    if event.kind == "unread":
        is_words = any(atom.kind == "prose" for atom in row)
        return event if is_words or (holds(row, _LOGIC) and not holds(row, ";")) else None
    if event.kind == "apply" and Spelling.of(base_of(event.args[0]).text or "f").base in events.LETTERS:
        return event
    if is_symbol(event):
        spelling = Spelling.of(base_of(event).text)
        is_named = spelling.is_word or spelling.base[0].isupper()
        return event if is_named or operands.usage.is_event(family_of_symbol(event)) else None
    is_operation = event.text in ("union", "intersection", "difference", "complement", "set")
    return event if event.is_statement or is_operation else None


def _is_whole_argument(atom: Atom, row: Row, at: int) -> bool:
    """E(X - a)^2 and E(X - a)(Y - b) are commonly means of the whole; E[X]^2 is a square of a mean."""
    bracket = row[at]
    if atom.symbol != known.EXPECTATION:
        return False
    if bracket.text != "( )" or len(bracket.parts[0]) == 1 or holds(bracket.parts[0], known.CONDITIONAL):
        return True
    return not bracket.has_scripts and not (at + 1 < len(row) and row[at + 1].kind in ("fence", "name"))


def _mean(operands: "Operands", atom: Atom, bracket: Atom) -> Node:
    """E[...], Pr[...] or Var[...], with any condition."""
    if not bracket.parts[0]:
        raise Refusal("these brackets are empty. Put the argument in them", bracket.place)
    inside, *conditions = _at_bar(bracket.parts[0])
    whole = (atom, replace(bracket, sup=()))
    if len(conditions) > 1 or not inside or not all(conditions) or holds(inside, ";"):
        return verbatim(whole)
    body = _event(operands, inside) if atom.symbol == known.PROBABILITY else operands.anything(inside)
    if body is None:
        return verbatim(whole)
    if conditions:
        body = Node("given", (body, *events.given(operands, conditions[0])))
    is_squared = atom.symbol != known.PROBABILITY and [power.text for power in atom.sup] == ["2"]
    node = over_scripts(operands, replace(atom, sup=()) if is_squared else atom, body)
    return operands.raised(node, atom.sup if is_squared else ()) if node else verbatim(whole)


def _at_bar(row: Row) -> list[Row]:
    return split(row, r"\mid") if holds(row, [r"\mid"]) else split(row, "|")


def _extreme(operands: "Operands", atom: Atom, bracket: Atom) -> Node | None:
    """max{a, b}, max(x_1, ..., x_n) or sup{f(x) : x > 0}."""
    inside = bracket.parts[0]
    if holds(inside, [":", *known.CONDITIONAL]):
        built = operands.set((replace(bracket, sup=()),))
        return replace(built, text=atom.text[1:]) if built.kind == "bind" else None
    if not holds(inside, ",;") or holds(inside, known.ALL_RELATIONS):
        return None
    if holds(inside, ",") and holds(inside, ";"):
        raise Refusal("these commas may be decimal points. Use one kind of separator", bracket.place)
    function = "min" if atom.text in (r"\min", r"\inf") else "max"
    options = without_dots([operands.item(part, bracket.place) for part in listed(inside, ";")], function)
    return options[0] if len(options) == 1 else tree.call(function, *options)


def _large(operands: "Operands", row: Row, at: int) -> tuple[Node, int]:
    atom = row[at]
    end, is_reaching = reach.body_end(row, at, operands.usage.is_lenient)
    inside = row[at + 1 : end]
    if at and row[at - 1].symbol in known.ELEMENTARY and holds(inside, "/"):
        raise reach.unclear_reach(row[at - 1].text, row[at - 1].place)
    if at and row[at - 1].symbol in {"/", *known.ELEMENTARY} and reach.has_free_factor(inside, atom):
        raise reach.unclear_reach(atom.text, atom.place)
    if atom.symbol == known.EXPECTATION and (
        _may_be_power_of_mean(inside, operands) or _may_be_outside(inside)
    ):
        return verbatim(row[at:end]), end
    if atom.symbol in known.EXTREMES and reach.may_end_early(inside, reach.bound_by(atom)):
        return verbatim(row[at:end]), end
    binder = BINDERS[atom.text]
    if binder in ("union", "intersection"):
        body = operands.set(inside)
    elif binder in COUNTING and atom.sup:
        body = operands.expression(inside, atom.place)
    else:
        body = operands.anything(inside)
    node = over_scripts(operands, atom, body)
    if node is None:
        return verbatim(row[at:end]), end
    if is_reaching and body.kind == "add" and Node("negate", body.args[:1]) in body.args:
        raise reach.unclear_reach(atom.text, atom.place)
    return replace(node, place=atom.place, note="reaching" if is_reaching else node.note), end


def _may_be_power_of_mean(body: Row, operands: "Operands") -> bool:
    """E(XY)^2, and E(X - a)^2 by an author who writes E(X) elsewhere."""
    if body[0].text != "( )" or (not body[0].sup and len(body) == 1):
        return False
    is_before_letter = not body[0].sup and body[1].kind == "name"
    is_sum = holds(body[0].parts[0], {*known.SIGNS, r"\sum"})
    return is_before_letter or not is_sum or operands.has_round_means


def _may_be_outside(body: Row) -> bool:
    """In E X / Y and E X \\cdot Y, a Y that may be random may stand after the mean."""
    _, *later = split(body, "/", *known.TIMES)
    return any(atom.kind == "name" and atom.text[0] in "UVWXYZ" for factor in later for atom in factor)


def second_fonts(formula: Row) -> set[str]:
    """The styles of an E or a P that the formula also has in blackboard bold."""
    styles = {atom.style for row in all_rows(formula) for atom in row if atom.symbol in MEANS}
    return {style for style in styles if style[1:] in ("_bold", "_sf") and f"{style[0]}_bb" in styles}


def has_round_means(formula: Row) -> bool:
    return any(
        atom.symbol == known.EXPECTATION
        and row[at + 1].text == "( )"
        and _is_whole_argument(atom, row, at + 1)
        for row in all_rows(formula)
        for at, atom in enumerate(row[:-1])
    )
