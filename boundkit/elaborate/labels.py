"""Which subscripts and arguments are mere labels: beta_1 and beta(n) are plain variables, x_{t+1} is not."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import combinations

from boundkit.elaborate.families import (
    Family,
    Occurrence,
    family_of,
    head_of,
    indices_of,
    is_binder,
    is_derivative,
    occurrences,
    parts_of,
    subjects_of,
    unquantified,
)
from boundkit.syntax import tree
from boundkit.syntax.names import Spelling
from boundkit.syntax.rates import SIZES, is_set_apart
from boundkit.syntax.symbols import flat_name, from_flat
from boundkit.syntax.tree import Node, span_of

# A rate is one of these letters, at some sizes. Phi(t) and R(h) may have meanings of their own.
_RATES = frozenset(["alpha", "beta", "gamma", "delta", "epsilon", "eta", "lambda", "mu", "nu", "rho", "tau"])
_ARITHMETIC = frozenset(
    ["number", "name", "constant", "defined", "add", "negate", "multiply", "divide", "power", "call"]
)
_COMPARISONS = ("<", "<=", ">", ">=", "=", "!=", "lesssim", "gtrsim", "asymp")


def is_scalar(node: Node) -> bool:
    """Whether a formula is about plain numbers alone. A finite sum of an explicit formula is."""
    if is_binder(node, "sum", "product") and (span := span_of(node)):
        return all(map(is_scalar, (node.args[0], *span[1:])))
    if node.kind == "relation" and node.text not in _COMPARISONS:
        return False
    if node.kind == "name":
        return "_bold" not in node.text and "_vec" not in node.text
    return (node.kind in _ARITHMETIC or node.kind in ("relation", "in", "integer", "and")) and all(
        map(is_scalar, node.args)
    )


def with_labels_settled(
    nodes: Sequence[Node], limits: Collection[str] = (), keeps_indices: bool = False
) -> list[Node]:
    """The formulas of one scope, with a plain name for each symbol whose indices or arguments only label it.

    What depends on one of the `limits`, as x_n does while n grows, is never one variable.
    """
    nodes = _with_rates(_without_abbreviated_labels(nodes), limits)
    found = defaultdict[Family, list[Occurrence]](list)
    for occurrence in occurrences(nodes):
        if occurrence.family.places:
            found[occurrence.family.head].append(occurrence)
    declared = _declared(nodes)
    labelled = {
        family
        for family, uses in found.items()
        if all(_may_be_label(use, limits, keeps_indices or family.base in declared) for use in uses)
    }
    while True:
        flat = [_flattened(node, labelled) for node in nodes]
        letters = {use.family.base for use in occurrences(flat) if use.is_free}
        sequences = {family for family in labelled if _may_coincide(found[family], letters)}
        if not all(map(is_scalar, flat)):
            # Beside a vector x, x_1 may be its coordinate.
            sequences |= {family for family in labelled if family.base in letters}
        if not sequences:
            indexed_bases = {family.base for family in found.keys() - labelled}
            return [_unflattened(node, indexed_bases) for node in flat] if indexed_bases else flat
        labelled -= sequences


def _without_abbreviated_labels(nodes: Sequence[Node]) -> list[Node]:
    """eta_0 is no coordinate of a number eta that was defined, and R_T by itself is R_T whatever T is."""
    parts = {part for node in nodes for part in node.walk()}
    if not any(
        arg.kind == "defined" for part in parts if part.kind in ("indexed", "apply") for arg in part.args
    ):
        return list(nodes)
    declared = {
        letter
        for node, _ in unquantified(nodes)
        if not is_scalar(node)
        for letter in node.args[0].names()
        if node.kind in ("declare", "member")
    }
    members = defaultdict[str, set[Node]](set)
    for part in parts:
        if part.kind in ("indexed", "apply"):
            members[part.args[0].text].add(part)

    def plain(part: Node) -> Node:
        if part.kind not in ("indexed", "apply"):
            return part
        head, *rest = part.args
        is_number = head.kind == "defined" and is_scalar(head) and declared.isdisjoint(head.names())
        if len(members[head.text]) == 1 and (part.kind == "indexed" or {arg.text for arg in rest} <= SIZES):
            if part.kind == "apply" and is_number:
                return tree.apply(tree.name(head.text), *rest) if is_set_apart(part, nodes) else head
            if head.text not in declared and (part.kind == "indexed" or is_rate_letter(head.text)):
                rest = [
                    tree.name(arg.text) if arg.kind == "defined" and arg.text.isalnum() else arg
                    for arg in rest
                ]
        if is_number and part.kind == "indexed":
            head = tree.name(head.text)
        return tree.with_args(part, [head, *rest])

    return [node.rewrite(plain) for node in nodes]


def is_rate_letter(name: str) -> bool:
    return Spelling.of(name).base in _RATES


def _declared(nodes: Sequence[Node]) -> set[str]:
    """The subjects of phrases and draws, and what varies with them, as the mu of X_i ~ N(mu_i, 1) does."""
    phrases = (statement for statement, _ in unquantified(nodes) if statement.kind in ("declare", "draw"))
    found = set[str]()
    for phrase in phrases:
        subjects = subjects_of(phrase)
        letters = {letter for each in subjects for index in indices_of(each) for letter in index.names()}
        found.update(family.base for family in map(family_of, subjects) if family)
        found.update(
            use.family.base
            for use in occurrences(phrase.args[1:])
            if any(letters.intersection(part.names()) for part in parts_of(use.node))
        )
    return found


def _may_be_label(use: Occurrence, limits: Collection[str], is_sequence: bool) -> bool:
    head = head_of(use.node)
    if flat_name(head) is None or not use.bound.isdisjoint(head.names()):
        return False
    letters = head.names()[1:]
    return not (letters and is_sequence) and not any(letter in limits for letter in letters)


def _may_coincide(uses: Sequence[Occurrence], letters: set[str]) -> bool:
    """Whether something is said of an index that could make two members equal, as i = j does x_i and x_j."""
    if letters.isdisjoint(index.text for use in uses for index in indices_of(use.node)):
        return False
    for first, second in combinations({indices_of(use.node) for use in uses}, 2):
        differences = [(a, b) for a, b in zip(first, second, strict=True) if a != b]
        if any(a.kind == b.kind == "number" for a, b in differences):
            continue
        if any(index.text in letters for pair in differences for index in pair):
            return True
    return False


def _flattened(node: Node, labelled: set[Family]) -> Node:
    def flatten(part: Node) -> Node | None:
        if part.kind == "indexed" and family_of(part) in labelled:
            return Node("name", text=flat_name(part) or "", place=part.place)
        return None

    return node.replace_outermost(flatten) if labelled else node


def _unflattened(node: Node, bases: set[str]) -> Node:
    """The catalogue and SymPy write beta_1 as one name. Beside a sequence beta, it is a member of that."""
    members = {name: symbol for name in node.names() if (symbol := from_flat(name)).args}
    return node.substitute({name: symbol for name, symbol in members.items() if symbol.args[0].text in bases})


def _with_rates(nodes: Sequence[Node], limits: Collection[str]) -> list[Node]:
    """With beta for beta(n), if that is its only argument and nothing declares it a function."""
    uses = list(occurrences(nodes))
    applied = defaultdict[Node, list[Occurrence]](list)
    for use in uses:
        if use.family.arguments:
            applied[head_of(use.node)].append(use)
    if not applied:
        return list(nodes)
    plain, declared = {use.node for use in uses if not use.family.arguments}, _declared(nodes)
    rates = {}
    for head, (first, *others) in applied.items():
        letters = {argument.text if argument.kind == "name" else "" for argument in first.node.args[1:]}
        is_fixed = all(
            use.node == first.node and use.bound.isdisjoint(use.node.names()) for use in (first, *others)
        )
        is_rate = is_rate_letter(first.family.base) or head in plain
        is_rate &= not (head in plain and is_set_apart(first.node, nodes))
        is_function = first.family.base in declared or is_derivative(first.node.args[0])
        if is_fixed and is_rate and letters <= SIZES.difference(limits) and not is_function:
            rates[first.node] = head
    return [node.replace_outermost(rates.get) for node in nodes]
