"""The state of one elaboration: the symbols so far, the binders that are open, and what they need."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from boundkit.elaborate.kinds import Kinds
from boundkit.elaborate.lowering import Lowering
from boundkit.elaborate.premises import Role
from boundkit.elaborate.randomness import Randomness
from boundkit.elaborate.symbols import DIMENSION, INTEGER, NUMBER, Origin, Sort, Symbol
from boundkit.elaborate.values import Value
from boundkit.logic import binders, domains, props, terms
from boundkit.logic.differentials import Gradient
from boundkit.logic.probability import OUTCOMES
from boundkit.logic.props import TRUE, Prop, all_of, conjuncts
from boundkit.logic.signs import Signs
from boundkit.logic.terms import Term
from boundkit.syntax import tree
from boundkit.syntax.tree import Node


@dataclass(frozen=True)
class Need:
    """A statement that a formula brings with it. With no role, it is a domain condition."""

    prop: Prop
    source: Node | None
    role: Role | None = None


@dataclass
class Frame:
    """An open binder, or with no variable `x` an open case.

    A condition on x that it `absorbs` becomes part of its guard, and is asked of nobody.
    """

    x: Term | None
    guard: Prop = TRUE
    is_inhabited: bool = False
    absorbs: Callable[[Prop], bool] = lambda condition: False
    needs: list[Need] = field(default_factory=list)
    is_total: bool = True  # Whether all that stands in a case has a value outside it too.


def array_sort(shape: Sequence[Term]) -> Sort:
    return Sort("vector" if len(shape) == 1 else "matrix", tuple(shape)) if shape else NUMBER


class Context(Lowering):
    """`letters` has the values of the bound letters, and `outcome` is where random variables are taken."""

    def __init__(self, kinds: Kinds) -> None:
        super().__init__()
        self.kinds, self.random = kinds, Randomness(kinds)
        self.symbols: dict[str, Symbol] = {}
        self.letters: Mapping[str, Value] = {}
        self.outcome = terms.var("outcome#")
        self.outcomes: Mapping[str, Term] = {}  # For the random letters that are taken at another outcome.
        self.frames = [Frame(None)]
        self.known: list[Prop] = []
        self.is_assuming = True
        self.universals: list[Prop] = []  # The "for all" hypotheses so far.
        self.gradients: list[Gradient] = []
        self.obstacles: list[str] = []
        self.assumed_to_exist: list[Node] = []
        self._made: dict[object, Symbol] = {}
        self._counts = Counter[str]()

    def value(self, node: Node) -> Value:
        raise NotImplementedError

    def term(self, node: Node) -> Term:
        return self.value(node).number

    def fresh(self, stem: str = "%x") -> str:
        """A name that no author's symbol has."""
        self._counts[stem] += 1
        return f"{stem}#{self._counts[stem]}"

    def variable(self, shape: Sequence[Term] = ()) -> Value:
        return Value(terms.var(self.fresh()), tuple(shape))

    def _require(self, node: Node, requirement: Prop) -> None:
        self.require(node, requirement)

    def require(self, node: Node, condition: Prop) -> None:
        for part in conjuncts(condition):
            for position, frame in enumerate(self.frames):
                if frame.x is None and frame.guard != TRUE and not self.shows(part, self.frames[:position]):
                    frame.is_total = False
            if not self.shows(part):
                self.frames[-1].needs.append(Need(part, node))

    def assume(self, role: Role, fact: Prop, node: Node | None = None) -> None:
        self.frames[-1].needs += [Need(part, node, role) for part in conjuncts(fact)]

    def assume_if(self, node: Node, condition: Prop, role: Role, fact: Prop) -> None:
        """A condition to prove, and a fact that must not help to prove it."""
        self.require(node, condition)
        is_certain = self.is_assuming or self.shows(condition)
        self.assume(role, fact if is_certain else provided(condition, fact), node)

    def shows(self, prop: Prop, frames: Sequence[Frame] | None = None) -> bool:
        """Whether a statement is evident from the hypotheses so far and the open guards."""
        guards = (part for frame in frames or self.frames for part in conjuncts(frame.guard))
        return Signs.given((*self.known, *guards)).shows(prop)

    @contextmanager
    def within(self, frame: Frame, letters: Mapping[str, Value] | None = None) -> Iterator[Frame]:
        """What is needed inside is needed at every member of the frame's range."""
        outer = self.letters
        self.letters = {**outer, **(letters or {})}
        self.frames.append(frame)
        try:
            yield frame
        finally:
            self.frames.pop()
            self.letters = outer
        self.frames[-1].needs += _closed(frame)

    @contextmanager
    def at_outcome(self, outcome: Term, only: Sequence[str] | None = None) -> Iterator[None]:
        """Takes the random variables, or only those with some letters, at another outcome."""
        outer = self.outcome, self.outcomes
        if only is None:
            self.outcome, self.outcomes = outcome, {}
        else:
            self.outcomes = {**self.outcomes, **dict.fromkeys(only, outcome)}
        try:
            yield
        finally:
            self.outcome, self.outcomes = outer

    def drawn_from(self, law: Term = OUTCOMES) -> tuple[Term, Frame]:
        x = self.variable().term
        return x, Frame(x, binders.member(x, law), is_inhabited=True)

    def sizes(self, shape: Sequence[Node | None]) -> tuple[Term, ...]:
        sizes = tuple(DIMENSION if size is None else self.term(size) for size in shape)
        if DIMENSION in sizes:
            dimension = Symbol(DIMENSION.name, tree.name("dim"), INTEGER, origin=Origin("dimension"))
            self.symbols[DIMENSION.name] = dimension
        for size in sizes:
            self.assume("kind", all_of(props.is_integer(size), props.ge(size, 1)))
        return sizes

    def made(self, key: object, stem: str, symbol: Callable[[str], Symbol]) -> Symbol:
        """The one symbol for a key. `symbol` makes it from its name, the first time."""
        if key not in self._made:
            self._made[key] = made = symbol(self.fresh(stem))
            self.symbols[made.name] = made
        return self._made[key]

    def derived(self, origin: Origin, written: Node, shape: Sequence[Term] = ()) -> Value:
        """A symbol that is determined by a term, as a function of the bound variables in that."""
        assert origin.of is not None
        bound = [frame.x for frame in self.frames if frame.x and frame.x.name in origin.of.variables]
        origin = replace(origin, of=binders.function([x.name for x in bound], origin.of))
        sort, arguments = array_sort(shape), (NUMBER,) * len(bound)
        symbol = self.made(
            origin, origin.kind, lambda name: Symbol(name, written, sort, arguments=arguments, origin=origin)
        )
        return Value(symbol.at(*bound), tuple(shape))


