"""A link as a claim about plain numbers, of which it is a special case.

Most steps rearrange or bound parts whose meaning does not matter. So each norm, product of matrices or
term that was not read becomes an unknown function of its indices. Sums, means and suprema may be kept.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from boundkit.elaborate.dependence import shows_copy
from boundkit.elaborate.families import clauses_of, family_of
from boundkit.elaborate.randomness import is_average, subscripts_of
from boundkit.elaborate.ranges import Range, range_of
from boundkit.papers.survey import shapes
from boundkit.papers.survey.proving.matching import canonical, placed_parts, plain_index, with_plain_letters
from boundkit.papers.survey.proving.sorts import Sorts
from boundkit.syntax import tree
from boundkit.syntax.domains import INTERVALS
from boundkit.syntax.names import ORDERS
from boundkit.syntax.symbols import indexed
from boundkit.syntax.tree import Node

_ZERO, _ONE = tree.number(0), tree.number(1)
_OF_NUMBERS = ("product", "sup", "inf", "max", "min", "variance")
_CONNECTIVES = ("and", "or", "not", "implies", "iff")
_INTERVALS = (*INTERVALS, "range", "list", "integers", "naturals")


@dataclass
class _Unknown:
    """`written` has the names #0, #1, ... for its first arguments. It does not show the others."""

    name: str
    written: Node
    is_sequence: bool  # Whether all its arguments are indices.
    known: Range
    uses: dict[tuple[Node, ...], None] = field(default_factory=dict)


def restored(node: Node, terms: Mapping[str, Node]) -> Node:
    """A formula of a generalisation, in the author's notation."""

    def written(part: Node) -> Node | None:
        head, *arguments = part.args if part.kind in ("apply", "indexed") else [part]
        if head.kind != "name" or head.text not in terms:
            return None
        values = {f"#{n}": restored(argument, terms) for n, argument in enumerate(arguments)}
        return with_plain_letters(terms[head.text].substitute(values))

    return node.replace_outermost(written)


def _averaged_letters(means: Sequence[Node]) -> set[Node]:
    """The S and the sigma of E_{S, sigma}, where one mean has several and another has one of them alone."""
    groups = [subscripts_of(mean) for mean in means if mean.args[0].kind != "given"]
    alone = {group[0] for group in groups if len(group) == 1}
    shown = {tree.name(name) for mean in means for name in mean.args[0].names()}
    joint = [{*group} for group in groups if len(group) > 1 and alone & {*group} and shown & {*group}]
    return {letter for group in joint if all(each.kind == "name" for each in group) for letter in group}


def _parts_outside(claim: Node, letter: str) -> set[Node]:
    """The V(s) of E_a[Q(s, a)] - V(s) has no a in it, if every mean over a shows one and none is free."""
    binders = [part for part in claim.walk() if letter in part.letters]
    if letter in claim.names() or any(letter not in binder.args[0].names() for binder in binders):
        return set()
    return {part for part, around in placed_parts(claim) if all(letter not in b.letters for b in around)}


def _shows_only_a_copy(node: Node, letter: Node) -> bool:
    return letter.kind == "name" and letter.text not in node.names() and shows_copy(node, letter.text)


