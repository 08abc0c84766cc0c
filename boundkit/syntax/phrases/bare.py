"""Finds the words in a sentence whose mathematics is typed bare, as in `f is convex and L-smooth`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# Only after one of these do the other words count, so that a variable may be called `set` or `norm`.
_FIRST_WORDS = """
    is are be has have for if when whenever where with and or let suppose assume implies iff provided there
    almost
"""
_OTHER_WORDS = """
    a an the all any every each some exists such that then we it holds of on at to as its both also not only
    given least most than greater less more probability expectation high surely large small enough
    sufficiently integer integers whole natural number numbers real reals scalar scalars valued sequence
    sequences random variable variables event events independent mutually jointly identically distributed iid
    i.i.d rademacher standard normal gaussian filtration sigma-algebra sigma-algebras vector vectors matrix
    matrices square symmetric positive negative nonnegative nonpositive nonzero strictly semidefinite
    semi-definite definite function functions convex concave nondecreasing nonincreasing non-decreasing
    non-increasing non-negative real-valued differentiable twice continuous set sets finite closed nonempty
    distribution distributions same law density respect subgradient norm dual constant constants
    deterministic zero-mean centered centred measurable class fixed arbitrary
"""
_FIRST, _OTHERS = frozenset(_FIRST_WORDS.split()), frozenset(_OTHER_WORDS.split())
_PROPERTY = re.compile(r"(.+?)(-(?:sub-?gaussian|measurable|lipschitz|smooth|strongly(?:-convex)?))", re.I)
_CHUNK = re.compile(r"[,:]|[^\s,:]+")
_HAS_WORDS = re.compile(rf"(?:^|[\s,])(?:{'|'.join(_FIRST)}|in expectation)(?![^\s,])", re.IGNORECASE)


class Span(NamedTuple):
    is_words: bool
    start: int
    end: int


def has_words(text: str) -> bool:
    return bool(_HAS_WORDS.search(text)) and any(span.is_words for span in spans(text))


def spans(text: str) -> list[Span]:
    """The text as runs of words and of mathematics. Commas are left to the mathematics."""
    found: list[Span] = []
    for span in _chunks(text):
        if found and found[-1].is_words == span.is_words:
            found[-1] = found[-1]._replace(end=span.end)
        else:
            found.append(span)
    return found


def _chunks(text: str) -> Iterator[Span]:
    chunks = list(_CHUNK.finditer(text))
    depth, last, has_begun = 0, "", False
    for chunk, following in zip(chunks, [*(c[0].lower() for c in chunks[1:]), ""], strict=False):
        word = chunk[0].lower().removesuffix(".") if len(chunk[0]) > 2 else chunk[0].lower()
        is_word = not depth and _is_word(word, last, following, has_begun) and chunk[0] != "A"
        depth += sum(map(chunk[0].count, "([{⟨")) - sum(map(chunk[0].count, ")]}⟩"))
        if has_begun and not depth and not is_word and (suffixed := _PROPERTY.fullmatch(chunk[0])):
            yield Span(False, chunk.start(), chunk.start() + suffixed.end(1))
            yield Span(True, chunk.start() + suffixed.end(1), chunk.end())
            last = "smooth"
            continue
        yield Span(is_word, chunk.start(), chunk.end())
        has_begun |= is_word
        last = word if is_word else ""


def _is_word(word: str, last: str, following: str, has_begun: bool) -> bool:
    if word == "in":
        return following == "expectation" or bool(last)
    if word in (",", ":"):
        return bool(last) or (word == ":" and has_begun)
    if word == "a":  # The article, or the variable of "a is a sequence".
        is_before_word = following.removesuffix(".") in _OTHERS or bool(_PROPERTY.fullmatch(following))
        return last in ("is", "be", "and", "has", "with") and is_before_word
    return word in _FIRST or (has_begun and word in _OTHERS)
