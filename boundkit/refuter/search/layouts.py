"""What the outcomes of a law are made of, as seen from their use: (x, y) ~ D draws pairs."""

from collections import defaultdict
from dataclasses import dataclass

from boundkit.elaborate.symbols import Symbols
from boundkit.logic import terms
from boundkit.logic.terms import Term
from boundkit.refuter.search.shapes import parts

_DRAWN = terms.var("%drawn")


@dataclass(frozen=True)
class Layout:
    """A tuple. `members` has the layouts at some places, and `others` that at the rest. None is a number."""

    length: Term
    members: tuple[tuple[int, "Layout | None"], ...] = ()
    others: "Layout | None" = None


def layouts(statements: list[Term], symbols: Symbols) -> dict[str, Layout]:
    """For each law that draws tuples, by name."""
    bodies = defaultdict[Term, list[Term]](list)
    for mean in (part for part in parts(statements) if part.op == "mean"):
        bodies[mean.args[1]].append(terms.opened(mean, _DRAWN)[0])
    found = {}
    for law in bodies:
        layout = _layout({_DRAWN}, parts(bodies[law]), symbols)
        if law.name == "@sample":
            law, layout = law.args[0], layout and layout.others
        if layout:
            found[law.name] = layout
    return found


def _layout(uses: set[Term], around: list[Term], symbols: Symbols) -> Layout | None:
    """Of one value, for which each of `uses` stands."""
    members = [part for part in around if part.op == "at" and part.args[0] in uses]
    if members:
        places = sorted({int(part.args[1].value) for part in members if part.args[1].is_whole_number})
        at = ({part for part in members if part.args[1] is terms.num(place)} for place in places)
        own = tuple(zip(places, (_layout(each, around, symbols) for each in at), strict=True))
        anywhere = {part for part in members if not part.args[1].is_whole_number}
        return Layout(members[0].args[2], own, _layout(anywhere, around, symbols))
    for call in (part for part in around if part.op == "apply" and part.name in symbols):
        sorts = (*symbols[call.name].indices, *symbols[call.name].arguments)
        for arg, sort in zip(call.args, sorts, strict=False):
            if arg in uses and sort.kind == "vector":
                return Layout(sort.shape[0])
    return None
