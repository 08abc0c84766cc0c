"""Relations that a sentence puts in words, or leaves to custom: names, bounds, optima, the simplex."""

import re
from collections.abc import Iterator

from boundkit.papers.survey import shapes
from boundkit.papers.survey.text.discourse import Role
from boundkit.papers.survey.text.inlines import AFTER_PREPOSITION, ENDS, Formulas, pattern
from boundkit.syntax import tree
from boundkit.syntax.domains import INTERVALS, membership
from boundkit.syntax.names import Spelling
from boundkit.syntax.symbols import indexed, is_symbol
from boundkit.syntax.tree import Node
from boundkit.syntax.usage import Usage, family_of_symbol

_NAMINGS = [
    pattern(r"\b(?:let|letting) #(?P<name>\d+) (?:be|denote|equal) (?:the \w+ )?#(?P<value>\d+)" + ENDS),
    pattern(
        r"\b(?:defin|sett?|choos|tak|pick)(?:e|ing)?(?: the(?: \w+){1,2})? #(?P<name>\d+) (?:as|to be"
        r"|to|equal to) "
        r"#(?P<value>\d+)" + ENDS
    ),
    pattern(r"\b(?:writ(?:e|ing)|use) #(?P<name>\d+) (?:for|to denote) #(?P<value>\d+)" + ENDS),
    pattern(r"\b(?:denot|abbreviat)(?:e|ing)(?: the \w+)? #(?P<value>\d+) (?:by|as) #(?P<name>\d+)" + ENDS),
    pattern(r"\bdenot(?:e|ing) by #(?P<name>\d+)(?: the \w+)? #(?P<value>\d+)" + ENDS),
    pattern(
        r"#(?P<name>\d+) (?:denotes|stands for|is (?:defined as|short(?:hand)? for)) #(?P<value>\d+)" + ENDS
    ),
]
_DEPENDS = pattern(
    r"#(\d+) (?:(?:depends|may depend|varies) (?:on|with)"
    r"|(?:be|is|denotes?) the (?:[a-z]+ ){1,5}(?:round|time|step|iteration|arm)) #(\d+)"
)
_DROPS_INDEX = pattern(
    r"\b(?:drop|omit|suppress)\w* the (?:index|subscript|argument|dependence on) #(\d+) (?:from|in|of) #(\d+)"
)
_COMPARISONS = {
    "at most|(?:upper[- ])?bounded (?:(?:from )?above )?by|(?:less|smaller) than or equal to": "<=",
    "at least|lower[- ]bounded by|bounded (?:from )?below by|(?:greater|larger) than or equal to": ">=",
    "(?:less|smaller) than": "<=",  # Authors seldom mean these strictly.
    "(?:greater|larger) than": ">=",
    "equal to": "=",
}
_COMPARED = {
    pattern(rf"#(\d+) (?:is|be) (?:(?:#\d+-)?[a-z]+,? and )?(?:{words}) #(\d+){ENDS}"): sign
    for words, sign in _COMPARISONS.items()
}
_BOUNDS = pattern(
    r"#(\d+) (?:is|be|denotes?) (?:an?|the|any) (upper|lower) bound (?:on|for|of) #(\d+)" + ENDS
)
_OPTIMAL = (
    r" (?:an?|the|any) (?P<adjectives>(?:(?:unique|global) )*)(?P<sense>minimi[sz]|maximi[sz]"
    r"|optimi[sz]|(?<=global )minim(?=um)|(?<=global )maxim(?=um))(?:er|um) of "
    r"(?:the (?:(?:#\d+-)?(?:differentiable|convex|smooth|strongly|lipschitz|and),? )*"
    r"(?:function|objective) )?#(?P<function>\d+)(?: (?:over|on|in) #(?P<set>\d+))?" + ENDS
)
_MINIMISER = r"(?P<adjectives>(?:(?:unique|global) )*)(?P<sense>minimi[sz])er"
_OPTIMA = [
    pattern(r"#(?P<point>\d+) (?:is|be|denotes?)" + _OPTIMAL),
    pattern(r"denote by #(?P<point>\d+)" + _OPTIMAL),
    pattern(
        r"#(?P<point>\d+) (?P<adjectives>)(?P<sense>minimi[sz]|maximi[sz])es #(?P<function>\d+)"
        r"(?: (?:over|on) #(?P<set>\d+))?(?!,? (?:for|where|when|if) #)" + ENDS
    ),
    *(
        pattern(r"^[^#]*#(?P<function>\d+) (?:is|be) (?:[a-z ,-]|#\d+-)*" + words + r"(?P<set>)" + ENDS)
        for words in (
            rf"with (?:an? |the )?{_MINIMISER} #(?P<point>\d+)",
            rf"let #(?P<point>\d+) be its {_MINIMISER}",
        )
    ),
]
_SCRIPTED = ("indexed", "power", "apply")
_DIAMETERS = [
    pattern(words + ENDS)
    for words in (
        r"#(?P<set>\d+) (?:has|have|(?:is|be) [a-z ,-]+ (?:of|with)) (?:an? )?diameter "
        r"(?:at most |bounded by )?#(?P<size>\d+)",
        r"diameter of #(?P<set>\d+) is (?:at most |bounded by )?#(?P<size>\d+)",
        r"#(?P<size>\d+) (?:is|be|denotes?) the diameter of (?:the set )?#(?P<set>\d+)",
    )
]


