"""Functions and their arguments: the known ones as calls, and all others as opaque terms."""

from dataclasses import replace
from typing import TYPE_CHECKING

from boundkit.syntax import tree
from boundkit.syntax.names import FUNCTIONS, ORDERS
from boundkit.syntax.opaque import application, indicator
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.tex.maths.atoms import Atom, Row, holds, split
from boundkit.syntax.tex.maths.grammar import Factor, Function
from boundkit.syntax.tex.maths.symbols import bare, is_applied, name_and_power, plain_name
from boundkit.syntax.tex.maths.verbatim import verbatim
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.tree import Node

if TYPE_CHECKING:
    from boundkit.syntax.tex.maths.operands import Operands

_CALLS = {"ln": "log", "lg": "log", "arctan": "atan"}
_RATIOS = {"tan": ("sin", "cos"), "coth": ("cosh", "sinh")}
_UPRIGHT_CALLS = {
    **{name: name for name in ("erf", "erfc", "tail", "kl", "abs", "floor", "ceil", "atan")},
    "Bin": "binomial_tail",
}
_INVERSES = {"kl": "kl_inverse", "binomial_tail": "binomial_inverse"}
_ORDERS = {**{order: order for order in ORDERS}, "O_cal": "O", "o_cal": "o"}
_NONNEGATIVE = known.words("KL D_KL D_kl d_KL Var var V_bb Var_bold TV d_TV D_TV")


def is_label(script: Row) -> bool:
    """A superscript that is no exponent: x^{(t)}, R^{\\mathrm{emp}}, A^\\dagger, V^\\pi."""
    if len(script) != 1:
        return False
    only = script[0]
    if only.text == "( )":
        inside = only.parts[0]
        is_shift = len(inside) == 3 and inside[0].kind == "name" and inside[1].symbol in known.SIGNS
        return len(inside) == 1 or is_shift or holds(inside, ",")
    if only.kind == "name" and only.text.partition("_")[0] == "pi":
        return True
    is_word = only.kind == "prose" or (only.kind == "name" and only.style == "word" and len(only.text) > 1)
    return is_word or only.symbol in ("+", "-", r"\dagger", r"\perp", r"\circ")


def read(operands: "Operands", row: Row, at: int) -> tuple[Factor | Function, int] | None:
    """The function that starts at `at`, if one does, and where it ends."""
    atom = row[at]
    following = row[at + 1] if at + 1 < len(row) else None
    if atom.symbol == r"\exp" and len(row) == at + 3 and row[at + 1].symbol == "-":
        # With one factor after the sign and nothing more, the reach is clear.
        rest = Atom("fence", "( )", atom.place, parts=(row[at + 1 :],))
        return _elementary(operands, atom, rest, at + 1)
    if atom.symbol in known.ELEMENTARY:
        return _elementary(operands, atom, following, at)
    is_last = not any(later.starts_operand or later.symbol in ("/", "!") for later in row[at + 2 : at + 3])
    if atom.symbol in known.OTHER_FUNCTIONS and following and following.kind == "name" and is_last:
        following = Atom("fence", "( )", following.place, parts=((following,),))
    if not (following and following.is_bracket):
        return None
    is_decorated = atom.kind == "command" and (atom.text in known.ACCENTS or atom.text in known.FONTS)
    if atom.symbol in known.OTHER_FUNCTIONS or is_decorated or atom.kind == "prose":
        return Factor(_application(operands, atom, following), atom.place, True), at + 2
    if atom.kind != "name":
        return None
    if call := _known_call(operands, atom, following):
        return Factor(operands.scripted(call, following), atom.place, True), at + 2
    if not is_applied(atom, following, operands.usage):
        return None
    return Factor(_application(operands, atom, following), atom.place), at + 2


def _elementary(
    operands: "Operands", atom: Atom, argument: Atom | None, at: int
) -> tuple[Factor | Function, int]:
    name = atom.text[1:]
    if (
        atom.primes
        or (atom.sub and name != "log")
        or is_label(atom.sup)
        or holds(atom.sup, ["-", "*", r"\star"])
    ):
        raise Refusal(
            f"this script on {atom.text} may mean an inverse, an iterate or a power. Write that out",
            atom.place,
        )
    base = [operands.expression(atom.sub, atom.place)] if atom.sub else [tree.number(2)] * (name == "lg")

    def apply(value: Node) -> Node:
        if name in _RATIOS:
            called = Node("divide", tuple(tree.call(part, value) for part in _RATIOS[name]))
        else:
            called = tree.call(_CALLS.get(name, name), value, *base)
        return operands.raised(called, atom.sup)

    if not argument or not (argument.is_bracket or argument.kind == "group"):
        return Function(atom, apply), at + 1
    if argument.has_scripts:
        raise Refusal(
            f"{atom.text}(x)^p may be ({atom.text} x)^p or {atom.text}(x^p). Write one of these", atom.place
        )
    return Factor(apply(operands.expression(argument.parts[0], argument.place)), atom.place, True), at + 2


def _known_call(operands: "Operands", atom: Atom, bracket: Atom) -> Node | None:
    pieces = split(bracket.parts[0], ",", r"\|")
    subscript, power = ("".join(part.text for part in script) for script in (atom.sub, atom.sup))
    function, extra = None, []
    if atom.text.removesuffix("_tilde") in _ORDERS and len(pieces) == 1:
        if "tilde" in atom.text or (atom.has_scripts and _ORDERS[atom.text] == "O"):
            raise Refusal(
                "this order of growth hides more than a constant. Write out what it hides", atom.place
            )
        function = None if atom.has_scripts else _ORDERS[atom.text]
    elif atom.text == "W" and not power and (subscript == "-1" or (atom.style and subscript in ("", "0"))):
        function, extra = "lambertw", [tree.number(-1)] * (subscript == "-1")
    elif atom.style and atom.text in _UPRIGHT_CALLS and not atom.sub and not atom.primes:
        function = _UPRIGHT_CALLS[atom.text]
        function = _INVERSES.get(function) if power == "-1" else None if power else function
    if function is None or len(pieces) != FUNCTIONS[function][0]:
        return None
    return tree.call(function, *(operands.expression(piece, bracket.place) for piece in pieces), *extra)


def _application(operands: "Operands", atom: Atom, bracket: Atom) -> Node:
    name, power = name_and_power(atom) if atom.kind == "name" else (None, atom.sup)
    is_squared = len(power) == 1 and power[0].kind == "number"
    head = tree.name(name) if name and (is_squared or not power) else None
    function = head or verbatim((replace(atom, sup=()) if is_squared else atom,))
    inside = bracket.parts[0]
    if not all(arguments := split(inside, ",")):
        raise Refusal("an argument is missing. Check the commas", bracket.place)
    if plain_name(bare(atom)) == "I" and holds(inside, known.ALL_RELATIONS) and not atom.has_scripts:
        node = indicator(operands.inner(inside))
    else:
        node = replace(application(function, *map(operands.inner, arguments)), place=atom.place)
        is_divergence = atom.text == "D" and holds(inside, [r"\|"])
        is_covariance = len(arguments) > 1 and atom.text[0] in "Vv"
        if is_divergence or ({name, atom.text} & _NONNEGATIVE and not is_covariance):
            node = replace(node, note="nonnegative")
        elif atom.text == "P" and holds(inside, known.ALL_RELATIONS) and not power:
            node = replace(node, note="probability")
        elif bracket.text != "( )":
            node = replace(node, text=node.text.replace("(", "[").replace(")", "]"), note="")
    return operands.scripted(operands.raised(node, power if is_squared else ()), bracket)
