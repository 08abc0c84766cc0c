"""Which symbols are vectors or matrices, from phrases and from use."""

from collections.abc import Iterable, Sequence

from boundkit.elaborate.factors import product_shape
from boundkit.elaborate.families import (
    Family,
    Occurrence,
    bare,
    family_of,
    is_binder,
    is_derivative,
    occurrences,
    parts_of,
    subjects_of,
)
from boundkit.elaborate.shape_table import (
    GRADIENT,
    LINEAR,
    MATRIX,
    MEMBERS,
    VALUE,
    VECTOR,
    Shape,
    ShapeTable,
    family_of_unread,
    merged,
    transposed,
)
from boundkit.syntax import tree
from boundkit.syntax.names import Spelling
from boundkit.syntax.symbols import LOWER
from boundkit.syntax.tree import Node

_DECLARED = {
    **dict.fromkeys(["vector", "probability vector"], VECTOR),
    **dict.fromkeys(["matrix", "symmetric", "positive semidefinite", "positive definite"], MATRIX),
}
_ARITHMETIC = ("add", "negate", "divide", "power", "defined", "multiply")
_ORDERINGS = ("preceq", "prec", "succeq", "succ")
# The usual letters for the matrix of a norm. The others name it only with an index, as V_t does.
_WEIGHTS, _WEIGHTS_OR_SPACES = (*"ADGHMPQ", "Sigma", "Lambda", "Gamma"), (*"BCSUVWZ",)


def _holds_matrices(space: Node) -> bool:
    """The symmetric ones, S^n, or all of M_n(R). S^{d-1} is a sphere."""
    name, kinds = "".join(space.names()[:1]), {part.kind for part in space.walk()}
    return (name == "S_bb" and "add" not in kinds) or (name.startswith("M_") and space.kind == "apply")


def suggests_matrix(subscript: Node) -> bool:
    """Whether a norm's subscript is set as a matrix is. L^1, L_p, TV, K and C(X) name spaces and norms."""
    subscript = bare(subscript)
    if subscript.kind == "power":
        exponent = subscript.args[1]
        return exponent.kind == "negate" or exponent.text.startswith("-")
    if subscript.kind == "multiply":
        return any(not part.text[:1].isupper() for part in subscript.args)
    if not (family := family_of(subscript)):
        return subscript.kind in ("add", "divide", "bind")
    spelling = Spelling.of(family.base)
    indices = [part.text for part in parts_of(subscript)] + list(spelling.subscripts)
    if "bold" in spelling.marks or "hat" in spelling.marks:
        return True
    if "cal" in spelling.marks or spelling.base not in (*_WEIGHTS, *_WEIGHTS_OR_SPACES):
        return False
    is_of_round = bool(indices) and not family.arguments and {*indices}.isdisjoint(["p", "q", *"0123456789"])
    return spelling.base in _WEIGHTS or (is_of_round and not family.places.strip(LOWER))


