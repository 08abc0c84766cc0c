"""How far an operator without brackets reaches in its row, which depends on the letters that it binds."""

from boundkit.syntax.names import LABELS
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.tex.maths.atoms import Atom, Row, all_rows, holds, limit_nesting, split
from boundkit.syntax.tex.maths.scripts import plain_name, scripts_of
from boundkit.syntax.tex.source import vocabulary as known

_NONNEGATIVE = (r"\lVert \rVert", r"\lvert \rvert", r"\sqrt")
_ALIKE = ((r"\sup", r"\max"), (r"\inf", r"\min"), (r"\sum",))
_SET_OPERATIONS = (r"\cup", r"\cap", r"\setminus")


def bound_by(operator: Atom) -> set[str]:
    """The letters that a sum, a supremum or an expectation runs over."""
    if operator.symbol not in known.LARGE_OPERATORS and operator.symbol != known.PROBABILITY:
        return set()
    if operator.symbol in (known.EXPECTATION, known.PROBABILITY) and not holds(
        operator.sub, known.ALL_RELATIONS
    ):
        return set()
    names = set()
    conditions = split(split(operator.sub, ":")[0], ",")
    # In i = 1, ..., n and in k != i, j, what follows the last relation is a value.
    last = max((n for n, row in enumerate(conditions) if holds(row, ["=", r"\ne"])), default=len(conditions))
    for condition in (
        row for n, row in enumerate(conditions) if n <= last or holds(row, known.ALL_RELATIONS)
    ):
        sides = split(condition, *known.ALL_RELATIONS)
        is_between = len(sides) > 2 or (len(sides) == 2 and all(atom.kind == "number" for atom in sides[0]))
        side = (sides[1:-1] or sides[1:]) if is_between else sides[:1]
        atoms = (atom for row in side for atom in row)
        atoms = (inner for atom in atoms for inner in (atom, *(atom.parts[0] if atom.parts else ())))
        names |= {name for atom in atoms if (name := plain_name(atom))}
    return names


def is_index_pair(script: Row) -> bool:
    """The ij of a sum over ij, or over ij = 1."""
    letters = "".join(plain_name(atom) or "?" for atom in script[:2])
    return letters in ("ij", "jk", "kl") and (len(script) == 2 or script[2].symbol == "=")


def mentions(row: Row, letter: str) -> bool:
    """Whether the letter stands in the row, before any operator that binds it anew."""
    for atom in row:
        if letter in bound_by(atom):
            return False
        rows = atom.rows
        if atom.kind == "name":
            scripts = scripts_of(atom, {letter} - LABELS)
            if letter in (scripts.name, plain_name(atom)):
                return True
            rows = (*(index for _, index in scripts.indices), scripts.power)
        if any(mentions(inner, letter) for inner in rows):
            return True
    return False


def term_end(row: Row, start: int, bound: set[str]) -> int:
    """Where the term ends, or another operator over the same letter starts."""
    for at in range(start + 1, len(row)):
        before, atom = row[at - 1], row[at]
        if atom.symbol in {*known.SIGNS, *known.LATTICE, *_SET_OPERATIONS, r"\pm"} and before.ends_operand:
            return at
        if bound & bound_by(atom) and before.symbol not in known.LARGE_OPERATORS:
            return at - (before.symbol in known.OPERATIONS)
    return len(row)


