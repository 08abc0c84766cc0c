"""What a check returns."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

from boundkit import worker
from boundkit.errors import BoundkitError
from boundkit.messages import Line, Message
from boundkit.showing import Plotted
from boundkit.syntax.printer import to_text
from boundkit.syntax.rates import structured_parts
from boundkit.syntax.tree import Node
from boundkit.witnesses import ShownInstance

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
    `message` and `repair` are strings; a `Message` also knows which of its parts are formulas.
    `point` has the plain numbers at which it fails, and `instance` also the sequences, functions and so on.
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
    instance: ShownInstance | None = field(default=None, compare=False)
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
    def witness(self) -> dict[str, Any] | None:
        """The exact value of each symbol where the claim is false or undefined, with numbers in SymPy."""
        from boundkit.syntax.to_sympy import to_sympy

        if self.instance:
            return self.instance.in_sympy()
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
        return Message(self.message, " ", self.repair) if self.repair else self.message

    def explanation(self) -> list[Line]:
        """The proof as lines of words and formulas. Without a proof there are none."""
        if not self.proof:
            return []
        try:
            lines = worker.run("boundkit.prover.explain:explain", self.proof, seconds=_EXPLAIN_SECONDS)
        except worker.StoppedError as error:
            raise BoundkitError(f"The proof could not be put into words. {error}") from None
        # An order of growth knows a structured part only as a variable, named by its text.
        stated = (self.statement[0], *self.statement[1]) if self.statement else ()
        parts = {to_text(part): part for node in stated for part in structured_parts(node)}
        return [
            replace(line, message=line.message.with_formulas(lambda node: node.substitute(parts)))
            for line in lines
        ]

    def explain(self, *, latex: bool = False) -> str:
        """The proof, step by step. Without one, the verdict and its reason."""
        return "\n".join(line.latex() if latex else str(line) for line in self.explanation()) or str(self)

    def to_json(self) -> dict[str, Any]:
        witness = None if self.point is None else {name: to_text(value) for name, value in self.point.items()}
        named = ("status", "claim", "message", "sides", "repair", "model", "models")
        return {name: getattr(self, name) for name in named} | {
            "witness": self.instance.to_json() if self.instance else witness
        }
