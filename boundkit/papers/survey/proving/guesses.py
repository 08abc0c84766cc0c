"""What a paper often leaves unsaid, and a survey may guess: that a term is defined, a sign, a kind."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from boundkit.elaborate.families import Family, clauses_of, family_of, is_binder, occurrences
from boundkit.elaborate.randomness import is_average, subscripts_of
from boundkit.papers.survey import shapes
from boundkit.papers.survey.proving import means
from boundkit.papers.survey.proving.cautions import may_be_empty, may_not_commute
from boundkit.papers.survey.proving.conventions.convention import letter_of, marks_of
from boundkit.papers.survey.proving.matching import plain_index, throughout
from boundkit.papers.survey.proving.memberships import COUNTS, Memberships
from boundkit.papers.survey.proving.objections import is_signed_by_custom
from boundkit.papers.survey.proving.sorts import Sorts
from boundkit.syntax import tree
from boundkit.syntax.printer import to_text
from boundkit.syntax.symbols import base_of
from boundkit.syntax.tree import Node
from boundkit.syntax.usage import NO_USAGE, Usage, family_of_symbol

_ZERO, _ONE = tree.number(0), tree.number(1)
_FRACTIONS = frozenset(["delta", "epsilon", "gamma", "alpha", "p", "q", "rho", "eta", "lambda"])
_SCALES = frozenset(["sigma", "beta", "mu", "tau", *"tkcBCDGLR"])
_THRESHOLDS = frozenset(["t", "s", "epsilon", "delta", "lambda"])
_LINEAR = ("sum", "product", "integral", "expectation", "sup", "inf", "max", "min", "probability", "variance")
_OPERANDS = {"inner": 2, "norm": 1, "transpose": 1, "trace": 1, "indicator": 1}
_RANDOM = ("random", "rademacher", "independent", "iid", "sub-gaussian", "measurable", "event", "same law")


@dataclass(frozen=True)
class Guesses:
    """`cautions` make the claim more general, and `usual` are ranges that only a counterexample must
    respect.
    """

    defined: tuple[Node, ...]
    signs: tuple[Node, ...]
    kinds: tuple[Node, ...]
    cautions: tuple[Node, ...]
    usual: tuple[Node, ...]
    firm: tuple[
        Node, ...
    ]  # Those of the kinds that the prover would take for granted, if they were left out.


def _declared(subject: Node, adjective: str) -> Node:
    return Node("declare", (subject,), adjective)


def _operands(node: Node, binders: tuple[Node, ...] = ()) -> Iterator[tuple[Node, tuple[Node, ...]]]:
    """Each part that is computed with, and the binders around it. Indices and domains are not."""
    yield node, binders
    if node.kind == "bind":
        inside = node.args[:1] if node.text in (*_LINEAR, "forall") else ()
        binders = (*binders, node)
    elif node.kind == "operator":
        inside = node.args[: _OPERANDS.get(node.text, 0)]
    elif node.kind in ("provided", "given"):
        inside = node.args[:1]
    elif node.kind == "apply":
        inside = tuple(
            arg for arg in node.args[1:] if arg.kind not in ("name", "indexed") or arg.text in COUNTS
        )
    else:
        inside = node.args if node.kind in (*shapes.ARITHMETIC, "relation", "defined", "and", "iff") else ()
    for arg in inside:
        yield from _operands(arg, binders)


def _requirement(node: Node) -> Node | None:
    """What an operation needs of its operand."""
    if node.kind == "divide":
        return tree.relation(node.args[1], "!=", _ZERO)
    if node.kind == "call" and node.text in ("log", "sqrt", "Gamma", "gamma"):
        return tree.relation(node.args[0], ">=" if node.text == "sqrt" else ">", _ZERO)
    if node.kind == "power" and node.args[1].kind != "number":
        is_inverse = node.args[1].kind == "negate" and node.args[1].args[0].kind == "number"
        is_count = node.args[1].kind == "name" and node.args[1].text in (*COUNTS, *"ijkt")
        return None if is_count else tree.relation(node.args[0], "!=" if is_inverse else ">", _ZERO)
    return None


def _is_power_of_rate(node: Node) -> bool:
    """Such as (1 - x)^t, which is defined for every real t only if x < 1, or a product of such rates."""
    is_power = node.kind == "power" and all(arg.names() for arg in node.args)
    if not (is_power or is_binder(node, "product")) or node.args[0].kind != "add":
        return False
    first, *others = node.args[0].args
    return first == _ONE and all(term.kind == "negate" for term in others)


def _rates_below_one(node: Node) -> Iterator[Node]:
    """The gamma of a quotient by 1 - gamma, the sum of a geometric series, and of a weight 1 - gamma."""
    below = node.args[1] if node.kind == "divide" else node if node.kind == "multiply" else _ONE
    for factor in below.args if below.kind == "multiply" else [below]:
        base = factor.args[0] if factor.kind == "power" else factor
        if base.kind == "add" and len(base.args) == 2 and base.args[0] == _ONE:
            rate = base.args[1].args[0] if base.args[1].kind == "negate" else _ONE
            is_plain = rate.kind == "name" or (rate.kind == "indexed" and node.kind == "divide")
            yield from [rate] if is_plain and letter_of(rate) in (*_FRACTIONS, "beta") else []


def _of_either_sign(claim: Node) -> Iterator[Node]:
    """The symbols whose positive signs would make an absolute value, a positive part or an event idle."""
    for part in claim.walk():
        is_event = part.kind == "relation" and part is not shapes.core(claim)
        is_cut = (is_event or (part.kind == "call" and part.text in ("max", "min"))) and _ZERO in part.args
        is_size = part.kind == "call" and part.text in ("abs", "sign") and not _may_be_set(part.args[0])
        for arg in part.args if is_cut or is_size else ():
            sums = [factor for factor in arg.args if arg.kind == "multiply" and factor.kind == "add"]
            yield from (atom for term in filter(_has_no_minus, [arg, *sums]) for atom in shapes.atoms(term))


def _in_tail_and_mean(claim: Node) -> list[Node]:
    """The X of a bound on Pr[X >= t] by E[X], which Markov's inequality needs to be nonnegative."""
    if claim.text not in ("<=", "<") or not is_binder(claim.args[0], "probability"):
        return []
    event = claim.args[0].args[0]
    averaged = [part.args[0] for part in claim.args[1].walk() if is_binder(part, "expectation")]
    return [x for x in event.args[:1] if event.text in (">=", ">") and x in averaged and shapes.head_of(x)]


