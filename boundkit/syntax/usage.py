"""How the formulas of one scope use their names, which decides what a bracket or a script after one means."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from boundkit.syntax.names import Spelling
from boundkit.syntax.node_kinds import WITH_CONSTANT
from boundkit.syntax.symbols import UPPER, base_of, flat_name
from boundkit.syntax.tree import PROPERTIES_OF_FUNCTIONS, Node

# Before a bracket, these are taken for factors only where the scope shows them to be numbers.
_FUNCTION_LETTERS = frozenset(["f", "g", "h", "F", "phi", "psi", "Phi", "Psi", "ell"])
_VECTOR_LETTERS = frozenset([*"abguvwxyzAWX", "theta", "phi", "psi", "xi"])
_VECTORS = (
    "vector",
    "probability vector",
    "matrix",
    "symmetric",
    "positive semidefinite",
    "positive definite",
)
_VALUES = ("number", "constant", "random", "rademacher", "sub-gaussian", "independent", "iid", *_VECTORS)


@dataclass(frozen=True)
class Usage:
    """Most fields hold families of names: see family_of."""

    applied: frozenset[str] = frozenset()  # written before what can only be arguments
    functions: frozenset[str] = frozenset()  # declared to be functions
    bare: frozenset[str] = frozenset()  # standing as a value
    named: frozenset[str] = frozenset()  # standing anywhere without arguments
    vectors: frozenset[str] = frozenset()  # vectors and matrices
    events: frozenset[str] = frozenset()  # events and sets
    raised: frozenset[str] = frozenset()  # sequences whose index is a superscript
    introduced: frozenset[str] = frozenset()  # such as x^+, where it stands alone before an =
    iterated: frozenset[str] = frozenset()  # such as x, where x^0 or x^{k+1} = ... occurs
    numbered: frozenset[str] = frozenset()  # such as Q, where Q^1 occurs
    unraised: frozenset[str] = frozenset()  # standing anywhere without a raised letter
    final: frozenset[str] = frozenset()  # standing anywhere with no operand after them
    slopes: frozenset[str] = frozenset()  # such as f_i, where its gradient stands before a letter
    pointed: frozenset[str] = frozenset()  # before a bracket with no sum in it and no letter on it
    limits: frozenset[str] = frozenset()  # the letters in the upper limits of sums
    letters: frozenset[str] = frozenset()  # e, E and pi, where they are no constants
    bound: frozenset[str] = frozenset()  # the letters that some binder runs over
    runs: frozenset[str] = frozenset()  # italic letters side by side, as in Tr and UCB
    words: frozenset[str] = frozenset()  # the upright words that stand anywhere but alone in a superscript
    single: frozenset[str] = frozenset()  # the letters that stand anywhere outside a run
    alone: frozenset[str] = frozenset()  # the letters that stand anywhere outside a run of three
    grouped: frozenset[str] = (
        frozenset()
    )  # such as "/ m n" and "log 2 n": what a fraction or brackets enclose
    variants: frozenset[tuple[str, str]] = frozenset()  # a name, with a way in which it is set
    transposing_primes: frozenset[str] = frozenset()  # such as X, where X'X occurs
    lone_primes: frozenset[str] = frozenset()  # such as X, where X' is no factor
    has_constants: bool = False  # a limit or constants are stated, so that \lesssim has a meaning
    has_italic_probability: bool = False  # as in P(X > t), so that P(A) is one too
    is_lenient: bool = False  # a name that may be a function or a factor is taken for a function

    def __or__(self, other: "Usage") -> "Usage":
        if other is NO_USAGE or other is self:
            return self
        if self is NO_USAGE:
            return other
        # A scope's sets are large, and seldom gain anything.
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Usage(*[own if more is own or more <= own else own | more for own, more in pairs])

    @property
    def has_transposing_primes(self) -> bool:
        return not self.transposing_primes <= self.lone_primes

    def is_function(self, family: str) -> bool:
        return _is_among(family, self.functions)

    def is_vector(self, family: str) -> bool:
        return _is_among(family, self.vectors)

    def is_event(self, family: str) -> bool:
        return _is_among(family, self.events)


NO_USAGE = Usage()


def _is_among(family: str, families: frozenset[str]) -> bool:
    """What is declared of f_t holds of f_1."""
    return family in families or "_".join("*" if p.isdigit() else p for p in family.split("_")) in families


@lru_cache(maxsize=4096)
def family_of(name: str) -> str:
    """What f_t, f_s and f_t' have in common: if one is a function, all are."""
    spelling = Spelling.of(name)
    labels = ["*" if len(part) == 1 and part.isalpha() else part for part in spelling.subscripts]
    return "_".join([spelling.head, *labels])


def family_of_symbol(symbol: Node) -> str:
    return family_of(flat_name(symbol) or Spelling.of(base_of(symbol).text).with_indices("_t"))


def looks_like_vector(name: str) -> bool:
    return Spelling.of(name).base in _VECTOR_LETTERS


def looks_like_count(name: str) -> bool:
    """N_i, which may be a function of the round, as in N_i(t - 1)."""
    return not set("aijk").isdisjoint(Spelling.of(name).subscripts)


def looks_like_function(name: str) -> bool:
    spelling = Spelling.of(name)
    return spelling.base in _FUNCTION_LETTERS or spelling.is_word


def declared_in(statements: Iterable[Node]) -> Usage:
    """What the declarations among the statements say of their subjects."""
    usage = NO_USAGE
    for part in (part for statement in statements for part in statement.walk()):
        if part.kind in ("declare", "member", "draw", "integer"):
            for subject in _subjects(part.args[0]):
                usage |= _declared(subject, part)
        if part.kind == "declare" and part.text in WITH_CONSTANT and part.args[1].kind == "name":
            usage |= Usage(bare=frozenset([family_of_symbol(part.args[1])]))
    return usage


def _subjects(node: Node) -> Iterator[Node]:
    if node.kind == "tuple":
        for member in node.args:
            yield from _subjects(member)
    elif node.kind in ("name", "indexed", "constant", "power"):
        yield node


def _declared(subject: Node, statement: Node) -> Usage:
    said = statement.text
    if subject.kind == "power":
        is_raised = said == "sequence" or (statement.kind == "declare" and subject.args[1].kind == "name")
        if not is_raised or subject.args[0].kind not in ("name", "indexed"):
            return NO_USAGE
        return _declared(subject.args[0], statement) | Usage(
            raised=frozenset([base_of(subject.args[0]).text])
        )
    family, nothing = frozenset([family_of_symbol(subject)]), frozenset[str]()
    is_point = statement.kind == "member" and statement.args[1].kind == "set"
    is_vector = said in _VECTORS or (is_point and statement.args[1].text == "power")
    letter = "E" if subject.note == "capital" else subject.text
    return Usage(
        functions=family if said in PROPERTIES_OF_FUNCTIONS else nothing,
        bare=family if said in _VALUES or is_point or statement.kind == "integer" else nothing,
        named=frozenset([base_of(subject).text or letter]),
        unraised=nothing if UPPER in subject.text else family,
        final=family if said in _VALUES or is_point else nothing,
        vectors=family if is_vector else nothing,
        events=family if said in ("event", "set", "finite") else nothing,
        raised=frozenset([base_of(subject).text]) if UPPER in subject.text else nothing,
        letters=frozenset([letter]) if subject.kind == "constant" else nothing,
    )
