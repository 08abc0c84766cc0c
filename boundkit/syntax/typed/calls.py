"""What a typed name before brackets stands for: a known function, a binder, an operator or a value."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from boundkit.syntax import tree
from boundkit.syntax.domains import as_law, bound_over, distributed, is_under
from boundkit.syntax.ellipses import DOTS, without_dots
from boundkit.syntax.names import FUNCTIONS, SPELLINGS
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.symbols import LOWER, PLACEHOLDER, flat_name, from_flat, is_symbol, with_indices
from boundkit.syntax.tree import Node

# The least and the most arguments of each operator.
_OPERATORS = {
    **dict.fromkeys(["transpose", "trace", "det", "indicator", "cardinality", "complement"], (1, 1)),
    **dict.fromkeys(["gradient", "hessian"], (1, 1)),
    **dict.fromkeys(["projection", "covariance", "KL", "TV", "difference"], (2, 2)),
    **dict.fromkeys(["union", "intersection"], (2, 100)),
    "norm": (1, 2),
    "inner": (2, 3),
}
_SPELLINGS = {
    **SPELLINGS,
    "Sum": "sum",
    "Product": "product",
    "Integral": "integral",
    "Derivative": "derivative",
    "tr": "trace",
    "Cov": "covariance",
    "card": "cardinality",
    "grad": "gradient",
    "dot": "inner",
}
_MEANS = {"E": "expectation", "Pr": "probability", "P": "probability", "Var": "variance"}
_NUMBERS = {"R": "reals", "Z": "integers", "N": "naturals"}
_NUMBERS |= {name: name for name in _NUMBERS.values()}
_NORMS = {"F": "frobenius", "op": "operator", **{name: name for name in tree.NORMS}}
_SIDES = {"above": "+", "below": "-"}
# These are read whole, although they have the form of a letter with a subscript.
NAMES = frozenset(name for name in FUNCTIONS if "_" in name)


@dataclass(frozen=True)
class Arguments:
    """A list between brackets, with the `domain` after its "for" and the `conditions` after its bar."""

    items: tuple[Node, ...]
    domain: tuple[Node, ...] = ()
    conditions: tuple[Node, ...] = ()
    has_last_comma: bool = False


def as_set(node: Node) -> Node:
    """Where a set is expected, (a, b) is an interval and R^d a space."""
    if node.kind == "name" and node.text in _NUMBERS:
        return Node("set", text=_NUMBERS[node.text], note="or zero" if node.text == "N" else "")
    if node.kind == "tuple" and len(node.args) == 2:
        return Node("set", node.args, "()")
    if node.kind == "multiply":
        return Node("set", tuple(map(as_set, node.args)), "product")
    is_power = node.kind == "power" or (node.kind == "indexed" and node.text == "^^")
    if is_power and (base := as_set(node.args[0])).kind == "set":
        sizes = node.args[1].args if node.args[1].kind in ("tuple", "multiply") else node.args[1:]
        return Node("set", (base, *sizes), "power")
    return node


def bound(binder: str, body: Node, domain: Sequence[Node], place: int) -> Node:
    clauses = [_as_point(clause) for clause in domain]
    if binder in ("derivative", "gradient"):
        clauses = [Node("at", (clause, clause)) if clause.kind == "name" else clause for clause in clauses]
    is_approached = binder in ("derivative", "gradient", "limit", "limsup", "liminf")
    node = bound_over(binder, body, clauses) if is_approached == (clauses[0].kind == "at") else None
    if node is None:
        raise Refusal(f"it is unclear what {binder} runs over. Write {binder}(term for x: condition)", place)
    return replace(node, place=place)


def _as_point(clause: Node) -> Node:
    """x -> 0, or x -> above(0) from one side."""
    if (clause.kind, clause.text) != ("relation", "to"):
        return clause
    letter, point = clause.args
    side = _SIDES.get(point.args[0].text, "") if point.kind == "apply" else ""
    return Node("at", (letter, point.args[1] if side else point), side)


def _spelled(function: Node) -> str:
    if function.kind == "constant":
        return "E" if function.note == "capital" else function.text
    return flat_name(function) or ""


def call(function: Node, arguments: Arguments) -> Node:
    written, items, place = _spelled(function), arguments.items, function.place
    name = _SPELLINGS.get(written, written)
    if name.endswith("_") and name[:-1] in _MEANS:
        return Node("indexed", (tree.name(name[:-1]), *distributed(items)), LOWER * len(items), place)
    if name.endswith("_"):
        return replace(with_indices(from_flat(name[:-1]), items, LOWER), place=place)
    head = _spelled(function.args[0]) if function.kind == "indexed" else name
    if head in _MEANS and (head != "P" or items[0].is_statement) and (len(items) == 1 or head != "E"):
        return mean(function, arguments)
    if name in tree.BINDERS and (node := _binder(name, arguments, place)):
        return node
    if arguments.domain or (arguments.conditions and name != "covariance"):
        raise Refusal(f"{written or 'this'} takes a plain list of arguments", place)
    if name in _OPERATORS:
        return _operator(name, arguments, place)
    if name in ("cases", "matrix"):
        return _table(name, items, place)
    if any(item.is_statement for item in items):
        raise Refusal(f"{written} takes numbers, and not a relation", place)
    if name in FUNCTIONS:
        items = tuple(without_dots(items, name)) if name in ("min", "max") else items
        if DOTS in arguments.items and len(items) == 1:
            return items[0]
        _count(written, items, *FUNCTIONS[name], place)
        return tree.call(name, *items)
    if not is_symbol(function) and function.kind not in ("constant", "operator"):
        raise Refusal("an operator is missing before '('. Write 2*x for a product", place)
    return replace(tree.apply(function, *without_dots(items, "tuple")), place=place)


def _count(written: str, items: Sequence[Node], least: int, most: int | None, place: int) -> None:
    if not least <= len(items) <= (most or len(items)):
        wanted = f"{least}" if least == most else f"{least} or {most if most == least + 1 else 'more'}"
        raise Refusal(f"{written} takes {wanted} argument{'' if wanted == '1' else 's'}", place)


def _binder(name: str, arguments: Arguments, place: int) -> Node | None:
    body, *others = arguments.items
    if arguments.domain and not others:
        return bound(name, body, arguments.domain, place)
    match others:
        case [Node("tuple", (Node("name") as index, first, last))]:
            return replace(tree.summation(body, index.text, first, last, name), place=place)
        case [Node("name")] if name in ("derivative", "gradient"):
            return bound(name, body, others, place)
        case [clause, *_] if clause.is_statement and name not in _OPERATORS:
            return bound(name, body, distributed(others), place)
    if name in FUNCTIONS or name in _OPERATORS:
        return None
    raise Refusal(f"write {name}(term, (index, first, last)), or {name}(term for index in set)", place)


def _operator(name: str, arguments: Arguments, place: int) -> Node:
    items = list(arguments.items)
    _count(name, items, *_OPERATORS[name], place)
    if arguments.conditions:
        items[-1] = Node("given", (items[-1], *arguments.conditions))
    if name in ("KL", "TV"):
        items = list(map(as_law, items))
    if name == "norm":
        items[1:] = [Node("constant", text=_NORMS[i.text]) if i.text in _NORMS else i for i in items[1:]]
        items[0] = PLACEHOLDER if items[0] == tree.name("dot") else items[0]
    if name in ("projection", "cardinality"):
        items[0] = items[0] if items[0].kind == "name" else as_set(items[0])
    return replace(tree.operator(name, *items), place=place)


def _table(name: str, items: tuple[Node, ...], place: int) -> Node:
    if name == "cases":
        if len(items) < 2 or any(item.is_statement != bool(n % 2) for n, item in enumerate(items)):
            raise Refusal("write cases(value, condition, value, condition, ..., value otherwise)", place)
        return Node("cases", items, place=place)
    if any(row.kind != "tuple" for row in items) or len({len(row.args) for row in items}) > 1:
        raise Refusal("write a matrix by its rows, as in matrix((a, b), (c, d))", place)
    return Node("matrix", items, place=place)


def mean(operator: Node, arguments: Arguments) -> Node:
    """E[X | Y], Pr[A], Var(X), E_sigma[...] and E_(z ~ D)[...]."""
    head, *scripts = operator.args if operator.kind == "indexed" else (operator,)
    binder, items = _MEANS.get(_spelled(head)), arguments.items
    is_event = binder == "probability"
    items = tuple(tree.name("E") if is_event and item.note == "capital" else item for item in items)
    is_named = is_event and all(is_symbol(item) or item.kind in ("operator", "bind") for item in items)
    is_fit = all(item.is_statement == is_event for item in items) or is_named
    if not binder or not is_fit or arguments.domain or (len(items) > 1 and not is_event):
        raise Refusal(
            "write an expectation as E[X], a probability as Pr[X > t], and a product as a*(b)", operator.place
        )
    body = tree.conjunction(items)
    body = (
        Node("given", (body, *without_dots(arguments.conditions, "tuple"))) if arguments.conditions else body
    )
    scripts = [Node("draw", script.args) if script.text == "approx" else script for script in scripts]
    if scripts and all(script.kind == "draw" for script in scripts):
        return bound(binder, body, scripts, operator.place)
    if not all(map(is_under, scripts)):
        raise Refusal("write the draws under a mean as in E_(z ~ D)[f(z)]", operator.place)
    return tree.bind(binder, body, (), *(Node("under", (script,)) for script in scripts))
