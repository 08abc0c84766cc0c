"""Words and names that the readers leave open, but that have one meaning: mod, "for large n" and ReLU."""

import re
from collections.abc import Sequence

from boundkit.elaborate.families import subjects_of, unquantified
from boundkit.errors import BoundkitError
from boundkit.syntax import tree
from boundkit.syntax.printer import to_text
from boundkit.syntax.regime import Regime
from boundkit.syntax.symbols import flat_name
from boundkit.syntax.tree import Node
from boundkit.syntax.typed.activations import ACTIVATIONS

_SIZE = "(?:sufficiently |all sufficiently )?(large|small)(?: enough)?"
_NEAR_A_LIMIT = re.compile(f"(?:for|if|when) (?:all |any |every )?(?:{_SIZE} #0|#0 (?:is )?{_SIZE})")


def _words(remark: Node) -> str:
    """The author's words, with #0 for the formula among them."""
    return " ".join(re.sub(r"\\text\{|[}()]", " ", remark.text).lower().split()) * (remark.kind == "unread")


def limit_meant(condition: Node) -> tuple[str, str] | None:
    """The letter of "for large n" or "for small x > 0", and where it tends."""
    if not (found := _NEAR_A_LIMIT.fullmatch(_words(condition))):
        return None
    (subject,) = condition.args
    if "large" in found.groups():
        return (subject.text, "oo") if subject.kind == "name" else None
    # A small x may be negative, unless it is said not to be.
    is_positive = subject.text == ">" and subject.args[0].kind == "name" and subject.args[1] == tree.number(0)
    return (subject.args[0].text, "0") if is_positive else None


def regime_meant(regime: Regime, given: Sequence[Node]) -> Regime:
    """With the letters that are said to be constants. Words such as "as n -> 0" must agree with it."""
    limits = dict(regime.limits)
    for node in (node for node in given if node.kind == "unread" and node.args):
        subject, words = node.args[0], _words(node)
        letter = "".join(subject.names()[:1])
        if words == "as #0" and subject.text == "to":
            end = "oo" if subject.args[1].kind == "infinity" else to_text(subject.args[1])
        else:
            end = "0" if "small" in words.split() else "oo" if "large" in words.split() else ""
        if end and limits.get(letter, end) != end:
            raise BoundkitError(
                f"The words {to_text(node)} do not agree with the limit of {letter}. Correct one."
            )
    subjects = (node.args[0] for node in given if (node.kind, node.text) == ("declare", "constant"))
    said = (flat_name(subject) for subject in subjects if limits.keys().isdisjoint(subject.names()))
    return regime.extended(constants=[name for name in said if name])


def with_congruence(claim: Node) -> Node:
    """a = b (mod m) says that (a - b)/m is whole."""
    if claim.kind != "remarked" or [*map(_words, claim.args[1:])] not in (["mod #0"], ["modulo #0"]):
        return claim
    equation, (modulus,) = claim.args[0], claim.args[1].args
    if (equation.kind, equation.text) != ("relation", "=") or modulus.is_statement:
        return claim
    difference = Node("add", (equation.args[0], Node("negate", equation.args[1:])))
    return Node("integer", (Node("divide", (difference, modulus)),), place=claim.place)


def with_standard_functions(nodes: Sequence[Node]) -> list[Node]:
    """A claim and its hypotheses with the usual ReLU, unless a hypothesis declares or defines another."""
    own = set[str]()
    for statement, _ in unquantified(nodes[1:]):
        if statement.kind in ("declare", "member"):
            own.update(subject.text for subject in subjects_of(statement))
        elif statement.text == "=" and statement.args[0].kind == "apply":
            own.add(statement.args[0].args[0].text)

    def standard(part: Node) -> Node:
        match part:
            case Node("apply", (Node("name", text=name), x)) if name not in own:
                if formula := ACTIVATIONS.get(name.lower()):
                    return tree.defined(to_text(part), formula(x))
        return part

    has_any = any(part.text.lower() in ACTIVATIONS for node in nodes for part in node.walk())
    return [node.rewrite(standard) for node in nodes] if has_any else list(nodes)
