"""Whatever a user passes as a formula, a hypothesis or a number, as a tree."""

import numbers
import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache, reduce
from operator import or_
from typing import Protocol, cast

from boundkit.errors import BoundkitError
from boundkit.syntax import tree
from boundkit.syntax.names import CONSTANTS, variable_name
from boundkit.syntax.phrases.pieces import Words, unread
from boundkit.syntax.phrases.qualifiers import as_implication, provided, with_lists_covered
from boundkit.syntax.phrases.ranges import is_equation, is_range
from boundkit.syntax.printer import to_text
from boundkit.syntax.rates import as_variables, structured_parts
from boundkit.syntax.symbols import unflattened
from boundkit.syntax.tree import Node
from boundkit.syntax.typed.reader import Typed
from boundkit.syntax.usage import NO_USAGE, Usage

_TYPED_SET = re.compile(r"(\bin|∈|⊆|[(,])\s*\{[^{}]*\}|\{[^{}]* for [^{}]*\}")
_TYPED_INDEX = re.compile(r"_\{[^{}]*\}")
_JUXTAPOSED = re.compile(r"[\w)] +[A-Za-z(]|\)[A-Za-z(]|\^\*")
_TYPED_ONLY = re.compile(r"(?<![_^{*])\*|\b(sum|product|sqrt|exp|log|norm|inner|max|min|sup|inf)\(")


class Written(Protocol):
    """A formula whose names are yet to be resolved against the others in its scope."""

    @property
    def usage(self) -> Usage: ...

    def read(self, usage: Usage) -> tuple[Node, ...]: ...


@dataclass(frozen=True)
class _Built:
    node: Node
    usage: Usage = NO_USAGE

    def read(self, usage: Usage) -> tuple[Node, ...]:
        return (self.node,)


def _is_sympy(source: object) -> bool:
    # SymPy is slow to import, and whoever made one of its objects has imported it.
    return "sympy" in sys.modules and isinstance(source, sys.modules["sympy"].Basic)


def is_latex(text: str) -> bool:
    """Braces make it LaTeX, but for those of a set, and those of x_{t+1} beside a typed product or call.

    So do single letters side by side, as in A x = b, and a raised star.
    """
    if _JUXTAPOSED.search(text) and not _TYPED_ONLY.search(text) and not re.search("[A-Za-z]{2}", text):
        return True
    if "{" in text and _TYPED_ONLY.search(text):
        text = _TYPED_INDEX.sub("", text)
    return bool(re.search(r"[\\${}]", _TYPED_SET.sub("", text)))


@lru_cache(maxsize=1024)
def _from_text(text: str) -> Written:
    if not text.strip():
        raise BoundkitError("The formula is empty. Type one, such as log(1 + x) <= x.")
    if not is_latex(text):
        return Typed(text)
    from boundkit.syntax.tex.reader import Latex

    return Latex(text, {})


def written(source: object) -> Written:
    if isinstance(source, Node):
        return _Built(source)
    if earlier := getattr(source, "written", None):
        return cast(Written, earlier)
    if isinstance(node := getattr(source, "tree", None), Node):
        return _Built(node)
    if _is_sympy(source):
        from boundkit.syntax.from_sympy import from_sympy

        return _Built(unflattened(from_sympy(source)))
    if isinstance(source, bool):
        raise BoundkitError(f"Python has already reduced this to {source}. Pass it as text, in quotes.")
    if isinstance(source, numbers.Rational):
        return _Built(tree.number(Fraction(int(source.numerator), int(source.denominator))))
    if isinstance(source, str | numbers.Real | Decimal):
        return _from_text(str(source))
    raise BoundkitError(
        f"Expected a formula as text or from SymPy, or a number; got {type(source).__name__}."
    )


def as_one(items: Sequence[Node]) -> Node:
    """One expression, or several statements with the conditions that they share."""
    bodies = [tree.split_conditions(item)[0] for item in items]
    if len(items) > 1 and not all(body.is_statement for body in bodies):
        raise BoundkitError(
            f"'{', '.join(map(to_text, items))}' is a list, where one formula is expected. Write numbers "
            "with a decimal point and without thousands separators."
        )
    if len(items) == 1:
        return items[0]
    if remarks := [remark for item in items if item.kind == "remarked" for remark in item.args[1:]]:
        claims = [item.args[0] if item.kind == "remarked" else item for item in items]
        return Node("remarked", (as_one(claims), *dict.fromkeys(remarks)))
    first, conditions = items[0], tree.split_conditions(items[0])[1]
    if any(tree.split_conditions(item)[1] != conditions for item in items):
        raise BoundkitError(
            "It is unclear which claim each condition belongs to. Give each claim a display of its own."
        )
    if not conditions and _may_hold_condition(bodies):
        doubt = unread([Words("if each bound is a claim, and no condition", 0)], 0)
        return provided(tree.conjunction(bodies), [doubt])
    return (
        replace(first, args=(tree.conjunction(bodies), *conditions))
        if conditions
        else tree.conjunction(bodies)
    )


def _may_hold_condition(claims: Sequence[Node]) -> bool:
    """In x^2 <= x, 0 <= x <= 1 only a wide gap or a word would show that the range is a condition."""

    def is_bound(claim: Node) -> bool:
        links = [link for link in claim.links() if link.kind != "integer"]
        return len(claim.names()) == 1 and all(is_range(link) or is_equation(link) for link in links)

    if all(is_equation(c) and c.args[0].kind == "apply" and not c.args[1].names() for c in claims):
        return False  # A list of a function's values.
    bounded = {name for claim in claims if is_bound(claim) for name in claim.names()}
    listed = {name for claim in claims if claim.kind == "in" for name in claim.args[0].names()}
    others = [claim for claim in claims if not is_bound(claim)]
    return any((listed if is_range(claim) else bounded).intersection(claim.names()) for claim in others)


