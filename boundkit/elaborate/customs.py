"""What a reader takes for granted though no hypothesis says it. A counterexample that ignores it is none."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from boundkit.elaborate.chance import unstated_of_chance
from boundkit.elaborate.families import (
    Family,
    Occurrence,
    family_of,
    indices_of,
    is_binder,
    occurrences,
    parts_of,
    plain_letters,
    subjects_of,
    unquantified,
)
from boundkit.elaborate.kinds import Kinds
from boundkit.elaborate.quantifiers import bearing_on
from boundkit.elaborate.randomness import has_average, is_average
from boundkit.elaborate.reasons import unstated_by_reasons
from boundkit.syntax import tree
from boundkit.syntax.names import Spelling
from boundkit.syntax.printer import to_text
from boundkit.syntax.tree import Node
from boundkit.syntax.usage import looks_like_function

_RUNNING_INDICES = frozenset("ijknst")
_RUNNING_ARGUMENTS = frozenset([*"ahnstuvwxyz", "theta", "lambda"])
_ESTIMATED, _OBSERVED = frozenset(["mu", "m", "p", "sigma", *"XYZ"]), frozenset("XYZxyz")
_PROBES = frozenset([*"kprstuvxz", "epsilon", "lambda", "theta"])
_DIFFERENTIATED = frozenset([*"rstuxyzBWX", "theta"])
_OF_VECTORS = ("norm", "inner", "transpose")
_RANKS = frozenset(["star", "opt", "best", "inf", "sup", "lcb", "ucb"])
_EXTREMES = frozenset(["min", "max"])


def unstated(claim: Node, given: Sequence[Node]) -> list[str]:
    """A sentence for each thing that the author may have meant, which says how to settle it."""
    statements = [statement for statement, _ in unquantified(given)]
    doubts = (
        *_customary(claim, statements),
        *_meant_for_all(claim, given),
        *_descending(claim),
        *_without_end(claim),
        *_as_binomials(claim),
        *_of_divisibility(claim, given),
        *_compared_by_name(claim, statements),
        *_about_wholes(claim, given),
        *unstated_of_chance(claim, given),
        *unstated_by_reasons(claim, given),
    )
    return list(dict.fromkeys(doubts))


def _customary(claim: Node, statements: Sequence[Node]) -> Iterator[str]:
    uses = list(occurrences([claim, *statements]))
    for use in occurrences([claim, *bearing_on([claim], statements)]):
        if not use.is_free or any(_settles(statement, use) for statement in statements):
            continue
        relatives = {other.family for other in uses if _is_relative(other, use)}
        meaning = _meaning(use, claim, uses)
        if meaning and not any(_relates(statement, use, relatives) for statement in statements):
            yield f"{to_text(use.node)} may stand for {meaning}. Define it, or say what kind it is."


def _is_relative(other: Occurrence, use: Occurrence) -> bool:
    """Another symbol with the same letter, as x_i is to x_bar."""
    own, theirs = Spelling.of(use.family.base), Spelling.of(other.family.base)
    return own != theirs and own.base == theirs.base


def _meaning(use: Occurrence, claim: Node, uses: Sequence[Occurrence]) -> str:
    spelling, indices = Spelling.of(use.family.base), indices_of(use.node)
    relatives = [other for other in uses if _is_relative(other, use)]
    plain = [other.family for other in relatives if other.family.base == spelling.base]
    if "bar" in spelling.marks and any(family.places for family in plain):
        return "an average"
    is_estimate = "hat" in spelling.marks and spelling.base in _ESTIMATED and not use.family.arguments
    if is_estimate and any(other.family.places and other.family.base in _OBSERVED for other in uses):
        return "a sample's mean or variance"
    if use.family == Family("kappa") and {"L", "mu"} <= {other.family.base for other in uses}:
        return "the condition number"
    if _EXTREMES.intersection(spelling.subscripts) and relatives and not spelling.is_word:
        return "the least or the greatest value"
    is_best = any(family.arguments or (family.places and family.base == "mu") for family in plain)
    if "star" in spelling.subscripts and not use.family.arguments and is_best:
        return "the optimal value"
    if use.family.base == "delta" and len(indices) == 2 and all(i.text in "ijkl" for i in indices):
        return "Kronecker's delta"
    if use.family.base in ("mu", "sigma") and len(indices) == 1 and indices[0].text in ("X", "Y", "Z"):
        is_named = any(indices[0] in part.args and part.kind != "indexed" for part in claim.walk())
        return "a mean or a standard deviation" if is_named else ""
    if use.family.base in ("I", "chi") and [index.text for index in indices] in (["A"], ["B"], ["E"]):
        return "an indicator"
    if spelling.base == "e" and len(indices) == 1 and indices[0].text in tuple("ijk123"):
        is_vector = any(
            part.kind == "operator" and part.text in _OF_VECTORS and use.node in part.args
            for part in claim.walk()
        )
        return "a vector of the standard basis" if is_vector else ""
    if use.family == Family("H", "_") and any(part.text in ("log", "sum") for part in claim.walk()):
        return "a harmonic number" if use.node.args[1].text in ("n", "k", "T") else ""
    letters = {other.node.text for other in uses if other.node.kind == "name"}
    if use.node.kind == "name" and spelling.is_word and letters.issuperset(use.node.text):
        return f"the product {'*'.join(use.node.text)}"
    if (
        use.node.kind == "name"
        and use.family.is_capital
        and not spelling.marks
        and f"{use.node.text}_cal" in _sets(claim)
    ):
        return "the size of the set with that letter"
    picks = (index for other in uses for index in indices_of(other.node))
    if use.family in (Family("pi", "_"), Family("sigma", "_")) and use.node in picks:
        return "a permutation"
    if use.node == tree.name("q") and {"p", "q"} <= _norm_subscripts(claim):
        return "the conjugate of p"
    if use.node == tree.name("i") and _may_be_imaginary(claim, uses):
        return "the imaginary unit"
    return _meaning_by_place(use, claim)


def _meaning_by_place(use: Occurrence, claim: Node) -> str:
    """What a symbol may be from its scripts and its neighbours."""
    indices = [index.text for index in indices_of(use.node)]
    is_raised = any(part.kind == "power" and part.args[0] == use.node for part in claim.walk())
    is_size = len(indices) == 1 and (indices[0] in ("n", "m", "N") or indices[0] in tuple("3456789"))
    if use.family == Family("C", "_") and is_size and is_raised:
        return "the n of a binomial coefficient"
    if use.family == Family("I", "_") and indices[0] in ("n", "d"):
        return "an identity matrix"
    products = (part.args for part in claim.walk() if part.kind == "multiply")
    pairs = {pair for factors in products for pair in pairwise(factors)}
    z = tree.name("z")
    if use.family.base in ("z_bar", "z_star") and not pairs.isdisjoint([(z, use.node), (use.node, z)]):
        return "a conjugate"
    if use.family == Family("Delta") and any(a == use.node and indices_of(b) for a, b in pairs):
        return "a difference"
    differentials = {b for a, b in pairs if a == use.node and _letter_of(b) in _DIFFERENTIATED}
    if use.family == Family("d") and claim.text == "=" and len(differentials) > 1:
        return "a differential"
    is_before_function = any(
        a == use.node and b.names() and looks_like_function(_letter_of(b) or "x") for a, b in pairs
    )
    if use.family.base in ("P", "P_bb") and is_before_function:
        return "the mean of the function after it"
    return ""


def _letter_of(factor: Node) -> str:
    """The f of f, f_t and f_t^2."""
    return _letter_of(factor.args[0]) if factor.kind in ("power", "indexed") else factor.text


def _sets(claim: Node) -> set[str]:
    return {part.args[1].text for part in claim.walk() if part.kind == "member"}


def _norm_subscripts(claim: Node) -> set[str]:
    norms = (part for part in claim.walk() if (part.kind, part.text) == ("operator", "norm"))
    return {subscript.text for norm in norms for subscript in norm.args[1:]}


def _may_be_imaginary(claim: Node, uses: Sequence[Occurrence]) -> bool:
    """As in i^2 = -1 or exp(i*x): it stands in an equation or between bars, and is never an index."""
    i = tree.name("i")
    if any(i in indices_of(use.node) for use in uses):
        return False
    if claim.text != "=":
        sizes = (part for part in claim.walk() if part.text == "abs")
        return any(part.text == "exp" and "i" in part.names() for size in sizes for part in size.walk())
    return any(
        (part.kind == "power" and part.args[0] == i) or (part.text == "exp" and "i" in part.names())
        for part in claim.walk()
    )


def _settles(statement: Node, use: Occurrence) -> bool:
    """Whether a hypothesis declares the symbol or gives it a value."""
    if statement.kind in ("declare", "member", "draw", "integer"):
        return use.family in map(family_of, subjects_of(statement))
    sides = statement.args if statement.text == "=" else ()
    if sides and family_of(sides[0]):
        return use.family in map(family_of, sides)  # kappa = L_max/L_min gives kappa alone a value.
    return use.family in (other.family for other in occurrences(sides))


def _relates(statement: Node, use: Occurrence, relatives: set[Family]) -> bool:
    if statement.text == "=" and family_of(statement.args[0]) not in (None, use.family, *relatives):
        return False
    families = {other.family for other in occurrences([statement])}
    return use.family in families and not families.isdisjoint(relatives)


def _meant_for_all(claim: Node, given: Sequence[Node]) -> Iterator[str]:
    """Given a_t >= 0, with no t in the claim, a_3 may well be meant too."""
    claimed = list(occurrences([claim]))
    particular = {use.node.text for use in claimed if use.node.kind == "name"}
    for node in given:
        is_chosen = node.kind == "member" and is_binder(node.args[1], "argmin", "argmax")
        if (is_chosen or node.text == "=") and node.args[0].kind == "name":
            particular.add(node.args[0].text)
    for node in given:
        for use in occurrences([node]) if node.kind not in ("declare", "draw") else ():
            running = _running_letters(use) - use.bound - particular
            if running and any(other.family == use.family for other in claimed):
                letter = min(running)
                yield _at_one(node, letter)
    anywhere = {*claim.names(), *particular}
    for node in (node for node in given if node.kind == "relation"):
        for letter in sorted(_probes(node) - anywhere):
            others = (other for other in given if other is not node and len(other.names()) > 1)
            if not any(letter in other.names() for other in others):
                yield _at_one(node, letter)


def _at_one(hypothesis: Node, letter: str) -> str:
    return f"{to_text(hypothesis)} was taken at one {letter} only. Add 'for all {letter}', if so meant."


def _probes(hypothesis: Node) -> set[str]:
    """The t of Pr[X > t] and the v of ||A v||: letters that authors let run without a word."""
    holders = (part for part in hypothesis.walk() if is_average(part) or part.text in _OF_VECTORS)
    return {letter for part in holders for letter in plain_letters(part)} & _PROBES


def _about_wholes(claim: Node, given: Sequence[Node]) -> Iterator[str]:
    """a >= 0 may speak of each a_i, and "a_t is constant" may say that they are equal."""
    kinds = Kinds([claim, *given])
    for letter in kinds.bounded_wholes():
        yield f"Say whether what is given of {letter} holds of each {letter}_i."
    for use in occurrences([claim]) if not any(map(has_average, kinds.nodes)) else ():
        members = {other.node for other in kinds.uses if other.family == use.family}
        is_constant = kinds.says(use.family, "constant") or kinds.says(Family(use.family.base), "constant")
        if is_constant and len(members) > 1:
            yield f"{use.family.base} may be meant to be the same throughout. Write that as an equation."


def _compared_by_name(claim: Node, statements: Sequence[Node]) -> Iterator[str]:
    """V^* >= V or f(x) >= OPT is no algebra: it rests on what the star or the word means."""
    described = {name for node in statements if node.kind != "declare" for name in node.names()}
    # The x^* of f(x^*) is left to readings.py.
    points = (arg for part in claim.walk() if part.kind == "apply" for arg in part.args[1:])
    described.update(point.text for point in points if point.text.endswith("_star"))
    for link in claim.links():
        if link.kind == "relation" and all(map(family_of, link.args)):
            for name in (name for name in link.names() if name not in described and _is_marked(name)):
                yield f"{name} may have a meaning of its own. Define it, or relate it to the others."


def _is_marked(name: str) -> bool:
    spelling = Spelling.of(name)
    is_accented = not {"hat", "bar", "tilde", "underline"}.isdisjoint(spelling.marks)
    return is_accented or not _RANKS.isdisjoint(
        part.lower() for part in (spelling.base, *spelling.subscripts)
    )


def _of_divisibility(claim: Node, given: Sequence[Node]) -> Iterator[str]:
    """A congruence is about whole numbers."""
    if claim.kind == "integer" and claim.args[0].kind == "divide":
        for name in claim.names():
            if Node("integer", (tree.name(name),)) not in given:
                yield f"Say whether {name} is an integer."


def _descending(claim: Node) -> Iterator[str]:
    """A sum from n to 1 is empty here, but its author may count down."""
    for part in claim.walk():
        span = tree.span_of(part) if is_binder(part, "sum", "product") else None
        is_to_one = span and span[1].names() and span[2].kind == "number" and tree.value_of(span[2]) <= 1
        if is_to_one or (span and part.note == "dots" and not {*span[1].names()} <= {*span[2].names()}):
            yield f"{to_text(part)} may count down. Put the lower limit first."


def _as_binomials(claim: Node) -> Iterator[str]:
    for column in (part for part in claim.walk() if part.kind == "matrix"):
        if [len(row.args) for row in column.args] == [1, 1] and {"n", "m", "N"} & {*column.args[0].names()}:
            yield f"{to_text(column)} may be a binomial coefficient. Write that with \\binom."


def _without_end(claim: Node) -> Iterator[str]:
    """Beside a sum up to n, one over j > i is meant to end there too."""
    spans = filter(None, (tree.span_of(part) for part in claim.walk() if is_binder(part, "sum")))
    if all(last.kind == "infinity" for *_, last in spans):
        return
    for part in (part for part in claim.walk() if is_binder(part, "sum", "product", "max", "min")):
        signs = {clause.text if clause.args[0].text in part.letters else "" for clause in part.domain}
        indices = (index for use in occurrences(part.args[:1]) for index in indices_of(use.node))
        is_open = signs <= {">", ">="} or (signs == {"!="} and part.text in _EXTREMES)
        if signs and is_open and any(index.text in part.letters for index in indices):
            yield f"Say where {part.letters[0]} ends in {to_text(part)}."


def _running_letters(use: Occurrence) -> set[str]:
    indices = {letter for index in indices_of(use.node) for letter in plain_letters(index)}
    letters = {letter for part in parts_of(use.node) for letter in plain_letters(part)}
    arguments = {
        letter for letter in letters - indices if letter.removesuffix("_prime") in _RUNNING_ARGUMENTS
    }
    return indices & _RUNNING_INDICES | arguments