def _may_be_set(term: Node) -> bool:
    return term.kind != "apply" and letter_of(term)[0].isupper() and letter_of(term) not in "XYZ"


def _has_no_minus(term: Node) -> bool:
    is_arithmetic = term.kind in ("add", "multiply", "divide")
    return (
        all(map(_has_no_minus, term.args)) if is_arithmetic else term.kind not in ("negate", "call", "power")
    )


def _whole_range(clause: Node) -> Iterator[Node]:
    """What a sum needs of its limits."""
    if clause.kind != "range":
        return
    _, first, last = clause.args
    for end in (first, last):
        yield from (Node("integer", (atom,)) for atom in shapes.atoms(end) if shapes.head_of(atom))
    is_plain = first.kind == "number" and last.kind == "name"
    if "infinity" not in (first.kind, last.kind) and (*first.names(), *last.names()) and not is_plain:
        yield tree.relation(first, "<=", plain_index(Node("add", (last, _ONE))))


def _as_counts(whole: Node, part: Node) -> Iterator[Node]:
    """What a binomial coefficient needs in order to count subsets."""
    letters = (atom for each in (whole, part) for atom in shapes.atoms(each) if shapes.head_of(atom))
    yield from (Node("integer", (letter,)) for letter in letters)
    yield from [tree.relation(part, "<=", whole)] if whole.names() and part.names() else []


