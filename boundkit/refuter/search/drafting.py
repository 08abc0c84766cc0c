"""A question on a sketch, as statements about its unknowns; and the instance for values of these."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, is_dataclass
from typing import Any

from boundkit.logic import terms
from boundkit.logic.terms import ZERO, Term
from boundkit.refuter.check.grounding import Grounder
from boundkit.refuter.check.values import (
    Instance,
    Sequence,
    Table,
    UnsupportedError,
    Value,
    compared,
    numbers_in,
)
from boundkit.refuter.search.sketch import OpenSequence, OpenTable, Sketch

_MAX_WINDOW = 1_200


@dataclass(frozen=True)
class Draft:
    """If one of the claim's conditions is plainly false, it is the last, and there are no links."""

    sketch: Sketch
    hypotheses: list[Term]
    conditions: list[Term]
    links: list[Term]
    steps: int


class _Drafter(Grounder):
    """While it `is_open`, sequences and tables gain the entries that are asked for.

    A statement that depends on all their entries `is_early` then, and is worked out again afterwards.
    """

    def __init__(self, sketch: Sketch, steps: int) -> None:
        super().__init__(sketch.instance, steps)
        self.sketch, self.is_open, self.is_early = sketch, True, False
        self.required: list[Term] = []

    def window(self) -> range:
        self.is_early = True
        return range(1, 2) if self.is_open else super().window()

    def symbol(self, name: str, args: tuple[Value, ...]) -> Value:
        return terms.var(name) if name in self.sketch.unknowns else super().symbol(name, args)

    def require(self, truth: Term) -> None:
        if not _is_generic(truth):
            self.required.append(truth)

    def hull(self, first: Term, last: Term) -> tuple[int, int]:
        """An end that is unknown, such as a stopping time, is kept small."""
        if _is_generic(first) or _is_generic(last):
            raise UnsupportedError("a range has no end")
        least = 1 if first.variables else self.whole(first, {})
        most = (
            least + self.sketch.shape.size("reach", [1, 1, 2, 3]) if last.variables else self.whole(last, {})
        )
        self.required += [terms.truth(">=", first - least), terms.truth(">=", most - last)]
        return least, most

    def member(self, sequence: Sequence, index: Term, rest: tuple[Value, ...]) -> Value:
        if self.is_open and isinstance(sequence, OpenSequence):
            if index.is_whole_number:
                place = int(index.value)
                if place not in sequence.members:
                    sequence.members[place] = sequence.new(place)
                return self.applied(sequence.members[place], rest)
            self.is_early = True
            count = 1 if _is_generic(index) else self.sketch.shape.size("choices", [2, 2, 3, 4])
            if not sequence.members or count > 1:
                _fill(sequence, 1, count)
            return self.applied(next(iter(sequence.members.values())), rest)
        return super().member(sequence, index, rest)

    def entry(self, table: Table, args: tuple[Value, ...]) -> Value:
        if self.is_open and isinstance(table, OpenTable):
            if any(map(_is_generic, numbers_in(args))):
                self.is_early = True
            elif all(compared("=", args, key) is not terms.ONE for key, _ in table.entries):
                table.entries.append((args, table.new()))
        return super().entry(table, args)

    def close(self, has_margins: bool) -> None:
        """A margin lets a sequence take other values than its last before it becomes constant."""
        margins = [(0, 0), (1, 1), (1, 2)]
        before, after = (
            self.sketch.shape.style("margins", margins) if has_margins and self.sketch.sequences else (0, 0)
        )
        indices: dict[tuple[str, int], list[int]] = {}
        for sequence in self.sketch.sequences:
            indices.setdefault(sequence.key, []).extend(sequence.members)
        for sequence in self.sketch.sequences:  # Filling one may add others to the list.
            used = indices.get(sequence.key) or [1]
            if max(used) - min(used) > _MAX_WINDOW:
                raise UnsupportedError("a sequence is too long")
            _fill(sequence, min(used) - before, max(used) + after)
        self.is_open = False


def _is_generic(term: Term) -> bool:
    return any(name.startswith("%") for name in term.variables)


def _fill(sequence: OpenSequence, first: int, last: int) -> None:
    for index in range(first, last + 1):
        if index not in sequence.members:
            sequence.members[index] = sequence.new(index)


def draft(sketch: Sketch, steps: int) -> Draft:
    question, drafter = sketch.outline.question, _Drafter(sketch, steps)
    ground: dict[Term, Term] = {}
    early = []

    def is_false(statement: Term) -> bool:
        drafter.is_early = False
        ground[statement] = drafter.number(statement)
        if drafter.is_early:
            early.append(statement)
            drafter.forget()
        return ground[statement] is ZERO and not drafter.is_early

    conditions, links = list(question.conditions), list(question.links)
    for place, condition in enumerate(conditions):
        if is_false(condition):
            conditions, links = conditions[: place + 1], []
            break
    for link in links:
        is_false(link)
    if any(map(is_false, sketch.outline.hypotheses)):
        raise UnsupportedError("a hypothesis fails whatever the unknowns are")
    drafter.close(has_margins=bool(early))
    ground |= {statement: drafter.number(statement) for statement in early}
    hypotheses = [*(ground[each] for each in sketch.outline.hypotheses), *drafter.required]
    return Draft(
        sketch,
        hypotheses,
        [ground[each] for each in conditions],
        [ground[each] for each in links],
        steps - drafter.steps,
    )


def filled_in(instance: Instance, value: Callable[[Term], Term]) -> Instance:
    """The instance with each of its terms changed."""

    def visit(part: Any) -> Any:
        if isinstance(part, Term):
            return value(part)
        if isinstance(part, tuple | list):
            return type(part)(map(visit, part))
        if isinstance(part, Mapping):
            return {visit(key): visit(member) for key, member in part.items()}
        if not is_dataclass(part):
            return part
        kind: Any = {OpenSequence: Sequence, OpenTable: Table}.get(type(part), type(part))
        return kind(*(visit(getattr(part, field.name)) for field in fields(kind)))

    return {name: visit(meaning) for name, meaning in instance.items()}
