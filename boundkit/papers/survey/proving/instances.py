"""A fact at the values that a link needs, such as an update rule at t - 1, or a bound under a sum."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from boundkit.elaborate.families import clauses_of, is_binder, occurrences, parts_of, plain_letters
from boundkit.elaborate.quantifiers import singled_out
from boundkit.elaborate.randomness import has_average, is_average
from boundkit.papers.survey import shapes
from boundkit.papers.survey.proving.conditions import (
    SIZES,
    bears_on,
    defined_by,
    introduces,
    is_about,
    is_chosen_value,
    is_counting,
    is_no_guess,
    is_range,
    leaves_some_out,
    selects,
    subject_of,
)
from boundkit.papers.survey.proving.matching import (
    canonical,
    instance,
    match,
    placed_parts,
    throughout,
)
from boundkit.papers.survey.shapes import NOISES, RUNNING
from boundkit.papers.survey.text.discourse import Role
from boundkit.papers.survey.text.facts import Fact
from boundkit.papers.survey.text.regions import is_in_proof, is_running_text, is_setting, is_stipulated
from boundkit.syntax import tree
from boundkit.syntax.symbols import indexed
from boundkit.syntax.tree import Node

_MOST_INSTANCES = 4
_ALIKE = re.compile(r"\bi\.?i\.?d\b|\bindependent\b(?! of)|\bidentically")
_POINTS = frozenset([*"ahsuvwxyz", "theta", "xi"])

Target = tuple[Node, tuple[Node, ...]]  # A canonical part of a formula, and the binders around it.


@dataclass(frozen=True)
class Instance:
    """`relation` holds where the `conditions` do, at each value that the `binders` give its letters.

    Its `ranges` are further conditions, such as t in [T], which a survey may guess.
    """

    fact: Fact
    relation: Node
    conditions: tuple[Node, ...] = ()
    binders: tuple[Node, ...] = ()
    ranges: tuple[Node, ...] = ()
    is_general: bool = False  # Whether the fact defines its symbol at all indices and arguments.

    @cached_property
    def statement(self) -> Node:
        implied = (tree.conjunction(self.conditions), self.relation) if self.conditions else ()
        return throughout(Node("implies", implied) if implied else self.relation, self.binders)


class GeneralFact:
    """A fact, taken apart: for all `letters`, `relation` holds where the `conditions` do.

    The link only ever binds the letters in `bound`, so the prover takes a fact about them at all values.
    """

    def __init__(self, fact: Fact, in_force: Sequence[Fact], bound: set[str]) -> None:
        self.fact, self.relation = fact, fact.node
        self.conditions: list[Node] = []
        self._quantified: list[str] = []
        self._defined = {each.defined_name for each in in_force}
        tied = _tied_letters(fact, in_force)
        letters = self._take_apart() - tied
        self._quantified = [letter for letter in self._quantified if letter not in tied]
        # After "for all eta > 0, ...", a proof goes on with "choosing eta = ...".
        later = [
            each.node for each in reversed(in_force) if each.order > fact.order and each.node.text == "="
        ]
        self._chosen = {
            x: said.args[1] for said in later for x in self._quantified if said.args[0] == tree.name(x)
        }
        if fact.is_by_chance:  # Its event may not be chosen from the data.
            self._chosen = {x: value for x, value in self._chosen.items() if shapes.is_of_constants(value)}
        # A "t > m" that is in force says nothing of the t under a sum.
        captured = bound.intersection(self.relation.names())
        self._here = here = {each.node for each in in_force if not _limits_any(each.node, captured)}
        bearing = [h for h in fact.hypotheses if bears_on(h, fact)]
        # After eta_0 = 0, the formula for eta_t with t >= 1 is not the one for every round.
        start = indexed(tree.name(fact.defined_name), tree.number(0))
        self._has_own_start = any(
            each.node.args[:1] == (start,) for each in in_force if each.node.text == "="
        )
        # A definition is no condition, unless its symbol now means something else.
        defined_here = {defined_by(each) for each in in_force} - {None}
        changed = [h for h in bearing if defined_by(h) in defined_here and h.node not in here]
        bearing = [h for h in bearing if defined_by(h) is None or h in changed or is_chosen_value(h)]
        self.conditions += [h.node for h in bearing if h.node not in here]
        self._put_in_values()
        # What is assumed here of a letter must be shown again for another value of it.
        self._at_other_values = [h.node for h in bearing if h.node in here]
        unspoken = self._unspoken_letters() - _picked_out(fact, in_force)
        self.letters = frozenset(letters | unspoken | self._parameters() - _picked_out(fact, ()))
        # An assumption on E_xi[g(x, xi)] is one at every x.
        means = [part for part in self.relation.walk() if is_binder(part, "expectation")]
        if means and all(mean.domain and mean.domain[0].args[0].text in NOISES for mean in means):
            self._quantified += sorted((unspoken & {"x", "w", "theta"}) - letters)
        # "For all g in G" says nothing of a fact that has no g.
        idle = set(self._quantified) - set(self.relation.names())
        if all(is_range(c) for c in self.conditions if idle & set(c.names())):
            self.conditions = [c for c in self.conditions if idle.isdisjoint(c.names())]

    def _take_apart(self) -> set[str]:
        letters = set[str]()
        while True:
            node = self.relation
            if (node.kind, node.text) == ("bind", "forall"):
                letters.update(node.letters)
                self._quantified += node.letters
                self.conditions += clauses_of(node)
                self.relation = node.args[0]
            elif node.kind == "provided":
                self.conditions += [link for condition in node.args[1:] for link in condition.links()]
                self.relation = node.args[0]
            elif node.kind == "implies":
                self.conditions += node.args[0].links()
                self.relation = node.args[1]
            else:
                return letters

    def _put_in_values(self) -> None:
        """After "for x = 1", f(x) = 2 says that f(1) = 2, whatever x is by now."""
        for condition in [c for c in self.conditions if c.text == "=" and c.args[0].kind == "name"]:
            letter, value = condition.args
            relation = instance(self.relation, {letter.text: value})
            slots = [shapes.slots_of(atom) for atom in shapes.atoms(relation) if atom.kind != "name"]
            if not value.names() and slots and all(value in each for each in slots):
                self.relation = relation
                self.conditions.remove(condition)

    def _parameters(self) -> set[str]:
        """The t and the x of a definition of f_t(x)."""
        is_definition = self.fact.role is Role.DEFINES and self.relation.text == "="
        if not is_definition or shapes.head_of(self.relation.args[0]) is None:
            return set()
        symbol, value = self.relation.args
        letters = {part.text for part in shapes.slots_of(symbol) if part.kind == "name"}
        return letters & set(value.names())

    def _unspoken_letters(self) -> set[str]:
        """Authors leave out "for all t". What a proof supposes, as for an induction, is about one t."""
        fact = self.fact
        is_supposed = fact.role is not Role.ASSERTS and defined_by(fact) is None and is_in_proof(fact.region)
        if fact.role is Role.RESTRICTS or is_supposed:
            return set()
        uses = list(occurrences([self.relation]))
        slots = {x for use in uses for part in parts_of(use.node) for x in plain_letters(part) - use.bound}
        # An m or an n is more often a size than a counter.
        letters = slots & RUNNING - (set() if defined_by(fact) else {*SIZES})
        if fact.defines and not self.relation.args[1].names():
            letters = set()  # The s of n_s = 100 may be a label.
        is_common_mean = (
            _ALIKE.search(fact.words) and fact.role is not Role.ASSERTS and is_average(self.relation.args[0])
        )
        if self.relation.text == "=" and not is_common_mean:  # After x = x_k - x_l, x changes with k and l.
            sides = (side for side in self.relation.args if shapes.head_of(side))
            letters = letters.intersection(*(side.names() for side in sides))
        is_standing = is_stipulated(fact.region) or (is_setting(fact.region) and is_running_text(fact.region))
        if is_standing and fact.role is Role.ASSUMES and not fact.limits:
            letters |= slots & _POINTS  # A standing assumption on f(x) is one at every x.
        if fact.role is Role.ASSERTS:
            # A claim holds at any argument that it introduces, and a lemma on plain letters at any others.
            own = [h for h in fact.hypotheses if h.region is fact.region and introduces(h)]
            introduced = {x for h in own for x in h.subjects}
            letters |= slots & introduced
            is_plain = fact.region.is_result and all(use.node.kind == "name" for use in uses)
            if fact.is_law or (is_plain and fact.names <= introduced.union(*(h.names for h in own))):
                letters |= fact.names
        return letters

    @property
    def is_usable(self) -> bool:
        return not any(condition.kind == "unread" for condition in self.conditions)

    def at(self, values: Mapping[str, Node], binders: tuple[Node, ...]) -> Instance:
        """The binders of the link take over those of the fact's letters that they bind."""
        bound = {letter for binder in binders for letter in binder.letters}
        moved = {x for x, value in values.items() if value != tree.name(x) or x in bound}
        conditions = [*self.conditions, *(c for c in self._at_other_values if moved & set(c.names()))]
        if defined_by(self.fact):
            conditions = [c for c in conditions if not self._goes_without_saying(c)]
        given = {name for value in values.values() for name in value.names()}
        taken = [binder for binder in binders if not given.isdisjoint(binder.letters)]
        # The range of an inner binder may depend on an outer one.
        outer = binders[: binders.index(taken[-1]) + 1] if taken else ()
        left_open = [x for x in self._quantified if x not in values.keys() | given]
        # A letter that stays general keeps its range, whatever is known here of a letter of that name.
        sets = (c for c in self.conditions if c.kind in ("member", "range") and is_about(c, {*left_open}))
        domain = [instance(c, values) for c in sets]
        own = (tree.bind("forall", tree.number(0), left_open, *domain),) if left_open else ()
        evident = {c for c in self._here if bound.union(left_open).isdisjoint(c.names())}
        evident = evident.union(*map(clauses_of, (*outer, *own)))
        unmet = [c for c in dict.fromkeys(instance(c, values) for c in conditions) if c not in evident]
        of_indices = {instance(c, values) for c in conditions if self._is_whole_range(c) or c.kind == "range"}
        # Of a letter that the link binds, the link itself says where it lies.
        ranges = [c for c in unmet if c in of_indices or (is_range(c) and not is_about(c, bound))]
        selecting = {instance(h.node, values) for h in self.fact.hypotheses if selects(h, self.fact)}
        ranges = [c for c in ranges if c not in selecting and not leaves_some_out(c, outer)]
        ranges = [c for c in ranges if set(c.names()).isdisjoint(left_open) and not is_no_guess(c)]
        rest = tuple(c for c in unmet if c not in ranges)
        guessed = tuple(throughout(c, outer) for c in ranges)
        slots = shapes.slots_of(self.fact.defines) if self.fact.defines else ()
        is_general = bool(self.fact.defines) and all(self.letters.issuperset(slot.names()) for slot in slots)
        limits = (c for c in self._at_other_values if not self._goes_without_saying(c))
        is_general = is_general and not conditions and not any(limits) and self.fact.is_total
        return Instance(self.fact, instance(self.relation, values), rest, (*outer, *own), guessed, is_general)

    def _goes_without_saying(self, condition: Node) -> bool:
        """A definition holds in every round, and "where g is in G" only explains."""
        subjects = shapes.subjects(condition)
        own = self.letters.union(*(slot.names() for slot in shapes.slots_of(self.relation.args[0])))
        is_about_others = condition.kind == "member" and bool(subjects) and subjects.isdisjoint(own)
        return (self._is_whole_range(condition) and not self._has_own_start) or is_about_others

    def _is_whole_range(self, condition: Node) -> bool:
        return subject_of(condition) in self.letters & RUNNING and is_counting(condition)

    def as_setting(self, targets: Sequence[Target]) -> Iterator[Instance]:
        """A kind stays as it is stated. A range such as 0 <= a_i <= 1 is taken wherever a_i is used."""
        if shapes.is_comparison(self.relation) and self.is_usable:
            yield from self.instances(targets)
        elif self.is_usable:
            unmet = [h.node for h in self.fact.hypotheses if h.node in self.conditions]
            is_plain = self.fact.node.kind != "provided" and not unmet
            yield from [Instance(self.fact, self.fact.node)] if is_plain else ()

    def _takes(self, values: Mapping[str, Node], binders: tuple[Node, ...]) -> bool:
        """The w of w_j(x) can stand for another symbol, but not for w + 1."""
        heads = {use.family.base for use in occurrences([self.relation]) if use.node.kind != "name"}
        are_symbols = all(shapes.head_of(values[letter]) for letter in heads & values.keys())
        return (
            are_symbols and not self._captures(values, binders) and not self._may_be_random(values, binders)
        )

    def _captures(self, values: Mapping[str, Node], binders: tuple[Node, ...]) -> bool:
        """Whether a binder of the link would take a letter that the fact has for one fixed thing."""
        fixed = {x for node in (self.relation, *self.conditions) for x in plain_letters(node)} - self.letters
        given = {name for value in values.values() for name in value.names()}
        return any(not given.isdisjoint(b.letters) and not fixed.isdisjoint(b.letters) for b in binders)

    def _may_be_random(self, values: Mapping[str, Node], binders: tuple[Node, ...]) -> bool:
        """What holds of E[X_i] for each fixed i need not hold for a random one."""
        means = (part for part in self.relation.walk() if has_average(part) and part.kind == "bind")
        inside = {name for mean in means for name in mean.names()} if not defined_by(self.fact) else set()
        fixed = {
            *RUNNING,
            *SIZES,
            *(x for binder in binders if not has_average(binder) for x in binder.letters),
        }
        fixed -= {"tau"} - {x for binder in binders for x in binder.letters}
        levels = (mean.args[0].args[1:] for mean in self.relation.walk() if is_binder(mean, "probability"))
        if "delta" not in inside | self._defined and inside & values.keys() <= {
            x.text for xs in levels for x in xs
        }:
            fixed.add("delta")  # A tail bound is taken at the level that gives the confidence.
        taken = [(x, values[x]) for x in inside & values.keys()]
        # The n_t of a mean at n_t is chosen in round t, and the w_n of one at w_n from n examples.
        return any(
            not set(value.names()) <= {x, *fixed}
            or any(part.kind in ("indexed", "apply") for part in value.walk())
            for x, value in taken
        )

    def instances(self, targets: Sequence[Target]) -> Iterator[Instance]:
        """At the values that make one of its parts into a target, and as it stands."""
        if letter := self._unrolled_letter(targets):
            yield self.at({letter: tree.name(letter)}, (tree.bind("forall", tree.number(0), [letter]),))
            return
        found: dict[Instance, None] = {}
        for pattern in self._patterns():
            for target, binders in targets:
                values: dict[str, Node] = {}
                if len(found) < _MOST_INSTANCES and match(pattern, target, self.letters, values):
                    self._complete(values, binders, targets)
                    if self._takes(values, binders):
                        found |= dict.fromkeys(filter(_makes_sense, [self.at(values, binders)]))
        yield from found or [self.at(self._chosen if self._takes(self._chosen, ()) else {}, ())]

    def _unrolled_letter(self, targets: Sequence[Target]) -> str | None:
        """The t of a recursion from a_t to a_(t + 1), if the link goes all the way from a_0 to a_T."""
        parts = dict.fromkeys(part for part in canonical(self.relation).walk() if part.kind == "indexed")
        if len(self.letters) != 1 or not shapes.is_comparison(self.relation):
            return None
        (letter,) = self.letters
        heads = Counter(part.args[0] for part in parts if letter in part.names())
        for head in (head for head, count in heads.items() if count > 1):
            indices = [part.args[1] for part, _ in targets if part.kind == "indexed" and part.args[0] == head]
            if {bool(index.names()) for index in indices} == {True, False}:
                return letter
        return None

    def _complete(
        self, values: dict[str, Node], binders: tuple[Node, ...], targets: Sequence[Target]
    ) -> None:
        """The other letters take the first values that fit, or else stay as they are."""
        for pattern in self._patterns():
            for target, around in targets if not self.letters & set(pattern.names()) <= values.keys() else ():
                more = dict(values)
                if around == binders[: len(around)] and match(pattern, target, self.letters, more):
                    values |= more
                    break
        bound = {letter for binder in binders for letter in binder.letters}
        values |= {x: tree.name(x) for x in self.letters & bound - values.keys()}
        values |= {x: instance(value, values) for x, value in self._chosen.items() if x not in values}

    def _patterns(self) -> list[Node]:
        """The parts that hold a general letter, the largest first."""
        if not self.letters:
            return []
        whole = canonical(self.relation)
        is_algebra = all(atom.kind == "name" for atom in shapes.atoms(whole))
        is_whole = is_algebra or defined_by(self.fact) is not None
        parts = [*whole.args] if is_whole else [*dict.fromkeys(shapes.atoms(whole))]
        parts += [part for part in whole.walk() if is_algebra and part.kind == "call" and part not in parts]
        # What is known of E[X_i] bears on E[X_1^2], and what of a sum of g_i(x) - g(x) on a mean at g(x_t).
        inner = "indexed" if has_average(whole) else "apply" if self._quantified and not is_whole else ""
        parts += dict.fromkeys(part for part in whole.walk() if part.kind == inner and part not in parts)
        general = (part for part in parts if part.kind != "name" and self.letters & set(part.names()))
        return sorted(general, key=lambda part: -part.size)


