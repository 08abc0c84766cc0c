"""Notation with a second common meaning, under which a proof by the first would be wrong. It is refused."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from boundkit.elaborate.families import (
    COUNTERS,
    clauses_of,
    family_of,
    indices_of,
    is_binder,
    occurrences,
    subjects_of,
    unquantified,
)
from boundkit.elaborate.kinds import Kinds
from boundkit.elaborate.labels import is_scalar
from boundkit.elaborate.statistics import differences_of_measures
from boundkit.errors import BoundkitError
from boundkit.syntax import tree
from boundkit.syntax.domains import is_law
from boundkit.syntax.names import Spelling
from boundkit.syntax.printer import to_text
from boundkit.syntax.symbols import flat_name
from boundkit.syntax.tree import Node

# Complex, modular and extended numbers.
_NOT_REAL = re.compile(r"(?:C_bb|[FZ]_bb_[2-9pqm]|R_bb_bar)\b")
_INDEFINITE = re.compile(r"(poly(log)?|negl|[oO]_[pP]) ?\(|const(ant)?$|.*\bterms$")
_OPERATIONS = ("add", "negate", "multiply", "divide", "relation")
_OF_SETS = frozenset(["vol", "conv", "diam", "span", "rad", "leb", "cl", "int"])
_INCLUSIONS = ("subseteq", "supseteq")
_VECTORS = (*"guvwxyz", "theta")
_MATRICES = ("A", "B", "M", "Sigma", "Lambda")
_SPECTRAL = ((), (tree.number(2),))  # The subscripts with which a matrix's norm is often its operator norm.


def refuse_ambiguous(claim: Node, given: Sequence[Node]) -> None:
    """What has a second common meaning, which only the whole scope can rule out."""
    _refuse_powers_of_means([claim, *given])
    _refuse_iterates_as_powers(given)
    _refuse_other_numbers(given)
    _refuse_repeated_unknowns([claim, *given])
    _refuse_determinants(claim, given)
    _refuse_quotients_of_differences(claim)
    declared = _declared(given)
    _refuse_sums_of_sets(claim, declared)
    _refuse_spectral_norms(claim, declared)
    _refuse_measures_as_factors(claim, declared)
    _refuse_dot_products(claim, declared)
    _refuse_blocks(claim, declared | _ordered(given))
    _refuse_commuting_under_trace(claim, declared)
    _refuse_imaginary_unit(claim, given)
    _refuse_negated_orders(claim, given)
    _refuse_proper_subsets(claim, given)
    _refuse_stopping_times(claim)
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


def _declared(given: Sequence[Node]) -> set[str]:
    """The letters that are said to be numbers, vectors or matrices, or to lie in some set."""
    statements = (node for node, _ in unquantified(given) if node.text not in ("set", "distribution"))
    kinds = (node for node in statements if node.kind in ("declare", "member", "integer"))
    return {name for node in kinds for subject in subjects_of(node) for name in subject.names()[:1]}


def _ordered(given: Sequence[Node]) -> set[str]:
    """The M of m < M and of M >= 1. In M > 0 and in A < M it may be a matrix."""
    orders = (node.args for node, _ in unquantified(given) if node.text in ("<", "<=", ">", ">="))
    return {
        side.names()[0]
        for sides in orders
        for side, other in (sides, sides[::-1])
        if side.kind in ("name", "indexed") and other != tree.number(0)
        if all(name[0].islower() for name in other.names()) and is_scalar(other)
    }


def _symbols_of_terms(node: Node) -> Iterator[Node]:
    """The A, B and A of A + 2 B - A."""
    if node.kind in ("add", "negate", "multiply", "divide"):
        for arg in node.args:
            yield from _symbols_of_terms(arg)
    elif node.kind in ("name", "indexed"):
        yield node


def _spelling(symbol: Node) -> Spelling:
    return Spelling.of(symbol.names()[0])


def _refuse_sums_of_sets(claim: Node, declared: set[str]) -> None:
    """F - F is not 0, and F + F is not 2 F. Where no set comes twice, the laws are those of numbers."""
    for value in (part for part in claim.walk() if part.kind == "apply"):
        takes_sets = value.args[0].text.lower() in _OF_SETS
        for total in (arg for arg in value.args[1:] if arg.kind == "add"):
            for symbol, count in Counter(_symbols_of_terms(total)).items():
                spelling = _spelling(symbol)
                is_set = spelling.base[0].isupper() and (takes_sets or "cal" in spelling.marks)
                if count > 1 and is_set and symbol.names()[0] not in declared:
                    raise BoundkitError(
                        f"{to_text(total)} may be a sum of sets. Name it, or say what is a number."
                    )


def _is_plain_vector(node: Node) -> bool:
    """g_t or x - u, with which no matrix has an inner product."""
    if node.kind in ("add", "negate"):
        return any(map(_is_plain_vector, node.args))
    return node.kind in ("name", "indexed") and _spelling(node).base in _VECTORS


def _refuse_spectral_norms(claim: Node, declared: set[str]) -> None:
    """The norms of a matrix or a function are not ordered as a vector's, nor is the 2-norm Euclidean."""
    operators = [part for part in claim.walk() if part.kind == "operator"]
    labelled = (part.args for part in operators if part.text == "norm" and part.args[1:])
    norms = {(inside, label) for inside, label in labelled if not label.names()}
    pairs = (part.args[:2] for part in operators if part.text == "inner")
    paired = {arg for pair in pairs if not any(map(_is_plain_vector, pair)) for arg in pair}
    spectral = {part.args[0] for part in operators if part.text == "norm" and part.args[1:] in _SPECTRAL}
    counts = Counter(symbol for symbol, _ in norms)
    for symbol in (part for part in claim.walk() if part.kind in ("name", "indexed")):
        is_matrix = _spelling(symbol).base in _MATRICES
        is_spectral = is_matrix and symbol in paired and symbol in spectral
        is_compared = counts[symbol] > 1 and (is_matrix or symbol.text == "f")
        if (is_spectral or is_compared) and symbol.names()[0] not in declared:
            raise BoundkitError(f"{to_text(symbol)} may be a vector or not. Say what it is.")


