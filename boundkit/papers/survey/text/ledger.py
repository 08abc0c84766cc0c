"""Which of a paper's facts are in force at each place."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from boundkit.papers.outline import Region
from boundkit.papers.parts import Opening
from boundkit.papers.survey import shapes
from boundkit.papers.survey.text.dependence import Dependence
from boundkit.papers.survey.text.discourse import Role
from boundkit.papers.survey.text.facts import Fact
from boundkit.papers.survey.text.glosses import Glosses
from boundkit.papers.survey.text.meanings import Description, current, differ
from boundkit.papers.survey.text.regions import (
    are_on_other_methods,
    chapter_of,
    is_aside,
    is_in_proof,
    is_running_text,
    is_setting,
    kind_of,
    outwards,
    results_of,
    section_of,
)
from boundkit.syntax.tree import Node

# How many facts back a link looks in each region, so that time grows linearly with the paper.
_REACH = 150
_FROM_AFAR = 5
_MOST_NAMED = 30  # How many results back one is looked for by its name.
_GIVES = re.compile(r"(?i)\b(?:let|assum|suppos|consider|fix|given|where|with|for|any|every|if|be)")
# "With the regulariser $R(w) = ...$" picks one for its sentence's sake, and names nothing.
_INSTANTIATES = re.compile(r"(?i)^(?!.*\b(?:let|set|updat))(?:.*\b)?(?:with|using|under)(?: [a-z-]+){1,3} #")
_RESULTS = "lemma|theorem|proposition|corollary|claim|fact"
_LAST_RESULT = re.compile(rf"(?i)\b(?:previous|preceding|above|last) ({_RESULTS})\b|\b({_RESULTS}) above")
_NUMBERED_RESULT = re.compile(rf"(?i)\b({_RESULTS}) (\w+(?:\.\d+)*)")


@dataclass
class Ledger:
    """`standing` holds the definitions and assumptions that reach beyond their section, by their symbols.

    A claim is `suspended` while it is being proved, as after "to see this". After "to prove (1)" it is
    `on_trial`, until it is next given as a reason. `assumed` holds the assumptions that each result names,
    and `varying` the constants that may change from line to line. `notations` are the paper's own
    definitions of norms and inner products.
    """

    dependence: Dependence
    stated: dict[Region, list[Fact]] = field(default_factory=dict)
    conclusions: dict[Region, list[Fact]] = field(default_factory=dict)
    labelled: dict[str, list[Fact]] = field(default_factory=dict)
    standing: dict[str, list[Fact]] = field(default_factory=dict)
    described: dict[Region, list[Description]] = field(default_factory=dict)
    assumed: dict[Region, list[Fact]] = field(default_factory=dict)
    varying: set[str] = field(default_factory=set)
    withdrawn: set[Fact] = field(default_factory=set)
    suspended: set[Fact] = field(default_factory=set)
    on_trial: set[Fact] = field(default_factory=set)
    introduced: set[str] = field(default_factory=set)
    glosses: Glosses = field(default_factory=Glosses)
    notations: dict[Node, Fact] = field(default_factory=dict)
    _with_parts: set[Region] = field(default_factory=set)
    _results: dict[str, Region] = field(default_factory=dict)
    _ends: dict[Region, int] = field(
        default_factory=dict
    )  # The order of the last fact before a result's end.
    _last_results: list[Region] = field(default_factory=list)
    _last_order: int = 0
    _reach: dict[Fact, Region | None] = field(
        default_factory=dict
    )  # A chapter or a section, if it has an end.

    def add(self, fact: Fact, is_general: bool = False) -> None:
        """It `is_general` if the words say that it holds throughout."""
        region, self._last_order = fact.region, max(fact.order, self._last_order)
        self.introduced |= fact.names
        if fact.defines_notation and not region.is_result and not is_in_proof(region):
            self.notations[fact.node] = fact
        if region.is_result and fact.role is Role.ASSERTS:
            self.conclusions.setdefault(region, []).append(fact)
            return
        self.stated.setdefault(region, []).append(fact)
        for name in self._reaches_beyond(fact, is_general):
            self.standing.setdefault(name, []).append(fact)

    def _recent(self, region: Region) -> list[Fact]:
        return [fact for fact in self.stated.get(region, [])[-_REACH:] if fact not in self.withdrawn]

    def _reaches_beyond(self, fact: Fact, is_general: bool) -> set[str]:
        region, kind = fact.region, kind_of(fact.region)
        if "assum" in kind and fact.role is not Role.RESTRICTS:
            return set(fact.names)
        if fact.limits or is_aside(region):
            return set()
        if region.is_result or is_in_proof(region):
            # A name that is coined here is often used again. A value that is chosen here is not.
            self._reach[fact] = section_of(region)
            return {fact.defined_name} if fact.is_notation and not _is_letter(fact) else set()
        if not (kind.startswith(("defin", "notation")) or is_running_text(region)):
            return set()
        is_given = fact.role in (Role.DEFINES, Role.ASSUMES)
        if is_given and not kind and (is_general or is_setting(region)) and not fact.is_value:
            self._reach[fact] = chapter_of(region)
            return {fact.defined_name} if fact.defines else fact.subjects or set(fact.names)
        if fact.defines:
            is_passing = _is_letter(fact) or (_INSTANTIATES.search(fact.words) and not fact.is_notation)
            return {fact.defined_name} if kind or not is_passing else set()
        return set(fact.names) if shapes.is_recursion(fact.node) and fact.role is Role.DEFINES else set()

    def _withdraw(self, region: Region, role: Role) -> list[Fact]:
        ended = [fact for fact in self._recent(region) if fact.role is role]
        self.withdrawn.update(ended)
        return ended

    def end_case(self, region: Region, is_certain: bool) -> None:
        """What was supposed for one case does not hold in the next. Outside a proof, the words say "case"."""
        supposed = (fact for fact in self._recent(region) if fact.role is Role.ASSUMES)
        self.withdrawn.update(f for f in supposed if is_certain or "case" in f.words.lower())

    def end_event(self, region: Region) -> None:
        self.withdrawn.update(
            fact for fact in self._recent(region) if fact.is_by_chance and not fact.is_notation
        )

    def end_supposition(self, region: Region) -> None:
        """The last thing that was supposed has led to a contradiction."""
        supposed = [fact for fact in self._recent(region) if fact.role is Role.ASSUMES]
        self.withdrawn.update(fact for fact in supposed if fact.line == supposed[-1].line)

    def end_restrictions(self, region: Region, is_replaced: bool, is_labelled: bool) -> list[Fact]:
        """An "if" ends with its sentence. In a result it is a hypothesis, unless another part follows."""
        if not region.is_result:
            return self._withdraw(region, Role.RESTRICTS)
        if is_labelled or (is_replaced and (region in self.conclusions or region in self._with_parts)):
            self._with_parts.add(region)
            self._withdraw(region, Role.RESTRICTS)
        return []

    def close(self, region: Region) -> None:
        """A result's labels name its conclusions. No "if" of one of its parts holds in all its proof."""
        if region.is_result and region not in self.conclusions:
            self._take_last_for_conclusion(region)
        said = self.conclusions if region.is_result else self.stated
        named = [fact for fact in said.get(region, []) if region.is_result or fact.role is not Role.RESTRICTS]
        self.labelled |= dict.fromkeys([*region.labels, *region.other_labels], named)
        self._results |= dict.fromkeys(region.labels, region)
        if region.is_result and region not in self._ends:
            self._ends[region] = self._last_order
            self._last_results = [region, *self._last_results[:_MOST_NAMED]]
        if region in self._with_parts:
            self._withdraw(region, Role.RESTRICTS)

    def _take_last_for_conclusion(self, result: Region) -> None:
        """A result concludes something. If its words did not show what, that is its last statement."""
        stated = self.stated.get(result, [])
        relations = [f for f in stated if f.role is not Role.RESTRICTS]
        relations = [f for f in relations if not f.subjects or not _GIVES.search(f.words)]
        last = [fact for fact in relations if fact.line == relations[-1].line]
        if last and not (last[0].defines or shapes.is_recursion(last[0].node)):
            self.conclusions[result] = last
            self.stated[result] = [fact for fact in stated if fact not in last]

    def hypotheses_of(self, labels: list[str]) -> list[Fact]:
        """What the results with these labels assume."""
        return [
            fact for label in labels if label in self._results for fact in self._recent(self._results[label])
        ]

    def assumptions(self, region: Region) -> tuple[Fact, ...]:
        """Those in force that a fact stated here may depend on."""
        regions = dict.fromkeys([*results_of(region), region])
        given = [fact for each in regions for fact in self._recent(each) if fact.role is not Role.ASSERTS]
        newest = {fact.defines: fact for fact in given}
        return tuple(fact for fact in given if not fact.defines or newest[fact.defines] is fact)

    def being_proved(self, region: Region) -> tuple[Fact, ...]:
        return tuple(fact for result in results_of(region) for fact in self.conclusions.get(result, []))

    def is_being_proved(self, label: str, region: Region) -> bool:
        """Whether the label is that of the result whose proof this is, or of its conclusion."""
        goals = self.being_proved(region)
        return not region.is_result and any(fact in goals for fact in self.labelled.get(label, []))

    def in_force(self, region: Region, names: frozenset[str]) -> list[Fact]:
        """The newest first. Of the facts from afar, only those that speak of the names."""
        results = results_of(region)
        # A proof in an appendix is read as if it stood at its result.
        end = self._ends.get(results[0], self._last_order) if results else self._last_order
        here = dict.fromkeys([*outwards(region), *results])
        around = here | dict.fromkeys(each for result in results for each in outwards(result))
        found: dict[Fact, None] = {}
        for each in around:
            is_near = each is region or not is_running_text(each) or is_in_proof(each)
            for fact in self._recent(each):
                if (each in here or fact.order <= end) and (is_near or _outlasts_its_paragraph(fact)):
                    found[fact] = None
        within = {None, chapter_of((results or [region])[0]), *map(section_of, (region, *results))}
        for _ in range(2):  # A definition may rest on another.
            far = [fact for name in sorted(names) for fact in self._from_afar(name, end, within)]
            far = [fact for fact in far if not any(self._is_left_out(fact, result) for result in results)]
            rules = (fact for fact in far if shapes.is_recursion(fact.node))
            others = [fact for fact in rules if are_on_other_methods(fact.region, (results or [region])[0])]
            far = [fact for fact in far if fact not in others]
            found |= dict.fromkeys(far)
            names = names.union(*(fact.names for fact in (*found, *far) if fact.defined_name in names))
        described = [said for each in around for said in self.described.get(each, [])[-_REACH:]]
        newest_first = sorted(found, key=lambda fact: -fact.order)
        return self._not_in_doubt(current(newest_first, described, region), region)

    def _is_left_out(self, fact: Fact, result: Region) -> bool:
        """A result that names assumptions makes no others, except those between, as in "Assumptions 1-3"."""
        cited = self.assumed.get(result)
        if cited is None or not fact.region.other_labels:
            return False
        orders = [each.order for each in cited]
        return not orders or not min(orders) <= fact.order <= max(orders)

    def note_assumptions(self, result: Region, labels: Sequence[str], is_denied: bool) -> None:
        if cited := [f for label in labels for f in self.labelled.get(label, []) if f.region.other_labels]:
            self.assumed.setdefault(result, []).extend(() if is_denied else cited)

    def _from_afar(self, name: str, end: int, within: set[Region | None]) -> list[Fact]:
        """The last few definitions of a name, and as many other facts about it.

        A later one serves only if it is about that name, and no earlier one is.
        """
        recent = [
            fact
            for fact in self.standing.get(name, [])[-_REACH:]
            if fact not in self.withdrawn and self._reach.get(fact) in within
        ]
        definitions = [fact for fact in recent if fact.defines]
        others = [fact for fact in recent if not fact.defines]
        found = []
        for facts in (definitions, others):
            later = [fact for fact in facts if _updated_name(fact) in (None, name)]
            found += ([fact for fact in facts if fact.order <= end] or later)[-_FROM_AFAR:]
        return found

    def _not_in_doubt(self, facts: Iterable[Fact], region: Region) -> list[Fact]:
        """Neither the conclusion that is being proved, nor a copy or a consequence of it."""
        own, results = {shapes.core(fact.node) for fact in self.being_proved(region)}, results_of(region)
        later = self.dependence.consequences(results)

        def is_consequence(fact: Fact) -> bool:
            homes = results_of(fact.region)
            cited = () if homes else self.dependence.results_labelled(fact.reasons)
            return fact.role is Role.ASSERTS and bool(later & {*homes} or {*later, *results} & {*cited})

        steady = (
            fact
            for fact in facts
            if (fact.subjects or self.varying.isdisjoint(fact.names)) and not is_consequence(fact)
        )
        doubted = self.suspended | self.on_trial
        return [fact for fact in steady if shapes.core(fact.node) not in own and fact not in doubted]

    def note_references(self, reasons: Sequence[str], proved: Sequence[str]) -> None:
        self.on_trial -= {fact for label in reasons for fact in self.labelled.get(label, [])}
        claims = (fact for label in proved for fact in self.labelled.get(label, []))
        self.on_trial |= {fact for fact in claims if fact.role is Role.ASSERTS}

    def is_about_same(self, fact: Fact, in_force: Sequence[Fact], region: Region) -> bool:
        """Whether the letters of another result's conclusion mean there what they do here."""
        if not fact.region.is_result or fact.role is not Role.ASSERTS:
            return True
        there = self.described.get(fact.region, [])
        here = [said for each in region.around() for said in self.described.get(each, [])[-_REACH:]]
        return not differ(fact, there, here, in_force)

    def named(self, labels: Sequence[str], region: Region) -> list[Fact]:
        return self._not_in_doubt((fact for label in labels for fact in self.labelled.get(label, [])), region)

    def named_in_words(self, words: str, region: Region) -> list[Fact]:
        """The conclusions of "the previous lemma", of "Lemma 2" as typed, and of a result with that name."""
        earlier = [result for result in self._last_results if result not in results_of(region)]
        results = list(_results_named(words, earlier))
        return self._not_in_doubt((f for each in results for f in self.conclusions.get(each, [])), region)