def body_end(row: Row, at: int, is_lenient: bool) -> tuple[int, bool]:
    """Where the body of the operator at `at` ends, and whether that is past its first term."""
    atom = row[at]
    own = bound_by(atom)
    end = term_end(row, at + 1, own)
    if atom.symbol == known.EXPECTATION:
        end = _next_mean(row[:end], at, own)
    limit_nesting(sum(other.symbol in known.LARGE_OPERATORS for other in row[at:end]))
    if is_lenient and atom.text == r"\prod" and own and end > at + 2 and row[at + 1].text == "( )":
        # In prod (1 - a_s) x, what follows the bracket without its letter stands after the product.
        rest = row[at + 2 : end]
        is_outside = not holds(rest, "/") and not any(mentions(rest, letter) for letter in own)
        if is_outside and all(mentions(row[at + 1 : at + 2], letter) for letter in own):
            return at + 2, False
    if is_lenient and atom.text == r"\prod" and own:
        # So does what follows a dot without its letter.
        for dot in (n for n in range(at + 2, end) if row[n].symbol in known.TIMES):
            if not any(mentions(row[dot:end], x) for x in own) and not _ends_in_a_constant(
                row[at + 1 : dot], own
            ):
                return dot, False
    plain_end, bound = end, own.union(*map(bound_by, row[at + 1 : end]))
    first_end = end = _past_lattice(row, at, end, bound)
    # Later terms that use a bound letter can only be meant to stand inside.
    scanned = end
    while bound and scanned < len(row) and row[scanned].symbol in known.SIGNS:
        term = row[scanned : (scanned := term_end(row, scanned + 1, set()))]
        if any(mentions(term, x) and not _has_other_points(row[at + 1 : end], term, x) for x in bound):
            # No sum over i stands within one over i, so the other letter may be free there.
            if any(own & bound_by(other) for other in term) or _stands_beside(term, atom, bound):
                raise unclear_reach(atom.text, atom.place)
            end = scanned
        elif any(bound & bound_by(other) for other in term):
            break
    if end == first_end and _is_regret(row, at, end):
        if not is_lenient:
            raise unclear_reach(atom.text, atom.place)
        end += 3
    if end == at + 1 or row[at + 1].symbol == "+":
        raise Refusal(f"nothing follows {atom.text}. Write what it acts on", atom.place)
    is_leading = at == 0 or row[at - 1].symbol == "+"
    body = row[at + 1 : end]
    is_evident = is_leading and _has_unknowns(body)
    is_evident |= is_lenient and _has_plain_factor(row[:at], row[at + 1 : first_end], row[first_end:end])
    if atom.text == r"\prod":
        # Nobody takes a product of ones, so that of 1 + c/k is one of sums.
        is_one = [(part.text, part.has_scripts) for part in row[at + 1 : first_end]] == [("1", False)]
        is_evident = is_lenient and is_one and term_end(row, first_end + 1, set()) == end
    is_unclear = end > first_end and not is_evident
    if is_unclear or (atom.text == r"\prod" and _ends_in_a_constant(body, own)):
        raise unclear_reach(atom.text, atom.place)
    return end, end > plain_end


def _stands_beside(term: Row, operator: Atom, bound: set[str]) -> bool:
    """After sup_h A(h), the h in - sup_g B(h) may be a slip for g. That of B(h, g) is none."""
    alike = next((kind for kind in _ALIKE if operator.symbol in kind), ())
    start = next((at for at, atom in enumerate(term) if atom.symbol in alike and atom.sub), None)
    if start is None or any(mentions(term[:start], letter) for letter in bound):
        return False
    own = bound_by(term[start])
    return not own or not all(mentions(term[start + 1 :], letter) for letter in own)


def _past_lattice(row: Row, at: int, end: int, bound: set[str]) -> int:
    """The body goes on past a wedge or a cap, if its letter follows. Otherwise a sum may end or not."""
    while end < len(row) and row[end].symbol in (*known.LATTICE, *_SET_OPERATIONS):
        following = row[end + 1 : term_end(row, end + 1, set())]
        if not any(mentions(following, letter) for letter in bound):
            is_total = row[at].symbol in (r"\sum", r"\prod", known.EXPECTATION)
            if is_total and row[end].symbol in known.LATTICE and not holds(following, [row[at].symbol]):
                raise unclear_reach(row[at].text, row[at].place)
            break
        end += 1 + len(following)
    return end


def _is_regret(row: Row, at: int, end: int) -> bool:
    """In sum_t f(x_t) - f(x^*), the optimum is taken from each term. A factor 1/T would settle it."""
    is_bare = row[at].symbol == r"\sum" and (not at or row[at - 1].symbol == "+") and end == at + 3
    if not is_bare or not holds(row[end : end + 1], "-") or term_end(row, end + 1, set()) != end + 3:
        return False
    function, (other, point) = row[at + 1], row[end + 1 : end + 3]
    is_starred = point.is_bracket and any(holds((*x.sub, *x.sup), ["*", r"\star"]) for x in point.parts[0])
    return is_starred and function.text == other.text and not function.has_scripts