def _differentiated(slope: Node) -> Iterator[Node]:
    """The functions of one argument whose derivatives a derivative is made of."""
    values = (part for part in slope.args[0].walk() if part.kind == "apply" and len(part.args) == 2)
    return (part.args[0] for part in values if family_of(part.args[0]) and slope.letters[0] in part.names())


class _Guesser:
    def __init__(
        self, claim: Node, given: Sequence[Node], usage: Usage, allows: Callable[[Node], bool]
    ) -> None:
        self.claim, self.given, self.usage, self._allows = claim, given, usage, allows
        self.sorts = Sorts([claim, *given], usage)
        self.kinds = self.sorts.kinds
        self.operands = list(_operands(claim))
        self.symbols = [
            (node, binders)
            for node, binders in self.operands
            if shapes.head_of(node) and not any(shapes.head_of(node) in binder.letters for binder in binders)
        ]
        self.symbols += [
            (end, binders)
            for node, binders in self.operands
            for clause in (node.domain if node.kind == "bind" else ())
            for end in (clause.args[1:] if clause.kind == "range" else ())
            if end.kind == "name" and end.text in claim.names()
        ]
        averaged = [any(map(is_average, binders)) for _, binders in self.symbols]
        pairs = list(zip((family_of(node) for node, _ in self.symbols), averaged, strict=True))
        self.inside = {family for family, is_inside in pairs if is_inside}
        self.outside = {family for family, is_inside in pairs if not is_inside}

    @property
    def has_random(self) -> bool:
        return any(self._is_random(use.family) for use in self.kinds.uses)

    def _is_array(self, node: Node) -> bool:
        return self.sorts.is_array(node)

    def _is_random(self, family: Family | None) -> bool:
        return bool(family) and self.kinds.says(family or Family(""), *_RANDOM, "draw")

    def defined(self) -> Iterator[Node]:
        for node, binders in self.operands:
            needed = _requirement(node)
            is_array = node.kind == "power" and self._is_array(node.args[0])
            if needed and needed.names() and not is_array:
                own = {letter for binder in binders for letter in binder.letters}
                if not set(needed.names()) <= own:  # Otherwise it is simply true or false.
                    yield throughout(needed, binders)
            if (node.kind, node.text) == ("call", "binomial"):
                yield from (throughout(each, binders) for each in _as_counts(*node.args))
            if is_binder(node, "derivative", "gradient"):
                yield from (_declared(f, "differentiable") for f in _differentiated(node))
            is_total = node.kind == "bind" and node.text in ("sum", "product")
            for clause in clauses_of(node) if is_total else ():
                yield from (throughout(each, binders) for each in _whole_range(clause))

    def _numbers(self) -> Iterator[tuple[Node, tuple[Node, ...]]]:
        for node, binders in self.symbols:
            family = family_of(node)
            is_noise = self._is_random(family) or (family in self.inside and family not in self.outside)
            # The t and the lambda of Pr[X > t] are thresholds and parameters.
            is_threshold = node.text in _THRESHOLDS and any(b.text == "probability" for b in binders)
            is_threshold |= node.text in ("lambda", "eta")
            if not self._is_array(node) and (not is_noise or (is_threshold and not self._is_random(family))):
                yield node, binders

    def signs(self) -> Iterator[Node]:
        """None is guessed for a symbol whose range the paper gives."""
        ranged = [
            shapes.core(node) for node in self.given if shapes.core(node).kind in ("relation", "in", "member")
        ]
        known = {key for node in ranged if not _is_upper_bound(node) for key in _ranged_symbols(node)}
        # The least value of a random variable is as often negative.
        ends = (node.args[:: 1 if "<" in node.text else -1] for node in ranged if shapes.is_comparison(node))
        lows = {low.text for low, high in ends if low.kind == "name" and self._is_random(family_of(high))}
        known |= lows - COUNTS
        # A link about a sign is not settled by guessing it, unless custom gives the letter one.
        is_about_sign = shapes.is_comparison(self.claim) and _ZERO in self.claim.args
        # Who writes |a| or max(a, 0) means that a may be negative.
        unsigned = (
            each for each in _of_either_sign(self.claim) if letter_of(each) not in (*_FRACTIONS, *COUNTS)
        )
        known |= {shapes.head_of(each) or "" for each in unsigned}
        positive = []
        for node, binders in self._numbers():
            is_customary = letter_of(node) in (*_FRACTIONS, *COUNTS, *_SCALES) and node not in self.claim.args
            is_unranged = known.isdisjoint([shapes.head_of(node), to_text(node)])
            if (
                is_unranged
                and not is_signed_by_custom(node, self.claim)
                and (is_customary or not is_about_sign)
            ):
                positive.append(node)
                yield throughout(tree.relation(node, ">", _ZERO), binders)
        yield from self._between(positive)
        bounded = (x for x in _in_tail_and_mean(self.claim) if shapes.head_of(x) not in known)
        yield from (tree.relation(x, ">=", _ZERO) for x in bounded)
        for node, binders in self.operands:
            if _is_power_of_rate(node) and not self._is_array(node.args[0]):
                around = (*binders, node) if node.letters else binders
                yield throughout(tree.relation(node.args[0], ">", _ZERO), around)
            for rate in _rates_below_one(node):
                yield throughout(tree.relation(rate, "<", _ONE), binders)

    def _between(self, ends: Sequence[Node]) -> Iterator[Node]:
        """If the logarithm of W_(T + 1)/W_1 is taken, every W_t that a fact steps through is positive."""
        logs = (part for part in self.claim.walk() if part.kind == "call" and part.text == "log")
        members = {part for log in logs for part in log.walk() if part.kind == "indexed" and part in ends}
        families = [family_of(member) for member in members]
        for node, binders in (pair for fact in self.given for pair in _operands(fact)):
            is_general = node.kind == "indexed" and all(index.kind == "name" for index in node.args[1:])
            if is_general and binders and families.count(family_of(node)) > 1:
                yield throughout(tree.relation(node, ">", _ZERO), binders)

    def kinds_guessed(self) -> Iterator[Node]:
        """The T of Var[T] is no constant, whatever its letter."""
        averaged = {mean.args[0] for mean in means.means_in(self.claim)}
        allowed = filter(self._allows, self._kinds())
        return (guess for guess in allowed if guess.text != "constant" or guess.args[0] not in averaged)

    def _kinds(self) -> Iterator[Node]:
        yield from self._integers()
        of_means = (*means.constants(self.claim, self.given), *means.signs(self.claim))
        yield from (each for each in of_means if not self._is_random(family_of(each.args[0])))
        yield from means.measurable(self.claim, self.given)
        yield from self._sets()
        yield from Memberships(self.claim, self.given, self.kinds, self.operands)

    def _integers(self) -> Iterator[Node]:
        """Sizes such as n, which are not random either, and the t of t - 1."""
        parts = list(self.claim.walk())
        steps = ((_ONE,), (tree.number(-1),))
        shifted = {part.args[0] for part in parts if part.kind == "add" and part.args[1:] in steps}
        # With a whole t, a quotient by log(t) shows that t is at least 2.
        shifted |= {part.args[0] for part in parts if (part.kind, part.text) == ("call", "log")}
        limits = {end for part in parts if part.kind == "range" for end in part.args[1:]}
        for node in (node for node, _ in self.symbols if node.kind != "apply"):
            family, is_count = family_of(node), node.text in COUNTS
            if (is_count and not self._is_array(node)) or (node.text in ("t", "k") and node in shifted):
                yield Node("integer", (node,))
            is_plain = letter_of(node) not in "XYZ" and not self._is_random(family)
            if family in self.inside and is_plain and (is_count or node in limits):
                yield _declared(node, "constant")

    def _sets(self) -> Iterator[Node]:
        """One that is summed over or counted is finite, and one under a mean is not random."""
        for node, binders in self.operands:
            if (node.kind, node.text) == ("operator", "cardinality") and node.args[0].kind == "name":
                yield _declared(node.args[0], "finite")
            clauses = node.domain if node.kind == "bind" else ()
            for name in (c.args[1] for c in clauses if c.kind == "member" and c.args[1].kind == "name"):
                is_drawn = "hat" in marks_of(name) or any(name in subscripts_of(each) for each in binders)
                is_open = not is_drawn and not self.kinds.is_declared(Family(name.text))
                if is_open and any(map(is_average, binders)):
                    yield _declared(name, "constant")
                if node.text in ("sum", "product"):
                    yield _declared(name, "finite")

    def cautions(self) -> Iterator[Node]:
        """Nothing may pass for a number or a constant just because the link alone does not show otherwise."""
        for node, _ in self.operands:
            factors = [each for each in node.args if node.kind == "multiply" and shapes.head_of(each)]
            arrays = [f for f in factors if f.kind != "apply" and self.usage.is_vector(family_of_symbol(f))]
            arrays = (
                arrays if any(letter_of(f)[0].isupper() for f in arrays) else []
            )  # Only matrices fail to commute.
            for array in arrays if len(arrays) > 1 else ():
                if not self._is_array(array):
                    yield _declared(array, "matrix" if letter_of(array)[0].isupper() else "vector")
        yield from (_declared(each, "matrix") for each in may_not_commute(self.claim, self.kinds))
        yield from (
            _declared(each, "possibly empty") for each in may_be_empty([self.claim, *self.given], self.kinds)
        )
        if self.has_random:
            constants = {node.args[0] for node in self.kinds_guessed() if node.text == "constant"}
            averages = [part for part in self.claim.walk() if is_average(part)]
            for use in occurrences(averages):
                is_index = use.family.base in self.kinds.whole_letters
                is_open = use.is_free and not use.family.arguments and not self.kinds.is_declared(use.family)
                if (
                    is_open
                    and not is_index
                    and use.node not in constants
                    and base_of(use.node).text in self.claim.names()
                ):
                    yield _declared(use.node, "random")

    def usual(self) -> Iterator[Node]:
        for node, binders in self._numbers():
            if node.kind != "apply" and letter_of(node) in _FRACTIONS:
                yield throughout(tree.relation(node, "<", _ONE), binders)
            elif node.kind == "name" and node.text in COUNTS:
                yield tree.relation(node, ">", _ONE)