def _results_named(words: str, latest_first: Sequence[Region]) -> Iterator[Region]:
    for match in _LAST_RESULT.finditer(words):
        kind = (match[1] or match[2]).lower()
        yield from [result for result in latest_first if kind_of(result) == kind][:1]
    numbered = {(kind.lower(), number) for kind, number in _NUMBERED_RESULT.findall(words)}
    for result in latest_first:
        opening = result.opened_by
        assert isinstance(opening, Opening)
        is_numbered = len(opening.numbers) == 1 and (kind_of(result), *opening.numbers) in numbered
        if is_numbered or (" " in opening.note and opening.note.lower() in words.lower()):
            yield result


def _updated_name(fact: Fact) -> str | None:
    """The x of x_(t + 1) = x_t - g_t."""
    return shapes.head_of(shapes.core(fact.node).args[0]) if shapes.is_recursion(fact.node) else None


def _is_letter(definition: Fact) -> bool:
    """A plain letter is soon used for something else."""
    symbol = definition.defines
    return symbol is not None and symbol.kind == "name" and "_" not in symbol.text


def _outlasts_its_paragraph(fact: Fact) -> bool:
    """What the text before a result says of its symbols holds in the result. Its other claims need not."""
    return fact.role is Role.DEFINES or (fact.role is Role.ASSUMES and bool(fact.subjects))
