"""Steps that lose nothing: opening quantifiers, putting in definitions, and taking instances."""

from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import filterfalse, islice, takewhile

from boundkit.kernel import rules
from boundkit.kernel.goal import Goal
from boundkit.kernel.laws import Congruence, Instantiate, OneTerm, UpperBound, new_point
from boundkit.kernel.quantifiers import Expand, Generalise, Law, Witness
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders, matching, props, relevance, terms
from boundkit.logic.expansion import SPLIT, solved_for
from boundkit.logic.polynomials import apart
from boundkit.logic.probability import is_measurability
from boundkit.logic.props import Rel, ge, variables_of
from boundkit.logic.terms import ONE, ZERO, Term
from boundkit.prover.search import DIRECT, DeadEndError, Prover
from boundkit.prover.structure.closing import close
from boundkit.prover.structure.gram import as_written
from boundkit.prover.structure.search import StructureSearch, atoms, ground, sides, universals

_MAX_INSTANCES = 40


def committed(proof: Proof | None) -> Proof:
    """For a step that loses nothing: if it fails, no other tactic is tried."""
    if proof is None:
        raise DeadEndError
    return proof


def evident(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    if goal.is_scalar and not atoms(*sides(goal.conclusion)):
        return committed(search.scalar.prove(goal, DIRECT if depth == DIRECT else search.level))
    return search.by(rules.Evident(), goal)


def open_quantifiers(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    parts, x = props.conjuncts(goal.conclusion), new_point(goal).name
    if len(parts) > 1:
        return committed(search.by(rules.Each(), goal, *[search.at(depth)] * len(parts)))
    if binders.universal(goal.conclusion):
        return committed(search.by(Generalise(x), goal, search.at(depth)))
    for hypothesis in goal.hypotheses:
        failed = binders.denied(hypothesis)
        if failed and failed.args[0] is not ZERO:
            return committed(search.by(Witness(hypothesis, x), goal, search.at(depth)))
    if binders.denied(goal.conclusion):
        # That something exists is shown by supposing that nothing does.
        return committed(
            search.by(rules.Cases(goal.conclusion), goal, search.at(0), partial(_absurd, search, depth))
        )
    return None


def _absurd(search: StructureSearch, depth: int, goal: Goal) -> Proof | None:
    return search.by(rules.Have(props.FALSE), goal, search.at(depth), search.at(DIRECT))


def focus(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """Drops the hypotheses that share no symbol with the conclusion, directly or through others."""
    if not variables_of(goal.conclusion):
        return None
    near = relevance.linked(relevance.by_variable(goal.hypotheses), variables_of(goal.conclusion))
    kept = relevance.among(goal.hypotheses, near)
    return (
        None if len(kept) == len(goal.hypotheses) else committed(search.keeping(kept, goal, search.at(depth)))
    )


def _occurs(part: Term, term: Term) -> bool:
    return part.variables <= term.variables and (part is term or any(_occurs(part, arg) for arg in term.args))


def _is_plain(unknown: Term) -> bool:
    """A symbol, or a member of a sequence, which an equation may define."""
    return unknown.op == "var" or (unknown.op == "apply" and unknown.name[0] != "@")


def _value_definitions(goal: Goal) -> Iterator[tuple[Term, Term]]:
    for equation in (prop for prop in goal.hypotheses if isinstance(prop, Rel) and prop.op == "="):
        others = sides(goal.conclusion, *(prop for prop in goal.hypotheses if prop != equation))
        cores = [terms.split_coefficient(part)[1] for part in terms.summands(equation.term)]
        # A variable that is also an index or a limit is better kept.
        for unknown in sorted(filter(_is_plain, cores), key=lambda core: core.op != "var"):
            value = solved_for(equation, unknown)
            is_whole = goal.signs.is_integer(unknown)
            if (
                value is None
                or _occurs(unknown, value)
                or (is_whole and not goal.shows(props.is_integer(value)))
            ):
                continue
            if (unknown.op == "var" or value.op in ("num", "tuple")) and any(
                _occurs(unknown, term) for term in others
            ):
                yield unknown, value


def _vector_definitions(goal: Goal) -> Iterator[tuple[Term, Congruence]]:
    """Equations between the coordinates of vectors, solved for one of the vectors."""
    x = new_point(goal)
    for universal in universals(goal):
        equation = binders.body_at(universal, x)
        shares = apart(equation.args[0], x.name) if equation.op == "=" else {}
        options = [
            part for part in shares if part.op == "at" and part.args[1] is x and _is_plain(part.args[0])
        ]
        for part in sorted(
            options, key=lambda part: (shares[part].op != "num", _preference(goal, part, options))
        ):
            whole, _, length = part.args
            rest = terms.add(*(share * other for other, share in shares.items() if other is not part))
            is_everywhere = props.holds(binders.between(x, ONE, length)) is terms.opened(universal, x)[1]
            is_solved = x.name not in whole.variables and not _occurs(whole, rest)
            if any(solved_for(prop, whole) for prop in goal.hypotheses):
                break  # A first iterate keeps its value, and is not unrolled.
            if is_everywhere and is_solved and goal.shows(props.ne(shares[part])):
                value = terms.bind("tuple", x.name, -rest / shares[part], length)
                yield universal, Congruence(whole, value, length)


def _preference(goal: Goal, coordinate: Term, options: list[Term]) -> tuple[int, bool, int]:
    """The latest iterate is defined by the earlier ones, and otherwise the simplest vector by the others."""
    whole = coordinate.args[0]
    others = [part.args[0] for part in options if whole.args and part.args[0].name == whole.name]
    steps = (whole.args[0] - other.args[0] for other in others if other.args)
    is_asked = len(options) == 2 and any(_occurs(whole, term) for term in sides(goal.conclusion))
    return -sum(step.op == "num" and step.value > 0 for step in steps), not is_asked, whole.size


def put_in_definitions(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    if next(_value_definitions(goal), None):
        return committed(value_definitions(search, search.at(depth), goal))
    return None


def value_definitions(search: StructureSearch, then: Prover, goal: Goal) -> Proof | None:
    for old, new in _value_definitions(goal):
        return _put_in(search, old, new, partial(value_definitions, search, then), goal)
    return then(goal)


def _put_in(search: StructureSearch, old: Term, new: Term, then: Prover, goal: Goal) -> Proof | None:
    """A function's value at a point is kept, since an instance may bring that term back."""
    if old.op == "var":
        return search.replacing([(old, new)], then, goal)
    return search.by(rules.Replace(old, new), goal, then)


def vector_definitions(search: StructureSearch, then: Prover, goal: Goal) -> Proof | None:
    for universal, law in _vector_definitions(goal):
        if search.usable([law], goal, search.at(DIRECT)):

            def put_in(informed: Goal, universal: Term = universal, law: Congruence = law) -> Proof | None:
                kept = (prop for prop in informed.hypotheses if prop != props.gt(universal))
                later = partial(vector_definitions, search, then)
                rest = partial(_put_in, search, law.left, law.right, later)
                return search.keeping(kept, informed, rest)

            return search.using([law], goal, put_in, DIRECT)
    return then(goal)


def function_definitions(goal: Goal) -> tuple[tuple[str, Term], ...]:
    """Hypotheses that give a function, a sequence or a random variable in terms of others."""
    found: dict[str, Term] = {}
    for universal in universals(goal):
        for name in _defined_by(universal):
            is_circular = any(x in universal.variables and name in found[x].variables for x in found)
            if name not in found and not is_circular:
                found[name] = universal
                break
    return (*found.items(), *(("", term) for term in universals(goal) if _gives_integral(term)))


def _gives_integral(universal: Term) -> bool:
    """Whether it says, as "E[X_i] = 0 for all i" does, that one integral has a value that is none."""
    while universal.op == "forall":
        universal = universal.args[0]
    found = [atom for atom in atoms(universal) if atom.op in terms.BINDERS]
    return universal.op == "=" and len(found) == 1 and found[0].op in SPLIT


@lru_cache(maxsize=4096)
def _defined_by(universal: Term) -> tuple[str, ...]:
    """The functions that stand by themselves on one side of a "for all" equation, at its variables."""
    body, points = universal, list[Term]()
    while body.op == "forall":
        points.append(terms.unique_variable())
        body = binders.body_at(body, points[-1])
    summands = (
        [terms.split_coefficient(part) for part in terms.summands(body.args[0])] if body.op == "=" else []
    )
    names = []
    for share, core in summands:
        others = [(other_share, other) for other_share, other in summands if other is not core]
        is_alone = all(other_share * share < 0 for other_share, _ in others) or abs(share) == 1
        is_general = core.op == "apply" and _is_plain(core) and set(core.args) == set(points)
        if is_alone and is_general and not any(core.name in other.variables for _, other in others):
            names.append(core.name)
    return tuple(names)


def expand(search: StructureSearch, then: Prover, goal: Goal) -> Proof | None:
    return search.expanded(goal, then, Expand(function_definitions(goal)))


def instances_of(goal: Goal, universal: Term, nearby: list[Term]) -> Iterator[Instantiate]:
    """At the points where its functions occur. An inner "for all" that has no such point is kept whole."""

    def inwards(level: Term, values: tuple[Term, ...]) -> Iterator[Instantiate]:
        is_settled = bool(values)
        for value in matching.points(level, nearby):
            if goal.context.admits(level, value):
                body = binders.body_at(level, value)
                if body.op == "forall":
                    for law in inwards(body, (*values, value)):
                        is_settled = False
                        yield law
                else:
                    is_settled = False
                    yield Instantiate(universal, (*values, value))
        if is_settled:
            yield Instantiate(universal, values)

    if _is_implication(universal):
        return iter([Instantiate(universal, (ZERO,))])
    if _is_about_pairs(universal):
        # Where a gradient is taken, the function's value matters too.
        nearby = [*nearby, *(binders.body_at(universal, x) for x in matching.points(universal, nearby))]
    return inwards(universal, ())


def _is_implication(universal: Term) -> bool:
    """One whose terms need not be defined is kept as a "for all" over a letter that it does not have."""
    x = terms.unique_variable()
    return all(x.name not in part.variables for part in terms.opened(universal, x))


def _is_about_pairs(universal: Term) -> bool:
    return universal.args[0].op == "forall" and all(
        shift is ZERO for _, shift in matching.patterns(universal)
    )


def _laws(goal: Goal) -> Iterator[Law]:
    facts = ground(goal)
    members = [prop.term for prop in goal.hypotheses if isinstance(prop, Rel) and prop.term.name == "@in"]
    nearby = [*sides(goal.conclusion), *members, *sides(*facts), *universals(goal)]
    for atom in atoms(*sides(goal.conclusion, *facts)):
        if atom.op == "sup" or (atom.op in ("sum", "total", "series") and goal.shows(ge(atom))):
            admitted = (value for value in matching.points(atom, nearby) if goal.context.admits(atom, value))
            yield from ((UpperBound if atom.op == "sup" else OneTerm)(atom, value) for value in admitted)
    for universal in sorted(filterfalse(is_measurability, universals(goal)), key=lambda term: term.size):
        yield from islice(instances_of(goal, universal, nearby), _MAX_INSTANCES // 2)


def instantiate(search: StructureSearch, then: Prover, goal: Goal) -> Proof | None:
    laws = search.usable(islice(_laws(goal), 2 * _MAX_INSTANCES), goal, search.at(DIRECT))

    def at_new_members(rest: Goal) -> Proof | None:
        """An instance may name a new member of a supremum's range, or open a supremum within another."""
        bounds = takewhile(lambda law: not isinstance(law, Instantiate), _laws(rest))
        return search.using(search.usable(bounds, rest, search.at(DIRECT)), rest, then, DIRECT)

    has_members = any(part.name == "@in" for law in laws for part in sides(law.statement))
    is_nested = any(isinstance(law, UpperBound) and law.supremum.args[0].op == "sup" for law in laws)
    rest = at_new_members if has_members or is_nested else then
    return search.using(laws[:_MAX_INSTANCES], goal, rest, DIRECT)


def at_once(search: StructureSearch, goal: Goal) -> Proof | None:
    """For a guess that is more often false than true, and so deserves no search."""
    inner = (atom for atom in atoms(*sides(goal.conclusion)) if atom.op in terms.BINDERS)
    if any(name.startswith("x#") for atom in inner for name in atom.variables):
        return as_written(search, goal) or search.prove(goal, 0)
    if binders.universal(goal.conclusion):
        return search.prove(goal, DIRECT)
    return expand(search, partial(instantiate, search, partial(expand, search, partial(close, search))), goal)
