"""Functions and their arguments: the known ones as calls and operators, and all others as applications."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from boundkit.syntax import tree
from boundkit.syntax.domains import as_law, is_law
from boundkit.syntax.ellipses import DOTS, without_dots
from boundkit.syntax.names import FUNCTIONS, GREEK, ORDERS, Spelling
from boundkit.syntax.rates import is_rate_word
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.symbols import base_of, is_symbol
from boundkit.syntax.tex.maths import events, reach
from boundkit.syntax.tex.maths.atoms import Atom, Row, holds, split
from boundkit.syntax.tex.maths.brackets import is_applied, may_be_operator
from boundkit.syntax.tex.maths.grammar import Factor, Function
from boundkit.syntax.tex.maths.letters import is_numbered
from boundkit.syntax.tex.maths.rows import bracketed, listed
from boundkit.syntax.tex.maths.scripts import family, is_upper_index, scripts_of
from boundkit.syntax.tex.maths.verbatim import verbatim
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.tree import Node
from boundkit.syntax.usage import looks_like_function

if TYPE_CHECKING:
    from boundkit.syntax.tex.maths.operands import Operands

_CALLS = {"ln": "log", "lg": "log", "arctan": "atan"}
_RATIOS = {"tan": ("sin", "cos"), "coth": ("cosh", "sinh")}
_UPRIGHT_CALLS = {
    **{name: name for name in ("erf", "erfc", "tail", "kl", "abs", "floor", "ceil", "atan")},
    "Bin": "binomial_tail",
}
_INVERSES = {"kl": "kl_inverse", "binomial_tail": "binomial_inverse"}
_ORDERS = {**{order: order for order in ORDERS}, "O_cal": "O", "o_cal": "o", "O_cal_tilde": "O_tilde"}
_OPERATORS = {
    **dict.fromkeys(["KL", "D_KL", "D_kl", "d_KL", "KL_bold", "KL_bb"], ("KL", 2)),
    **dict.fromkeys(["TV", "d_TV", "D_TV", "d_tv"], ("TV", 2)),
    **dict.fromkeys(["Cov", "cov"], ("covariance", 2)),
    **dict.fromkeys(["tr", "Tr", "trace", "Trace"], ("trace", 1)),
    r"\det": ("det", 1),
}
_FUNCTION_WORDS = known.words(
    "sgn sign relu sigmoid softmax softplus logit erf erfc rank diag poly polylog diam vol supp conv span "
    "log re im artanh arctanh arsinh arcsinh arcosh arccosh sech"
)
_TAKES_OBJECT = re.compile(r"\w (of|in|from|at|on|to)\s*$")
_PROJECTIONS = ("Pi", "proj", "Proj")
_BARS = ("|", r"\mid")


def read(operands: "Operands", row: Row, at: int) -> tuple[Factor | Function, int] | None:
    """The function that starts at `at`, if one does, and where it ends."""
    atom = row[at]
    following = row[at + 1] if at + 1 < len(row) else None
    if atom.symbol == r"\exp" and len(row) == at + 3 and row[at + 1].symbol == "-":
        # With one factor after the sign and nothing more, the reach is clear.
        return _elementary(operands, atom, bracketed(row[at + 1 :]), at + 1)
    if atom.kind == "prose" and following and following.starts_operand and _TAKES_OBJECT.search(atom.text):
        raise Refusal(f"'{atom.text.strip()}' is no factor of what follows. Name the quantity", atom.place)
    if atom.symbol in known.ELEMENTARY:
        return _elementary(operands, atom, following, at)
    if following and following.starts_operand and not following.is_bracket and _is_marked_operator(atom):
        raise reach.unclear_reach("this operator", atom.place)
    if atom.kind == "name" and following and following.text in ("( ]", "[ )"):
        return Factor(verbatim((atom, following)), atom.place), at + 2  # The measure of an interval.
    if end := _difference_end(operands, row, at):
        return Factor(verbatim(row[at:end]), atom.place), end
    if following and operands.usage.is_lenient and (value := _composition(operands, row[at : at + 2])):
        return Factor(value, atom.place), at + 2
    if following and _is_applied_bracket(atom, following):
        unread = verbatim((atom, replace(following, sup=())))
        return Factor(operands.raised(unread, following.sup), atom.place), at + 2
    if following and following.starts_operand and not following.is_bracket and _is_unary(atom):
        end = reach.term_end(row, at + 1, set())
        if end > at + 2 and (following.symbol == r"\sum" or (following.symbol and end == at + 3)):
            whole = _known_operator(operands, atom, bracketed(row[at + 1 : end]))
            if whole and (end == len(row) or following.symbol in known.ELEMENTARY):
                return Factor(whole, atom.place, True), end
        if at + 2 < end and not holds(row[at + 2 : at + 3], known.TIMES):
            raise reach.unclear_reach(atom.text, atom.place)
    is_last = not any(later.starts_operand or later.symbol in ("/", "!") for later in row[at + 2 : at + 3])
    is_operator = atom.symbol in known.OTHER_FUNCTIONS or _is_unary(atom)
    is_before_name = following and following.kind == "name" and atom.text not in ("E", "P", "P_bb")
    is_named = _is_named_function(atom) or bool(is_before_name and may_be_operator(atom, operands.usage))
    is_named |= operands.usage.is_lenient and _is_backup(atom, following)
    is_operator |= is_named
    is_bare = is_named and following and following.starts_operand and not following.is_bracket
    if is_bare and following and (not is_last or following.kind not in ("name", "command")):
        raise Refusal(f"it is unclear how far {atom.text} reaches. Put its argument in brackets", atom.place)
    if is_operator and following and following.kind in ("name", "command") and is_last:
        following = bracketed((following,))
    if not (following and following.is_bracket):
        return None
    if node := _known_call(operands, atom, following) or _known_operator(operands, atom, following):
        return Factor(operands.scripted(node, following), atom.place, True), at + 2
    is_decorated = atom.kind == "command" and (atom.text in known.ACCENTS or atom.text in known.FONTS)
    if is_operator or is_decorated or atom.kind == "prose":
        return Factor(applied(operands, atom, following), atom.place, True), at + 2
    is_part = following.text == "[ ]" and holds(following.sub, known.SIGNS)  # As in p [x]_+.
    if atom.kind != "name" or is_part or not is_applied(atom, following, operands.own, operands.usage):
        return None
    return Factor(applied(operands, atom, following), atom.place), at + 2


def _difference_end(operands: "Operands", row: Row, at: int) -> int:
    """Delta x and dB_t are increments and Delta f(x) a Laplacian, unless the letter also ends a term."""
    atom, rest = row[at], row[at + 1 : at + 3]
    if atom.text not in ("Delta", "d") or not rest or rest[0].kind != "name":
        return 0
    if atom.text == "d":
        is_process = rest[0].text[0].isupper() and [part.text for part in rest[0].sub] in (["t"], ["s"])
        acts = is_process and not rest[0].gap and not atom.has_scripts
    else:  # The Delta_i before N_i(t) is a gap.
        acts = not atom.has_scripts or looks_like_function(rest[0].text)
    is_operator = acts and family(atom) not in operands.usage.final
    return at + 2 + (len(rest) == 2 and rest[1].is_bracket) if is_operator else 0


def _is_backup(atom: Atom, following: Atom | None) -> bool:
    """A Bellman operator before a value function, as in T^* Q, is not linear as a factor would be."""
    if not following or following.kind != "name" or Spelling.of(following.text).base not in tuple("JPQUVW"):
        return False
    is_marked = any(part.text in ("*", r"\star", "pi") for part in (*atom.sub[:1], *atom.sup[:1]))
    return (atom.text == "T" and is_marked) or (atom.text == "T_cal" and (is_marked or not atom.sup))


def _is_marked_operator(atom: Atom) -> bool:
    """Such as Var or log under a hat, or a large operator that is set as a name."""
    if atom.kind == "name":
        return atom.text.partition("_")[0] == "Var" and atom.text != "Var"
    return (
        atom.kind == "command"
        and len(atom.parts[0]) == 1
        and atom.text not in (r"\frac", r"\binom", r"\sqrt")
        and (
            atom.parts[0][0].kind in ("symbol", "opaque")
            and atom.parts[0][0].symbol != known.INDICATOR
            and atom.parts[0][0].starts_operand
        )
    )


def _composition(operands: "Operands", row: Row) -> Node | None:
    """(f o g)(x) is f(g(x))."""
    bracket, point = row
    if bracket.text != "( )" or bracket.has_scripts or point.text != "( )" or point.has_scripts:
        return None
    return composed(operands, (*bracket.parts[0], point))


def composed(operands: "Operands", row: Row) -> Node | None:
    """f o g(x) is f(g(x)), where each of the letters is known as a function and none as a vector."""
    *outer, last = split(row, r"\circ")
    if not outer or len(last) != 2 or last[1].text != "( )" or last[1].has_scripts:
        return None
    usage, heads = operands.usage, [*outer, last[:1]]
    for head in heads:
        if len(head) != 1 or head[0].kind != "name" or operands.is_vector(head[0]):
            return None
        key = family(head[0])
        if not (usage.is_function(key) or key in usage.applied or looks_like_function(head[0].text)):
            return None
    inside: Row = last
    for head in reversed(outer):
        inside = (*head, bracketed(inside))
    return applied(operands, *inside)


def _is_unary(atom: Atom) -> bool:
    return _OPERATORS.get(atom.text, ("", 0))[1] == 1


def _is_applied_bracket(atom: Atom, following: Atom) -> bool:
    """(f - g)(x) and [PV](s, a) are values, since a factor x would need no bracket."""
    if atom.text not in ("( )", "[ ]") or following.text != "( )" or atom.has_scripts or following.sub:
        return False
    inside, arguments = atom.parts[0], split(following.parts[0], ",")
    if holds(inside, [r"\circ"]) or (
        len(inside) == 3 and inside[1].symbol == "*" and looks_like_function(inside[2].text)
    ):
        return True
    has_number = any([part.kind for part in term] == ["number"] for term in split(inside, *known.SIGNS))
    if has_number or holds(inside, ",") or not any(part.kind == "name" for part in inside):
        return False
    is_lone = (
        len(arguments[0]) == 1 and arguments[0][0].kind in ("name", "number") and not arguments[0][0].sup
    )
    return is_lone or (len(arguments) > 1 and not following.sup)


def is_applied_again(factor: Row, following: Row) -> bool:
    """A(S)(x) and (f - g)^2(x) are values too."""
    if not following or following[0].text != "( )" or following[0].has_scripts or not factor[-1].is_bracket:
        return False
    is_lone = [(part.kind, part.sup) for part in following[0].parts[0]] == [("name", ())]
    has_functions = any(looks_like_function(part.text) for part in factor[0].rows[0] if part.kind == "name")
    return is_lone and (factor[0].kind == "name" or has_functions)


def _is_named_function(atom: Atom) -> bool:
    """Whether an upright word is a function even with no brackets after it, as in sgn x."""
    is_word = atom.kind == "name" and atom.text.isalpha() and len(atom.text) > 1 and atom.text not in GREEK
    is_operator = atom.style == "operator" and atom.text.islower() and not is_rate_word(atom.text)
    return is_word and (is_operator or atom.text.lower() in _FUNCTION_WORDS)


def _elementary(
    operands: "Operands", atom: Atom, argument: Atom | None, at: int
) -> tuple[Factor | Function, int]:
    name = atom.text[1:]
    is_marked = is_upper_index(atom.sup) or holds(atom.sup, ["-", "+", "*", r"\star"])
    if atom.primes or (atom.sub and name != "log") or is_marked:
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
    if atom.kind != "name" or operands.usage.is_function(family(atom)):
        return None
    pieces = split(bracket.parts[0], ",", r"\|")
    subscript, power = ("".join(part.text for part in script) for script in (atom.sub, atom.sup))
    if atom.text in ("artanh", "arctanh") and not atom.has_scripts and len(pieces) == 1:
        x, one = operands.expression(pieces[0], bracket.place), tree.number(1)
        ratio = Node("divide", (Node("add", (one, x)), Node("add", (one, Node("negate", (x,))))))
        return Node("divide", (tree.call("log", ratio), tree.number(2)))
    function, extra = None, []
    if atom.text in _ORDERS and len(pieces) == 1:
        if atom.has_scripts and _ORDERS[atom.text] == "O":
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


def _known_operator(operands: "Operands", atom: Atom, bracket: Atom) -> Node | None:
    inside = bracket.parts[0]
    name, indices, power = scripts_of(atom)
    if atom.text in _PROJECTIONS and atom.sub and not power and not atom.primes and not holds(inside, ","):
        is_set = atom.text != "Pi" or len(atom.sub) > 1 or not atom.sub[0].text.islower()
        # Pi_H(2m) is the growth function of a class.
        is_count = atom.text == "Pi" and all(x.text.isdigit() or x.text in ("m", "n") for x in inside)
        if is_set and not is_count and not atom.sub[0].text.isdigit():
            return tree.operator("projection", operands.set(atom.sub), operands.anything(inside))
    name = "KL" if name == "D" and holds(inside, [r"\|"]) else name
    operator, count = _OPERATORS.get(name, ("", 0))
    if not operator or indices or (power and [part.text for part in power] != ["2"]):
        return None
    values, *conditions = split(inside, *_BARS) if operator == "covariance" else [inside]
    pieces = split(values, ",", *((r"\|", ";", *_BARS) if operator == "KL" else (r"\|",)))
    if len(pieces) != count or not all(pieces) or len(conditions) > 1:
        return None
    args = list(map(operands.anything, pieces))
    if operator in ("KL", "TV"):
        args = list(map(as_law, args))
    if conditions:
        args[-1] = Node("given", (args[-1], *events.given(operands, conditions[0])))
    return operands.raised(tree.operator(operator, *args), power)


def function(operands: "Operands", atom: Atom) -> Node | None:
    """The function that an atom names, if it has no exponent. A prime on it is a derivative."""
    if atom.symbol in known.OTHER_FUNCTIONS and not atom.has_scripts:
        return tree.name(atom.text[1:])
    if atom.kind != "name":
        return None
    primes = atom.primes + sum(part.symbol == r"\prime" for part in atom.sup)
    is_other = not primes or scripts_of(atom).name in operands.usage.named or is_rate_word(atom.text)
    if not is_other:
        atom = replace(atom, primes=0, sup=tuple(part for part in atom.sup if part.symbol != r"\prime"))
    node, power = operands.symbol(atom, is_applied=True)
    for _ in range(0 if is_other else primes):
        node = tree.operator("prime", node)
    return None if power else node


def _is_information(head: Atom, inside: Row) -> bool:
    """In I(X; Y, Z) it matters where the semicolon stands."""
    return head.kind == "name" and Spelling.of(head.text).base in ("I", "H", "MI") and holds(inside, ";")


def _renamed(operands: "Operands", head: Atom, inside: Row) -> tuple[Node, list[Row]] | None:
    """For a survey, f^{-1}(x) and p(y | x) are values of functions with names of their own."""
    sides = [split(side, ",", ";") for side in split(inside, *_BARS)]
    is_inverse = [part.text for part in head.sup] == ["-", "1"] and len(sides) == 1
    if head.kind != "name" or holds(inside, [":", r"\|", r"\cdot", *known.ALL_RELATIONS]):
        return None
    if not (is_inverse or len(sides) == 2) or not all(map(all, sides)) or _is_information(head, inside):
        return None
    node = function(operands, replace(head, sup=()) if is_inverse else head)
    if not node or not is_symbol(node):
        return None
    label = "inverse" if is_inverse else "given" + str(len(sides[0])) * (len(sides[0]) > 1)
    named = tree.name(Spelling.of(base_of(node).text).with_indices(f"_{label}"))
    rows = [row for side in sides for row in side]
    return (tree.with_args(node, [named, *node.args[1:]]) if node.args else named), rows


def applied(operands: "Operands", atom: Atom, bracket: Atom) -> Node:
    """f(x, y), and f^2(x), which is its square. So is f^T(x) its transpose."""
    is_squared = len(atom.sup) == 1 and (atom.sup[0].kind == "number" or atom.sup[0].symbol == r"\top")
    is_squared = is_squared and not (atom.kind == "name" and is_numbered(operands, atom, atom.sup))
    head = replace(atom, sup=()) if is_squared else atom
    inside = bracket.parts[0]
    if is_squared and atom.sup[0].symbol and atom.text[0].isupper() and holds(inside[1:], known.SIGNS):
        return verbatim((atom, bracket))  # U^T (x - y) may as well be a product.
    if not all(arguments := listed(inside, ";", r"\|")):
        raise Refusal("an argument is missing. Check the commas", bracket.place)
    if is_squared and atom.text == "P" and holds(inside, ","):
        return verbatim((atom, bracket))  # P^2(x, y) is the chance to get there in two steps.
    node = function(operands, head)
    if node and bracket.text == r"\{ \}" and is_law(atom.text):
        return tree.apply(node, operands.set((bracket,)))  # Uniform on a set, and not between its members.
    # In p(y | x), I(X; Y) and Q(X > t), the brackets hold no list of values.
    is_listed = not holds(inside, [*_BARS, ":", *known.ALL_RELATIONS])
    is_listed &= not _is_information(atom, inside)
    if operands.usage.is_lenient and (renamed := _renamed(operands, head, inside)):
        node, arguments, is_listed = *renamed, True
    if node is None or not is_listed:
        node = verbatim((head, replace(bracket, sup=(), sub=())))
    else:
        values = [
            DOTS if [a.symbol for a in row] == [r"\dots"] else operands.anything(row) for row in arguments
        ]
        try:
            node = replace(tree.apply(node, *without_dots(values, "tuple")), place=atom.place)
        except Refusal:
            node = verbatim((head, replace(bracket, sup=(), sub=())))
    if bracket.sub or bracket.primes:
        return operands.raised(verbatim((atom, replace(bracket, sup=()))), bracket.sup)
    return operands.scripted(operands.raised(node, atom.sup if is_squared else ()), bracket)