def in_words(formulas: Formulas) -> Iterator[tuple[int, Node, Role]]:
    """Each with the offset, among the words, of the formula that it is about."""
    words, roles = formulas.sentence.words, formulas.sentence.roles
    for match in (match for naming in _NAMINGS for match in naming.finditer(words)):
        symbol, value = formulas.value(match["name"]), formulas.value(match["value"])
        if symbol and value and shapes.defined_symbol(equation := tree.relation(symbol, "=", value)):
            is_doubted = roles.at(match.start("name")) is Role.MENTIONS
            yield match.start("name") - 1, equation, Role.MENTIONS if is_doubted else Role.DEFINES
    for match in _DEPENDS.finditer(words):
        symbol, letter = formulas.value(match[1]), formulas.value(match[2])
        if symbol and letter and symbol.kind == letter.kind == "name":
            yield match.start(), tree.relation(symbol, "=", tree.apply(symbol, letter)), Role.DEFINES
    for match in _DROPS_INDEX.finditer(words):
        letter, symbol = formulas.value(match[1]), formulas.value(match[2])
        if letter and symbol and (name := shapes.head_of(symbol)):
            bare = tree.name(name)
            yield match.start(1) - 1, tree.relation(bare, "=", tree.apply(bare, letter)), Role.DEFINES
    compared = [(m, m[1], sign, m[2]) for each, sign in _COMPARED.items() for m in each.finditer(words)]
    compared += [(m, m[3], "<=" if m[2] == "upper" else ">=", m[1]) for m in _BOUNDS.finditer(words)]
    for match, first, sign, second in compared:
        left, right = formulas.value(first), formulas.value(second)
        is_subject = not AFTER_PREPOSITION.search(words[: match.start()])
        if left and right and is_subject and (said := _compared(left, sign, right, formulas.scope)):
            yield match.start(), said, roles.at(match.start())
    for match in (match for each in _OPTIMA for match in each.finditer(words)):
        if not AFTER_PREPOSITION.search(words[: match.start()]) and (optimum := _optimum(match, formulas)):
            yield match.start("point") - 1, optimum, roles.at(match.start("sense"))
    for match in (match for each in _DIAMETERS for match in each.finditer(words)):
        region, size = formulas.value(match["set"]), formulas.value(match["size"])
        if region and size and is_symbol(region):
            yield match.start("size") - 1, _within(region, size), roles.at(match.start("size"))


def _within(region: Node, size: Node) -> Node:
    """No two points of a set are further apart than its diameter."""
    x, y = (tree.name(tree.fresh_letter(letter, {*region.names(), *size.names()})) for letter in "uv")
    bound = tree.relation(tree.operator("norm", Node("add", (x, Node("negate", (y,))))), "<=", size)
    return tree.bind("forall", bound, [x.text, y.text], *(Node("member", (each, region)) for each in (x, y)))


def _compared(left: Node, sign: str, right: Node, scope: Usage) -> Node | None:
    """That f is bounded below by c speaks of each of its values."""
    family = family_of_symbol(left) if is_symbol(left) else ""
    is_function = family in scope.applied | scope.functions
    if scope.is_vector(family) or (is_function and (sign == "=" or right.text in scope.applied)):
        return None
    if not is_function:
        return tree.relation(left, sign, right)
    x = tree.name(tree.fresh_letter("u", {*left.names(), *right.names()}))
    return tree.bind("forall", tree.relation(tree.apply(left, x), sign, right), [x.text])


def _letter(symbol: Node) -> str:
    return Spelling.of(shapes.head_of(symbol) or "").base