def _ranged_symbols(statement: Node) -> set[str]:
    """The letters that it gives a range to. But a range of c_2 says nothing of c_1, or of c."""
    heads = shapes.subjects(statement)
    numbered = (arg for arg in statement.args if arg.kind == "indexed" and shapes.head_of(arg) in heads)
    constants = {to_text(each) for each in numbered if all(i.kind == "number" for i in each.args[1:])}
    return constants or heads


def _is_upper_bound(statement: Node) -> bool:
    """x <= 1, which says nothing of the sign."""
    if statement.kind != "relation":
        return statement.kind == "member"
    smaller, larger = statement.args if "<" in statement.text else statement.args[::-1]
    return statement.text == "!=" or (bool(smaller.names()) and larger != _ZERO and larger.kind != "negate")


def needed_for(term: Node) -> list[Node]:
    """The guesses under which a term is defined."""
    return list(_Guesser(term, (), NO_USAGE, lambda _: True).defined())


def guesses_for(claim: Node, given: Sequence[Node], usage: Usage, allows: Callable[[Node], bool]) -> Guesses:
    guesser = _Guesser(claim, given, usage, allows)
    seen = set(given)

    def new(guesses: Iterator[Node]) -> tuple[Node, ...]:
        found = tuple(dict.fromkeys(guess for guess in guesses if guess not in seen))
        seen.update(found)
        return found

    defined, signs = new(guesser.defined()), new(filter(allows, guesser.signs()))
    kinds, cautions, usual = new(guesser.kinds_guessed()), new(guesser.cautions()), new(guesser.usual())
    sets = {guess.args[0] for guess in kinds if guess.text == "finite"}
    constants = (guess for guess in kinds if guess.text == "constant")
    firm = tuple(guess for guess in constants if guesser.has_random or guess.args[0] in sets)
    return Guesses(defined, signs, kinds, cautions, usual, firm)
