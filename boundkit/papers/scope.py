"""What is in force at one place in a derivation: hypotheses, definitions, and what claims are about."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from boundkit.api.checking import NUMBERS, Subject, catalogue_hypotheses, declared_integers
from boundkit.catalogue.lookup import resolve
from boundkit.elaborate.definitions import Definitions, assignments
from boundkit.elaborate.families import is_binder, substituted
from boundkit.elaborate.labels import is_scalar
from boundkit.elaborate.lemmas import Induction
from boundkit.elaborate.quantifiers import guards_of
from boundkit.errors import BoundkitError, suggestion
from boundkit.papers.statements import Statement
from boundkit.simulation.quantities import QUANTITIES, QUANTITIES_OF
from boundkit.syntax import tree
from boundkit.syntax.printer import to_text
from boundkit.syntax.reading import as_hypotheses, is_latex, read_name
from boundkit.syntax.regime import NO_LIMITS, Regime
from boundkit.syntax.symbols import flattened
from boundkit.syntax.tree import Node
from boundkit.syntax.usage import NO_USAGE, Usage

_FAMILIES = ("numbers", *QUANTITIES_OF)


def _names(statement: Statement, text: str) -> Iterator[str]:
    """Names may be in LaTeX, with the document's macros."""
    yield from map(to_text, statement.written(text).read(NO_USAGE)) if is_latex(text) else text.split(",")


def _limits(statement: Statement) -> dict[str, str]:
    """`n -> oo, delta -> 0`"""
    pairs = [
        re.split(r"->|→|=|\\(?:to|rightarrow|downarrow)(?![a-z])", item)
        for item in statement.body.replace("$", "").split(",")
    ]
    if any(len(pair) != 2 for pair in pairs):
        raise BoundkitError("A limit is written as: limit n -> oo, or limit epsilon -> 0.")
    return {name: end for written, end in pairs for name in _names(statement, written)}


@dataclass(frozen=True)
class Scope:
    """`inherited` counts the hypotheses that were stated before the subject last changed."""

    statements: tuple[Statement, ...] = ()
    hypotheses: tuple[Node, ...] = ()
    definitions: Definitions = field(default_factory=Definitions)
    subject: Subject = NUMBERS
    inherited: int = 0
    regime: Regime = NO_LIMITS
    before_case: "Scope | None" = None

    @property
    def outside_cases(self) -> "Scope":
        return self.before_case or self

    def bind(self, node: Node) -> Node:
        return self.definitions.bind(resolve(node))

    def read(self, statement: Statement, usage: Usage) -> tuple[Node, ...]:
        return statement.formula.read(usage | self.regime.usage) if statement.formula else ()

    def after(self, statement: Statement, usage: Usage) -> "Scope":
        return replace(self._changed(statement, usage), statements=(*self.statements, statement))

    def _changed(self, statement: Statement, usage: Usage) -> "Scope":
        body = statement.body.strip()
        match statement.keyword:
            case "given":
                return self.assuming(*as_hypotheses(self.read(statement, usage)))
            case "case":
                inside = self.outside_cases.assuming(*as_hypotheses(self.read(statement, usage)))
                return replace(inside, before_case=self.outside_cases)
            case "end" if body or not self.before_case:
                raise BoundkitError("'end' stands by itself, and ends a 'case'. None is open here.")
            case "end":
                return self.outside_cases
            case "integer":
                return self.assuming(*declared_integers(list(_names(statement, body))))
            case "limit":
                return replace(self, regime=self.regime.extended(limits=_limits(statement)))
            case "constant":
                return replace(self, regime=self.regime.extended(constants=list(_names(statement, body))))
            case "let":
                return self.defining(*self.read(statement, usage))
            case "over" if body not in _FAMILIES:
                raise BoundkitError(
                    f"There is no family '{body}'.{suggestion(body, _FAMILIES)} Use: {', '.join(_FAMILIES)}."
                )
            case "over":
                return self._about(NUMBERS if body == "numbers" else Subject(family=body))
        if not (model := re.fullmatch(r"(\w+)\s*(?:\((.+)\))?", body, re.DOTALL)):
            raise BoundkitError("A model is written as: model NAME, or model NAME(n=3, T=1).")
        given = statement.written(model[2]).read(usage) if model[2] else ()
        parameters = {name: self.bind(value) for name, value in assignments(given)}
        return self._about(
            Subject(
                model=model[1], parameters={k: flattened(tree.expanded(v)) for k, v in parameters.items()}
            )
        )

    def _about(self, subject: Subject) -> "Scope":
        return replace(self, subject=subject, inherited=len(self.hypotheses))

    def assuming(self, *hypotheses: Node) -> "Scope":
        return replace(self, hypotheses=(*self.hypotheses, *map(self.bind, hypotheses)))

    def brought_by(self, formula: Node) -> list[Node]:
        """The hypotheses of the catalogue's entries in a formula, unless they are in force already."""
        brought = catalogue_hypotheses([formula], ()) if self.subject == NUMBERS else []
        return [
            node for node in brought if (bound := self.bind(node)).names() and bound not in self.hypotheses
        ]

    def induction(self, statement: Statement) -> Induction:
        if not (match := re.fullmatch(r"(?:on\s+)?(\S+)\s+from\s+(-?\d{1,9})", statement.body.strip())):
            raise BoundkitError("An induction is written as: induction n from 1.")
        return Induction(read_name(match[1]), int(match[2]))

    def in_step(self, induction: Induction, claim: Node, conditions: Iterable[Node]) -> "Scope":
        """The claim holds at n, and the ranges of the hypotheses reach to n + 1."""
        scope, n = self.outside_cases, tree.name(induction.letter)
        stated = [*scope.hypotheses, *conditions]
        while is_binder(claim, "forall") and induction.letter in claim.letters:
            stated, claim = [*stated, *guards_of(claim)], claim.args[0]
        if induction.letter not in claim.names():
            raise BoundkitError(
                f"The claim has no variable {induction.letter} for the induction to run over."
            )
        following = {induction.letter: Node("add", (n, tree.number(1)))}
        ranged = [
            node for node in stated if is_binder(node, "forall") or (node.text != "=" and is_scalar(node))
        ]
        counted = Node("integer", (n,)), tree.relation(n, ">=", tree.number(induction.first))
        at_next = (substituted(node, following) for node in ranged)
        return replace(scope, hypotheses=tuple(dict.fromkeys([*stated, *counted, *at_next, *claim.links()])))

    def defining(self, *equations: Node, is_local: bool = False) -> "Scope":
        """Each name is replaced wherever it is still free, in earlier statements too."""
        scope = self
        for equation in equations:
            new = scope.definitions.of(resolve(equation), scope.hypotheses, is_local)
            hypotheses = tuple(map(new.bind, scope.hypotheses))
            scope = replace(scope, hypotheses=hypotheses, definitions=scope.definitions.then(new))
        return scope

    @property
    def in_force(self) -> tuple[Node, ...]:
        """Claims about models leave out earlier hypotheses that name no measured quantity."""
        if self.subject == NUMBERS:
            return self.hypotheses
        earlier = (
            h for h in self.hypotheses[: self.inherited] if not QUANTITIES.isdisjoint(flattened(h).names())
        )
        return (*earlier, *self.hypotheses[self.inherited :])
