"""An instance as tables that a referee can check with a pencil. They hold what the check looked at."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby

from boundkit.certified.point import Point
from boundkit.elaborate.display import term_tree
from boundkit.elaborate.symbols import Symbol
from boundkit.logic import terms
from boundkit.logic.probability import NAMED_LAWS, OUTCOMES
from boundkit.logic.terms import Term
from boundkit.messages import Message, Table, joined
from boundkit.refuter.check import laws, values
from boundkit.refuter.check.certificate import Certifier
from boundkit.refuter.check.grounding import Grounder
from boundkit.refuter.check.question import Question
from boundkit.refuter.check.values import (
    Box,
    FiniteLaw,
    FiniteSet,
    Instance,
    Meaning,
    Outcome,
    UnsupportedError,
    Value,
)
from boundkit.syntax import symbols as written
from boundkit.syntax import tree
from boundkit.syntax.printer import to_text
from boundkit.syntax.tree import Node
from boundkit.witnesses import Key, Shown, ShownFunction, ShownInstance

_MOST_OUTCOMES, _MOST_LISTED, _WIDEST_LABEL = 8, 8, 40
_ELSEWHERE, _MEMBER = "elsewhere", "function"
_IMPLIED = ("gradient", "projection", "law", "dual norm")  # They follow from what is shown.
_LETTERS = "xyzuvwpqrs"


@dataclass(frozen=True)
class _Entry:
    """A symbol at some indices and arguments. Without `args`, it is a table's value at all others."""

    symbol: Symbol
    indices: tuple[Term, ...]
    args: tuple[Value, ...] | None


class _Reader(Grounder):
    """Notes where each symbol is looked up."""

    def __init__(self, instance: Instance) -> None:
        super().__init__(instance)
        self.lookups: dict[str, dict[tuple[Value, ...], None]] = {}
        self.wants_default = False

    def symbol(self, name: str, args: tuple[Value, ...]) -> Value:
        self.lookups.setdefault(name, {})[tuple(arg for arg in args if not isinstance(arg, Outcome))] = None
        return super().symbol(name, args)

    def entry(self, table: values.Table, args: tuple[Value, ...]) -> Value:
        return self.applied(table.default, args) if self.wants_default else super().entry(table, args)


def _is_closed(value: Value) -> bool:
    return not any(number.variables for number in values.numbers_in(value))


def _is_explicit(meaning: Meaning) -> bool:
    """Whether it is a formula in its one argument alone."""
    return isinstance(meaning, values.Formula) and meaning.body.variables <= {values.argument(0).name}