def _refuse_measures_as_factors(claim: Node, declared: set[str]) -> None:
    for factor in differences_of_measures(claim):
        if declared.isdisjoint(factor.names()):
            raise BoundkitError(f"{to_text(factor)} may be a difference of means. Write those with E.")


def may_be_dot_product(node: Node) -> bool:
    """Two letters of vectors with a dot between them, or one letter twice."""
    factors = node.args if node.note == "dot" else ()
    if len(factors) != 2 or any(each.kind not in ("name", "indexed") for each in factors):
        return False
    return factors[0] == factors[1] or all(_spelling(each).base in _VECTORS for each in factors)


def _refuse_dot_products(claim: Node, declared: set[str]) -> None:
    """Their factors cannot be paired anew, as those of numbers can."""
    for product in (part for part in claim.walk() if part.kind == "multiply"):
        dots = [dot for dot in filter(may_be_dot_product, product.args) if declared.isdisjoint(dot.names())]
        if len(dots) > 1:
            raise BoundkitError(f"{to_text(dots[0])} may be a dot product. Say what is a number or a vector.")


def _refuse_blocks(claim: Node, declared: set[str]) -> None:
    """The blocks of a matrix are transposed too, and do not commute."""
    operations = (part for part in claim.walk() if part.text in ("transpose", "det") or part.kind == "power")
    operands = [part.args[0] for part in operations]
    operands += [
        part
        for part in claim.walk()
        if part.kind == "multiply" and sum(a.kind == "matrix" for a in part.args) > 1
    ]
    entries = (
        e for x in operands for m in x.walk() if m.kind == "matrix" for row in m.args for e in row.args
    )
    for symbol in (each for entry in entries for each in _symbols_of_terms(entry)):
        if _spelling(symbol).base in _MATRICES and symbol.names()[0] not in declared:
            raise BoundkitError(f"{to_text(symbol)} may be a block of the matrix. Say what is a number.")


