"""A derivation file as the tasks that it sets."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from boundkit.api.checking import Subject
from boundkit.catalogue.own import load_bounds
from boundkit.elaborate.definitions import Definitions, assignments, claim_of
from boundkit.errors import BoundkitError, suggestion
from boundkit.papers.files import parts_of
from boundkit.papers.outline import Region, Shown, outline
from boundkit.papers.parts import Block, located
from boundkit.papers.scope import Scope
from boundkit.papers.statements import Statement
from boundkit.syntax import tree
from boundkit.syntax.reading import as_hypotheses, as_one, as_statement
from boundkit.syntax.regime import Regime, states_order
from boundkit.syntax.symbols import flattened, from_flat
from boundkit.syntax.tree import Node
from boundkit.syntax.usage import Usage


@dataclass(frozen=True)
class Place:
    """`section` holds the level and title of each heading and theorem that the line is under."""

    path: str
    line: int
    section: tuple[tuple[int, str], ...]

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


@dataclass(frozen=True, eq=False)
class Citation:
    """A step taken on trust. `facts` is what it asserts, under `hypotheses`."""

    place: Place
    text: str
    facts: tuple[Node, ...]
    hypotheses: tuple[Node, ...]


@dataclass(frozen=True, eq=False)
class Task:
    """One link to check or to refute. Of its hypotheses, `conditions` stand beside it in its display.

    `definitions` are those in force, which hold in the steps that it uses too.
    """

    place: Place
    keyword: str
    name: str | None
    claim: Node
    hypotheses: tuple[Node, ...]
    subject: Subject
    uses: tuple["Task | Citation", ...]
    point: tuple[Node, ...]
    regime: Regime
    conditions: tuple[Node, ...]
    definitions: Definitions

    @property
    def facts(self) -> tuple[Node, ...]:
        """An order of growth says nothing of any one point."""
        return () if states_order(self.claim) else (self.claim,)


@dataclass(frozen=True)
class Disproof:
    """A `false` statement: the section's result is false, for these reasons."""

    place: Place
    reasons: tuple[Task | Citation, ...]


@dataclass(frozen=True)
class Displayed:
    """A display, and what is in force there."""

    place: Place
    source: Block
    scope: Scope
    is_marked: bool


@dataclass
class Derivation:
    tasks: list[Task] = field(default_factory=list)
    citations: list[Citation] = field(default_factory=list)
    disproofs: list[Disproof] = field(default_factory=list)
    displays: list[Displayed] = field(default_factory=list)
    _named: dict[str, tuple[Task | Citation, ...]] = field(default_factory=dict)
    _usages: dict[str, Usage] = field(default_factory=dict)

    def add(self, statement: Statement, scope: Scope, region: Region) -> Scope:
        """Returns what is in force afterwards: a := in a chain defines its name for what follows."""
        place = Place(statement.path, statement.line, region.titles)
        with located(statement.path, statement.line):
            uses = tuple(dict.fromkeys(step for name in statement.using for step in self._earlier(name)))
            if statement.keyword == "false":
                self.disproofs.append(_disproof(place, statement, uses))
                return scope
            for step in uses:
                if isinstance(step, Task) and step.keyword == "refute":
                    raise BoundkitError(f"{step.name} is refuted, so it cannot serve as a fact.")
        usage = region.usage
        for name in statement.using:
            usage |= self._usages[name]
        made: tuple[Task | Citation, ...]
        with located(statement.source.path, statement.source.first_line):
            if statement.keyword == "cite":
                made = (_citation(place, statement, scope, usage),)
            else:
                made = tuple(_steps(place, statement, scope, usage, uses))
                lasting = claim_of(as_one(scope.read(statement, usage)), scope.definitions).lasting
                scope = scope.defining(*lasting, is_local=True)
        self.tasks += [step for step in made if isinstance(step, Task)]
        self.citations += [step for step in made if isinstance(step, Citation)]
        if statement.name:
            self._named[statement.name], self._usages[statement.name] = made, usage
        return scope

    def _earlier(self, name: str) -> tuple[Task | Citation, ...]:
        if name not in self._named:
            raise BoundkitError(f"No earlier step is named {name}.{suggestion(name, self._named)}")
        return self._named[name]


def _disproof(place: Place, statement: Statement, uses: tuple[Task | Citation, ...]) -> Disproof:
    if statement.body.strip() or all(isinstance(step, Task) and step.keyword == "check" for step in uses):
        raise BoundkitError("Write: false using NAME, ..., naming a refute step or a citation.")
    return Disproof(place, uses)