class Tables:
    def __init__(self, question: Question, instance: Instance, certifier: Certifier) -> None:
        self._instance, self._certifier, self._reader = instance, certifier, _Reader(instance)
        for statement in (*question.hypotheses, *question.conditions, *question.links):
            with suppress(UnsupportedError):  # Past a condition that fails, there may be no value.
                self._reader.number(statement)
        self._is_endless = False
        used = [s for s in question.symbols.values() if not (s.origin and s.origin.kind in _IMPLIED)]
        self._letters = [x for x in _LETTERS if x not in question.symbols] + ["xi", "zeta"]
        self._index = next((i for i in "tsij" if i not in question.symbols), "nu")
        self._entries = [entry for symbol in used for entry in self._entries_of(symbol)]
        self._names = _distinct_names(used)
        self._values: dict[str, Shown] = {}
        self._outcomes: list[Outcome] = []

    def _entries_of(self, symbol: Symbol) -> Iterator[_Entry]:
        count, parts = len(symbol.indices), list(values.parts_of(self._instance[symbol.name]))
        lookups = [tuple(map(self._plain, args)) for args in list(self._reader.lookups.get(symbol.name, ()))]
        known = [args for args in lookups if _is_closed(args[:count])]
        self._is_endless |= len(known) < len(lookups) and any(isinstance(p, values.Sequence) for p in parts)
        if count == symbol.arity == 1 and _is_explicit(parts[0]):
            yield _Entry(symbol, (terms.var(self._index),), ())
            return
        if count and () in lookups:  # A constant is looked up without its indices.
            indices = tuple(terms.var(self._index + "_prime" * n) for n in range(count))
            yield _Entry(symbol, indices, tuple(map(terms.var, self._letters[: len(symbol.arguments)])))
            return
        places = {tuple(map(values.number, args[:count])) for args in known}
        if count == 1 and len(known) < len(lookups):
            places |= {
                (terms.num(i),) for part in parts if isinstance(part, values.Sequence) for i in part.members
            }
        tables = [part for part in parts if isinstance(part, values.Table)]
        for indices in sorted(places, key=lambda indices: [Point().value(i) for i in indices]):
            asked = [args[count:] for args in known if args[:count] == indices]
            if symbol.arguments and not tables:
                yield _Entry(
                    symbol, indices, tuple(terms.var(x) for x in self._letters[: len(symbol.arguments)])
                )
            elif all(map(_is_closed, asked)):
                yield from (_Entry(symbol, indices, args) for args in dict.fromkeys(asked or [()]))
            else:
                keys = [*filter(_is_closed, asked), *(key for table in tables for key, _ in table.entries)]
                yield from (_Entry(symbol, indices, args) for args in dict.fromkeys([*keys, None]))

    def _plain(self, value: Value) -> Value:
        if isinstance(value, tuple):
            return tuple(map(self._plain, value))
        if not isinstance(value, Term) or value.variables or value.op == "num":
            return value
        value = self._certifier.settled(value)
        return Point().simplified(value) if value.is_scalar else value

    def _value(self, entry: _Entry, *outcome: Value) -> Value:
        reader = self._reader
        reader.wants_default = entry.args is None
        args = (terms.ZERO,) * len(entry.symbol.arguments) if entry.args is None else entry.args
        return reader.applied(self._instance[entry.symbol.name], (*entry.indices, *args, *outcome))

    def shown(self, value: Value) -> Shown:
        match value:
            case Term():
                return self._formula(value)
            case tuple():
                return list(map(self.shown, value))
            case FiniteSet(members):
                return [self.shown(member) for member in dict.fromkeys(map(self._plain, members))]
            case Box(low, high):
                return {"from": self.shown(low), "to": self.shown(high)}
            case FiniteLaw(atoms, weights):
                masses: dict[Value, Term] = {}
                for atom, weight in zip(map(self._plain, atoms), weights, strict=True):
                    masses[atom] = masses.get(atom, terms.ZERO) + weight / terms.add(*weights)
                return {self._key(atom): self.shown(mass) for atom, mass in masses.items()}
        raise UnsupportedError("a value cannot be shown")

    def _shown_at(self, entry: _Entry, value: Value) -> Shown:
        if isinstance(value, tuple):
            return [self._shown_at(entry, member) for member in value]
        sorts = (*entry.symbol.indices, *entry.symbol.arguments)
        variables: list[Value] = []
        for x, sort in zip((*entry.indices, *(entry.args or ())), sorts, strict=False):
            parts = [x] * (not _is_closed(x))
            for length in sort.shape:
                parts = [
                    each
                    for part in parts
                    for each in values.coordinates(part, self._reader.whole(length, {}))
                ]
            variables += parts
        if not variables:
            return self.shown(value)
        return ShownFunction(tuple(map(self._node, variables)), self._node(value))

    def _formula(self, term: Term) -> Node:
        """The coordinates of an argument get subscripts."""
        term = values.number(self._plain(term))
        if term.op == "choice" and term.args[0].op in terms.RELATIONS and term.variables:
            term = term.args[2] + (term.args[1] - term.args[2]) * term.args[0]
        coordinates = {part: _coordinate(part) for part in terms.subterms([term]) if part.op == "at"}
        names = {part: terms.var(f"coordinate{place}") for place, part in enumerate(coordinates)}
        node = term_tree(terms.replace(term, names))
        return node.substitute({names[part].name: coordinates[part] for part in coordinates})

    def _key(self, value: Value) -> Key:
        if isinstance(value, tuple):
            return tuple(map(self._key, value))
        term = values.number(value)
        return int(term.value) if term.is_whole_number else self._formula(term)

    def written(self, value: Value) -> Message:
        match value:
            case tuple():
                return Message("(", joined(map(self.written, value)), ")")
            case FiniteSet(members):
                return Message("{", joined(map(self.written, dict.fromkeys(map(self._plain, members)))), "}")
            case Box(low, high):
                return Message("from ", self.written(low), " to ", self.written(high))
            case FiniteLaw(atoms, weights):
                masses = (self.written(weight / terms.add(*weights)) for weight in weights)
                return Message(joined(map(self.written, atoms)), " with probabilities ", joined(masses))
        return Message(self._formula(values.number(value)))

    def _node(self, value: Value) -> Node:
        return (
            Node("tuple", tuple(map(self._node, value)))
            if isinstance(value, tuple)
            else self._formula(values.number(value))
        )

    def _label(self, entry: _Entry) -> Message:
        symbol = entry.symbol
        if symbol.origin and symbol.origin.kind == "dimension":
            return Message("dimension")
        args = entry.args or [terms.var(x) for x in self._letters[: len(symbol.arguments)]]
        nodes = list(map(self._node, (*entry.indices, *args)))
        if _is_evaluation(symbol):
            nodes[0] = written.indexed(tree.name(_MEMBER), nodes[0])
        node = symbol.written_at(*nodes)
        return Message(node, f" {_ELSEWHERE}" * (entry.args is None))

    def _note(self, entry: _Entry, shown: Shown) -> None:
        """A symbol's values nest by its indices, and then by its arguments."""
        symbol = entry.symbol
        keys: list[Key] = [self._key(entry.indices)] if entry.indices and _is_closed(entry.indices) else []
        if entry.args is None or (entry.args and _is_closed(entry.args)):
            keys.append(_ELSEWHERE if entry.args is None else self._key(entry.args))
        keys = [key[0] if isinstance(key, tuple) and len(key) == 1 else key for key in keys]
        holder: dict[Key, Shown] = self._values  # type: ignore[assignment]
        *path, last = self._names[symbol.name], *keys
        for key in path:
            holder = holder.setdefault(key, {})  # type: ignore[assignment]
        holder[last] = shown

    def instance(self) -> ShownInstance:
        rows = []
        fixed = (entry for entry in self._entries if not entry.symbol.is_random)
        for _, group in groupby(fixed, key=lambda entry: (entry.symbol.name, _row_of(entry))):
            pairs = [(entry, self._value(entry)) for entry in group]
            for entry, value in pairs:
                self._note(entry, self._shown_at(entry, value))
            is_list = all(isinstance(value, Term | tuple) for _, value in pairs)
            is_short = len(pairs) > _MOST_LISTED or len(self._row(pairs)[0]) <= _WIDEST_LABEL
            rows += [self._row(pairs)] if is_list and is_short else [self._row([pair]) for pair in pairs]
        pieces: list[Message | Table | str] = [Table((), rows)] * bool(rows)
        pieces += self._random_tables([entry for entry in self._entries if entry.symbol.is_random])
        if self._is_endless:
            pieces.append("At other indices, a sequence is as at the nearest one shown.")
        return ShownInstance(self._values, Message(*pieces))

    def place_of(self, outcome: Outcome) -> int | None:
        """The number of a column of the table of outcomes that has these draws."""
        columns = enumerate(self._outcomes, 1)
        return next((place for place, each in columns if outcome.draws.items() <= each.draws.items()), None)

    def _row(self, pairs: list[tuple[_Entry, Value]]) -> list[Message]:
        labels, cells = (
            [self._label(entry) for entry, _ in pairs],
            [self.written(value) for _, value in pairs],
        )
        if len(pairs) > _MOST_LISTED and len(set(cells)) == 1:
            return [Message(labels[0], ", ..., ", labels[-1]), Message("each ", cells[0])]
        if len(pairs) > _MOST_LISTED:
            return [Message(labels[0], ", ..., ", labels[-1]), joined(cells)]
        return [joined(labels), joined(cells)]

    def _has_named_law(self, symbol: Symbol) -> bool:
        space, meaning = self._instance[OUTCOMES.name], self._instance[symbol.name]
        assert isinstance(space, values.Space)
        if not isinstance(meaning, values.Random) or meaning.cases:
            return False
        law = space.sources[meaning.draws[0][0]]
        return isinstance(law, values.Formula) and law.body.name[1:] in NAMED_LAWS

    def _random_tables(self, entries: list[_Entry]) -> list[Table | str]:
        """One table of outcomes if that is short, or else one for each of some independent groups."""
        space = self._instance[OUTCOMES.name]
        assert isinstance(space, values.Space)

        def outcomes(group: list[_Entry]) -> list[tuple[laws.Branch, tuple[Outcome, list[Value]]]]:
            def look(outcome: Value) -> tuple[Outcome, list[Value]]:
                assert isinstance(outcome, Outcome)
                return outcome, [self._value(entry, outcome) for entry in group]

            return laws.branches(self._reader, space, look)

        groups: list[tuple[set[values.Draw], list[_Entry]]] = []
        count = 1
        for entry in entries:
            found = outcomes([entry])
            if not any(branch.continuous for branch, _ in found):  # Otherwise its law is in a hypothesis.
                draws = {draw for _, (outcome, _) in found for draw in outcome.draws}
                linked = [group for group in groups if group[0] & draws]
                count *= 1 if linked else len(found)
                groups = [group for group in groups if group not in linked]
                groups.append(
                    (draws.union(*(g[0] for g in linked)), [*(e for g in linked for e in g[1]), entry])
                )
        listed = [group for _, group in groups]
        if count <= _MOST_OUTCOMES:
            listed = [[entry for entry in entries if any(entry in group for group in listed)]] * bool(listed)
        else:  # A variable with a named law, on which nothing else depends, needs no table.
            listed = [group for group in listed if group[1:] or not self._has_named_law(group[0].symbol)]
        tables: list[Table | str] = []
        for number, group in enumerate(listed, 1):
            found = outcomes(group)
            self._outcomes = [outcome for _, (outcome, _) in found] if len(listed) == 1 else []
            self._values["Pr" if len(listed) == 1 else f"Pr {number}"] = [
                self.shown(b.probability) for b, _ in found
            ]
            rows = [[Message("probability"), *(self.written(branch.probability) for branch, _ in found)]]
            for place, entry in enumerate(group):
                self._note(entry, [self._shown_at(entry, row[place]) for _, (_, row) in found])
                label = self._label(entry)
                label = Message("cell of ", label) if entry.symbol.sort.kind == "sigma-algebra" else label
                rows.append([label, *(self.written(row[place]) for _, (_, row) in found)])
            tables += ["and, independently,"] * (number > 1)
            tables.append(Table(["outcome", *(str(i + 1) for i in range(len(found)))], rows))
        return tables


