"""Words and names that the readers leave open, but that have one meaning: mod, "for large n" and ReLU."""

import re
from collections import Counter
from collections.abc import Sequence

from boundkit.elaborate.families import COUNTERS, family_of, is_binder, subjects_of, unquantified
from boundkit.errors import BoundkitError
from boundkit.syntax import tree
from boundkit.syntax.domains import is_law
from boundkit.syntax.names import Spelling
from boundkit.syntax.printer import to_text
from boundkit.syntax.regime import Regime
from boundkit.syntax.symbols import flat_name, flattened
from boundkit.syntax.tree import Node
from boundkit.syntax.typed.activations import ACTIVATIONS

_NOT_REAL = re.compile(r"C_bb|[FZ]_bb_[2-9pqm]|R_bb_bar")  # Complex, modular and extended numbers.
_INDEFINITE = re.compile(r"(poly(log)?|negl|[oO]_[pP]) ?\(|const(ant)?$|.*\bterms$")
_OPERATIONS = ("add", "negate", "multiply", "divide", "relation")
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


def refuse_ambiguous(claim: Node, given: Sequence[Node]) -> None:
    """What has a second common meaning, which only the whole scope can rule out."""
    _refuse_powers_of_means([claim, *given])
    _refuse_iterates_as_powers(given)
    _refuse_other_numbers(given)
    _refuse_repeated_unknowns([claim, *given])
    _refuse_determinants(claim, given)
    _refuse_quotients_of_differences(claim)
    for part in claim.walk():
        if part.kind == "power" and family_of(part.args[0]) and to_text(part.args[1]) in ("0 - 1", "0/1"):
            raise BoundkitError(f"In {to_text(part)} the superscript may be a label. Make it a subscript.")


def is_indefinite(part: Node) -> bool:
    """Such as poly(n), o_p(1) and "const", which stand for another value each time that they are written."""
    return part.kind in ("apply", "unread") and bool(_INDEFINITE.match(to_text(part).strip("«»")))


def is_fresh_draw(part: Node) -> bool:
    """N(0, 1) or Lap(b), where it stands for a random number. N(F, eps) is a covering number."""
    name = part.args[0].text if part.kind == "apply" else ""
    is_normal = name in ("N", "N_cal") and len(part.args) == 3 and part.args[1] == tree.number(0)
    return is_normal or name in ("Lap", "Laplace") or (is_law(name) and len(name) > 2 and "_" not in name)


def _refuse_repeated_unknowns(nodes: Sequence[Node]) -> None:
    terms = (arg for node in nodes for part in node.walk() if part.kind in _OPERATIONS for arg in part.args)
    counts = Counter(term for term in terms if is_indefinite(term) or is_fresh_draw(term))
    if repeated := [term for term, count in counts.items() if count > 1]:
        raise BoundkitError(f"{to_text(repeated[0])} may have another value each time. Give each a name.")


def _refuse_determinants(claim: Node, given: Sequence[Node]) -> None:
    """|Sigma| and |I + K| are mostly determinants. A lone one is as good as an absolute value."""
    declared = {name for node in given if node.text == "number" for name in node.names()}
    for bars in (part for part in claim.walk() if (part.kind, part.text) == ("call", "abs")):
        inside = bars.args[0]
        terms = inside.args if inside.kind in ("add", "multiply") else ()
        letters = {
            Spelling.of(flat_name(term) or "x").base for term in terms if flat_name(term) not in declared
        }
        if letters & {"Sigma", "Lambda"} or (inside.kind == "add" and tree.name("I") in terms):
            raise BoundkitError(f"{to_text(bars)} may be a determinant. Write det, or say what is a number.")


def _refuse_quotients_of_differences(claim: Node) -> None:
    """The Delta of (Delta y)/(Delta x) does not cancel."""
    for quotient in (part for part in claim.walk() if part.kind == "divide"):
        above, below = (side.args if side.kind == "multiply" else () for side in quotient.args)
        if len(above) == len(below) == 2 and above[0] == below[0] and above[0].text in ("Delta", "delta"):
            raise BoundkitError(
                f"In {to_text(quotient)}, {above[0].text} may be an operator. Name each part."
            )


def _refuse_other_numbers(given: Sequence[Node]) -> None:
    for node, _ in unquantified(given):
        if node.kind == "member" and any(map(_NOT_REAL.fullmatch, flattened(node.args[1]).names()[:1])):
            raise BoundkitError(
                f"By {to_text(node)}, {to_text(node.args[0])} need not be real. Only real numbers are known."
            )


def _refuse_powers_of_means(nodes: Sequence[Node]) -> None:
    """E[X - mu]^2 is a variance to many. Who writes another power inside a mean tells the two apart."""
    parts = [part for node in nodes for part in node.walk()]
    if any(is_binder(part, "expectation") and part.args[0].kind == "power" for part in parts):
        return
    for power in (part for part in parts if part.note == "on brackets"):
        if tree.is_mean_of_sum(power.args[0]):
            raise BoundkitError(
                f"In {to_text(power)} the power may be meant inside the mean or outside. "
                "Put round brackets around what it acts on."
            )


def _refuse_iterates_as_powers(given: Sequence[Node]) -> None:
    """A hypothesis x^{k+1} = x^k - ..., or one on f(x^{k+1}) and f(x^k), is about a sequence."""
    declared = {name for node in given if node.kind == "declare" for name in node.args[0].names()}
    for node, _ in unquantified(given):
        parts = list(node.walk())
        inside = [arg for part in parts if part.kind == "apply" for arg in part.args[1:]]
        for power in (*inside, *(node.args[:1] if node.text == "=" else ())):
            match power:
                case Node("power", (Node("name") as x, Node("add", (Node("name") as k, Node("number"))))):
                    earlier = Node("power", (x, k))
                    if k.text in COUNTERS and x.text not in declared and earlier in parts:
                        raise BoundkitError(
                            f"{to_text(power)} may be an iterate or a power. "
                            f"Say '{to_text(earlier)} is a sequence', or '{x.text} is a number'."
                        )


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
