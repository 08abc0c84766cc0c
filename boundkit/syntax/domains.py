"""Sets and the domains of binders: which letters a domain binds, and what membership says of a number."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from boundkit.syntax import tree
from boundkit.syntax.ellipses import DOTS, listed_set, without_dots
from boundkit.syntax.names import ORDERS, Spelling
from boundkit.syntax.symbols import base_of, flat_name, is_symbol
from boundkit.syntax.tree import Node

INFINITY = Node("infinity")
_LOWEST = Node("negate", (INFINITY,))
INTERVALS = ("[]", "[)", "(]", "()")
_SIGNS = ("<", "<=", ">", ">=", "!=")
_LAWS = {
    **dict.fromkeys(["N", "N_cal", "Normal", "Gaussian"], ("normal", (2,))),
    **dict.fromkeys(["Bernoulli", "Bern", "Ber"], ("bernoulli", (1,))),
    **dict.fromkeys(["Binomial", "Binom", "Bin"], ("binomial", (2,))),
    **dict.fromkeys(["Uniform", "Unif", "U", "U_cal"], ("uniform", (1, 2))),
    **dict.fromkeys(["Exponential", "Exp"], ("exponential", (1,))),
    **dict.fromkeys(["Poisson", "Pois", "Poi"], ("poisson", (1,))),
}


def is_law(function: str) -> bool:
    return function in _LAWS


def as_law(node: Node) -> Node:
    """Where a distribution is expected, N(0, 1) is the normal one."""
    if node.kind != "apply" or node.args[0].kind != "name" or node.args[0].text not in _LAWS:
        return node
    law, arities = _LAWS[node.args[0].text]
    return tree.operator(law, *node.args[1:]) if len(node.args) - 1 in arities else node


def similar(left: Node, right: Node) -> Node:
    """X ~ N(0, 1) and S ~ D^n are draws, while a_n ~ n^2 compares two rates."""
    head = right.args[0] if right.kind in ("apply", "power") else right
    if (law := as_law(right)) is not right:
        return Node("draw", (left, law))
    letter = Spelling.of(base_of(head).text).base
    is_distribution = head.kind == "unread" or (is_symbol(head) and (len(letter) > 1 or letter.isupper()))
    if is_distribution and (is_symbol(left) or left.kind == "tuple"):
        return Node("draw", (left, right))
    return tree.relation(left, "approx", right)


def membership(element: Node, container: Node) -> Node:
    """f in O(n) states an order of growth."""
    if container.kind == "call" and container.text in ORDERS:
        return tree.relation(element, "=", container)
    return Node("member", (element, container))


def distributed(items: Sequence[Node], has_values: bool = False) -> list[Node]:
    """A list in which a, b > 0 speaks of both names, and t = 1, ..., T of one.

    With `has_values`, as in a condition, so does x = 1, 2, 3.
    """
    read: list[Node] = []
    waiting: list[Node] = []
    for item in _with_values(list(items), has_values):
        if not item.is_statement:
            waiting.append(item)
            continue
        is_single = item.kind in ("relation", "member", "draw") and _is_subject(item.args[0])
        # In "x_i, i = 1, ..., n" the range is that of the index.
        is_single = is_single and not any(item.args[0] in subject.args[1:] for subject in waiting)
        if waiting and is_single and all(subject == DOTS or _is_subject(subject) for subject in waiting):
            read += [_said_of(run, item) for run in without_dots([*waiting, item.args[0]], "forall")]
        else:
            read += [*waiting, item]
        waiting = []
    return read + waiting


def _is_subject(node: Node) -> bool:
    """A symbol, a size, or a function's value."""
    return is_symbol(node) or node.kind == "apply" or node.text in ("abs", "norm")


def _said_of(subject: Node, statement: Node) -> Node:
    if subject.kind != "bind":
        return replace(statement, args=(subject, *statement.args[1:]))
    (letter,), taken = subject.letters, {*statement.names(), *subject.names()}
    fresh = tree.fresh_letter(letter, taken)
    _, first, last = subject.domain[0].args
    member = subject.args[0].substitute({letter: tree.name(fresh)})
    return tree.summation(_said_of(member, statement), fresh, first, last, "forall")


def _with_values(items: list[Node], has_values: bool) -> Iterator[Node]:
    while items:
        item = items.pop(0)
        if item.kind == "relation" and item.text == "=" and item.args[0].kind == "name":
            count = next((n for n, later in enumerate(items) if later.is_statement), len(items))
            values = items[:count]
            are_subjects = count < len(items) and all(map(is_symbol, values))
            if DOTS in values:
                values = values[: values.index(DOTS) + 2]
            if DOTS in values or (has_values and values and not are_subjects):
                del items[: len(values)]
                item = Node("member", (item.args[0], listed_set([item.args[1], *values])), place=item.place)
        yield item


def letter_of(symbol: Node) -> str | None:
    """The name under which a binder binds a symbol: that of x_1 is x_1."""
    return flat_name(symbol) if is_symbol(symbol) else None


def subjects_of(clause: Node) -> list[Node]:
    """The symbols that a clause gives a range: x in x > 0, 0 < x < 1 and (x, y) in S. Others have none."""
    if clause.kind in ("member", "range", "draw", "at", "in", "integer", "declare"):
        return subjects_of(clause.args[0])
    if clause.kind == "tuple":
        return list(clause.args) if all(map(is_symbol, clause.args)) else []
    if is_symbol(clause):
        return [clause]
    links = clause.links()
    if not all(link.kind == "relation" and link.text in (*_SIGNS, "subseteq") for link in links):
        return []
    if len(links) > 1:
        return [link.args[1] for link in links[:-1] if is_symbol(link.args[1])]
    left, right = clause.args
    side = left if left.names() else right
    return [side] if is_symbol(side) else []


