"""survey(): which displays of a paper can be read and checked, before any is marked.

A display is written under hypotheses that the prose states and that this cannot see, so none is called false.
"""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from boundkit.api.checking import judge, valid_timeout
from boundkit.elaborate.display import show
from boundkit.elaborate.lowering import Lowering
from boundkit.errors import BoundkitError
from boundkit.jobs import Jobs
from boundkit.logic.props import FALSE, TRUE
from boundkit.papers.derivation import Displayed, Place, read_derivation
from boundkit.papers.files import named_files
from boundkit.papers.scope import Scope
from boundkit.syntax import tree
from boundkit.syntax.opaque import abstracted, has_opaque, settle
from boundkit.syntax.printer import to_text
from boundkit.syntax.reading import as_one, read_hypotheses
from boundkit.syntax.regime import states_order
from boundkit.syntax.tex.reader import Latex
from boundkit.syntax.tree import Node
from boundkit.syntax.usage import NO_USAGE, Usage

SECONDS_A_TRY = 2.0
# What papers mostly assume of these letters. Any other is tried as positive.
_COUNTS = re.compile("[nmkdNMKTV](_.*)?")
_FRACTIONS = re.compile("(delta|epsilon|gamma|alpha|p|q|err)(_.*)?")


class Prospect(StrEnum):
    UNREAD = "not read"
    NO_CLAIM = "states nothing"
    DEFINITION = "a definition"
    PROVED = "proved"
    CONDITIONAL = "proved under guessed hypotheses"
    OPEN = "needs more facts"


@dataclass(frozen=True)
class Finding:
    """`reading` is the display as it was understood, and `needs` the hypotheses that it seems to need."""

    place: Place
    is_marked: bool
    prospect: Prospect
    reading: str = ""
    needs: tuple[str, ...] = ()
    reason: str = ""

    def to_json(self) -> dict[str, Any]:
        told = {name: getattr(self, name) for name in ("prospect", "reading", "needs", "reason")}
        return {"path": self.place.path, "line": self.place.line, "marked": self.is_marked, **told}


@dataclass(frozen=True, repr=False)
class Survey:
    displays: tuple[Finding, ...]

    @property
    def summary(self) -> str:
        counts = Counter(finding.prospect for finding in self.displays)
        read = len(self.displays) - counts.pop(Prospect.UNREAD, 0)
        kinds = "; ".join(f"{prospect}: {counts[prospect]}" for prospect in Prospect if prospect in counts)
        return f"Read {read} of {len(self.displays)} displays." + (f" {kinds.capitalize()}." if kinds else "")

    def __repr__(self) -> str:
        return f"<Survey {self.summary}>"

    def to_json(self) -> dict[str, Any]:
        return {"summary": self.summary, "displays": [finding.to_json() for finding in self.displays]}


def _domain(link: Node) -> list[Node]:
    """What the link needs to have a value, where that can be said in its variables."""
    lowering, needs = Lowering(), list[Node]()
    with suppress(BoundkitError):
        lowering.statement(abstracted([link]).nodes[0])
    for condition in lowering.conditions:
        if not condition.ranges and condition.requirement not in (TRUE, FALSE):
            with suppress(BoundkitError):
                needs += read_hypotheses(show(condition.requirement))
    return needs


def _usual_ranges(link: Node) -> Iterator[Node]:
    zero, one = tree.number(0), tree.number(1)
    for name in filter(str.isidentifier, abstracted([link]).nodes[0].names()):
        variable = tree.name(name)
        if _COUNTS.fullmatch(name):
            yield from (Node("integer", (variable,)), tree.relation(variable, ">=", one))
        else:
            yield tree.relation(variable, ">", zero)
        if _FRACTIONS.fullmatch(name):
            yield tree.relation(variable, "<", one)
    for part in abstracted([link]).nodes[0].walk():
        match part:
            case Node("add", (Node("name") as larger, Node("negate", (Node("name") as smaller,)))):
                if larger.text.isidentifier() and smaller.text.isidentifier():
                    yield tree.relation(larger, ">", smaller)


