"""What a check returns."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any

from boundkit import worker
from boundkit.errors import BoundkitError
from boundkit.showing import Plotted
from boundkit.syntax.printer import to_text
from boundkit.syntax.tree import Node

if TYPE_CHECKING:
    import sympy

_EXPLAIN_SECONDS, _REPAIR_SECONDS = 60, 1.5


class Status(StrEnum):
    PROVED = "proved"
    REFUTED = "refuted"
    UNDEFINED = "undefined"
    SURVIVED = "survived"
    UNKNOWN = "unknown"

    @property
    def exit_code(self) -> int:
        return {"proved": 0, "survived": 0, "refuted": 1, "undefined": 1, "unknown": 3}[self]


@dataclass(frozen=True, repr=False)
class Verdict(Plotted):
    """True, as a bool, only if the claim is proved.

    `sides` holds the values of both sides of the link that fails, `model` describes the learner and
    distribution at which it does, and `models` counts the models that a search admitted.
    `statement` holds the claim and the hypotheses as trees.
    `refuted` and `proof` keep what `repair` and `explain` need.
    """

    status: Status
    claim: str
    message: str
    point: Mapping[str, Node] | None = None
    sides: tuple[str, str] | None = None
    model: str | None = None
    models: int | None = None
    refuted: tuple[Node, tuple[Node, ...]] | None = field(default=None, compare=False)
    proof: bytes = field(default=b"", compare=False)
    statement: tuple[Node, tuple[Node, ...]] | None = field(default=None, compare=False)

    def __bool__(self) -> bool:
        return self.status is Status.PROVED

    def __str__(self) -> str:
        return f"{self.status}: {self.claim}\n{self.reasons}"

    def __repr__(self) -> str:
        return f"<Verdict {self.status}: {self.claim}. {self.message}>"

    @property
    def witness(self) -> "dict[str, sympy.Expr] | None":
        """The exact value of each variable where the claim is false or undefined."""
        from boundkit.syntax.to_sympy import to_sympy

        return None if self.point is None else {name: to_sympy(value) for name, value in self.point.items()}

    @cached_property
    def repair(self) -> str | None:
        """A small change under which a refuted claim is proved. It is looked for when first asked for."""
        found: str | None = None
        if self.refuted:
            with suppress(worker.StoppedError):
                found = worker.run(
                    "boundkit.prover.repair:find_repair",
                    *self.refuted,
                    self.point,
                    _REPAIR_SECONDS,
                    seconds=_REPAIR_SECONDS + 0.5,
                )
        return found

    @property
    def reasons(self) -> str:
        """The message, and the repair if there is one."""
        return f"{self.message} {self.repair}" if self.repair else self.message

    def explain(self, *, latex: bool = False) -> str:
        """The proof, step by step. Without one, the verdict and its reason."""
        if not self.proof:
            return str(self)
        try:
            explained: str = worker.run(
                "boundkit.prover.explain:explain", self.proof, latex, seconds=_EXPLAIN_SECONDS
            )
        except worker.StoppedError:
            raise BoundkitError("The proof is too long to be put into words.") from None
        return self._with_opaque_terms_typeset(explained) if latex else explained

    def _with_opaque_terms_typeset(self, proof: str) -> str:
        """The prover knows an opaque term only as a variable, named by its text."""
        from boundkit.syntax.latex import name_to_latex, printer_for
        from boundkit.syntax.opaque import is_opaque

        nodes = (self.statement[0], *self.statement[1]) if self.statement else ()
        for part in (part for node in nodes for part in node.walk() if is_opaque(part)):
            if not (label := to_text(part)).isidentifier():
                printed = printer_for(nodes).print(part)
                is_open = part.kind != "opaque" or printed.startswith((r"\sup", r"\inf", r"\max", r"\min"))
                proof = proof.replace(
                    name_to_latex(label), rf"\left({printed}\right)" if is_open else f"{{{printed}}}"
                )
        return proof

    def to_json(self) -> dict[str, Any]:
        witness = None if self.point is None else {name: to_text(value) for name, value in self.point.items()}
        named = ("status", "claim", "message", "sides", "repair", "model", "models")
        return {name: getattr(self, name) for name in named} | {"witness": witness}
