"""Guesses at which set a point of a link lies in, or a letter runs over."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from boundkit.elaborate.families import Family, clauses_of, family_of, indices_of, occurrences
from boundkit.elaborate.kinds import Kinds
from boundkit.papers.survey import shapes
from boundkit.papers.survey.proving.matching import canonical, match, placed_parts, throughout
from boundkit.syntax import tree
from boundkit.syntax.tree import Node

COUNTS = frozenset("nmdNKT")
_ONE = tree.number(1)
_OPTIMA = ("argmin", "argmax")
_EXTREMES = (*_OPTIMA, "sup", "inf", "max", "min", "sum")
_NOT_EUCLIDEAN = ((_ONE,), (Node("infinity"),))
_PLACE_OF_DOMAIN = {"convex": 1, "concave": 1, "lipschitz": 2, "smooth": 2, "strongly convex": 2}


@dataclass(frozen=True)
class Memberships:
    """`operands` are the parts of the claim that are computed with, each with the binders around it."""

    claim: Node
    given: Sequence[Node]
    kinds: Kinds
    operands: Sequence[tuple[Node, tuple[Node, ...]]]

    def __iter__(self) -> Iterator[Node]:
        yield from self._ranges_left_out()
        yield from self._indices()
        yield from self._spaces()
        yield from self._domains()
        yield from self._members()
        yield from self._excepted()
        yield from self._points_of_suprema()
        yield from self._projections()

    def _ranges_left_out(self) -> Iterator[Node]:
        """A sum over i runs where the others do: in an equation, or if those run from 1 to a size."""
        binders = [node for node, _ in self.operands if len(node.letters) == 1]
        for bare in (binder for binder in binders if not binder.domain):
            stated = {(*clauses_of(b),) for b in binders if b.domain and b.letters == bare.letters}
            for clause, *others in stated if len(stated) == 1 else ():
                is_whole = clause.kind == "range" and clause.args[1] == _ONE and clause.args[2].text in COUNTS
                if not others and (
                    is_whole or (clause.kind in ("range", "member") and self.claim.text == "=")
                ):
                    yield _as_membership(clause)

    def _indices(self) -> Iterator[Node]:
        """After "let X_1, ..., X_n be normal", the X_i of a link is one of those."""
        for fact in (fact for fact in self.given if fact.text == "forall" and len(fact.domain) == 1):
            said, clause = fact.args[0], fact.domain[0]
            if said.kind not in ("draw", "declare") or clause.kind not in ("member", "range"):
                continue
            for use in occurrences([self.claim]):
                member = use.node.args[0] if use.node.kind == "apply" else use.node
                is_alike = member.kind == "indexed" and member.args[:1] == said.args[0].args[:1]
                is_free = is_alike and member.args[-1].text in shapes.RUNNING - COUNTS - use.bound
                if is_free and said.args[0].args[1:] == clause.args[:1]:
                    yield _as_membership(replace(clause, args=(member.args[-1], *clause.args[1:])))

    def _spaces(self) -> Iterator[Node]:
        """Beside a vector x, the x_j of a sum from 1 to d are its coordinates."""
        uses = list(occurrences([self.claim, *self.given]))
        wholes = {use.family: use.node for use in uses if self.kinds.shapes.of(use.family) == (None,)}
        has_other_norm = any(
            part.text == "norm" and part.args[1:] in _NOT_EUCLIDEAN for part in self.claim.walk()
        )
        if has_other_norm and wholes and "d" in self.claim.names():
            yield Node("member", (next(iter(wholes.values())), _space(tree.name("d"))))
        for use in uses:
            whole = wholes.get(Family(use.family.base, use.family.places[:-1]))
            if whole and use.node.kind == "indexed" and not self.kinds.shapes.of(use.family):
                clauses = (c for binder in use.binders for c in clauses_of(binder) if c.kind == "range")
                for letter, first, last in (clause.args for clause in clauses):
                    if letter == indices_of(use.node)[-1] and first == _ONE and last.kind == "name":
                        yield Node("member", (whole, _space(last)))

    def _domains(self) -> Iterator[Node]:
        """A function that is convex on a set is defined there, and so its points lie there."""
        for said in map(shapes.core, self.given):
            place = _PLACE_OF_DOMAIN.get(said.text, 0) if said.kind == "declare" else 0
            for use in occurrences([self.claim]) if 0 < place < len(said.args) else ():
                points = (
                    use.node.args[1:]
                    if use.family.head == family_of(said.args[0]) and use.node.kind == "apply"
                    else ()
                )
                if len(points) == 1:
                    yield throughout(Node("member", (points[0], said.args[place])), use.binders)

    def _members(self) -> Iterator[Node]:
        """Where a sum over a in A asks whether A_t = a, A_t is a member of A."""
        for node, binders in self.operands:
            for letter, other in (
                (node.args, node.args[::-1]) if (node.kind, node.text) == ("relation", "=") else ()
            ):
                owner = next((b for b in binders if b.text == "sum" and b.letters == (letter.text,)), None)
                if (
                    owner
                    and len(owner.domain) == 1
                    and owner.domain[0].kind in ("member", "range")
                    and other.kind in ("indexed", "apply")
                ):
                    membership = _as_membership(owner.domain[0])
                    yield throughout(replace(membership, args=(other, membership.args[1])), binders)

    def _excepted(self) -> Iterator[Node]:
        """What a sum leaves out, as one over i != j does, is in its range."""
        for node, binders in self.operands:
            clauses = clauses_of(node) if node.kind == "bind" and len(node.letters) == 1 else []
            if [clause.text for clause in clauses[1:]] == ["!="] and clauses[0].kind in ("member", "range"):
                (letter, other), whole = clauses[1].args, _as_membership(clauses[0])
                if letter == whole.args[0] and not any(other.text in b.letters for b in binders):
                    yield throughout(replace(whole, args=(other, whole.args[1])), binders)

    def _points_of_suprema(self) -> Iterator[Node]:
        """A point at which the link takes the body of a supremum or a sum lies in the range of that."""
        placed = list(placed_parts(shapes.core(self.claim)))
        kinds = _EXTREMES[:-1] if self.claim.text == "=" else _EXTREMES
        extremes = [part for part, _ in placed if part.text in kinds]
        extremes += [part for fact in self.given for part in fact.walk() if part.text in _OPTIMA]
        for extreme in (part for part in dict.fromkeys(extremes) if len(part.letters) == 1):
            clause = extreme.domain[0] if len(extreme.domain) == 1 else extreme
            patterns = [canonical(use.node) for use in occurrences(extreme.args[:1]) if use.node.args]
            # Beside a sum of i^2, not every square is one of its terms.
            if extreme.text != "sum" or len(extreme.args[0].names()) > 1:
                patterns.append(canonical(extreme.args[0]))
            for pattern in patterns if clause.kind in ("member", "range") else ():
                for part, binders in placed:
                    found: dict[str, Node] = {}
                    is_match = match(pattern, canonical(part), frozenset(extreme.letters), found)
                    point = found.get(extreme.letters[0]) if is_match else None
                    is_bound = point and any(point.text in binder.letters for binder in binders)
                    is_limit = any(part == point for end in clause.args[1:] for part in end.walk())
                    if point and shapes.head_of(point) and not is_bound and not is_limit:
                        yield throughout(
                            _as_membership(replace(clause, args=(point, *clause.args[1:]))), binders
                        )

    def _projections(self) -> Iterator[Node]:
        """What is projected onto is closed and convex, and holds the points that the link compares with."""
        parts = [part for node in (self.claim, *self.given) for part in node.walk()]
        projections = [part for part in parts if (part.kind, part.text) == ("operator", "projection")]
        gaps = [arg for part in self.claim.walk() if part.text == "norm" for arg in part.args[0].args[1:]]
        points = [gap.args[0] for gap in gaps if gap.kind == "negate" and gap.args[0].kind == "name"]
        for region in dict.fromkeys(part.args[0] for part in projections if part.args[0].kind == "name"):
            yield from (Node("declare", (region,), adjective) for adjective in ("closed", "convex set"))
            projected = {name for part in projections for name in part.names()}
            yield from (Node("member", (x, region)) for x in points if x.text not in projected)


def _space(dimension: Node) -> Node:
    return Node("set", (Node("set", (), "reals"), dimension), "power")


def _as_membership(clause: Node) -> Node:
    is_range = clause.kind == "range"
    return Node("member", (clause.args[0], Node("set", clause.args[1:], "range"))) if is_range else clause