def _makes_sense(found: Instance) -> bool:
    """No sequence has a term before x_0, and A = A says nothing."""
    indices = (index for part in found.relation.walk() if part.kind == "indexed" for index in part.args[1:])
    is_trivial = len(found.relation.args) == 2 and len({*map(canonical, found.relation.args)}) == 1
    return not is_trivial and not any(i.kind == "number" and i.text.startswith("-") for i in indices)


def _plain_definitions(fact: Fact, in_force: Sequence[Fact]) -> Iterator[tuple[str, Fact]]:
    for each in (*in_force, *fact.hypotheses):
        if each.defines and each.defines.kind == "name":
            yield each.defines.text, each


def _limits_any(condition: Node, letters: set[str]) -> bool:
    is_limit = condition.kind in ("relation", "member") and condition.text != "="
    if not is_limit or not is_about(condition, letters):
        return False
    return len(condition.names()) > 1 or not is_counting(condition)  # t >= 1 limits nothing.


def _tied_letters(fact: Fact, in_force: Sequence[Fact]) -> set[str]:
    """Those from which a plain letter of the fact is defined. After g = f(x_t), another t has another g."""
    definitions = _plain_definitions(fact, in_force)
    return {letter for name, each in definitions if name in fact.names for letter in each.names}


def _picked_out(fact: Fact, in_force: Sequence[Fact]) -> set[str]:
    """The letters that the words or a definition make particular."""
    defined = (name for name, _ in _plain_definitions(fact, in_force))
    return {*fact.particular, *singled_out(fact.node), *defined, *_tied_letters(fact, in_force)}


def targets_in(node: Node, binders: tuple[Node, ...] = ()) -> list[Target]:
    placed = ((each, at) for part, at in placed_parts(node, binders) for each in shapes.with_function(part))
    return list(dict.fromkeys((canonical(part), around) for part, around in placed if part.size > 1))