def provided(condition: Prop, claim: Prop, may_be_partial: bool = False) -> Prop:
    """An implication. The kernel takes the terms of a statement to be defined, unless a binder hides them."""
    parts = props.subterms_of([claim, condition] if may_be_partial else [claim])
    if condition == TRUE or all(map(Signs.given(()).shows, domains.conditions(parts))):
        return props.implies(condition, claim)
    return binders.for_all(terms.fresh_name(props.variables_of(condition, claim)), condition, claim)


def everywhere_in(frame: Frame, prop: Prop) -> Prop:
    """That a statement holds throughout a frame."""
    if frame.x is None:
        return provided(frame.guard, prop)
    return all_of(
        *(
            part
            if frame.is_inhabited and frame.x.name not in props.variables_of(part)
            else binders.for_all(frame.x.name, frame.guard, part)
            for part in conjuncts(prop)
        )
    )


def _closed(frame: Frame) -> list[Need]:
    def is_about_x(need: Need) -> bool:
        return frame.x is not None and frame.x.name in props.variables_of(need.prop)

    needs = list(dict.fromkeys(frame.needs))
    absorbed = [need for need in needs if need.role is None and is_about_x(need) and frame.absorbs(need.prop)]
    frame.guard = all_of(frame.guard, *(need.prop for need in absorbed))
    signs = Signs.given(conjuncts(frame.guard))
    closed = []
    for need in needs:
        if need.role is not None and frame.x is not None and not is_about_x(need):
            closed.append(need)  # What is assumed does not wait for the range to have a member.
        elif need not in absorbed and not signs.shows(need.prop):
            closed += [replace(need, prop=part) for part in conjuncts(everywhere_in(frame, need.prop))]
    return closed


def is_arbitrary_in(x: Term, *parts: Term) -> bool:
    """Whether some terms hold a function of x, or a set, that no formula gives."""
    return any(
        part.op == "apply" and x.name in part.variables for term in parts for part in binders.all_parts(term)
    ) or any(
        part.op in terms.BINDERS and x.name in part.variables and not is_explicit(part)
        for term in parts
        for part in binders.all_parts(term)
    )


def is_explicit(term: Term) -> bool:
    return all(part.op != "apply" for part in binders.all_parts(term))
