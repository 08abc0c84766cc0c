"""What a letter means at a link: which facts are about an earlier meaning, and what may not be left out."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass

from boundkit.elaborate.ambiguities import is_among_other_numbers
from boundkit.elaborate.families import plain_letters
from boundkit.papers.outline import Region
from boundkit.papers.survey import shapes
from boundkit.papers.survey.text.discourse import Role
from boundkit.papers.survey.text.facts import Fact
from boundkit.papers.survey.text.glosses import Glossary, head_noun, key_of_power
from boundkit.papers.survey.text.limits import ANOTHER, CHANGED
from boundkit.papers.survey.text.regions import (
    is_introduction,
    is_running_text,
    is_setting,
    is_stipulated,
    outwards,
    results_of,
)
from boundkit.syntax.tree import Node

_POINTS_BACK = re.compile(
    r"REF|\b(?:above|before|defined|same|iterat|generat|produc|output|return|algorithm|update|sequence)"
)
_OTHER_OBJECTS = re.compile(r"\b(?:matrices|sets|operators|complex numbers)\b")
_SETS = head_noun("(?:body|bodies|ball|class|cone|polytope|subspace)(?:$|;| of| in)")
_INTRODUCES = re.compile(
    r"(?i)\b(?:let|fix|take|pick|choose|consider|given|any|each|every|all|some|exists?)\b"
)
_IS_ARBITRARY = re.compile(r"\b(?:any|arbitrar\w+|adversar\w+)\b")
_OF_A_PLACE = re.compile(r"number of [^;$]*\b(?:of|to|at|in) (?:[a-z-]+ )?\$\(?([a-z](?:, ?[a-z])*)\)?\$")
_ITERATE = r"iterat|compos|-fold|convol|derivative"
_IS_ANOTHER = re.compile(r"\b(?:different|another|other|new)\b")


@dataclass(frozen=True)
class Description:
    """From "let h be the step size". `order` places it among the facts."""

    name: str
    words: str
    region: Region
    order: int

    def replaces(self, fact: Fact) -> bool:
        """Whether the fact gave the letter a value or a range when it stood for something else."""
        said = shapes.core(fact.node)
        if fact.order > self.order:
            return False
        if _bounds_values(fact) and self.name in fact.subjects and self.words not in fact.words.lower():
            return True
        if said.kind != "relation":
            is_denied = re.search(rf"\b(?:non-?|not (?:\w+ ){{0,2}}){re.escape(said.text)}", self.words)
            return said.kind == "declare" and self.name in fact.subjects and bool(is_denied)
        is_any = self.words == ANOTHER or bool(_IS_ARBITRARY.search(self.words))
        if self.words == CHANGED or (is_any and self.name in fact.particular):
            return True
        if _IS_ANOTHER.search(self.words) and fact.region is self.region:
            return self.is_tied_in(fact)
        if self.words == ANOTHER or not (self.name == fact.defined_name or self.name in fact.subjects):
            return False
        is_near = fact.region is self.region or fact.region in results_of(self.region)
        if fact.defines and not is_near and _IS_ARBITRARY.search(self.words):
            return True
        if is_near or "assum" in fact.words.lower() or is_stipulated(fact.region):
            return False
        is_alike = any(word[:5] in fact.words for word in re.findall(r"[a-z]{4,}", self.words))
        return (
            not is_alike and not _POINTS_BACK.search(self.words) and fact.region not in outwards(self.region)
        )

    def is_tied_in(self, fact: Fact) -> bool:
        """As in x = 1 and R <= x, but not in x > 0, nor in f(x) >= 0, which may hold for all x."""
        sides = fact.node.args if fact.node.kind == "relation" else ()
        is_sign = fact.node.text != "=" and any(side.text == "0" for side in sides)
        return not is_sign and any(side.kind == "name" and side.text == self.name for side in sides)


def _bounds_values(fact: Fact) -> bool:
    """As does the range of f: X -> [0, 1]."""
    node = fact.node
    return node.text == "forall" and bool(fact.subjects) and {*node.letters} <= {*"uvw"}


def _are_opposite(old: Node, new: Node) -> bool:
    """After x > 1, an earlier x <= 1 was another case."""
    if not (shapes.is_comparison(old) and shapes.is_comparison(new)) or "=" in (old.text, new.text):
        return False
    return old.args == (new.args[::-1] if old.text[0] == new.text[0] else new.args)


def _stands_for_any(slot: Node, symbol: Node, value: Node) -> bool:
    """The x of f(x) and the t of h_t do. The f of L_f = 2 and the letters of R_no = a + b are labels."""
    if slot.kind != "name":
        return False
    is_counter = shapes.slots_of(symbol) == (slot,) and slot.text in shapes.RUNNING
    return symbol.kind == "apply" or is_counter or slot.text in value.names()


def _key(fact: Fact) -> tuple[object, ...] | None:
    """What it defines. f(x) and f(y) are one symbol, but x_1 and x_t are two."""
    if fact.defines:
        symbol, value = shapes.core(fact.node).args
        slots = (None if _stands_for_any(slot, symbol, value) else slot for slot in shapes.slots_of(symbol))
        return fact.defined_name, *slots
    is_rule = fact.role is Role.DEFINES and shapes.is_recursion(fact.node)
    return (shapes.head_of(shapes.core(fact.node).args[0]), "recursion") if is_rule else None


def _describes(kind: Fact, definition: Fact) -> bool:
    """Neither the noun in "define the vector v = a + b" nor a later "with v > 0" starts afresh with v."""
    is_alongside = (kind.region, kind.words) == (definition.region, definition.words)
    is_remark = kind.region is definition.region and not _INTRODUCES.search(kind.words)
    return not kind.defines and (is_alongside or is_remark)


def _brings_in_function(fact: Fact) -> bool:
    said = shapes.core(fact.node)
    is_given = fact.role is Role.ASSUMES or bool(_INTRODUCES.search(fact.words))
    return (said.kind, said.text) == ("declare", "function") and is_given


def _is_in_passing(definition: Fact) -> bool:
    region = definition.region
    return not (is_setting(region) or is_introduction(region) or is_stipulated(region))


def current(newest_first: list[Fact], described: Sequence[Description], region: Region) -> Iterator[Fact]:
    """Without the facts about a letter's earlier meaning."""
    definitions: dict[tuple[object, ...], Fact] = {}
    # Where each letter was defined anew. If its old definition is far away, that ends no fact of this proof.
    stale: dict[str, int] = {}
    stale_here: dict[str, int] = {}
    replaced = set[Fact]()
    compared: dict[frozenset[Node], Node] = {}
    inner = {region, *results_of(region)}
    # After "let f be a convex function", f is no longer the one that the text worked with.
    given = (fact for fact in newest_first if fact.region in inner and not is_running_text(fact.region))
    arbitrary = {name for fact in given if _brings_in_function(fact) for name in fact.subjects}
    signatures: dict[str, Fact] = {}
    for fact in newest_first:
        if (shapes.core(fact.node).kind, shapes.core(fact.node).text) == ("declare", "function"):
            signatures |= dict.fromkeys(fact.subjects - signatures.keys(), fact)
        elif _bounds_values(fact):
            later = (signatures[name] for name in fact.subjects & signatures.keys())
            replaced.update(fact for each in later if (each.line, each.words) != (fact.line, fact.words))
        key = _key(fact)
        if fact.defined_name in arbitrary and fact.region not in inner and _is_in_passing(fact):
            stale.setdefault(fact.defined_name, fact.order + 1)
            continue
        if key and key in definitions and _describes(definitions[key], fact):
            del definitions[key]
        if key and (newer := definitions.setdefault(key, fact)).node != fact.node:
            if fact.defines:
                for ends in (stale, stale_here) if fact.region in inner else (stale,):
                    ends.setdefault(fact.defined_name, newer.order)
            elif (newer.region, newer.line) != (fact.region, fact.line):
                replaced.add(fact)
        if _are_opposite(fact.node, compared.setdefault(frozenset(fact.node.args), fact.node)):
            replaced.add(fact)
        if fact.role is Role.DEFINES and fact.region in inner and not is_running_text(fact.region):
            # "Let x > 0" starts afresh with the letter.
            definitions |= {(name,): fact for name in fact.subjects if (name,) not in definitions}
    for fact in newest_first:
        ends = stale_here if fact.region in inner else stale
        is_stale = fact in replaced or any(fact.order < ends.get(name, -1) for name in fact.names)
        if not is_stale and not any(each.replaces(fact) for each in described if each.name in fact.names):
            yield fact