def bound_over(binder: str, body: Node, clauses: Sequence[Node]) -> Node | None:
    """The binder over the letters that its clauses introduce, or None if those cannot be told."""
    subjects: list[Node] = []
    for clause in clauses:
        found = subjects_of(clause)
        is_known = any(set(subject.names()) <= set(clause.names()) for subject in subjects)
        if clause.kind in ("relation", "and") and is_known and not _is_new(found, subjects):
            continue
        if not found and clause.kind in ("relation", "and"):
            # In ||w|| <= B, the letter is the one that the body shares.
            side = clause.links()[0].args[clause.kind == "and"]
            found = [tree.name(letter) for letter in side.names() if letter in body.names()]
            found = found if len(found) == 1 else []
        if not found and not subjects:
            return None
        subjects += [subject for subject in found if subject not in subjects]
    letters = [letter_of(subject) for subject in subjects]
    if not all(letters):
        return None
    plain = {
        s: tree.name(str(letter)) for s, letter in zip(subjects, letters, strict=True) if s.kind != "name"
    }
    domain = [_as_clause(link) for clause in clauses if clause.is_statement for link in clause.links()]
    domain += [clause for clause in clauses if clause.kind == "at"]
    if plain:
        # With x_1 bound, x_i might be it.
        families = {base_of(subject) for subject in plain}
        parts = (part for node in (body, *domain) for part in node.walk())
        others = [p for p in parts if p.kind == "indexed" and p.args[0] in families and p not in plain]
        if others and any(index.kind != "number" for p in (*others, *plain) for index in p.args[1:]):
            return None
        # And x itself holds the x_i that is bound.
        replaced = body.replace_outermost(plain.get)
        for subject, letter in plain.items():
            is_held = any(p.kind != "indexed" and subject.args[0] in p.args for p in replaced.walk())
            if is_held and (letter.text not in replaced.names() or subject.names()[1:]):
                return None
        if any(letter in replaced.names() for s in plain for letter in s.names()[1:]):
            return None
        body, *domain = (node.replace_outermost(plain.get) for node in (body, *domain))
    return tree.bind(binder, body, list(map(str, letters)), *domain)


def _is_new(found: list[Node], subjects: list[Node]) -> bool:
    """After i in [n], the clause j > i introduces j, while i > j and a_i > 0 only restrict i."""
    bases = set(map(base_of, subjects))
    return any((each.kind == "name" or base_of(each) in bases) and each not in subjects for each in found)


def _as_clause(clause: Node) -> Node:
    match clause:
        case Node("member", (Node("name") as letter, Node("set", ends, "range") as counted)) if (
            not counted.note
        ):
            return Node("range", (letter, *ends))
    return clause


def spelled_out(node: Node) -> Node:
    """Outside domains, membership of a set of numbers as the relations that it stands for."""
    if node.kind == "bind":
        return tree.with_args(node, [spelled_out(node.args[0]), *node.args[1:]])
    if node.kind == "member" and (links := _as_relations(*node.args)):
        if node.args[1].note == "or zero":
            links = [replace(link, note="or zero") if link.kind == "relation" else link for link in links]
        return tree.conjunction([replace(link, place=node.place, reason=node.reason) for link in links])
    args = list(map(spelled_out, node.args))
    if node.kind == "provided":
        return replace(node, args=(args[0], *(link for arg in args[1:] for link in arg.links())))
    return tree.with_args(node, args)


def _as_relations(element: Node, container: Node) -> list[Node]:
    if container.kind != "set":
        return []
    kind, ends = container.text, container.args
    if element.kind == "tuple":
        is_power = kind == "power" and ends[1:] == (tree.number(len(element.args)),)
        factors = ends[:1] * len(element.args) if is_power else ends if kind == "product" else ()
        if len(factors) != len(element.args):
            return []
        return [spelled_out(Node("member", pair)) for pair in zip(element.args, factors, strict=True)]
    whole = [Node("integer", (element,))]
    if kind == "list":
        return [Node("in", (element, *ends))]
    if kind == "range":
        return _between(element, "[]", *ends) + whole
    if kind in INTERVALS:
        return _between(element, kind, *ends) or [tree.relation(element, "=", element)]
    return {
        "integers": whole,
        "naturals": [*whole, tree.relation(element, ">=", tree.number(0))],
        "reals": [tree.relation(element, "=", element)],
    }.get(kind, [])


def without_doubtful_zero(node: Node) -> Node:
    """The formula as an author means it for whom N and R_+ start above 0."""

    def narrowed(part: Node) -> Node:
        if part.note != "or zero":
            return part
        if part.kind == "relation":
            return tree.relation(part.args[0], part.text[0], part.args[1])
        is_real = part.text == "[)"
        return Node("set", (tree.number(int(not is_real)), INFINITY), "()" if is_real else "range")

    return node.rewrite(narrowed)


def _between(element: Node, brackets: str, low: Node, high: Node) -> list[Node]:
    links = []
    if low != _LOWEST:
        links.append(tree.relation(low, "<=" if brackets[0] == "[" else "<", element))
    if high != INFINITY:
        links.append(tree.relation(element, "<=" if brackets[1] == "]" else "<", high))
    return links


def is_under(script: Node) -> bool:
    """Whether it may stand below a mean and bind nothing, as a symbol may, and a round such as 1 or t - 1."""
    if script.kind == "add":
        return script.args[0].kind == "name" and not any(term.names() for term in script.args[1:])
    return is_symbol(script) or script.kind == "number"