def _row_of(entry: _Entry) -> object:
    """A row holds a run of the last index, or the points of one table."""
    is_point = entry.args is not None and _is_closed(entry.args)
    return (entry.indices if entry.symbol.arguments else entry.indices[:-1]), is_point


def _coordinate(term: Term) -> Node:
    indices: list[Node] = []
    while term.op == "at":
        term, indices = term.args[0], [term_tree(term.args[1]), *indices]
    return written.indexed(term_tree(term), *indices)


def _is_evaluation(symbol: Symbol) -> bool:
    """The members of a set of functions are numbered, and one symbol gives the values of them all."""
    return symbol.written.kind == "apply" and symbol.written.args[0] == tree.name("#0")


def _distinct_names(symbols: list[Symbol]) -> dict[str, str]:
    """Two symbols may be written alike, such as one unread term with different arguments."""
    seen, names = Counter[str](), {}
    for symbol in symbols:
        seen[name := _name(symbol)] += 1
        names[symbol.name] = name if seen[name] == 1 else f"{name} ({seen[name]})"
    return names


def _name(symbol: Symbol) -> str:
    if symbol.origin:
        return "dimension" if symbol.origin.kind == "dimension" else to_text(symbol.written)
    return _MEMBER if _is_evaluation(symbol) else symbol.name