def _refuse_commuting_under_trace(claim: Node, declared: set[str]) -> None:
    """Where no capital shows which factors are matrices, two that take turns may both be."""
    for trace in (part for part in claim.walk() if (part.kind, part.text) == ("operator", "trace")):
        above = trace.rewrite(lambda part: part.args[0] if part.kind == "divide" else part)
        for product in (part for part in above.walk() if part.kind == "multiply"):
            factors = [each.args[0] if each.kind == "power" else each for each in product.args]
            letters = [each for each in factors if each.kind in ("name", "indexed")]
            is_open = declared.isdisjoint(x.names()[0] for x in letters) and len(letters) == len(factors)
            if is_open and len(factors) > 2 and all(_spelling(x).base[0].islower() for x in letters):
                raise BoundkitError(f"Say which factors of {to_text(trace)} are matrices.")


def _refuse_negated_orders(claim: Node, given: Sequence[Node]) -> None:
    """That u is not at most v says u > v of numbers, but of vectors only in some coordinate."""
    negated = [part for node in (claim, *given) for part in node.walk() if part.note == "negated"]
    shapes = Kinds([claim, *given]).shapes if negated else None
    for relation in negated:
        if shapes and any(map(shapes.infer, relation.args)):
            raise BoundkitError("A struck order sign between vectors is not read. Name a coordinate.")


def _refuse_proper_subsets(claim: Node, given: Sequence[Node]) -> None:
    signs = (part for node in (claim, *given) for part in node.walk() if part.text in _INCLUSIONS)
    is_claimed = any(link.note == "or proper" for link in claim.links())
    if is_claimed and any(not sign.note for sign in signs):
        raise BoundkitError(r"Beside \subseteq, a \subset may be a proper subset. Use one sign for both.")


def _counts_rounds(extreme: Node) -> bool:
    """Whether it has a range such as 1 <= tau <= T. Optimal stopping writes sup with 0 <= tau <= T."""
    clauses = clauses_of(extreme)
    starts = {c.args[0].text for c in clauses if c.text == "<=" and c.args[0].kind == "number"}
    starts -= {"0"} if extreme.text in ("sup", "inf") else set()
    return bool(starts) or any(clause.kind == "range" for clause in clauses)


def _refuse_stopping_times(claim: Node) -> None:
    """A supremum of E[X_tau] may be over random times, and so above that of E[X_t]."""
    indices = {(use.family, *indices_of(use.node)) for use in occurrences([claim])}
    for extreme in (part for part in claim.walk() if is_binder(part, "sup", "inf", "max", "min")):
        means = [part for part in extreme.args[0].walk() if is_binder(part, "expectation")]
        stopped = (use for use in occurrences(means) if indices_of(use.node) == (tree.name("tau"),))
        for use in stopped if "tau" in extreme.letters and not _counts_rounds(extreme) else ():
            if sum(family == use.family for family, *_ in indices) > 1:
                raise BoundkitError(f"In {to_text(use.node)}, tau may be random. Use another letter if not.")


def _refuse_imaginary_unit(claim: Node, given: Sequence[Node]) -> None:
    """The j of exp(2 pi j y) and the i of |exp(i x)|, unless it counts something."""
    counters = {x for use in occurrences([claim]) for index in indices_of(use.node) for x in index.names()}
    counters.update(name for node in given if node.text != "=" for name in node.names())
    sizes = {inner for part in claim.walk() if part.text == "abs" for inner in part.walk()}
    for power in (part for part in claim.walk() if (part.kind, part.text) == ("call", "exp")):
        is_wave = power in sizes or any(part.text == "pi" for part in power.walk())
        if is_wave and (units := {"i", "j"}.intersection(power.names(), claim.names()) - counters):
            raise BoundkitError(f"{min(units)} may be the imaginary unit. If it is real, say so.")


def is_among_other_numbers(statement: Node) -> bool:
    """As z in C and x in F_2^n say."""
    return statement.kind == "member" and bool(_NOT_REAL.match(to_text(statement.args[1])))


def _refuse_other_numbers(given: Sequence[Node]) -> None:
    for node, _ in unquantified(given):
        if is_among_other_numbers(node):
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