def _enough(link: Node, scope: Scope, seconds: float, is_weakest_first: bool = True) -> list[Node] | None:
    """Guessed hypotheses under which the link is proved, none of them idle."""

    def holds(guesses: Sequence[Node]) -> bool:
        try:
            return bool(judge(link, [*scope.in_force, *guesses], scope.subject, seconds, scope.regime))
        except BoundkitError:  # The guesses contradict what is given.
            return False

    domain = _domain(link)
    usual = tuple(dict.fromkeys([*domain, *_usual_ranges(link)]))
    tries = dict.fromkeys([(), tuple(domain), usual] if is_weakest_first else [(), usual])
    if (guesses := next((list(tried) for tried in tries if holds(tried)), None)) is None:
        return None
    for guess in list(guesses):
        if holds(others := [other for other in guesses if other != guess]):
            guesses = others
    return guesses


def _to_be_defined(link: Node, scope: Scope, seconds: float) -> list[Node]:
    sides = (side.args[0] if states_order(side) and side.kind == "call" else side for side in link.args)
    has_value = tree.conjunction([tree.relation(side, "=", side) for side in sides])
    found = _enough(has_value, scope, seconds, is_weakest_first=False)
    return _domain(link) if found is None else found


def _is_definition(link: Node) -> bool:
    left = link.args[0]
    is_named = left.kind in ("name", "indexed", "apply")
    return link.note == "definition" or (link.text == "=" and is_named and not states_order(link))


def _examined(shown: Displayed, formula: Latex | BoundkitError, usage: Usage, seconds: float) -> Finding:
    about = shown.place, shown.is_marked
    try:
        if isinstance(formula, BoundkitError):
            raise formula
        node = as_one(formula.read(usage | shown.scope.regime.usage))
        stated, conditions = tree.split_conditions(node)
        scope = shown.scope.assuming(*conditions)
        links = settle([scope.bind(link) for link in stated.links()], dict(scope.regime.limits))
    except BoundkitError as error:
        return Finding(*about, Prospect.UNREAD, reason=str(error))
    reading = to_text(node)
    if not stated.is_statement:
        return Finding(*about, Prospect.NO_CLAIM, reading)
    guesses = [_enough(link, scope, seconds) for link in links]
    needs = [
        need
        for link, found in zip(links, guesses, strict=True)
        for need in (_to_be_defined(link, scope, seconds) if found is None else found)
    ]
    listed = tuple(dict.fromkeys(to_text(need) for need in needs if need not in scope.in_force))
    unproved = [link for link, found in zip(links, guesses, strict=True) if found is None]
    if not unproved:
        return Finding(*about, Prospect.CONDITIONAL if listed else Prospect.PROVED, reading, listed)
    if all(map(_is_definition, unproved)):
        return Finding(*about, Prospect.DEFINITION, reading, listed)
    if any(map(states_order, unproved)) and not scope.regime.limits:
        reason = "State the limit, and the constants."
    elif any(map(has_opaque, unproved)):
        reason = "It has opaque terms: give what is known of them, or cite it."
    else:
        reason = "Give the definitions and hypotheses that it rests on."
    share = f"{len(links) - len(unproved)} of its {len(links)} links can be proved. " * (
        len(links) > len(unproved)
    )
    return Finding(*about, Prospect.OPEN, reading, listed, share + reason)


def _first_pass(shown: Displayed) -> Latex | BoundkitError:
    try:
        return Latex(shown.source.text, shown.source.macros)
    except BoundkitError as error:
        return error


def survey(
    *paths: str | os.PathLike[str],
    timeout: float = SECONDS_A_TRY,
    progress: Callable[[int, int], None] | None = None,
) -> Survey:
    """Lists each display: its reading, whether it can be proved, and the hypotheses it seems to need."""
    seconds, jobs = valid_timeout(timeout), []
    for file in (file for _, files in named_files(paths) for file in files):
        displays = read_derivation(file).displays
        formulas = list(map(_first_pass, displays))
        usages: dict[object, Usage] = {}
        for shown, formula in zip(displays, formulas, strict=True):
            if isinstance(formula, Latex):
                usages[shown.place.section] = usages.get(shown.place.section, NO_USAGE) | formula.usage
        jobs += [
            (s, f, usages.get(s.place.section, NO_USAGE)) for s, f in zip(displays, formulas, strict=True)
        ]
    findings = []
    with Jobs() as pool:
        for future in [pool.submit(_examined, *job, seconds) for job in jobs]:
            findings.append(future.result())
            if progress:
                progress(len(findings), len(jobs))
    return Survey(tuple(findings))
