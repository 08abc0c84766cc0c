"""What follows "is" or "are": `f is convex and L-smooth`, `X, Y are independent`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from boundkit.syntax import tree
from boundkit.syntax.domains import membership, similar, subjects_of
from boundkit.syntax.ellipses import DOTS, without_dots
from boundkit.syntax.phrases.pieces import Cursor
from boundkit.syntax.symbols import base_of, indexed, is_symbol
from boundkit.syntax.tree import Node
from boundkit.syntax.usage import looks_like_function

VERB = "is|are|be|has|have|denotes?|forms?"
_PLURAL = "are|have|denote|form"
_FILLER = "an?|the|also|both|all|each|some|any|arbitrary|fixed|given|two|three|real valued|mutually|jointly"
_JOINER = ", and|and|,"
_INTEGER = "integers?(?: valued)?|whole numbers?"

# The first pattern that matches is taken. What has a capital is no property, and is spelled out below.
_PHRASES = {
    "independent (?:and|,) identically distributed|iid": "iid",
    "(?:same|identical) (?:law|distribution)|identically distributed": "same law",
    "independent of #": "independent of",
    "independent": "independent",
    "probability vectors?": "probability vector",
    "(?:probability )?distributions?|probability measures?": "distribution",
    "(?:real )?random(?: variables?)?": "random",
    "rademacher(?: variables?)?": "rademacher",
    "standard (?:normal|gaussian)": "Standard",
    "# sub ?gaussian": "sub-gaussian",
    "# measurable|measurable with respect to #": "measurable",
    "filtrations?": "filtration",
    "(?:sub )?(?:sigma|#) (?:algebra|field)s?": "sigma-algebra",
    "events?": "event",
    "positive semi ?definite|psd": "positive semidefinite",
    "positive definite": "positive definite",
    "symmetric": "symmetric",
    "(?:real )?(?:square )?matri(?:x|ces)": "matrix",
    "(?:real )?vectors?": "vector",
    "(?:real )?sequences?(?: of (?:real numbers|reals|numbers))?": "sequence",
    "(?:set|class|family) of (?:real valued )?functions|function class": "set of functions",
    "(?:nonempty )?sets?": "set",
    "nonempty": "Nothing",
    "finite": "finite",
    "closed": "closed",
    "functions?": "function",
    "# strongly convex": "strongly convex",
    "# lipschitz(?: continuous)?": "lipschitz",
    "# smooth": "smooth",
    "twice differentiable": "twice differentiable",
    **{word: word for word in ("convex", "concave", "nondecreasing", "nonincreasing")},
    **{word: word for word in ("differentiable", "continuous")},
    "subgradient of # at #": "subgradient",
    "density # (?:with respect to|wrt) #": "density",
    "its dual(?: norm)?|dual norm": "dual norm",
    "norms?": "norm",
    "constants?|deterministic": "constant",
    _INTEGER: "Integer",
    "natural numbers?": "Natural",
    "(?:real )?numbers?|reals?|scalars?": "number",
    "(?:strictly )?positive": "Sign >",
    "(?:strictly )?negative": "Sign <",
    "nonnegative": "Sign >=",
    "nonpositive": "Sign <=",
    "nonzero": "Sign !=",
    "(?:zero mean|mean zero|centered|centred)": "Centred",
    "(?:mean|expectation) #": "Mean",
    "variance #": "Variance",
    "unit(?= vector)": "Unit",
    "on #": "On",
    "(?:with values |taking values )?in #": "In",
    "(?:drawn from|sampled from|distributed as|distributed according to) #": "Law",
}
_JOINT = ("independent", "iid", "same law")
_MONOTONE = frozenset(["nondecreasing", "nonincreasing"])
_NOT_NUMBERS = frozenset(["vector", "matrix", "symmetric", "set", "event", "distribution", "norm"])
_OF_REAL_ENTRIES = _NOT_NUMBERS | {"positive semidefinite", "positive definite", "function"}
_ZERO = tree.number(0)


@dataclass(frozen=True)
class _Adjective:
    name: str
    parameters: tuple[Node, ...] = ()


def declared(subjects: Sequence[Node], cursor: Cursor) -> list[Node] | None:
    """What the predicate at the cursor says of the subjects, or None if it is not understood."""
    is_plural = cursor.sees(_PLURAL) or len(subjects) > 1
    is_had = cursor.sees("has|have")
    cursor.skip(VERB)
    is_each = cursor.sees("each|both") and all(subject.kind == "indexed" for subject in subjects)
    adjectives = list(_adjectives(cursor))
    if adjectives and adjectives[0].name in ("Mean", "Variance") and not is_had:
        return None  # "v is the variance s" says nothing of the variance of v.
    stated = [subject for subject in subjects if subject.is_statement]
    if stated:  # "let eta > 0 be a constant"
        subjects = [found for subject in subjects for found in subjects_of(subject)]
    runs = without_dots(subjects, "forall") if DOTS in subjects else subjects
    # A list stands for its members. A sum or a mean is one quantity.
    lists = [r for r in runs if r.kind == "bind" and r.text in ("forall", *("tuple", "set") * is_plural)]
    members = [run.args[0] if run in lists else run for run in runs]
    if not adjectives or not members or not (adjectives := _in_context(adjectives, members)):
        return None
    said: list[Node] = []
    # "x_1 and x_n" are two members, where "the x_i" are all.
    is_plural &= not any(m.kind == "indexed" and m.args[-1].kind == "number" for m in members)
    for adjective in adjectives:
        if adjective.name in _JOINT:
            groups = [[member] for member in members] if is_each else [members]
            said += [_over(lists, Node("declare", (Node("tuple", (*g,)),), adjective.name)) for g in groups]
            continue
        for run, member in zip(runs, members, strict=True):
            for statement in _said_of(member, adjective, adjectives, is_plural and run is member):
                said.append(_over([run] * (run in lists), statement))
    return stated + said


def on_domain(said: Node, domain: Node) -> Node:
    """After f: [0, 1] -> R, "convex" holds on that interval only."""
    is_interval = domain.kind == "set" and len(domain.text) == 2
    count = 2 if said.text in ("lipschitz", "smooth", "strongly convex") else 1
    if is_interval and said.text in tree.PROPERTIES_OF_FUNCTIONS[1:] and len(said.args) == count:
        return Node("declare", (*said.args, domain), said.text)
    return said


def _over(runs: Sequence[Node], statement: Node) -> Node:
    """X_1, ..., X_n stands for X_k for all k in [n]."""
    domains = dict.fromkeys(run.args[1:] for run in runs)
    for domain in domains:
        statement = Node("bind", (statement, *domain), "forall")
    return statement


def _adjectives(cursor: Cursor) -> Iterator[_Adjective]:
    while True:
        start = cursor.at
        is_joined = cursor.skip(_JOINER)
        while cursor.skip(_FILLER):
            pass
        adjective = _adjective(cursor, is_joined)
        if adjective is None:
            cursor.at = start
            return
        yield adjective


def _adjective(cursor: Cursor, is_joined: bool) -> _Adjective | None:
    for pattern, name in _PHRASES.items():
        if (parameters := cursor.take(pattern)) is not None:
            if name == "sigma-algebra":
                return _Adjective(name) if parameters in ([], [tree.name("sigma")]) else None
            return _Adjective(name, tuple(parameters))
    law = cursor.peek()
    if law and not is_joined and law.kind == "apply" and similar(DOTS, law).kind == "draw":
        cursor.skip("#(?: distributed)?")
        return _Adjective("Law", (law,))
    return None


def _in_context(adjectives: list[_Adjective], subjects: Sequence[Node]) -> list[_Adjective]:
    """A convex set is no convex function, and "on K" goes with the properties before it."""
    names = {adjective.name for adjective in adjectives}
    is_lone = len(subjects) == 1 and subjects[0].kind != "indexed" and subjects[0].kind != "power"
    is_signed = any(name.startswith("Sign") for name in names)
    if (is_lone and names.intersection(_JOINT)) or (is_signed and names & _NOT_NUMBERS):
        return []
    if "In" in names and not names.isdisjoint(tree.PROPERTIES_OF_FUNCTIONS[1:]):
        return []  # "Convex in x" speaks of one argument.
    if "Sign !=" in names and not names.isdisjoint(["function", "sequence", "random"]):
        return []  # It may be 0 in places.
    if "finite" in names and not names <= {"finite", "set", "set of functions", "Nothing"}:
        return []
    if "number" in names and not names.isdisjoint(_OF_REAL_ENTRIES):  # As in "real symmetric".
        adjectives = [adjective for adjective in adjectives if adjective.name != "number"]
    is_set = bool(names & {"set", "closed"}) and "function" not in names
    done: list[_Adjective] = []
    unplaced = 0
    for adjective in adjectives:
        if adjective.name == "On":
            if not done[unplaced:] or not all(
                a.name in tree.PROPERTIES_OF_FUNCTIONS for a in done[unplaced:]
            ):
                return []
            done[unplaced:] = [
                a if a.name == "function" else _Adjective(a.name, a.parameters + adjective.parameters)
                for a in done[unplaced:]
            ]
            unplaced = len(done)
        elif adjective.name == "closed" and not is_set:
            return []
        elif adjective.name != "Nothing":
            done.append(_Adjective("convex set") if is_set and adjective.name == "convex" else adjective)
    return done or [_Adjective("set")]


def _said_of(subject: Node, adjective: _Adjective, others: list[_Adjective], is_plural: bool) -> list[Node]:
    name, parameters = adjective.name, adjective.parameters
    if name in tree.PROPERTIES:
        return [Node("declare", (subject, *parameters), name)]
    # "A positive function" and "a positive sequence" speak of each value, and "the a_t are positive" too.
    kinds = {other.name for other in others}
    taken = {letter for node in (subject, *parameters) for letter in node.names()}
    letters = [index.text for index in subject.args[1:] if index.kind == "name"] if is_symbol(subject) else []
    letters = letters if is_plural or "sequence" in kinds else []
    if _is_function(subject, kinds) and name != "In":
        letters.append(tree.fresh_letter("x", taken))
        subject = tree.apply(subject, tree.name(letters[-1]))
    elif "sequence" in kinds and subject.kind == "name":
        letters.append(tree.fresh_letter("t", taken))
        subject = indexed(base_of(subject), tree.name(letters[-1]))
    return [tree.bind("forall", said, letters) if letters else said for said in _formulas(subject, adjective)]


def _is_function(subject: Node, kinds: set[str]) -> bool:
    """A nonincreasing eta_t is a sequence, and a nonincreasing f_t a function."""
    properties = kinds.intersection(tree.PROPERTIES_OF_FUNCTIONS)
    is_member = subject.kind == "indexed" and not looks_like_function(base_of(subject).text)
    return bool(properties - _MONOTONE if is_member or "sequence" in kinds else properties)


def _formulas(subject: Node, adjective: _Adjective) -> list[Node]:
    match adjective.name.split():
        case ["Sign", sign]:
            return [tree.relation(subject, sign, _ZERO)]
        case ["Integer"]:
            return [Node("integer", (subject,))]
        case ["Natural"]:
            return [membership(subject, Node("set", text="naturals", note="or zero"))]
        case ["Centred"]:
            return [tree.relation(tree.bind("expectation", subject), "=", _ZERO)]
        case ["Mean" | "Variance" as moment]:
            binder = "expectation" if moment == "Mean" else "variance"
            return [tree.relation(tree.bind(binder, subject), "=", *adjective.parameters)]
        case ["Unit"]:
            return [tree.relation(tree.operator("norm", subject), "=", tree.number(1))]
        case ["Standard"]:
            return [Node("draw", (subject, tree.operator("normal", _ZERO, tree.number(1))))]
        case ["In"]:
            return [membership(subject, *adjective.parameters)]
    drawn = similar(subject, *adjective.parameters)
    return [drawn if drawn.kind == "draw" else Node("draw", (subject, *adjective.parameters))]
