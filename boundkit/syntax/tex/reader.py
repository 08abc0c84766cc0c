"""The reader of LaTeX. It reads in two passes, since a name's use anywhere in scope settles its meaning."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from boundkit.errors import BoundkitError
from boundkit.syntax.finishing import finished, refuse_vague
from boundkit.syntax.phrases import bare
from boundkit.syntax.phrases.pieces import Words, unread
from boundkit.syntax.phrases.qualifiers import provided
from boundkit.syntax.phrases.reasons import Effect
from boundkit.syntax.refusal import Refusal, reading
from boundkit.syntax.tex.displays.lines import arrange, as_lines
from boundkit.syntax.tex.displays.signs import without_inner_reasons, without_scripts_on_signs
from boundkit.syntax.tex.maths import statements
from boundkit.syntax.tex.maths.angles import with_angles
from boundkit.syntax.tex.maths.atoms import holds
from boundkit.syntax.tex.maths.brackets import function_or_factor
from boundkit.syntax.tex.maths.customs import as_meant
from boundkit.syntax.tex.maths.habits import usage_of
from boundkit.syntax.tex.maths.marks import with_marked_symbols
from boundkit.syntax.tex.maths.opaque import refuse_stray_macros
from boundkit.syntax.tex.maths.operands import Operands
from boundkit.syntax.tex.maths.primes import with_transposing_primes
from boundkit.syntax.tex.maths.scripts import distinguished
from boundkit.syntax.tex.maths.structure import to_atoms
from boundkit.syntax.tex.source.cleaning import clean
from boundkit.syntax.tex.source.foreign import with_foreign_macros
from boundkit.syntax.tex.source.macros import Macros, expand
from boundkit.syntax.tex.source.words import Aside
from boundkit.syntax.tree import Node, Reason
from boundkit.syntax.usage import Usage, declared_in


class Latex:
    """The first pass. `usage` is what this formula shows and declares of its names.

    For a survey it `keeps_unknown` signs, which then cost only the terms that they may touch.
    """

    def __init__(self, text: str, macros: Macros, keeps_unknown: bool = False) -> None:
        self.text = _with_dollars(text)
        self._asides: list[Aside] = []
        self._items_by_scope: dict[Usage, tuple[Node, ...]] = {}
        with reading(self.text):
            tokens = expand(self.text, macros, keeps_unknown)
            tokens = list(with_foreign_macros(tokens)) if keeps_unknown else tokens
            self.atoms = without_inner_reasons(
                with_angles(to_atoms(clean(tokens, self._asides, keeps_unknown), keeps_unknown)), self._asides
            )
        if keeps_unknown:
            self.atoms = without_scripts_on_signs(as_lines(self.atoms), self._asides)
        self.usage = self._own = usage_of(with_marked_symbols(self.atoms) if keeps_unknown else self.atoms)
        if holds(self.atoms, [r"\in", r"\sim", ":"]) or any(atom.kind == "prose" for atom in self.atoms):
            with suppress(Refusal):
                self.usage |= declared_in(self.statements(self.usage)[0])

    def read(self, usage: Usage) -> tuple[Node, ...]:
        usage |= self.usage
        with reading(self.text):
            items, beside = self.statements(usage)
            items = [
                with_doubts(item, [aside for asides in beside.values() for aside in asides]) for item in items
            ]
            for item in items:
                if refusal := statements.refusal_in(item):
                    raise refusal
                refuse_vague(item, usage)
            if not any(item.is_statement for item in items):
                _refuse_unknown_function(items)
            return finished(items, usage)

    def items(self, usage: Usage) -> tuple[Node, ...]:
        """For a formula in prose: those of its statements or expressions that can be read, unfinished."""
        if usage not in self._items_by_scope:  # A section says $x$ many times.
            self._items_by_scope[usage] = tuple(self._items(usage))
        return self._items_by_scope[usage]

    def _items(self, usage: Usage) -> Iterator[Node]:
        items, beside = self.statements(usage | self.usage | Usage(is_lenient=True))
        if any(a.effect in (Effect.RESTRICTS, Effect.UNKNOWN) for asides in beside.values() for a in asides):
            return  # A note such as the d over an = changes what is said.
        for item in items:
            is_whole = not statements.refusal_in(item)
            parts = [item] if is_whole else singly(item)
            yield from (part for part in parts if is_whole or not statements.refusal_in(part))

    def statements(
        self, usage: Usage, before: Node | None = None
    ) -> tuple[list[Node], dict[int, list[Aside]]]:
        """Its items, and the asides by the places of their links. A chain may go on from `before`."""
        keys = {key for key, _ in self._own.variants}
        ways = [key for key, _ in usage.variants | self._own.variants if key in keys]
        is_mixed = len(ways) > len(keys)
        atoms = distinguished(self.atoms, usage.variants) if is_mixed else self.atoms
        atoms = as_meant(atoms, self._own, usage) if usage.is_lenient else atoms
        atoms = with_transposing_primes(atoms, usage) if usage.has_transposing_primes else atoms
        own = self._own if atoms is self.atoms else usage_of(atoms)
        asides = list(self._asides)
        parts = arrange(atoms, asides)
        if not parts:
            raise Refusal(r"there is no formula here. Write one, such as \log(1 + x) \le x", 0)
        refuse_stray_macros(parts)
        items = statements.read(Operands(atoms, own, usage | own, before), parts)
        beside = _by_link(items, asides)
        return [_with_reasons(item, beside, usage | own) for item in items], beside


def _with_dollars(text: str) -> str:
    """In `\\mathcal{H} is a set`, the mathematics is typed bare."""
    if "$" in text or r"\text" in text or r"\(" in text or not bare.has_words(text):
        return text
    pieces = ((span.is_words, text[span.start : span.end]) for span in bare.spans(text))
    return " ".join(
        piece if is_words else "$" + re.sub(r" in ", r" \\in ", piece) + "$" for is_words, piece in pieces
    )


def singly(item: Node) -> Iterator[Node]:
    """The links of a statement, each under all that qualifies it."""
    if item.kind in ("provided", "remarked") or (item.kind, item.text) == ("bind", "forall"):
        for link in singly(item.args[0]):
            yield replace(item, args=(link, *item.args[1:]), place=link.place, reason=link.reason)
    elif item.kind == "and":
        for part in item.args:
            yield from singly(part)
    else:
        yield item


def _by_link(items: Sequence[Node], asides: Sequence[Aside]) -> dict[int, list[Aside]]:
    """The asides, by the place of the link that each stands beside."""
    places = sorted(link.place for item in items for link in singly(item))
    beside: dict[int, list[Aside]] = {}
    for aside in asides:
        earlier = bisect_right(places, aside.place)
        position = min(earlier, len(places) - 1) if aside.leads else max(earlier - 1, 0)
        beside.setdefault(places[position], []).append(aside)
    return beside


def _with_reasons(item: Node, beside: Mapping[int, Sequence[Aside]], usage: Usage) -> Node:
    def with_reason(part: Node) -> Node:
        if not part.is_statement or not (asides := beside.get(part.place)):
            return part
        words = " ".join(aside.words for aside in asides if aside.words)
        labels = tuple(label for aside in asides for label in aside.labels)
        notes = tuple(note for aside in asides if aside.claim for note in _claimed(aside, usage))
        return replace(part, reason=Reason(words, labels, notes))

    return item.rewrite(with_reason) if beside else item


def _claimed(aside: Aside, usage: Usage) -> Iterator[Node]:
    """What the note under a brace says. The survey asks leniently, and has no use for it."""
    if usage.is_lenient:
        return
    try:
        items = Latex(aside.claim, {}).read(usage)
    except BoundkitError:
        items = (unread([Words(aside.words, 0)], 0),)
    yield from (item.rewrite(lambda part: replace(part, place=aside.place)) for item in items)


def with_doubts(item: Node, asides: Sequence[Aside]) -> Node:
    """A note that may restrict or change the claim stays in the tree."""
    reasons, conditions, remarks = (
        [unread([Words(a.words.replace("$", "..."), 0)], a.place) for a in asides if a.effect is effect]
        for effect in (Effect.SUPPOSES, Effect.RESTRICTS, Effect.UNKNOWN)
    )
    conditions += [replace(words, note="reason") for words in reasons]
    if remarks and not item.is_statement:
        raise Refusal("these words are not understood. Leave them out", remarks[0].place)
    reason = item.reason
    if conditions and item.is_statement:
        item = replace(provided(item, conditions), reason=reason)
    return Node("remarked", (item, *remarks), place=item.place, reason=reason) if remarks else item


def _refuse_unknown_function(expressions: list[Node]) -> None:
    """With nothing stated of it, f(1 - x) + f(x) may as well be f times 1 - x, plus f times x."""
    for part in (part for expression in expressions for part in expression.walk()):
        if part.kind == "apply" and part.args[0].text in ("f", "g", "h") and part.args[1].kind == "add":
            raise function_or_factor(part.args[0].text, part.place)