def _optimum(match: re.Match[str], formulas: Formulas) -> Node | None:
    """A minimiser over a set that is not named is one over the function's domain, or all space if none is."""
    point, function = formulas.value(match["point"]), formulas.value(match["function"])
    if not (point and function and is_symbol(point)):
        return None
    # In "b_hat minimises Q(b)", it is the b that varies.
    is_applied = function.kind == "apply" and function.args[1:] == (tree.name(_letter(point)),)
    if not is_symbol(function := function.args[0] if is_applied else function):
        return None
    if _letter(point) == _letter(function):
        return None  # The minimum f^* is a value, and no point.
    domain = formulas.value(match["set"]) if match["set"] else formulas.inlines.domains.get(function)
    is_global = "global" in match["adjectives"] or not formulas.inlines.has_constraint
    if not domain and not match["set"] and is_global:
        domain = Node("set", text="reals")
    if not domain or (match["sense"].startswith("opt") and not re.search("convex|descent", match.string)):
        return None
    x = tree.name(tree.fresh_letter("u", {*point.names(), *function.names(), *domain.names()}))
    is_everywhere = any(part.kind == "set" and part.text == "reals" for part in (domain, *domain.args[:1]))
    clauses = [] if is_everywhere else [Node("member", (x, domain))]
    binder = "argmax" if match["sense"].startswith("max") else "argmin"
    return Node("member", (point, tree.bind(binder, tree.apply(function, x), [x.text], *clauses)))


def at_each_point(statement: Node, scope: Usage) -> list[Node]:
    """|f| <= M and a bound on the sup norm of f are bounds on each |f(u)|."""
    size = shapes.smaller_side(statement)
    if not size or not (size.text == "abs" or (shapes.is_norm(size) and size.args[-1].kind == "infinity")):
        return []
    function = size.args[0]
    if not is_symbol(function) or family_of_symbol(function) not in scope.applied:
        return []
    if size.text == "abs" and _letter(function) not in (*"fghF", "ell", "phi", "psi"):
        return []  # It may be the length of a path.
    x = tree.name(tree.fresh_letter("u", statement.names()))
    bound = statement.replace_outermost({size: tree.call("abs", tree.apply(function, x))}.get)
    return [tree.bind("forall", bound, [x.text])]


def _by_uniform_law(draw: Node) -> list[Node]:
    """One on [a, b] is the continuous law, though [0, n] may be whole numbers. One on {-1, 1} has mean 0."""
    x, law = draw.args
    region = law.args[0] if law.text == "uniform" and len(law.args) == 1 else law
    if region.text in ("[]", "uniform") and len(region.args) == 2:
        if _letter(x) in "ijk" or not {*"kmnKNT"}.isdisjoint(region.names()):
            return [membership(x, Node("set", region.args, "[]"))]
        return [tree.with_args(draw, [x, tree.operator("uniform", *region.args)])]
    if (region.kind, region.text, {*region.args}) == ("set", "list", {tree.number(1), tree.number(-1)}):
        return [draw, membership(x, region), tree.relation(tree.bind("expectation", x), "=", tree.number(0))]
    return [draw]


def values_of(function: Node, count: int, region: Node) -> list[Node]:
    """That a function of so many arguments takes its values in an interval or a list."""
    if region.kind != "set" or region.text not in (*INTERVALS, "list") or count > len("uvw"):
        return []
    letters = [tree.fresh_letter(x, {*function.names(), *region.names()}) for x in "uvw"[:count]]
    value = tree.apply(function, *map(tree.name, letters))
    return [tree.bind("forall", membership(value, region), letters)]


def by_custom(statement: Node, formulas: Formulas) -> list[Node]:
    """What it means to lie in a subdifferential, or in Delta_K where the paper speaks of a simplex."""
    if statement.kind == "draw":
        return _by_uniform_law(statement)
    if statement.kind != "member" or not is_symbol(statement.args[0]):
        return [statement]
    element, container = statement.args
    if container.kind == "unread" and re.fullmatch(
        r"\\partial #0(_\{#1\})? \(#\d(_\{#\d\})?\)", container.text
    ):
        names = list(container.args)
        function = indexed(
            names.pop(0), *([names.pop(0)] if container.text.startswith(r"\partial #0_") else [])
        )
        return [Node("declare", (element, function, indexed(*names)), "subgradient")]
    head = container.args[0] if container.kind in _SCRIPTED and len(container.args) == 2 else None
    is_simplex = formulas.inlines.has_simplex or (
        _letter(element) in ("p", "q") and not formulas.inlines.has_other_delta
    )
    if not head or head.text != "Delta" or not is_simplex:
        return [statement]
    size = container.args[1]
    size = size.args[0] if size.kind == "add" and size.args[1:] == (tree.number(-1),) else size
    if size.kind != "name" or Spelling.of(size.text).marks:
        return [statement]
    space = Node("set", (Node("set", text="reals"), size), "power")
    return [statement, Node("member", (element, space)), Node("declare", (element,), "probability vector")]