def differ(
    cited: Fact, there: Sequence[Description], here: Sequence[Description], in_force: Sequence[Fact]
) -> bool:
    """A lemma on "the hinge loss" is none on "the square loss". Its "some C" is not the C <= 1 of here."""
    latest = {said.name: said for said in sorted(here, key=lambda said: said.order)}
    for said in (said for said in there if said.name in cited.names):
        if said.words == ANOTHER:
            bounds = (f for f in in_force if f.role is not Role.ASSERTS and f.region.is_result)
            if any(said.is_tied_in(fact) for fact in bounds):
                return True
        elif said.name in latest and _are_rivals(said.words, latest[said.name].words):
            return True
    return False


def _are_rivals(one: str, other: str) -> bool:
    """Two names for things of one sort, neither of which says all that the other does."""
    first, second = one.split(), other.split()
    is_same_sort = first[:1] == second[:1] == ["the"] and first[-1] == second[-1]
    return is_same_sort and not ({*first} <= {*second} or {*second} <= {*first})


def as_meant(link: Node, facts: Sequence[Fact], glossary: Glossary) -> Node:
    """A remark keeps it from being tried."""
    for words in _remarks(link, facts, glossary):
        remark = Node("unread", text=rf"\text{{{words}}}")
        return Node("remarked", (link, remark), place=link.place, reason=link.reason)
    return link