class Generalisation:
    """`terms` says what each new name stands for.

    Each kind of mean, such as E_t or E[. | F], draws an outcome of its own from a law of its own. So all
    that is known of it is that it is linear and monotone, and keeps constants.
    """

    def __init__(self, claim: Node, given: Sequence[Node], sorts: Sorts, keeps_binders: bool) -> None:
        claim, *given = formulas = [tree.expanded(node) for node in (claim, *given)]
        self._sorts, self._keeps_binders = sorts, keeps_binders
        binders = [part for node in formulas for part in node.walk() if part.kind == "bind" and keeps_binders]
        means = list(filter(is_average, binders))
        self._averaged = _averaged_letters(means)
        signatures = dict.fromkeys(each for mean in means for each in self._signatures(mean))
        self._outcomes = {each: f"omega{n}" for n, each in enumerate(signatures, 1)}
        self._letters = {letter for binder in binders for letter in binder.letters}
        draws = (binder for binder in binders if any(clause.kind == "draw" for clause in binder.domain))
        self._drawn = sorted({letter for binder in draws for letter in binder.letters})
        self._outside = {x: _parts_outside(claim, x) for x in self._drawn if x.islower() and "bold" not in x}
        self._unknowns: dict[Node, _Unknown] = {}
        self._ranges: dict[Node, None] = {}
        self._indices = {
            index
            for node in formulas
            for part in node.walk()
            if part.kind == "indexed"
            for index in map(plain_index, part.args[1:])
        }
        self.terms: dict[str, Node] = {}
        general = self._statement(claim, is_outermost=True)
        hypotheses = [self._at_every_outcome(each) for node in given for each in self._hypothesis(node)]
        self._by_name = {unknown.name: unknown for unknown in self._unknowns.values()}
        self.claim = self._with_few_arguments(general)
        self.given = [*dict.fromkeys(map(self._with_few_arguments, hypotheses)), *self._ranges]

    def _hypothesis(self, node: Node) -> Iterator[Node]:
        said = shapes.core(node)
        is_about_numbers = said.kind not in ("declare", "draw", "member") or (
            said.kind == "member" and (said.args[1].text in _INTERVALS or self._keeps_binders)
        )
        if is_about_numbers and (said is node or self._keeps_binders):
            yield self._statement(node, is_outermost=True)

    def _at_every_outcome(self, statement: Node) -> Node:
        letters = [letter for letter in self._outcomes.values() if letter in statement.names()]
        return tree.bind("forall", statement, letters) if letters else statement

    def _statement(self, node: Node, is_outermost: bool = False) -> Node:
        """Arrays are compared entry by entry, so only where that is asserted, and not in an event."""
        if node.kind in _CONNECTIVES:
            is_asserted = is_outermost and node.kind == "and"
            last = self._statement(node.args[-1], is_asserted or (is_outermost and node.kind == "implies"))
            return replace(node, args=(*(self._statement(arg, is_asserted) for arg in node.args[:-1]), last))
        is_comparison = shapes.is_comparison(node)
        is_about_numbers = not any(map(self._sorts.is_array, node.args))
        is_numeric = is_comparison or node.kind in ("integer", "in", "range") or node.text == "!="
        if (is_numeric and is_about_numbers) or (is_comparison and is_outermost):
            return replace(node, args=tuple(map(self._value, node.args)))
        if node.kind == "member" and node.args[0].kind != "tuple":
            element, collection = node.args
            if collection.kind == "set" and collection.text in _INTERVALS:
                ends = tuple(map(self._value, collection.args))
                return replace(node, args=(self._value(element), replace(collection, args=ends)))
            if self._keeps_binders:
                return replace(node, args=(self._index(element), self._unknown(collection)))
        if node.kind == "bind" and node.text in ("forall", "exists") and self._keeps_binders:
            return self._binder(node, self._statement(node.args[0], is_outermost and node.text == "forall"))
        return tree.relation(self._unknown(tree.operator("indicator", node)), ">", _ZERO)

    def _value(self, node: Node) -> Node:
        sorts = self._sorts
        if node.kind in ("number", "infinity") or (node.kind == "constant" and node.text in ("e", "pi")):
            return node
        if node.kind == "negate" and node.args[0].kind == "infinity":
            return node
        if node.kind == "name" and not sorts.is_array(node):
            return node if node.text in self._letters or not self._hidden_in(node) else self._unknown(node)
        if node.kind == "multiply" and len(arrays := list(filter(sorts.is_array, node.args))) > 1:
            numbers = [self._value(factor) for factor in node.args if not sorts.is_array(factor)]
            return tree.product([*numbers, self._unknown(tree.product(arrays))])
        is_linear = node.kind in ("add", "negate", "multiply", "divide")
        is_function = node.kind == "power" or (node.kind == "call" and node.text not in ORDERS)
        if is_linear or (is_function and sorts.takes_numbers(node)):
            return replace(node, args=tuple(map(self._value, node.args)))
        return (self._opened(node) if self._keeps_binders else None) or self._unknown(node)

    def _opened(self, node: Node) -> Node | None:
        if (node.kind, node.text) == ("operator", "indicator") and node.args[0].is_statement:
            return replace(node, args=(self._statement(node.args[0]),))
        if node.kind != "bind":
            return None
        body = node.args[0].args[0] if node.args[0].kind == "given" and is_average(node) else node.args[0]
        is_over_range = [clause.kind for clause in node.domain] == ["range"]
        # A letter that its body does not show may hide in any symbol.
        if body.kind == "given" or not (set(node.letters) <= set(body.names()) or is_over_range):
            return None
        if node.text == "probability":
            event = (
                self._statement(body) if body.is_statement else tree.relation(self._index(body), ">", _ZERO)
            )
            return self._binder(node, event)
        is_linear = node.text in ("sum", "expectation") or (node.text == "integral" and is_over_range)
        is_kept = is_linear or (node.text in _OF_NUMBERS and not self._sorts.is_array(body))
        return (
            self._binder(node, self._value(body)) if is_kept and (node.letters or is_average(node)) else None
        )

    def _binder(self, node: Node, body: Node) -> Node:
        if is_average(node):
            draws = {self._outcomes[each]: self._law(each) for each in self._signatures(node)}
            clauses = (Node("draw", (tree.name(letter), law)) for letter, law in draws.items())
            return tree.bind(node.text, body, list(draws), *clauses)
        return tree.bind(
            node.text, body, node.letters, *(self._clause(each, node) for each in clauses_of(node))
        )

    def _signatures(self, mean: Node) -> list[Node]:
        """What tells one kind of mean from another: each letter that it averages over, or else its subscripts
        with its condition.
        """
        body, letters = mean.args[0], subscripts_of(mean)
        if letters and body.kind != "given" and self._averaged.issuperset(letters):
            return letters
        return [Node("tuple", (*mean.domain, *(body.args[1:] if body.kind == "given" else ())))]

    def _law(self, signature: Node) -> Node:
        """It may depend on the other outcomes, as a conditional law does."""
        law = Node("indexed", (tree.name("P_bb"), signature), "_")
        return self._unknown(law, without=self._outcomes[signature])

    def _clause(self, clause: Node, binder: Node) -> Node:
        if clause.kind == "draw":
            return replace(clause, args=(clause.args[0], self._unknown(clause.args[1], *binder.letters)))
        if (
            clause.kind == "member"
            and clause.args[0].text in binder.letters
            and clause.args[1].text not in _INTERVALS
        ):
            return replace(clause, args=(clause.args[0], self._unknown(clause.args[1], *binder.letters)))
        return self._statement(clause)

    def _index(self, node: Node) -> Node:
        """A bound letter stands for itself, whatever its kind: only whether two are equal can matter."""
        return node if node.kind == "name" and node.text in self._letters else self._value(node)

    def _hidden_in(self, node: Node) -> list[str]:
        """The bound letters that a part may depend on unseen. What is drawn may hide in any notation."""
        hidden = self._sorts.hidden_in(node) if node.kind == "name" else self._drawn
        outcomes = self._outcomes.items() if self._sorts.may_be_random(node) else ()
        return [
            *(x for x in hidden if not shows_copy(node, x) and node not in self._outside.get(x, ())),
            *(x for each, x in outcomes if not _shows_only_a_copy(node, each)),
        ]

    def _unknown(self, node: Node, *own: str, without: str = "", is_vector: bool = False) -> Node:
        holes: list[Node] = []
        written = self._with_holes(canonical(node), holes)
        hidden = [*self._drawn, *self._outcomes.values()] if without else self._hidden_in(node)
        unseen = (tree.name(x) for x in hidden if x != without and x not in own and self._keeps_binders)
        arguments = (*map(self._index, holes), *unseen)
        key = Node("tuple", (written, tree.number(len(arguments))), "vector" if is_vector else "")
        is_sequence = len(arguments) == len(holes) and self._indices.issuperset(holes)
        known = Range.REAL if is_vector else range_of(node)
        new = _Unknown(f"term{len(self._unknowns) + 1}", written, is_sequence, known)
        unknown = self._unknowns.setdefault(key, new)
        unknown.uses[arguments] = None
        unknown.is_sequence &= is_sequence
        return tree.apply(tree.name(unknown.name), *arguments)

    def _with_holes(self, node: Node, holes: list[Node], is_index: bool = False) -> Node:
        is_letter = node.kind == "name" and node.text in self._letters
        is_free = is_index and not any(part.text.startswith("#") for part in node.walk())
        if is_letter or (is_free and self._letters and not self._sorts.is_array(node)):
            holes.append(plain_index(node))
            return tree.name(f"#{len(holes) - 1}")
        has_slots = node.kind in ("indexed", "apply") and family_of(node) is not None
        args = [self._with_holes(arg, holes, has_slots and n > 0) for n, arg in enumerate(node.args)]
        return tree.with_args(node, args)

    def _varying(self, node: Node) -> list[str]:
        return [x for x in node.names() if x in self._letters or x in self._outcomes.values()]

    def _note_range(self, use: Node, known: Range) -> None:
        """It holds at all arguments."""
        letters = [f"x{n}" for n in range(len(use.args) - 1)]
        general = tree.with_args(use, [*use.args[:1], *map(tree.name, letters)])
        facts = [tree.relation(general, ">" if Range.NONZERO in known else ">=", _ZERO)] if known else []
        if Range.AT_MOST_ONE in known:
            facts.append(tree.relation(general, "<=", _ONE))
        self._ranges |= dict.fromkeys(
            tree.bind("forall", fact, letters) if letters else fact for fact in facts
        )

    def _with_few_arguments(self, node: Node) -> Node:
        """An unknown keeps the arguments that vary. If no binder runs over one, each use is a variable."""

        def shortened(part: Node) -> Node | None:
            unknown = self._by_name.get(part.args[0].text) if part.kind == "apply" else None
            if unknown is None:
                return None
            arguments, columns = part.args[1:], list(zip(*unknown.uses, strict=True))
            is_bound = [any(map(self._varying, column)) for column in columns]
            kept = list(
                dict.fromkeys(c for c, b in zip(columns, is_bound, strict=True) if b or len(set(c)) > 1)
            )
            if not any(is_bound):
                kept, name = [], f"{unknown.name}v{list(unknown.uses).index(arguments)}"
            else:
                name = unknown.name
            slots = {
                f"#{n}": tree.name(f"#{kept.index(column)}")
                if column in kept
                else self._as_written(arguments[n])
                for n, column in enumerate(columns)
            }
            self.terms[name] = unknown.written.substitute(slots)
            left = [self._with_few_arguments(arguments[columns.index(column)]) for column in kept]
            is_applied = left and not unknown.is_sequence
            use = tree.apply(tree.name(name), *left) if is_applied else indexed(tree.name(name), *left)
            self._note_range(use, unknown.known)
            if is_applied and (self._drawn or self._outcomes):  # It shows all that it depends on.
                self._ranges[Node("declare", (tree.name(name),), "constant")] = None
            return use

        return node.replace_outermost(shortened)

    def _as_written(self, node: Node) -> Node:
        return restored(node, {name: unknown.written for name, unknown in self._by_name.items()})
