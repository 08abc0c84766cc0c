"""When two formulas are the same but for their spelling, and when one is an instance of another."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import count

from boundkit.elaborate.families import clauses_of, indices_of, occurrences, substituted
from boundkit.papers.survey import shapes
from boundkit.syntax import tree
from boundkit.syntax.printer import to_text
from boundkit.syntax.tree import Node

_ONE = tree.number(1)
_BOUND = "#"  # No author's letter starts so.
_PLAIN_LETTERS = (*"ijklrsuv", *(f"i{'_prime' * n}" for n in range(1, 100)))


def _linear(index: Node) -> Counter[Node]:
    """The whole coefficient of each term. The constant is that of the number 1."""
    if index.kind == "number" and index.text.isdigit():
        return Counter({_ONE: int(index.text)})
    if index.kind not in ("add", "negate"):
        return Counter([index])
    total = Counter[Node]()
    for arg in index.args:
        (total.update if index.kind == "add" else total.subtract)(_linear(arg))
    return total


def plain_index(index: Node) -> Node:
    """t for (t - 1) + 1, and t + 1 for 1 + t."""
    if index.kind not in ("add", "negate"):
        return index
    coefficients = _linear(index)
    constant = coefficients.pop(_ONE, 0)
    terms = []
    for term, times in sorted(coefficients.items(), key=lambda pair: (pair[1] < 0, to_text(pair[0]))):
        terms += [term if times > 0 else Node("negate", (term,))] * abs(times)
    if constant or not terms:
        terms.append(tree.number(Fraction(constant)))
    return terms[0] if len(terms) == 1 else Node("add", tuple(terms))


def _with_plain_indices(node: Node) -> Node:
    if node.kind not in ("indexed", "range"):
        return node
    return tree.with_args(node, [node.args[0], *map(plain_index, node.args[1:])])


def instance(node: Node, values: Mapping[str, Node]) -> Node:
    """The formula at some values of its letters."""
    values = {letter: value for letter, value in values.items() if value != tree.name(letter)}
    return with_plain_letters(substituted(node, values).rewrite(_with_plain_indices)) if values else node


@lru_cache(maxsize=50_000)
def _nesting(node: Node) -> int:
    return bool(node.letters) + max(map(_nesting, node.args), default=0)


@lru_cache(maxsize=50_000)
def canonical(node: Node) -> Node:
    """One spelling for formulas that differ in abbreviations, bound letters or the order of an index."""
    if node.kind == "defined":
        return canonical(node.args[0])
    if node.letters:
        new = {x: f"{_BOUND}{_nesting(node)}.{n}{_telling(x, node)}" for n, x in enumerate(node.letters)}
        node = _renamed(tree.bind(node.text, node.args[0], node.letters, *clauses_of(node)), new)
    return _with_plain_indices(tree.with_args(node, list(map(canonical, node.args))))


def _telling(letter: str, binder: Node) -> str:
    """With no range, the letter says what a sum runs over: p(x) and p(y) may be two distributions."""
    if binder.text != "sum" and letter not in binder.args[0].names():
        return f" {letter}"  # The body depends on it unseen, as L does in min_w L and in min_b L.
    if binder.text != "sum" or binder.domain:
        return ""
    is_index = any(tree.name(letter) in indices_of(use.node) for use in occurrences(binder.args[:1]))
    return "" if is_index else f" {letter.replace('_prime', '')}"


def with_plain_letters(node: Node) -> Node:
    """A canonical formula as an author could write it."""
    taken = {part.text for part in node.walk() if part.kind == "name"}
    new: dict[str, Node] = {}
    for bound in sorted({x for part in node.walk() for x in part.letters if x[0] == _BOUND}, reverse=True):
        own = bound.partition(" ")[2]
        choices = (own + "_prime" * n for n in count()) if own else _PLAIN_LETTERS
        new[bound] = tree.name(next(x for x in choices if x not in taken))
        taken.add(new[bound].text)
    return (
        node.rewrite(lambda part: new.get(part.text, part) if part.kind == "name" else part) if new else node
    )


def _renamed(binder: Node, new: Mapping[str, str]) -> Node:
    names = {letter: tree.name(other) for letter, other in new.items()}

    def clause(written: Node) -> Node:
        # In t = 1..t the last t is the one outside, and so is the point at which a derivative is taken.
        if written.kind in ("range", "at"):
            others = {letter: name for letter, name in names.items() if letter != written.args[0].text}
            ends = (end.substitute(others) for end in written.args[1:])
            return replace(written, args=(written.args[0].substitute(names), *ends))
        return written.substitute(names)

    return tree.bind(
        binder.text, binder.args[0].substitute(names), [*new.values()], *map(clause, binder.domain)
    )


def match(pattern: Node, node: Node, letters: frozenset[str], found: dict[str, Node]) -> bool:
    """Whether values of the letters make one canonical formula into another. They are put in `found`."""
    if node.is_statement and not pattern.is_statement:
        return False
    if pattern.kind == "name" and pattern.text in letters:
        is_free = not any(name.startswith(_BOUND) for name in node.names())
        return is_free and found.setdefault(pattern.text, node) == node
    if pattern.kind == "add" and (shift := _shift(pattern, letters)) is not None:
        return match(pattern.args[0], plain_index(Node("add", (node, tree.number(-shift)))), letters, found)
    if (pattern.kind, pattern.text, len(pattern.args)) != (node.kind, node.text, len(node.args)):
        return False
    if pattern.kind == "indexed" and pattern.args[0].kind == "name" and pattern.args[0] != node.args[0]:
        return False  # The x of x_t is no variable.
    start = int(pattern.kind == "indexed" and pattern.args[0].kind == "name")
    pairs = zip(pattern.args[start:], node.args[start:], strict=True)
    return all(match(one, other, letters, found) for one, other in pairs)


def _shift(pattern: Node, letters: frozenset[str]) -> int | None:
    """The 1 of t + 1, where t is one of the letters."""
    first, coefficients = pattern.args[0], _linear(pattern)
    is_shifted = first.kind == "name" and first.text in letters and coefficients.keys() == {first, _ONE}
    return coefficients[_ONE] if is_shifted and coefficients[first] == 1 else None


def placed_parts(node: Node, binders: tuple[Node, ...] = ()) -> Iterator[tuple[Node, tuple[Node, ...]]]:
    """Each part of a formula, from the top, with the binders around it."""
    yield node, binders
    if node.kind == "bind":
        yield from placed_parts(node.args[0], (*binders, node))
        for clause in node.domain:
            for end in clause.args[1:] if clause.kind in ("range", "member", "draw") else ():
                yield from placed_parts(end, binders)
        return
    for arg in node.args[1:] if node.kind in ("indexed", "apply") else node.args:
        yield from placed_parts(arg, binders)


def throughout(statement: Node, binders: tuple[Node, ...]) -> Node:
    """The statement at each value that the binders give its letters."""
    for binder in reversed(binders):
        if not set(binder.letters).isdisjoint(statement.names()):
            statement = tree.bind("forall", statement, binder.letters, *_range_of(binder))
    return statement


def _range_of(binder: Node) -> list[Node]:
    """The clauses that say where a binder's letters lie. A distribution says nothing of that."""
    clauses = [clause for clause in binder.domain if clause.kind not in ("draw", "under", "at")]
    if binder.text != "integral":
        return clauses
    # The limits of an integral may be in either order, unless one is a number or infinite.
    ranges = [c.args for c in clauses if c.kind == "range" and not all(end.names() for end in c.args[1:])]
    return [Node("member", (x, Node("set", (first, last), "()"))) for x, first, last in ranges]


def rewritten(claim: Node, facts: Sequence[Node]) -> Node:
    """The claim after each equation whose one side it has inside a larger part, as in a norm."""
    for fact in facts:
        equation = shapes.core(fact)
        if (equation.kind, equation.text) == ("relation", "=") and fact.kind != "provided":
            for old, new in (equation.args, equation.args[::-1]):
                is_term = old.kind not in shapes.ARITHMETIC and old.names() and old not in set(new.walk())
                if is_term and (changed := _replaced(claim, canonical(old), new, fact, ())) != claim:
                    claim = changed
                    break
    return claim


def _replaced(node: Node, old: Node, new: Node, fact: Node, binders: tuple[Node, ...]) -> Node:
    """Only where the fact has the same binders around it as the part does, so that nothing is captured."""
    if canonical(node) == old and throughout(shapes.core(fact), binders) == fact:
        return new
    if node.kind == "bind":
        return tree.with_args(
            node, [_replaced(node.args[0], old, new, fact, (*binders, node)), *node.args[1:]]
        )
    kept = int(node.kind in ("indexed", "apply"))
    inner = (_replaced(arg, old, new, fact, binders) for arg in node.args[kept:])
    return tree.with_args(node, [*node.args[:kept], *inner])
