"""Which of the facts in force a link is tried with: those on its symbols, and on what it changes."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import filterfalse

from boundkit.elaborate.ambiguities import is_fresh_draw, is_indefinite
from boundkit.elaborate.families import is_binder, occurrences
from boundkit.elaborate.randomness import has_average
from boundkit.papers.survey import shapes
from boundkit.papers.survey.proving.instances import GeneralFact, Instance, Target, targets_in
from boundkit.papers.survey.proving.matching import canonical
from boundkit.papers.survey.proving.objections import Objections, is_random_index, may_mean_less
from boundkit.papers.survey.proving.properties import as_smoothness
from boundkit.papers.survey.text.discourse import Role
from boundkit.papers.survey.text.facts import Fact
from boundkit.papers.survey.text.glosses import CONSTRAINT, NORM
from boundkit.papers.survey.text.norms import is_about_norm, makes_norm_general
from boundkit.papers.survey.text.reading import Question
from boundkit.papers.survey.text.regions import is_in_proof, is_running_text
from boundkit.syntax.regime import states_order
from boundkit.syntax.tree import Node

_MOST_SETTINGS, _MOST_FACTS, _MOST_INSTANCES = 12, 6, 10
_LEAST_WORTH = 0.2
_BROUGHT_IN, _ONCE_COVERED = 0.7, 0.3  # How much a term is wanted, if one that the link changes counts as 1.
_SHORT, _LARGEST_FACT = 20, 250
_VAGUE = ("approx", "to", "lesssim", "gtrsim", "asymp")

Selection = tuple[Instance, ...]


def is_exact(statement: Node) -> bool:
    """An order of growth or a vague relation says nothing of any one point."""
    return not states_order(statement) and not any(
        part.kind == "remarked" or is_indefinite(part) or (part.kind == "relation" and part.text in _VAGUE)
        for part in statement.walk()
    )


def _is_usable(fact: Fact, claim: Node, is_cited: bool) -> bool:
    """A copy of the link is no reason for it, unless the link cites the result that it repeats."""
    said, asked = shapes.core(fact.node), shapes.core(claim)
    is_copy = said.kind == asked.kind == "relation" and set(said.args) == set(asked.args)
    has_unread = any(part.kind == "unread" for part in said.args) and said.kind != "relation"
    is_given = fact.role is not Role.ASSERTS or (is_cited and fact.region.is_result)
    return (
        is_exact(fact.node)
        and fact.node.size <= _LARGEST_FACT
        and not has_unread
        and not _is_idle(fact)
        and not _may_differ_unseen(fact, claim)
        and (is_given or not is_copy)
    )


def _may_differ_unseen(fact: Fact, claim: Node) -> bool:
    """What holds on an event says nothing of a mean, nor what holds at one i of a sum over i.

    And a sum over all x is none over a set.
    """
    is_on_event = fact.is_by_chance or any(map(_may_be_event, (fact, *fact.hypotheses)))
    is_on_event = is_on_event or (bool(fact.limits) and _looks_random(fact)) or _settles_event(fact, claim)
    is_lasting = fact.defines and "case" not in fact.words
    if is_on_event and has_average(claim) and not (has_average(fact.node) or is_lasting):
        return True
    if not fact.particular.isdisjoint(
        x for part in claim.walk() for x in part.letters if x not in claim.names()
    ):
        return True
    bare = {part.letters for part in shapes.core(fact.node).walk() if part.letters and not part.domain}
    binders = [part for part in claim.walk() if part.letters in bare]
    return bool(binders) and all(
        binder.domain[:1] and binder.domain[0].kind == "member" and binder.domain[0].args[1].kind != "set"
        for binder in binders
    )


def _may_be_event(fact: Fact) -> bool:
    """In a proof, "if X >= 1" may be said of one outcome."""
    is_supposed = fact.is_condition and not fact.region.is_result
    return fact.node.kind == "unread" or (is_supposed and _looks_random(fact))


def _looks_random(fact: Fact) -> bool:
    return any(name[0] in "XYZ" or "_hat" in name for name in fact.names)


def _settles_event(fact: Fact, claim: Node) -> bool:
    """A proof that says X <= t and then bounds Pr[X > t] said so of some outcomes only."""
    events = (part.args[0] for part in claim.walk() if is_binder(part, "probability"))
    is_in_passing = is_in_proof(fact.region) and not fact.region.is_result and not fact.subjects
    return is_in_passing and fact.node.text != "=" and any(fact.names >= {*e.names()} for e in events)


def _is_idle(fact: Fact) -> bool:
    """Such as x = x and w = w(i). Outside results and proofs, n = 100 holds for a sentence or two."""
    said = shapes.core(fact.node)
    if said.kind != "relation":
        return False
    left, right = said.args
    is_renaming = said.text == "=" and left.kind == "name" and left.text == shapes.head_of(right)
    is_example = fact.is_value and is_running_text(fact.region) and not is_in_proof(fact.region)
    # X = N(0, 1) and g = a subdifferential name one of many values.
    is_one_of_many = is_fresh_draw(right) or (right.kind == "unread" and right.text.startswith(r"\partial #"))
    return (
        left == right
        or is_one_of_many
        or not said.names()
        or is_example
        or (is_renaming and right.kind == "apply")
    )


def _without_old_kinds(newest_first: Iterable[Fact]) -> Iterator[Fact]:
    """Of "g is in {-1, 1}" and "g is in [0, 1]^N" from different places, only the newer holds."""
    newest: dict[tuple[Node, str], Fact] = {}
    for fact in newest_first:
        said = shapes.core(fact.node)
        is_exclusive = said.kind in ("member", "draw") or said.text == "subgradient"
        if not is_exclusive or newest.setdefault((said.args[0], said.kind), fact).region is fact.region:
            yield fact


def _without_old_values(facts: Sequence[Fact]) -> list[Fact]:
    """After "with t = a" and then "for t = b", the two together would say that a = b."""
    given = [
        f
        for f in facts
        if f.role is not Role.ASSERTS and f.node.text == "=" and f.node.args[0].kind == "name"
    ]
    lines = {f.node.args[0]: (f.path, f.line, f.words) for f in sorted(given, key=lambda f: f.order)}
    return [f for f in facts if f not in given or lines[f.node.args[0]] == (f.path, f.line, f.words)]


def _is_optimum(said: Node) -> bool:
    return (said.kind == "member" or said.text == "=") and said.args[-1].text in ("argmin", "argmax")


def _is_setting(fact: Fact, names: frozenset[str], has_norm: bool) -> bool:
    """Whether it gives the kind or the range of one of the symbols, or makes the norm a general one."""
    said = shapes.core(fact.node)
    if is_about_norm(fact):
        return has_norm and makes_norm_general(fact)
    if fact.subjects.isdisjoint(names) or shapes.has_unread(fact.node) or said.text in ("function", "set"):
        return False
    if said.kind == "member" and said.args[1].kind != "set":  # Of a set that the link does not speak of.
        return names.issuperset(said.args[1].names())
    return fact.subjects <= names or said.kind == "declare"


@lru_cache(maxsize=10_000)
def _symbols(node: Node) -> frozenset[str]:
    """Its free symbols, other than the letters of its indices and the laws and conditions of its means."""
    plain = node.rewrite(lambda part: part.args[0] if part.kind == "given" else part)
    laws = {
        clause.args[1]
        for part in plain.walk()
        if part.letters
        for clause in part.domain
        if clause.kind == "draw"
    }
    uses = [use for use in occurrences([plain]) if use.is_free and use.node not in laws]
    indices = {x for use in uses if use.node.kind != "name" for x in shapes.index_letters(use.node)}
    return frozenset(u.family.base for u in uses if u.node.kind != "name" or u.family.base not in indices)


@lru_cache(maxsize=10_000)
def _terms(node: Node) -> frozenset[Node]:
    """What arithmetic, sums and means are applied to, and those sums and means."""
    found = set[Node]()
    for atom in shapes.atoms(node):
        found.add(canonical(atom))
        if atom.kind == "bind" or (atom.kind, atom.text) == ("operator", "indicator") or atom.kind == "given":
            found |= _terms(atom.args[0])
    return frozenset(found)


class _Chooser:
    def __init__(self, question: Question) -> None:
        assert question.link.node
        self.claim = claim = question.link.node
        self.named, self._glossary = set(question.named), question.glossary
        self._objections = Objections(question.glossary, claim)
        newest: dict[Node, Fact] = {}
        stated = (*question.named, *question.facts)
        is_euclidean = not question.glossary.about(NORM) or question.glossary.says(NORM, "euclid|ell_2")
        is_on_space = is_euclidean and not question.glossary.says(CONSTRAINT, r"\\to|\\rightarrow")
        smooth = (as_smoothness(each, question.facts) for each in stated if is_on_space)
        for fact in (*stated, *filter(None, smooth)):
            if _is_usable(fact, claim, fact in self.named) and not may_mean_less(
                fact.node, question.glossary
            ):
                newest.setdefault(fact.node, fact)
        self.facts, self._in_force = _without_old_values(list(newest.values())), question.facts
        self._general: dict[Fact, GeneralFact] = {}
        self._age = {fact: age for age, fact in enumerate(self.facts)}
        self.changed = {canonical(part) for part in shapes.changed_parts(claim)}
        self.targets = targets_in(shapes.core(claim))
        self._bound = {x for part in shapes.core(claim).walk() for x in part.letters} - {*claim.names()}
        self.parts = self.changed | {canonical(part) for part in shapes.parts(claim)}

    def general(self, fact: Fact) -> GeneralFact:
        if fact not in self._general:
            self._general[fact] = GeneralFact(fact, self._in_force, self._bound)
        return self._general[fact]

    def _instances(self, targets: Sequence[Target], names: set[str]) -> Iterator[Instance]:
        """Of the facts that share a symbol with the targets, and of those that the link's reason names."""
        for fact in self.facts:
            is_range = fact.subjects and not _is_optimum(shapes.core(fact.node))
            if not is_range and (fact in self.named or not names.isdisjoint(fact.names)):
                general = self.general(fact)
                if general.is_usable and general.relation.kind != "declare":
                    yield from filterfalse(self._is_spoken_against, general.instances(targets))

    def _allows_ranges(self, instance: Instance) -> bool:
        return all(map(self._objections.allow, instance.ranges))

    def _is_spoken_against(self, instance: Instance) -> bool:
        """What holds of a mean in every round need not hold at a stopping time, nor at a point outside."""
        if not self._allows_ranges(instance):
            return True
        put_in = {*instance.relation.names()} - instance.fact.names
        is_mean = has_average(instance.relation) and not instance.fact.defines
        return is_mean and any(is_random_index(name, self._glossary) for name in put_in)

    def _worth(self, instance: Instance, wanted: dict[Node, float], symbols: frozenset[str]) -> float:
        """How much of what is wanted it speaks of, less what else it brings in."""
        terms = _terms(instance.relation)
        is_named = instance.fact in self.named
        strangers = len(_symbols(instance.relation) - symbols)
        sides = {canonical(side) for side in instance.relation.args if side.size > 1}
        shared = sum(min(term.size, 8) * wanted.get(term, 0) for term in terms | sides)
        # The same symbols in other terms may still serve, as under another sum or inside a norm.
        if not shared and not strangers:
            shared = sum(wanted.get(canonical(part), 0) for part in instance.fact.parts) / 4
        new = len(terms - wanted.keys())
        if _is_optimum(instance.relation) or (instance.fact.defines and instance.relation.text == "="):
            symbol, value = map(canonical, instance.relation.args)
            if wanted.get(symbol):
                shared, strangers, new = shared + 2 * wanted[symbol], min(strangers // 2, 2), min(new, 4)
            elif not wanted.get(value):
                return 0
        cost = 1 + new / 2 + strangers + len(instance.conditions) / 2
        worth = (shared + is_named * bool(shared or not strangers)) / cost
        # Most steps go on from the last few claims, while a hypothesis is as good wherever it stands.
        age = self._age[instance.fact] / (25 if instance.fact.role is Role.ASSERTS else 60)
        return worth * (1 + is_named) / (1 + age)

    def bearing(self) -> list[Instance]:
        """The best first. Each makes its own terms less wanted, and wants those that it brings in."""
        wanted = dict.fromkeys(self.parts, 0.0) | dict.fromkeys(self.changed, 1.0)
        # That a point is optimal bears on a link even if both its sides have the point.
        optima = (said.args[0] for fact in self.facts if _is_optimum(said := shapes.core(fact.node)))
        wanted |= dict.fromkeys((wanted.keys() & optima) - self.changed, _ONCE_COVERED)
        symbols = _symbols(self.claim)
        names = {name for part in self.changed for name in part.names()}
        waiting = {each.statement: each for each in reversed([*self._instances(self.targets, names)])}
        chosen: dict[Node, Instance] = {}
        origins: dict[Node, Fact] = {}  # Which fact brought each new term in.
        while waiting and len(chosen) < _MOST_INSTANCES:
            worth, _, best = max(
                (self._worth(e, wanted, symbols), n, e) for n, e in enumerate(waiting.values())
            )
            used = {each.fact for each in chosen.values()}
            if worth <= _LEAST_WORTH or len(used | {best.fact}) > _MOST_FACTS:
                break
            del waiting[best.statement]
            # A recursion would lead on to ever earlier instances of itself.
            others = (term for term in _terms(best.relation) if origins.get(term) is not best.fact)
            if best.fact in used and all(wanted.get(term, 0) < _BROUGHT_IN for term in others):
                continue
            chosen[best.statement] = best
            parts = {canonical(part) for part in shapes.parts(best.relation)}
            new = parts - wanted.keys()
            origins |= dict.fromkeys(new, best.fact)
            wanted |= {
                part: wanted[part] * _ONCE_COVERED if part in wanted else _BROUGHT_IN for part in parts
            }
            symbols |= _symbols(best.relation)
            targets = [target for target in targets_in(best.relation, best.binders) if target[0] in new]
            for each in self._instances(targets, {name for part in new for name in part.names()}):
                if each.statement not in chosen and each.relation.size <= _LARGEST_FACT:
                    waiting.setdefault(each.statement, each)
        return self._without_dead_ends(list(chosen.values()))

    def _without_dead_ends(self, chosen: list[Instance]) -> list[Instance]:
        """A bound by a symbol of which nothing else is said cannot help, unless it is a definition."""
        while True:
            for each in reversed(chosen):
                others = _symbols(self.claim).union(*(_symbols(o.relation) for o in chosen if o is not each))
                own = _symbols(each.relation) - others - self._bound
                if len(own) > self._most_strangers(each):
                    chosen.remove(each)
                    break
            else:
                return chosen

    def _most_strangers(self, instance: Instance) -> int:
        relation = instance.relation
        if _is_optimum(relation) or (instance.fact.role is Role.DEFINES and relation.text == "="):
            return 5 if canonical(relation.args[0]) in self.changed else 2
        is_bound = shapes.is_comparison(relation) and relation.text != "="
        return int(instance.fact in self.named or (instance.fact.role is not Role.ASSERTS and not is_bound))

    def is_closed(self, instance: Instance) -> bool:
        """Whether it speaks only of what the link has."""
        if instance.fact.defines:
            return _symbols(instance.relation) <= _symbols(self.claim)
        return {term for term in _terms(instance.relation) if term.names()} <= self.parts

    def cannot_do_without(self, instance: Instance) -> bool:
        """Whether it speaks of a symbol that one side of the link has and the other lacks."""
        said = shapes.core(self.claim)
        if not shapes.is_comparison(said) or instance.conditions or not self.is_closed(instance):
            return False
        left, right = map(_symbols, said.args)
        return not _symbols(instance.relation).isdisjoint(left ^ right)

    def reasons(self, chosen: Sequence[Instance]) -> list[Instance]:
        """What its reason states, though the link shares no term with it, with the definitions in that."""
        known, taken = _symbols(self.claim), {each.fact for each in chosen}
        definitions = {f.defined_name: f for f in reversed(self.facts) if f.defines and f.node.size <= _SHORT}
        for fact in (f for f in self.facts if f in self.named and f not in taken and f.role is Role.ASSERTS):
            own = _symbols(fact.node)
            if shapes.is_comparison(fact.node) and own & known and own - known <= definitions.keys():
                needed = (
                    self.general(each) for each in (fact, *map(definitions.__getitem__, sorted(own - known)))
                )
                return [each.at({}, ()) for each in needed if each.is_usable]
        return []

    def short_hypotheses(self, chosen: Sequence[Instance]) -> list[Instance]:
        """Those such as eta <= 1/L, on which most inequalities between constants rest."""
        names = self._names(chosen)
        short = (f for f in self.facts if f.role is not Role.ASSERTS and f.names <= names and not f.subjects)
        kept = [f for f in short if shapes.is_comparison(f.node) and f.node.size <= _SHORT]
        stated = (self.general(fact).at({}, ()) for fact in kept if self.general(fact).is_usable)
        return [each for each in stated if not each.conditions][:3]

    def _names(self, chosen: Iterable[Instance]) -> frozenset[str]:
        return frozenset(self.claim.names()).union(*(each.statement.names() for each in chosen))

    def with_settings(self, chosen: Sequence[Instance]) -> Selection:
        names = self._names(chosen)
        formulas = (self.claim, *(each.relation for each in chosen))
        has_norm = any(part.text in ("norm", "inner") for node in formulas for part in node.walk())
        found = (fact for fact in self.facts if _is_setting(fact, names, has_norm))
        # Without any other setting less is proved, but without that of the norm more would be.
        settings = sorted(_without_old_kinds(found), key=is_about_norm, reverse=True)[:_MOST_SETTINGS]
        targets = [*self.targets, *(t for each in chosen for t in targets_in(each.relation, each.binders))]
        taken = (each for fact in settings for each in self.general(fact).as_setting(targets))
        stated = filter(self._allows_ranges, taken)
        unique = {each.statement: each for each in (*chosen, *stated)}
        return tuple(sorted(unique.values(), key=lambda each: each.fact.order))


def selections(question: Question) -> Iterator[Selection]:
    """Ever more facts to try the link with."""
    chooser = _Chooser(question)
    bearing = chooser.bearing()
    # Most steps take one or two facts that speak only of the link's terms, and any other slows the search.
    best = [each for each in bearing if each.fact is bearing[0].fact and not each.conditions]
    few = [each for each in bearing if each is bearing[0] or each in best or chooser.is_closed(each)]
    first = best if best and chooser.cannot_do_without(bearing[0]) else []
    bearing += chooser.reasons(bearing)
    selected = (chooser.with_settings([*each, *chooser.short_hypotheses(each)]) for each in (few, bearing))
    yield from dict.fromkeys([chooser.with_settings(first), *selected])
