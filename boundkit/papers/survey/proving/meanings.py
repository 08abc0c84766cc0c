"""Where a paper gives a notation a meaning of its own, the prover must not take the usual one.

Such a notation becomes an unknown function, of which the link as meant is a special case.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from boundkit.elaborate.ambiguities import may_be_dot_product
from boundkit.elaborate.families import occurrences
from boundkit.elaborate.statistics import measures_in, with_means, with_statistics
from boundkit.errors import BoundkitError
from boundkit.papers.survey import shapes
from boundkit.papers.survey.proving.conventions.convention import letter_of, marks_of
from boundkit.papers.survey.text.glosses import (
    BARS,
    INNER,
    LOG,
    NORM,
    PROJECTION,
    STAR,
    Glossary,
    head_noun,
    key_of,
    key_of_power,
)
from boundkit.syntax import tree
from boundkit.syntax.latex import to_latex
from boundkit.syntax.printer import to_text
from boundkit.syntax.symbols import IS_A_NORM, UPPER
from boundkit.syntax.tree import Node

_EUCLIDEAN = r"euclid|frobenius|hilbert|rkhs|\b2[- ]norm|[_^]\{?2\b|\$2\$|usual|standard|inner product"
_OTHER_NORM = (
    r"banach|normed|\b(?:sup|max|uniform|operator|spectral|nuclear|trace|total|any|some|arbitrary|general)"
    r"|infty|infinity|[_^]\{?[1pq]\b|^a norm"
)
_RESCALED = r"empirical|weighted|normali[sz]ed|(?:row|column) sum|(?:entry|element)-?wise"
_OTHER_BASE = r"binary|base\W*(?:is |to )?\W*(?:2|two|10|ten)\b|\\max"
_COMPLEX = r"complex(?!it)|fourier transform|characteristic function|eigenvalue of .*non-?symm"
_NOT_NEAREST = r"bregman|entrop|\bkl\b|mahalanobis|weighted|norm \$[^$]*_\{?[^2{]"
_LINEAR = head_noun(
    r"matri[xc]|preconditioner|hessian|jacobian|covariance(?! of| between| function| kernel)"
    r"|(?:linear|bounded|self-adjoint|compact|integral) operator"
)
_OPERATOR = head_noun(r"operators?\b(?! norm)|laplacian|derivative$")
_FUNCTION = head_noun("function|densit")
_SIGNED = r"signed|brownian|wiener|martingale|empirical process"
_OWN_LETTER = r"^(?!.*(?:euler|base of|natural|circ|constant|polic|prior|distribution|permutation))."
_DIMENSIONS = frozenset("dmnp")
_VALUE_FUNCTIONS, _VECTORS = frozenset("VQJW"), frozenset("uvwxy")


def _unknown(name: str, *arguments: Node) -> Node:
    return tree.apply(tree.name(f"{name}_own"), *arguments)


def _has_weights(notation: Node, value: Node) -> bool:
    """Whether a definition of a norm or an inner product takes an average, or brings in another symbol."""
    parts = list(value.walk())
    exponents = [part.args[1] for part in parts if part.kind == "power"]
    is_mean = any((p.kind == "divide" and p not in exponents) or p.text == "expectation" for p in parts)
    symbols = {use.family.base for use in occurrences([value]) if use.is_free}
    return is_mean or not symbols <= _DIMENSIONS.union(notation.names())


def _is_unusual(notation: Node, value: Node) -> bool:
    """The plain norm, the 2-norm and that of a matrix A are usually roots of a quadratic form."""
    if _has_weights(notation, value):
        return True
    label = notation.args[1].text if notation.text == "norm" and notation.args[1:] else ""
    is_form = any(p.kind == "power" or p.text in ("inner", "transpose", "sqrt") for p in value.walk())
    is_short_for_euclidean = not label and value.text == "norm" and value.args[1:] == (tree.number(2),)
    is_quadratic = notation.text == "norm" and (label in ("", "2") or label[0].isupper())
    return is_quadratic and not is_form and not is_short_for_euclidean


def _is_value_function(operand: Node) -> bool:
    inside = operand.args[0] if operand.kind in ("add", "power") else operand
    return inside.kind != "apply" and letter_of(inside) in _VALUE_FUNCTIONS


def _measures_of(integral: Node) -> list[str]:
    """The nu of d nu(x), among the letters of a domain that was not read."""
    return [name for clause in integral.domain if shapes.has_unread(clause) for name in clause.names()]


def _has_other_kind(law: Node, glossary: Glossary) -> bool:
    """Whether the paper gives the P of (P - Q) f a range or a kind. "P is in R" is read as P = P."""
    head = shapes.head_of(law)
    kinds = (fact for fact in glossary.facts if shapes.core(fact).text != "distribution")
    is_real = any(each == value for each, value in glossary.values(head))
    return is_real or any(head in shapes.subjects(fact) for fact in kinds)


class Meanings:
    def __init__(self, glossary: Glossary, claim: Node) -> None:
        self._glossary, self._claim = glossary, claim
        definitions = filter(None, map(shapes.defined_notation, glossary.facts))
        self._redefined = {key_of(each) for each, value in definitions if _is_unusual(each, value)}
        self._is_complex = any(glossary.says(key, _COMPLEX) for key in (INNER, *claim.names()))
        self._measures = {law for law in measures_in(claim) if not _has_other_kind(law, glossary)}
        self._labels = {part.args[1:] for part in claim.walk() if shapes.is_norm(part)}

    def rewritten(self, formula: Node) -> Node:
        return with_statistics(formula.rewrite(self._part))

    def _part(self, part: Node) -> Node:
        says = self._glossary.says
        match part.kind, part.text, len(part.args):
            case "constant", "pi" | "e", _ if says(part.text, _OWN_LETTER):
                return tree.name(f"{part.text}_own")
            case "call", "log", 1 if says(LOG, _OTHER_BASE):
                return _unknown("log", *part.args)
            case "call", "abs", _ if says(BARS, "determinant"):
                return _unknown("det", *part.args)
            case "call", "abs", _ if self._is_complex:
                return Node("unread", part.args, "|#0|")
            case "operator", "inner", 2 if self._is_complex or INNER in self._redefined:
                return Node("unread", part.args, r"\langle #0, #1 \rangle")
            case "operator", "projection", _ if says(PROJECTION, _NOT_NEAREST):
                return Node("unread", part.args, r"\Pi_{#0}(#1)")
            case "operator", "norm", 2 if self._has_own_meaning(part):
                return replace(part, args=(part.args[0], Node("unread", part.args[1:], "#0")))
            case "power", _, _ if self._is_label(part):
                return Node("unread", part.args, "{#0}^{#1}")
            case "bind", "integral", _ if any(map(self._is_signed, _measures_of(part))):
                return Node("unread", tuple(map(tree.name, part.names())), to_latex(part))
            case "multiply", _, _ if part.note == "star" and says(STAR, "convol"):
                raise BoundkitError(f"The star in {to_text(part)} may be a convolution.")
            case "multiply", _, _ if (means := with_means(part, self._measures)) is not part:
                return means
            case "multiply", _, _:
                return self._with_operators(part)
        return part

    def _is_label(self, power: Node) -> bool:
        """Who says what p^theta stands for means no power by it. But D^n and sigma^2 are powers."""
        is_size = power.args[1].kind == "number" or power.args[1].text in _DIMENSIONS
        return not is_size and self._glossary.says(key_of_power(power), "^the (?!.*(?:power|exponent))")

    def _is_signed(self, measure: str) -> bool:
        """An integral against it is not monotone."""
        values = (value for _, value in self._glossary.values(measure))
        is_difference = any(term.kind == "negate" for value in values for term in value.args)
        return is_difference or self._glossary.says(measure, _SIGNED)

    def _has_own_meaning(self, norm: Node) -> bool:
        """The norms of a function are not ordered as those of a vector are."""
        is_of_function = len(self._labels) > 1 and any(map(self._may_be_function, shapes.atoms(norm.args[0])))
        return (
            key_of(norm) in self._redefined or self._glossary.says(key_of(norm), _RESCALED) or is_of_function
        )

    def _may_be_function(self, symbol: Node) -> bool:
        head = shapes.head_of(symbol)
        functions = (fact for fact in self._glossary.facts if shapes.core(fact).text == "function")
        is_said = self._glossary.says(head, _FUNCTION) or any(head in shapes.subjects(f) for f in functions)
        is_customary = letter_of(symbol) == "f" or (letter_of(symbol) == "p" and "hat" in marks_of(symbol))
        return symbol.kind != "apply" and (is_said or is_customary)

    def _is_operator(self, factor: Node, operand: Node) -> bool:
        """One that is not said to be linear may not be, as a Bellman operator is not."""
        head = shapes.head_of(factor)
        if not head or factor.kind == "apply" or self._glossary.says(head, _LINEAR):
            return False
        is_marked = "cal" in marks_of(factor) or (factor.kind == "indexed" and UPPER in factor.text)
        is_bellman = letter_of(factor) == "T" and is_marked and _is_value_function(operand)
        return is_bellman or self._glossary.says(head, _OPERATOR)

    def _with_operators(self, product: Node) -> Node:
        """T V is T(V)."""
        factors = product.args
        for n in reversed(range(len(factors) - 1)):
            if self._is_operator(factors[n], factors[n + 1]):
                # Whether it acts on all the later factors or on the first, their order matters.
                factors = (*factors[:n], tree.apply(*factors[n:]))
        return product if factors is product.args else tree.product(factors)

    def cautions(self) -> Iterator[Node]:
        """What makes the claim more general than the prover would take it to be."""
        says = self._glossary.says
        is_other = NORM in self._redefined or (says(NORM, _OTHER_NORM) and not says(NORM, _EUCLIDEAN))
        if is_other and () in self._labels:
            yield IS_A_NORM
        products = (part.args for part in self._claim.walk() if part.kind == "multiply")
        pairs = [pair for factors in products for pair in pairwise(factors)]
        dotted = {factor for part in filter(may_be_dot_product, self._claim.walk()) for factor in part.args}
        symbols = (use.node for use in occurrences([self._claim]) if use.is_free and use.node.kind != "apply")
        for symbol in dict.fromkeys(symbols):
            if self._is_matrix(symbol, [second for first, second in pairs if first == symbol]):
                yield Node("declare", (symbol,), "matrix")
            # Only a vector is multiplied by itself without an exponent.
            elif symbol in dotted or ((symbol, symbol) in pairs and letter_of(symbol) in _VECTORS):
                yield Node("declare", (symbol,), "vector")

    def _is_matrix(self, symbol: Node, operands: list[Node]) -> bool:
        """By its description, or as a covariance Sigma or the transition matrix of P V is by custom."""
        head, letter = shapes.head_of(symbol), letter_of(symbol)
        if self._glossary.says(head, _LINEAR):
            return letter[0].isupper() or self._glossary.says(head, "preconditioner|matrix")
        is_kernel = letter == "P" and any(map(_is_value_function, operands))
        return is_kernel or (letter == "Sigma" and not self._glossary.about(head))