def read_together(source: object, given: object, usage: Usage = NO_USAGE) -> tuple[Node, tuple[Node, ...]]:
    """A formula, with any conditions beside it, and its hypotheses. Rates are not yet settled."""
    formula, hypotheses = written(source), list(map(written, one_or_many(given)))
    usage = reduce(or_, (each.usage for each in (formula, *hypotheses)), usage)
    node = as_one(formula.read(usage))
    return node, as_hypotheses(item for each in hypotheses for item in each.read(usage))


def read_arithmetic(source: object, given: object) -> tuple[Node, tuple[Node, ...]]:
    """A formula and its hypotheses to calculate with: rates are variables, and opaque terms are refused."""
    node, hypotheses = read_together(source, given)
    node, *settled = as_variables([node, *hypotheses])
    node, conditions = tree.split_conditions(node)
    settled += (condition for condition in conditions if condition.note != "reason")
    for each in (node, *settled):
        if part := next(structured_parts(each), None):
            raise BoundkitError(
                f"{to_text(part)} is an opaque term, which has no value. Put a variable in its place."
            )
    return node, tuple(settled)


def read(source: object) -> Node:
    """One expression, relation or chain, by itself."""
    node, conditions = read_arithmetic(source, ())
    if conditions:
        raise BoundkitError(
            f"The condition {to_text(conditions[0])} cannot stand here. Give it as a hypothesis."
        )
    return node


def read_hypotheses(sources: object) -> tuple[Node, ...]:
    """Each single relation of hypotheses that stand by themselves."""
    return read_arithmetic(0, sources)[1]


def read_name(source: object) -> str:
    """A variable that the user declares or gives a value to, typed or in LaTeX."""
    if isinstance(source, str) and is_latex(source) and (node := read(source)).kind in ("name", "constant"):
        source = node.text
    return variable_name(source)


def as_statement(node: Node) -> Node:
    if not node.is_statement:
        raise BoundkitError(f"'{to_text(node)}' states nothing. Write a relation, such as x > 0.")
    return node


def as_expression(node: Node) -> Node:
    if node.is_statement:
        raise BoundkitError(f"'{to_text(node)}' is a relation, where an expression is expected.")
    return node


def read_constant(source: object, name: str) -> Node:
    """The value given to `name`: an expression without variables."""
    try:
        node = as_expression(read(source))
    except BoundkitError as error:
        raise BoundkitError(f"The value of {name}: {error}") from None
    if node.names():
        raise BoundkitError(f"The value of {name} must be a number, such as 1/20; got '{source}'.")
    return node


def one_or_many(sources: object) -> tuple[object, ...]:
    return tuple(sources) if isinstance(sources, Iterable) and not isinstance(sources, str) else (sources,)


def as_hypotheses(items: Iterable[Node]) -> tuple[Node, ...]:
    """Each single relation or declaration of the statements."""
    statements = with_lists_covered([part for item in items for part in _assumed(as_statement(item))])
    links = tuple(dict.fromkeys(link for statement in statements for link in statement.links()))
    for link in links:
        _refuse_constant_as_variable(link)
    return links


def _assumed(item: Node) -> list[Node]:
    body, conditions = tree.split_conditions(item)
    # A hypothesis about random variables is taken at every outcome, so "almost surely" adds nothing.
    conditions = tuple(part for part in conditions if part.note not in ("surely", "reason"))
    item = replace(item, args=(body, *conditions)) if conditions else body
    remarks = [part for part in conditions if part.kind == "unread"]
    remarks += [remark for part in item.walk() if part.kind == "remarked" for remark in part.args[1:]]
    if remarks:
        raise BoundkitError(
            f"The words {to_text(remarks[0])} of a hypothesis are not understood. "
            "Write a formula, or one of the phrases in the manual."
        )
    # "..., where c = 2" states c, and a bare range that is no index is one more hypothesis.
    stated = conditions if item.note == "where" else ()
    item = body if stated else item
    statement = as_implication(item)
    is_list = item.note == "listed" and statement.kind == "implies"
    return [*(item.args if is_list else [statement]), *(replace(part, note="") for part in stated)]


def _refuse_constant_as_variable(hypothesis: Node) -> None:
    parts = list(hypothesis.walk())
    constants = [part for part in parts if part.kind == "constant" and part.text in CONSTANTS]
    bases = [part.args[0] for part in parts if part.kind == "power" and part.args[1].kind != "number"]
    has_variable = any(part.kind in ("name", "reference") for part in parts)
    is_capital = any(part.note == "capital" and not any(part is base for base in bases) for part in constants)
    if is_capital or (constants and not has_variable):
        raise BoundkitError(
            f"The hypothesis {to_text(hypothesis)} treats {'E' if is_capital else constants[0].text} as a "
            "variable, but pi, e and E are constants. Give the variable another name."
        )


def assumed_by(sources: Iterable[object]) -> tuple[Node, ...]:
    """The assumptions on the symbols of any SymPy expressions among `sources`."""
    expressions = [source for source in sources if _is_sympy(source)]
    if not expressions:
        return ()
    from boundkit.syntax.from_sympy import assumptions

    return assumptions(expressions)
