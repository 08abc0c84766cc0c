"""The catalogue as users see it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from boundkit.catalogue.entry import Entry
from boundkit.catalogue.lookup import ENTRIES, entry_named, form_of, hypotheses_in
from boundkit.numeric.evaluate import value_of
from boundkit.showing import Plotted
from boundkit.syntax import tree
from boundkit.syntax.latex import to_latex
from boundkit.syntax.printer import to_text
from boundkit.syntax.tree import Node
from boundkit.typesetting import DEFAULT_DIGITS, renamed, worked

if TYPE_CHECKING:
    import sympy


def _as_sympy(node: Node) -> "sympy.Basic":
    from boundkit.syntax.to_sympy import to_sympy

    return to_sympy(node)


@dataclass(frozen=True, repr=False)
class Bound(Plotted):
    """An upper bound. `expr` is the form that boundkit stands behind, and `printed` the source's."""

    entry: Entry

    def __repr__(self) -> str:
        return f"<Bound {self.name}: {self.text()}>"

    @property
    def name(self) -> str:
        return self.entry.name

    @property
    def citation(self) -> str:
        return self.entry.citation

    @property
    def tree(self) -> Node:
        return Node("reference", text=self.name)

    @property
    def variables(self) -> tuple[str, ...]:
        return self._formula().names()

    @property
    def integers(self) -> tuple[str, ...]:
        return tuple(self.entry.integers.split())

    @property
    def expr(self) -> "sympy.Expr":
        return _as_sympy(self._formula())

    @property
    def printed(self) -> "sympy.Expr":
        return _as_sympy(self._formula(as_printed=True))

    @property
    def is_corrected(self) -> bool:
        return self._formula() != self._formula(as_printed=True)

    @property
    def hypotheses(self) -> "tuple[sympy.Basic, ...]":
        """The relations between the variables. `integers` lists those that are whole."""
        return tuple(map(_as_sympy, self._relations()))

    def _formula(self, as_printed: bool = False) -> Node:
        return form_of(self.name, as_printed).formula

    def _relations(self) -> list[Node]:
        return [node for node in form_of(self.name, False).hypotheses if node.kind != "integer"]

    def text(self, *, as_printed: bool = False) -> str:
        formula = self._formula(as_printed)
        where = ", ".join(map(to_text, tree.definitions(formula)))
        return to_text(formula) + (f", where {where}" if where else "")

    def latex(
        self,
        *,
        as_printed: bool = False,
        symbols: Mapping[str, str] | None = None,
        values: Mapping[str, object] | None = None,
        digits: int = DEFAULT_DIGITS,
    ) -> str:
        """`symbols` renames variables. With `values`: the formula, the numbers put in, and the result."""
        formula = self._formula(as_printed)
        chosen = renamed([formula], symbols, self.entry.symbols)
        if values is None:
            return to_latex(formula, chosen)
        return worked(formula, chosen, values, digits, hypotheses_in(self.tree), upward=True)

    def theorem(self, *, as_printed: bool = False, symbols: Mapping[str, str] | None = None) -> str:
        """A `theorem` environment, with the hypotheses."""
        theorem = resolve_name("boundkit.report.typesetting:theorem")
        return str(theorem(self, symbols=symbols, as_printed=as_printed))

    def evaluate(self, *, digits: int = 30, as_printed: bool = False, **values: object) -> Any:
        """The bound's value, rounded up, or floats over arrays. Values outside the hypotheses are refused."""
        return value_of(self._formula(as_printed), values, hypotheses_in(self.tree), digits, upward=True)

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "title": self.entry.title,
            "bounds": self.entry.bounds,
            "quantity": self.entry.quantity,
            "variables": self.variables,
            "integers": self.integers,
            "expr": self.text(),
            "printed": self.text(as_printed=True),
            "reason": self.entry.reason or None,
            "hypotheses": [to_text(node) for node in self._relations()],
            "latex": self.latex(),
            "citation": self.citation,
        }


class Catalogue(Mapping[str, Bound]):
    def __getitem__(self, name: str) -> Bound:
        return Bound(entry_named(name))

    def __iter__(self) -> Iterator[str]:
        return iter(ENTRIES)

    def __len__(self) -> int:
        return len(ENTRIES)

    def __repr__(self) -> str:
        return f"<Catalogue of {', '.join(self)}>"


bounds = Catalogue()