def _may_be_unread(statement: Statement) -> bool:
    """A citation without a colon takes the display after it on trust, whether or not that can be read."""
    return statement.keyword == "cite" and statement.display is not None and not statement.awaits_display


def _citation(place: Place, statement: Statement, scope: Scope, usage: Usage) -> Citation:
    with suppress(*[BoundkitError] * _may_be_unread(statement)):
        items = scope.read(statement, usage)
        stated, conditions = tree.split_conditions(as_one(items)) if items else (None, ())
        facts = tuple(map(scope.bind, as_hypotheses([stated] if stated else [])))
        return Citation(place, statement.citation, facts, scope.assuming(*conditions).in_force)
    return Citation(place, statement.citation, (), scope.in_force)


def _steps(
    place: Place, statement: Statement, scope: Scope, usage: Usage, uses: tuple[Task | Citation, ...]
) -> Iterator[Task | Citation]:
    stated = as_statement(as_one(scope.read(statement, usage)))
    written = claim_of(stated, scope.definitions)
    links, conditions = written.formula.links(), written.conditions
    scope = scope.assuming(*conditions).defining(*written.local, *written.lasting, is_local=True)
    if statement.keyword == "refute" and len(links) > 1:
        raise BoundkitError("refute takes one link, so that it is clear which is false. Split the chain.")
    lines = [statement.line_of(link.place) for link in links]
    cited = {_cited_line(note, statement.source, lines): note for note in statement.cited_links}
    for link, line in zip(links, lines, strict=True):
        claim, here = scope.bind(link), replace(place, path=statement.source.path, line=line)
        if line in cited:
            yield Citation(here, cited[line].citation, (claim,), scope.in_force)
            continue
        point = tuple(_point(statement, claim, scope, usage))
        yield Task(
            here,
            statement.keyword,
            statement.name,
            claim,
            scope.in_force,
            scope.subject,
            uses,
            point,
            scope.regime,
            conditions,
            scope.definitions,
        )


def _cited_line(note: Statement, display: Block, lines: list[int]) -> int:
    """A citation is for the link on its line or, if it has a line of its own, for the next."""
    is_alone = display.text.split("\n")[note.line - display.first_line].lstrip().startswith("%")
    near = (
        [line for line in lines if line > note.line]
        if is_alone
        else [n for n in lines if n <= note.line][-1:]
    )
    if not near or lines.count(near[0]) > 1:
        raise BoundkitError(
            f"It is unclear which link line {note.line} cites. Give each link a line of its own."
        )
    return near[0]


def _point(statement: Statement, claim: Node, scope: Scope, usage: Usage) -> Iterator[Node]:
    names = (
        {name for node in (claim, *scope.in_force) for name in flattened(node).names()}
        if statement.at
        else set()
    )
    for name, value in assignments(statement.written(statement.at).read(usage) if statement.at else ()):
        if name not in names and not scope.subject.family:
            raise BoundkitError(
                f"The claim and its hypotheses have no free variable {name}.{suggestion(name, names)}"
            )
        yield tree.relation(from_flat(name), "=", scope.bind(value))


def _entered(region: Region, scopes: dict[Region, Scope]) -> Scope:
    """A proof starts from its result's scope, and adds what has been stated around it since."""
    around = scopes[region.parent] if region.parent else Scope()
    if not region.result:
        return around
    scope = scopes[region.result]
    for statement in (
        stated for stated in around.statements if stated not in scopes[region.result].statements
    ):
        with located(statement.source.path, statement.source.first_line):
            scope = scope.after(statement, region.usage)
    return scope


def read_derivation(path: Path) -> Derivation:
    entries = list(outline(parts_of(path)))
    for region, entry in entries:
        if isinstance(entry, Statement):
            source = entry.source
            with located(source.path, source.first_line), suppress(*[BoundkitError] * _may_be_unread(entry)):
                if entry.formula:
                    region.note(entry.formula.usage)
    derivation, scopes = Derivation(), dict[Region, Scope]()
    for region, entry in entries:
        if entry is None:
            scopes[region] = _entered(region, scopes)
        elif isinstance(entry, Shown):
            source = entry.display.source
            place = Place(source.path, source.first_line, region.titles)
            derivation.displays.append(Displayed(place, source, scopes[region], entry.is_marked))
        elif entry.keyword == "bounds":
            with located(entry.path, entry.line):
                load_bounds(Path(entry.path).parent / entry.body.strip())
        elif entry.keyword in ("check", "refute", "cite", "false"):
            scopes[region] = derivation.add(entry, scopes[region], region)
        else:
            with located(entry.source.path, entry.source.first_line):
                scopes[region] = scopes[region].after(entry, region.usage)
    return derivation