class Shapes(ShapeTable):
    """Spreads what is known until nothing changes, then makes one guess, and so on.

    `scalars` are declared to be numbers, and `real` to be random with no word of vectors.
    `guessed` holds the symbols whose shape might as well be another.
    """

    def __init__(self, nodes: Sequence[Node], scalars: set[Family], real: set[Family]) -> None:
        super().__init__(scalars)
        self._real = real
        self._set_apart: list[Occurrence] = []  # A bold letter is never a number.
        self._tried: dict[Node, Shape] = {}
        self.guessed: set[Family] = set()
        for use in occurrences(nodes):
            if not {"bold", "vec"}.isdisjoint(Spelling.of(use.family.base).marks):
                self._set_apart.append(use)
        while self._spread(nodes):
            pass
        # A dimension is a number, so the d of "d in R^d" names none.
        arrays = {family.base for family, position in self._slots if position == VALUE and not family.places}
        for slot, shape in self._slots.items():
            self._slots[slot] = tuple(
                size if size and arrays.isdisjoint(size.names()) else None for size in shape
            )

    def _spread(self, nodes: Sequence[Node]) -> bool:
        before = dict(self._slots), set(self._numeric)
        self._guesses = []
        for node in nodes:
            self.infer(node)
        for use in self._set_apart:
            if use.family.arguments and use.family in self._numeric:
                continue  # A bold function, under a root or a logarithm.
            if not self.of(use.family) and not self.of(Family(use.family.base)):
                self.guess(use.node, MATRIX if use.family.is_capital else VECTOR, use.family.is_capital)
        if (self._slots, self._numeric) != before:
            return True
        for node, shape, is_doubtful in sorted(self._guesses, key=lambda guess: guess[2]):
            if node not in self._tried:
                self._tried[node] = shape
                self.infer(node)
                if is_doubtful:
                    self.guessed |= {family for family, _ in self._slots.keys() - before[0].keys()}
                return True
        return False

    def _numbers(self, nodes: Iterable[Node]) -> Shape:
        for node in map(bare, nodes):
            if not self.infer(node):
                self._note_numeric(node)
        return ()

    def _note_numeric(self, node: Node) -> None:
        if family := family_of(node):
            self._numeric.add(family)
        elif node.kind == "unread":
            self._numeric.add(family_of_unread(node))
        elif node.kind in _ARITHMETIC and all(arg.text != "transpose" for arg in node.args):
            for arg in node.args:
                self._note_numeric(arg)

    def infer(self, node: Node, wanted: Shape = ()) -> Shape:
        """The shape of a formula as far as it is known, given the shape that its place wants."""
        if self._tried and not wanted:
            wanted = self._tried.get(node, ())
        if family := family_of(node):
            return self._symbol(node, family, wanted)
        match node.kind:
            case "add" | "negate" | "defined":
                return self.alike(node.args, wanted)
            case "divide" | "power" | "given":
                for arg in node.args[1:]:
                    self.infer(arg) if node.kind == "given" else self._numbers([arg])
                return self.infer(node.args[0], wanted)
            case "multiply":
                return product_shape(self, node, wanted)
            case "cases":
                self._numbers(node.args[1::2])
                return self.alike(node.args[::2], wanted)
            case "matrix":
                self._numbers(entry for row in node.args for entry in row.args)
                rows, columns = tree.number(len(node.args)), tree.number(len(node.args[0].args))
                return (rows,) if columns.text == "1" else (rows, columns)
            case "operator":
                return self._operator(node, wanted)
            case "bind":
                return self._binder(node, wanted)
            case "call" | "range" | "integer":
                return self._numbers(node.args)
            case "unread":
                self._statement(node)
                return self.learn((family_of_unread(node), VALUE), wanted)
        self._statement(node)
        return ()

    def _symbol(self, node: Node, family: Family, wanted: Shape) -> Shape:
        if node.kind == "name" and node.text in self._counters:
            return ()
        derivative = node.args[0].text if node.kind == "apply" and is_derivative(node.args[0]) else ""
        parts = parts_of(node)
        shape: Shape = ()
        for position, part in enumerate(parts):
            if derivative == "gradient" and position == len(parts) - 1 and family.arguments == 1:
                self.learn((family, position), wanted)
            shape = self.learn((family, position), self.infer(part, self.of(family, position)))
        if derivative and family.arguments > 1:
            return self.learn(
                (family, GRADIENT), merged(wanted, VECTOR) if derivative == "gradient" else wanted
            )
        if derivative in ("gradient", "hessian") and not shape and not self.is_numeric(parts[-1]):
            self.guess(parts[-1], VECTOR)
        if derivative:
            return shape * 2 if derivative == "hessian" else shape
        if family.arguments and family.base.lower() == "diag" and not family.places:
            wanted = wanted or MATRIX  # Were it taken for a number, it would commute.
        shape = self.learn((family, VALUE), wanted)
        is_sized = family.base == "I" and len(shape) == 2 and len(parts) == 1 and not family.arguments
        return parts * 2 if is_sized and parts[0].kind == "name" else shape

    def _statement(self, node: Node) -> None:
        if node.kind == "in" or (node.kind == "relation" and node.text in ("=", "!=")):
            self.alike(node.args)
        elif node.kind == "relation" and node.text in _ORDERINGS:
            self.alike(node.args, MATRIX)
        elif node.kind == "relation" and node.text in ("subseteq", "supseteq"):
            for collection, other in (node.args, node.args[::-1]):
                self._members(collection, self._members(other))
        elif node.kind == "relation":
            self._numbers(node.args)
        elif node.kind in ("member", "draw") and node.args[0].kind != "tuple":
            self._members(node.args[1], self.infer(node.args[0], self._members(node.args[1])))
            if self.is_capital(node.args[0]) and _holds_matrices(node.args[1]):
                self.guess(node.args[0], MATRIX, is_doubtful=True)
        elif node.kind == "declare":
            self._declaration(node)
        else:
            for arg in node.args:
                self.infer(arg)

    def _declaration(self, node: Node) -> None:
        if node.text in ("iid", "same law"):
            self.alike(subjects_of(node))
        elif node.text in _DECLARED:
            self.infer(node.args[0], _DECLARED[node.text])
        elif node.text == "convex set":
            self._members(node.args[0], VECTOR)
        elif node.text == "subgradient":
            self.alike([node.args[0], tree.apply(tree.operator("gradient", node.args[1]), node.args[2])])
        elif node.text in ("lipschitz", "smooth", "strongly convex", "sub-gaussian"):
            self._numbers(node.args[1:2])
        elif node.text == "rademacher" or (node.text == "constant" and node.args[0].kind == "name"):
            self._note_numeric(node.args[0])

    def _members(self, collection: Node, shape: Shape = ()) -> Shape:
        """The shape of the members of a set, or of the outcomes of a law."""
        collection = bare(collection)
        if family := family_of(collection):
            self.infer(collection)
            return self.learn((family, MEMBERS), shape)
        if (collection.kind, collection.text) == ("set", "power"):
            return collection.args[1:] if collection.args[0].kind == "set" else ()
        if is_binder(collection, "argmin", "argmax", "set"):
            return self._binder(collection, shape)
        self.infer(collection)
        return ()

    def _operator(self, node: Node, wanted: Shape) -> Shape:
        first, *others = node.args
        match node.text:
            case "transpose":
                if not (shape := self.infer(first, transposed(wanted))):
                    is_matrix = self.is_capital(first)
                    self.guess(first, MATRIX if is_matrix else VECTOR, is_matrix)
                return transposed(shape)
            case "norm":
                self._norm(first, *others)
            case "inner":
                if not self.alike(node.args[:2]):
                    self.guess(first, VECTOR)
            case "trace" | "det":
                self.infer(first, MATRIX)
            case "projection":
                return self._members(
                    first, self.infer(others[0], merged(wanted, self._members(first, VECTOR)))
                )
            case _:
                for arg in node.args:
                    self.infer(arg)
        return ()

    def _norm(self, inside: Node, subscript: Node | None = None) -> None:
        if subscript and subscript.kind == "constant" and subscript.text in ("frobenius", "operator"):
            self.infer(inside, MATRIX)
            return
        weight = self.infer(subscript) if subscript else ()
        if not (shape := self.infer(inside, weight[:1])):
            # A subscript on a real random variable may mean a norm of its moments.
            if not (subscript and any(family_of(part) in self._real for part in inside.walk())):
                self.guess(inside, VECTOR)
        elif subscript and not weight and len(shape) == 1 and self._may_be_weight(subscript):
            self.guess(subscript, shape * 2, is_doubtful=True)

    def _may_be_weight(self, subscript: Node) -> bool:
        return self.is_capital(subscript) and suggests_matrix(subscript)

    def _binder(self, node: Node, wanted: Shape) -> Shape:
        counters = [clause.args[0].text for clause in node.domain if clause.kind == "range"]
        self._counters += counters
        self._counted.update(counters, node.letters if node.text == "derivative" else ())
        for clause in node.domain:
            self.infer(clause)
        if node.text in ("argmin", "argmax", "gradient") and len(node.letters) == 1:
            self.infer(node.args[0])
            shape = self.infer(node.args[1].args[0], wanted)
        else:
            if node.text in ("sup", "inf", "max", "min"):
                self._numbers(node.args[:1])
            shape = self.infer(node.args[0], wanted if node.text in (*LINEAR, "set") else ())
        del self._counters[len(self._counters) - len(counters) :]
        return shape
