"""The names of functions, constants and variables."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from boundkit.errors import BoundkitError

CONSTANTS = {"e": "e", "E": "e", "pi": "pi"}

# With a tilde, an order also hides powers of logarithms.
ORDERS = ("O", "o", "Omega", "omega", "Theta", "O_tilde")
NOT_IN_SYMPY = ("tail", "kl", "kl_inverse", "binomial_tail", "binomial_inverse", *ORDERS)

# The least and the most arguments of each function.
FUNCTIONS: dict[str, tuple[int, int | None]] = {
    **dict.fromkeys(["exp", "sqrt", "abs", "floor", "ceil", "factorial", "erf", "erfc"], (1, 1)),
    **dict.fromkeys(["sinh", "cosh", "tanh", "sin", "cos", "atan", "tail"], (1, 1)),
    **dict.fromkeys(["min", "max"], (2, None)),
    **dict.fromkeys(["binomial", "decay", "real_root"], (2, 2)),
    **dict.fromkeys(["log", "lambertw"], (1, 2)),
    **dict.fromkeys(["kl", "kl_inverse"], (2, 2)),
    **dict.fromkeys(["binomial_tail", "binomial_inverse"], (3, 3)),
    **dict.fromkeys(ORDERS, (1, 1)),
}
SPELLINGS = {
    "ln": "log",
    "Abs": "abs",
    "Min": "min",
    "Max": "max",
    "ceiling": "ceil",
    "arctan": "atan",
    "LambertW": "lambertw",
}

# How the relations that have no ASCII sign are typed.
SIGNS = {
    "preceq": "⪯",
    "succeq": "⪰",
    "prec": "≺",
    "succ": "≻",
    "subseteq": "⊆",
    "supseteq": "⊇",
    "lesssim": "≲",
    "gtrsim": "≳",
    "asymp": "≍",
    "approx": "≈",
    "to": "->",
}

_LETTER_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon "
    "phi chi psi omega ell"
)
_CAPITALS = ("Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Upsilon", "Phi", "Psi", "Omega")
# A variant has a name of its own only in a scope that has both forms of the letter.
VARIANT_LETTERS = ("epsilon", "phi", "theta", "rho", "sigma", "kappa", *_CAPITALS)
GREEK = frozenset([*_LETTER_NAMES.split(), *_CAPITALS, *(f"var{letter}" for letter in VARIANT_LETTERS)])
NABLA = "nabla"  # The letter of a gradient that is known by its round alone.
# The parts of a name that say how its letter is set, as in p_hat and H_cal.
ACCENTS = ("hat", "bar", "tilde", "check", "dot", "underline", "vec", "acute", "grave", "breve")
FONTS = {"cal": "mathcal", "frak": "mathfrak", "bb": "mathbb", "bold": "boldsymbol", "sf": "mathsf"}
# These two mark a letter only where the same letter also occurs in \mathcal, or in italics.
FONTS |= {"scr": "mathscr", "rm": "mathrm"}
# Short subscripts that are words, and not indices side by side.
_LABELS = (
    "min max gen erm emp opt est app err tot val out avg reg old new eff mix sup inf loo cal lip op up "
    "train test init start end last best true prior post pop ref"
)
LABELS = frozenset(_LABELS.split())
# A star, by its place and shape. The first of them that a letter has in its scope is called star.
STARS = {"^*": "star", r"^\star": "upstar", "_*": "lowast", r"_\star": "lowstar"}

# Raised on a word, as in err^t, these may number a round or an example.
RAISED_INDICES = ("t", "i", "j")

_RUN = re.compile(r".{,3}|[h-nst\d]+")
_SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")


@dataclass(frozen=True)
class Spelling:
    """The parts of a name: p_hat_t_prime has the base p, the mark hat, the subscript t and one prime."""

    base: str
    marks: tuple[str, ...]
    subscripts: tuple[str, ...]
    primes: int

    @classmethod
    @lru_cache(maxsize=4096)
    def of(cls, name: str) -> "Spelling":
        base, *parts = name.split("_")
        marks, primes = [], 0
        while parts and parts[0] in (*ACCENTS, *FONTS):
            marks.append(parts.pop(0))
        while parts and parts[-1] == "prime":
            parts.pop()
            primes += 1
        return cls(base, tuple(marks), tuple(parts), primes)

    @property
    def head(self) -> str:
        return "_".join([self.base, *self.marks])

    def with_indices(self, written: str) -> str:
        """The name with subscripts such as _t_i, which stand after its labels but before a star."""
        labels = [part for part in self.subscripts if part not in STARS.values()]
        last = [part for part in self.subscripts if part in STARS.values()] + ["prime"] * self.primes
        return "_".join(["_".join([self.head, *labels]) + written, *last])

    @property
    def is_word(self) -> bool:
        return len(self.base) > 1 and self.base not in GREEK and self.base != NABLA

    @property
    def indices(self) -> tuple[str, ...]:
        """The variables that its subscripts may be: x_ij depends on i and j."""
        runs = filter(_is_run, self.subscripts)
        return (*self.subscripts, *(letter for part in runs for letter in part if letter.isalpha()))


def is_label(subscript: str) -> bool:
    """Whether the letters of a subscript spell a word, as in gen and KL, or are indices, as in ij."""
    if subscript in LABELS or re.fullmatch("[A-Z]{2,}[0-9]*", subscript):
        return True
    is_word = len(subscript) > 3 and re.search("[aeiou]", subscript[1:]) and subscript not in GREEK
    return bool(is_word) and not _RUN.fullmatch(subscript)


def _is_run(subscript: str) -> bool:
    return bool(_RUN.fullmatch(subscript)) and subscript not in LABELS | GREEK


def canonical_name(written: str) -> str:
    """The one name of a variable: γ is gamma, β₁ is beta_1, and lambda_ is lambda."""
    written = re.sub("_?([₀-₉]+)", lambda digits: "_" + digits[1].translate(_SUBSCRIPTS), written)
    spelled = re.sub(r"[^\x00-\x7f]", lambda letter: _spell(letter[0]), written)
    return "lambda" if spelled == "lambda_" else spelled


def _spell(letter: str) -> str:
    description = unicodedata.name(unicodedata.normalize("NFKC", letter)[0], "")
    if not description.startswith("GREEK"):
        return letter
    word = description.split()[-1].replace("LAMDA", "LAMBDA")
    return word.capitalize() if "CAPITAL" in description else word.lower()


def variable_name(written: object) -> str:
    """A name that the user declares or gives a value to."""
    spelled = canonical_name(str(written).strip())
    if spelled in CONSTANTS and spelled != "E":
        raise BoundkitError(f"{spelled} is a constant, not a variable. Give the variable another name.")
    if not re.fullmatch("[A-Za-z][A-Za-z0-9_]*", spelled):
        raise BoundkitError(f"'{written}' is not a variable's name. Use letters, digits and _, as in beta_1.")
    return spelled
