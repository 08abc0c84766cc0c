"""The sentences after a display that give its reasons, and which of its links each part speaks of."""

import re
from collections.abc import Iterator, Sequence

from boundkit.elaborate.families import is_binder, is_derivative, occurrences
from boundkit.papers.outline import Region
from boundkit.papers.sentences import without_formulas
from boundkit.papers.survey import shapes
from boundkit.papers.survey.text.discourse import Role
from boundkit.papers.survey.text.formulas import Read, ReadDisplay, ReadSentence
from boundkit.syntax.tree import Node

_ORDINALS = {word: n for n, word in enumerate(["first", "second", "third", "fourth", "fifth", "sixth"])}
_ORDINALS |= {"penultimate": -2, "last": -1, "final": -1}
_PROPERTIES = {"convexity": "convex", "concavity": "concave", "independence": "independent"}
_BARE_PROPERTY = re.compile(
    rf"(?i)\b(?:by|from|using|uses?|due to) (?:the )?({'|'.join(_PROPERTIES)})(?= ?(?:[,.;:)]|$|and |we ))"
)
_POINTER = re.compile(
    rf"(?i)\bthe (?P<ordinal>{'|'.join(_ORDINALS)})\b(?: (?P<noun>inequality|equality|step|line))?"
    r"(?! (?:term|part|sum|two|three))|\((?P<tag>[a-h]|[iv]+)\)"
)


def reasons_after(items: Sequence[tuple[Region, Read]], position: int) -> Iterator[ReadSentence]:
    for region, item in items[position + 1 : position + 4]:
        if region is not items[position][0] or not isinstance(item, ReadSentence):
            return
        # "By Lemma 1," with a capital, leads up to the next step.
        words = item.sentence.words
        if not item.sentence.explains or (
            words[:1].isupper() and not words.startswith(("Here", "Where", "The", "In"))
        ):
            return
        yield item


def definitions_after(items: Sequence[tuple[Region, Read]], position: int) -> ReadDisplay | None:
    """The display after "where", which defines the symbols of the one at this position."""
    reasons = list(reasons_after(items, position))
    for region, item in items[position + len(reasons) + 1 : position + len(reasons) + 2] if reasons else ():
        last = reasons[-1].sentence
        is_defining = last.role_of_display in (Role.DEFINES, Role.SPECIFIES)
        if region is items[position][0] and isinstance(item, ReadDisplay) and is_defining:
            return item
    return None


def properties_meant(words: str, link: Node, stated: Sequence[Node]) -> Iterator[Node]:
    """What "by convexity" and "by independence" say, where the link and the facts leave no doubt of what."""
    known = {said.args[0] for said in map(shapes.core, stated) if said.text in _PROPERTIES.values()}
    for noun in dict.fromkeys(match[1].lower() for match in _BARE_PROPERTY.finditer(words)):
        if noun == "independence":
            totals = (part for part in link.walk() if is_binder(part, "product"))
            found = {
                use.node
                for total in totals
                for use in occurrences(total.args[:1])
                if use.node.kind == "indexed" and {*total.letters} & {*use.node.names()}
            }
            subjects = [Node("tuple", (each,)) for each in found if (shapes.head_of(each) or "")[0] in "XYZ"]
        else:
            functions = {part.args[0] for part in link.walk() if part.kind == "apply"}
            subjects = list({part.args[0] for part in link.walk() if is_derivative(part)} or functions)
        if len(subjects) == 1 and subjects[0] not in known:
            yield Node("declare", (subjects[0],), _PROPERTIES[noun])


def spans_about(text: str, links: Sequence[Node | None], number: int) -> list[range]:
    """The stretches of a sentence that speak of one link: "the second inequality uses ...", "(b) is ..."."""
    pointers = list(_POINTER.finditer(without_formulas(text)))
    ends = [*(pointer.start() for pointer in pointers[1:]), len(text)]
    spans, noun = list[range](), "step"
    for pointer, end in zip(pointers, ends, strict=False):
        noun = (pointer["noun"] or noun).lower()  # As in "the first equality ..., and the second ...".
        if number in _pointed_at(pointer, noun, links):
            spans.append(range(pointer.start(), end))
    return spans


def _pointed_at(pointer: re.Match[str], noun: str, links: Sequence[Node | None]) -> list[int]:
    if tag := pointer["tag"]:
        words = (link.reason.words if link and link.reason else "" for link in links)
        return [n for n, said in enumerate(words) if said.strip("() ") == tag]
    wanted = {"equality": [True], "inequality": [False]}.get(noun, [True, False])
    counted = [n for n, link in enumerate(links) if bool(link and shapes.core(link).text == "=") in wanted]
    position = _ORDINALS[pointer["ordinal"].lower()]
    return [counted[position]] if -len(counted) <= position < len(counted) else []
