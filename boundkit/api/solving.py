"""solve(): the values of one variable at which a relation holds."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from boundkit import worker
from boundkit.api.checking import DEFAULT_TIMEOUT, declared_integers, valid_timeout
from boundkit.api.tables import Cell, ValueTable, listed_in, points, table_of
from boundkit.catalogue.lookup import hypotheses_in, resolve
from boundkit.errors import BoundkitError, suggestion
from boundkit.numeric.digits import valid_digits
from boundkit.numeric.evaluate import Described, constant, require_hypothesis, require_variables
from boundkit.solver.answers import answer_in_numbers, forces_whole, require_possible, statements_of
from boundkit.solver.pieces import EVERYTHING, Answer
from boundkit.solver.solution import Solution
from boundkit.solver.spans import Line
from boundkit.syntax import tree
from boundkit.syntax.printer import to_text
from boundkit.syntax.reading import (
    as_expression,
    as_statement,
    assumed_by,
    one_or_many,
    read,
    read_arithmetic,
    read_name,
    read_together,
)
from boundkit.syntax.symbols import flattened
from boundkit.syntax.tree import Node

CERTIFIED = "Certified by interval arithmetic."

_CLOSED_FORM = "boundkit.solver.closed_forms:closed_form"


@dataclass(frozen=True)
class Question:
    """Formulas as written, the same with values put in, and the hypotheses that remain for each."""

    x: str
    written: list[Node]
    formulas: list[Node]
    hypotheses: list[list[Node]]
    values: Mapping[str, Node]

    @staticmethod
    def posed(
        formulas: Sequence[object],
        variable: object,
        given: object,
        integers: object,
        values: Mapping[str, object],
    ) -> "Question":
        x, sources = read_name(variable), one_or_many(given)
        declared = [*assumed_by([*formulas, *sources]), *declared_integers(integers)]
        written, described = [], []
        for formula in formulas:
            node, stated = read_arithmetic(formula, sources)
            written.append(node)
            own = [(f"The hypothesis {to_text(each)}", resolve(each)) for each in (*stated, *declared)]
            described.append([*own, *(pair for each in (*stated, node) for pair in hypotheses_in(each))])
        resolved, hypotheses = list(map(resolve, written)), [node for pairs in described for _, node in pairs]
        known = _fixed_by(hypotheses, x) | _valued([*resolved, *hypotheses], x, values)
        resolved = [node.substitute(known) for node in resolved]
        for formula in formulas:
            _require_no_rate_in(x, formula, sources, known)
        if x not in (names := dict.fromkeys(name for node in resolved for name in node.names())):
            listed = ", ".join(names) or "none"
            raise BoundkitError(
                f"There is no variable {x}.{suggestion(x, names)} The variables are: {listed}."
            )
        return Question(
            x, written, resolved, [list(_open_hypotheses(pairs, known)) for pairs in described], known
        )

    def valued(self, node: Node) -> Node:
        return resolve(node).substitute(self.values)


def solve(
    relation: object,
    variable: object,
    /,
    *,
    given: object = (),
    integers: object = (),
    digits: int = 30,
    timeout: float = DEFAULT_TIMEOUT,
    **values: object,
) -> Any:
    """The values of `variable` at which the relation and the hypotheses are defined and true.

    Other keywords give values to variables. If none is left without one, the answer is in certified
    numbers, and an end with no closed form is rounded inward to `digits` digits. Otherwise it is a
    closed form that the kernel has proved. What is left after `timeout` seconds is undecided.

    It returns a `Solution`, or, if a value is a list, a `ValueTable` with one in each row.

    >>> solve("(4*log(n) + log(20))/(n - 4) <= 1/10", "n", given=["n > 4"], integers=["n"]).set
    Range(256, oo, 1)
    """
    if listed_in(values):
        return solution_table(relation, variable, given, integers, values, digits, timeout)
    return solution_of(Question.posed([relation], variable, given, integers, values), digits, timeout)


def solution_table(
    relation: object,
    variable: object,
    given: object,
    integers: object,
    values: Mapping[str, object],
    digits: int,
    timeout: float,
) -> ValueTable:
    """Each row has the whole `timeout`."""
    questions = [Question.posed([relation], variable, given, integers, point) for point in points(values)]
    solutions = [solution_of(question, digits, timeout) for question in questions]
    cells = [Cell(s.brief, f"${s.latex()}$") if s.is_complete else Cell.of_words(s.brief) for s in solutions]
    return table_of(values, Cell.of_formula(questions[0].written[0]), zip(cells, solutions, strict=True))


def _valued(nodes: Sequence[Node], x: str, values: Mapping[str, object]) -> dict[str, Node]:
    """Values for variables of the formulas. Each is a number, or a formula in x."""
    require_variables(nodes, values, complete=False)
    trees = {read_name(name): resolve(as_expression(read(value))) for name, value in values.items()}
    if x in trees:
        raise BoundkitError(f"{x} is the variable that is sought, so it cannot be given a value.")
    for name, node in trees.items():
        if not node.names():
            constant(node, name)
        elif not trees.keys().isdisjoint(node.names()):
            raise BoundkitError(f"The value of {name} names a variable that has a value too. Write it out.")
    return trees


def _require_no_rate_in(x: str, formula: object, given: object, known: Mapping[str, Node]) -> None:
    """A rate such as beta(n) is read as a plain variable, which would stay still while n moves."""
    stated, hypotheses = read_together(formula, given)
    for part in (part for node in (stated, *hypotheses) for part in node.walk()):
        if part.kind == "apply":
            function, *arguments = map(flattened, part.args)
            if function.text not in known and any(x in argument.names() for argument in arguments):
                raise BoundkitError(
                    f"{to_text(part)} depends on {x} in a way that is not given. Write it out, or give "
                    f"{to_text(function)} a value, which may be a formula in {x}."
                )


def _fixed_by(hypotheses: Iterable[Node], x: str) -> dict[str, Node]:
    """The values that hypotheses such as k = 4 give."""
    equations = (h.args for h in hypotheses if h.kind == "relation" and h.text == "=")
    return {a.text: b for a, b in equations if a.kind == "name" and a.text != x and not b.names()}


def solution_of(question: Question, digits: int, timeout: float) -> Solution:
    x, digits, deadline = question.x, valid_digits(digits), time.monotonic() + valid_timeout(timeout)
    written, relation, hypotheses = (
        as_statement(question.written[0]),
        question.formulas[0],
        question.hypotheses[0],
    )
    whole = Node("integer", (tree.name(x),))
    others = [name for node in (relation, *hypotheses) for name in node.names() if name != x]
    answer, message, is_whole = None, CERTIFIED, whole in hypotheses
    if not others:
        statements = statements_of([*hypotheses, relation])
        line = Line(x, is_whole, digits, deadline)
        is_whole = is_whole or forces_whole(statements, x)
        answer = answer_in_numbers(statements, replace(line, is_integer=is_whole), relation)
        if not answer.pieces:
            require_possible(hypotheses, line)
    seconds, cause = deadline - time.monotonic(), ""
    if (answer is None or answer.undecided) and seconds > 0:
        real = [hypothesis for hypothesis in hypotheses if hypothesis != whole]
        try:
            closed = worker.run(_CLOSED_FORM, relation, real, x, seconds, seconds=seconds + 1)
        except worker.StoppedError as error:
            closed, cause = None, f" {error}"
        if closed:
            proviso = ", under that proviso" if closed.provided else ""
            answer, message = closed, f"The kernel proved that these are all the solutions{proviso}."
    if answer is None:
        answer = Answer((), undecided=(EVERYTHING,))
        remedy = f"Give values for {', '.join(dict.fromkeys(others))}, to get an answer in numbers."
        message = f"No closed form was proved.{cause} {remedy}"
    return Solution(written, x, is_whole, answer, message, digits)


def _open_hypotheses(described: Described, known: Mapping[str, Node]) -> Iterator[Node]:
    """Those that still have a variable. The others must hold."""
    for description, hypothesis in described:
        if (instance := hypothesis.substitute(known)).names():
            yield instance
        else:
            require_hypothesis(description, hypothesis, {name: known[name] for name in hypothesis.names()})
