"""How the formulas of one scope use their names, which decides what a name before a bracket means."""

from dataclasses import dataclass

from boundkit.syntax.names import Spelling

# Before a bracket, these are taken for factors only where the scope shows them to be numbers.
_FUNCTION_LETTERS = frozenset(["f", "g", "h", "F", "phi", "psi", "Phi", "Psi", "ell"])
_VECTOR_LETTERS = frozenset([*"abguvwxyzAWX", "theta", "phi", "psi", "xi"])


@dataclass(frozen=True)
class Usage:
    """`applied` and `bare` hold families of names. `variants` pairs a name with a way in which it is set."""

    applied: frozenset[str] = frozenset()
    bare: frozenset[str] = frozenset()
    variants: frozenset[tuple[str, str]] = frozenset()
    has_constants: bool = False

    def __or__(self, other: "Usage") -> "Usage":
        return Usage(
            self.applied | other.applied,
            self.bare | other.bare,
            self.variants | other.variants,
            self.has_constants or other.has_constants,
        )


NO_USAGE = Usage()


def family_of(name: str) -> str:
    """What f_t, f_s and f_t' have in common: if one is a function, all are."""
    spelling = Spelling.of(name)
    labels = ["*" if len(part) == 1 and part.isalpha() else part for part in spelling.subscripts]
    return "_".join([spelling.head, *labels])


def looks_like_vector(name: str) -> bool:
    return Spelling.of(name).base in _VECTOR_LETTERS


def looks_like_count(name: str) -> bool:
    """N_i, which may be a function of the round, as in N_i(t - 1)."""
    return not set("aijk").isdisjoint(Spelling.of(name).subscripts)


def looks_like_function(name: str) -> bool:
    spelling = Spelling.of(name)
    return spelling.base in _FUNCTION_LETTERS or spelling.is_word