def _has_other_points(body: Row, term: Row, letter: str) -> bool:
    """After min_w f(w), the w_t of a later term is no coordinate of w. Nor is a w_1 in a norm."""

    def uses(row: Row) -> list[Atom]:
        return [
            atom for inner in all_rows(row) for atom in inner if (atom.kind, atom.text) == ("name", letter)
        ]

    norms = (atom.parts[0] for row in all_rows(term) for atom in row if atom.text == r"\lVert \rVert")
    normed = [part[0] for norm in norms for part in split(norm, *known.SIGNS) if len(part) == 1]
    are_points = all(use.sub and (use.sub[0].text in ("t", "T") or use in normed) for use in uses(term))
    return are_points and bool(uses(term)) and not any(use.sub for use in uses(body))


def _has_plain_factor(before: Row, first_term: Row, later_terms: Row) -> bool:
    """In (1/n) sum a_i - b_i the factor covers both terms. A minus may not, nor a factor that comes again."""
    start = max((at for at, atom in enumerate(before) if atom.symbol in known.SIGNS), default=0)
    factor = before[start:]
    if any(atom.symbol not in ("", "+", *known.TIMES) for atom in factor):
        return False
    letters = {atom.text for row in all_rows(factor) for atom in row if atom.kind == "name"}
    has_factor = any(atom.kind in ("number", "command") for atom in later_terms) and any(
        a.symbol != "+" for a in factor
    )
    has_factor = has_factor and not _have_one_denominator(first_term, later_terms[1:])
    return not has_factor and not any(mentions(later_terms, letter) for letter in letters)


def _have_one_denominator(*terms: Row) -> bool:
    """Two such fractions, with no numerals above their lines, have no factors of their own."""
    if any([atom.text for atom in term] != [r"\frac"] for term in terms):
        return False
    above, below = zip(*(term[0].parts for term in terms), strict=True)
    spelled = {tuple(atom.text for inner in all_rows(row) for atom in inner) for row in below}
    return len(spelled) == 1 and not any(atom.kind == "number" for row in above for atom in row)


def unclear_reach(operator: str, place: int) -> Refusal:
    return Refusal(
        f"it is unclear how far {operator} reaches: to its first term or factor, or further. "
        f"Put brackets around what it acts on, or around {operator} with that",
        place,
    )


def _next_mean(row: Row, at: int, own: set[str]) -> int:
    """E X E Y is a product of two means, unless the second depends on the draw of the first."""
    for later in range(at + 2, len(row)):
        is_mean = row[later].symbol in (known.EXPECTATION, known.PROBABILITY)
        is_argument = row[later - 1].symbol in known.LARGE_OPERATORS | known.ELEMENTARY
        if is_mean and not is_argument and not any(mentions(row[later:], letter) for letter in own):
            return later - (row[later - 1].symbol in known.OPERATIONS)
    return len(row)


def _has_unknowns(body: Row) -> bool:
    """Whether it holds sequences, functions or vectors. In plain arithmetic, the letter may be free too."""
    atoms = [atom for row in all_rows(body) for atom in row]
    return any(atom.sub or atom.kind == "fence" for atom in atoms)


def may_end_early(body: Row, bound: set[str]) -> bool:
    """In max_i a_i * c, a factor c of unknown sign may stand inside the maximum or after it."""
    for at in range(1, len(body)):
        is_break = body[at].symbol in known.TIMES | known.LARGE_OPERATORS and body[at - 1].ends_operand
        rest = [atom for atom in body[at:] if atom.symbol not in known.TIMES]
        if (
            is_break
            and any(mentions(body[:at], x) for x in bound)
            and not any(mentions(body[at:], x) for x in bound)
        ):
            return not all(atom.kind == "number" or atom.text in _NONNEGATIVE for atom in rest)
    return False


def has_free_factor(body: Row, operator: Atom) -> bool:
    """Whether what follows its last dot lacks the operator's letter."""
    *earlier, last = split(body, *known.TIMES)
    letters = bound_by(operator)
    return bool(earlier and letters) and not any(mentions(last, letter) for letter in letters)


def _ends_in_a_constant(body: Row, bound: set[str]) -> bool:
    """A last factor without the index may stand inside a product or after it."""
    varies = [any(mentions((atom,), letter) for letter in bound) for atom in body]
    factors = [n for n, atom in enumerate(body) if atom.symbol != "!"]
    last = factors[-1] if factors else 0
    is_argument = last > 0 and body[last].is_bracket and body[last - 1].kind == "name"
    is_argument = is_argument and not holds(body[last].parts[0], known.SIGNS)
    return any(varies) and not varies[last] and not (is_argument and varies[last - 1])