def _remarks(link: Node, facts: Sequence[Fact], glossary: Glossary) -> Iterator[str]:
    operands = {
        arg for part in link.walk() if part.kind in ("add", "negate", "multiply") for arg in part.args
    }
    conditions = (part for each in link.walk() if each.kind == "provided" for part in each.args[1:])
    yield from (f"of {found[0]}" for words in conditions if (found := _OTHER_OBJECTS.search(words.text)))
    added = (arg for part in link.walk() if part.kind in ("add", "negate") for arg in part.args)
    if any(arg.kind == "name" and arg.text[0].isupper() and glossary.says(arg.text, _SETS) for arg in added):
        yield "of sets"
    squares = (part for part in link.walk() if part.kind == "power" and part.args[0].kind == "apply")
    if any(glossary.says(key_of_power(square), _ITERATE) for square in squares):
        yield "where a superscript is no exponent"  # The reader takes f^2(x) for f(x)^2.
    for name in link.names():
        if letter := _hidden_letter(link, name, _counted_at(name, glossary)):
            yield f"where {name} depends on {letter}"
    defined = set[Node]()
    for fact in facts:
        said = shapes.core(fact.node)
        if is_among_other_numbers(said) and not fact.subjects.isdisjoint(link.names()):
            yield "of numbers that are not real"
        elif _is_set(said) and said.args[0] in operands:
            yield "of sets"
        elif _gives_value(said) and said.args[0] not in defined:
            symbol, value = said.args
            is_given = fact.role is Role.DEFINES or shapes.head_of(symbol) == shapes.head_of(value)
            defined |= {symbol} if is_given else set()
            if (
                is_given
                and symbol.kind == "name"
                and (letter := _hidden_letter(link, symbol.text, value.names()))
            ):
                yield f"where {symbol.text} depends on {letter}"


def _gives_value(said: Node) -> bool:
    is_optimum = said.kind == "member" and said.args[1].text in ("argmin", "argmax")
    return is_optimum or (said.kind, said.text) == ("relation", "=")


def _is_set(said: Node) -> bool:
    """Arithmetic on sets has other laws: A + B - B is not A."""
    is_said = (said.kind, said.text) in (("declare", "set"), ("relation", "subseteq"))
    return is_said and (shapes.head_of(said.args[0]) or "")[:1].isupper()


def _counted_at(name: str, glossary: Glossary) -> set[str]:
    """The s and the a of "n is the number of visits to (s, a)"."""
    places = _OF_A_PLACE.findall(glossary.about(name))
    return {letter for place in places for letter in re.findall(r"[a-z]", place)}


def _hidden_letter(link: Node, name: str, letters: Container[str]) -> str | None:
    """After "h = 1/t", the h under a sum over t is no constant."""
    binders = (part for part in link.walk() if part.letters and name in plain_letters(part.args[0]))
    return next(
        (x for binder in binders if name not in binder.letters for x in binder.letters if x in letters),
        None,
    )
