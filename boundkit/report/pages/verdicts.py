"""A claim with its verdict, and the proof or the counterexample."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress

from boundkit.catalogue.lookup import resolve
from boundkit.errors import BoundkitError
from boundkit.numeric.digits import approximate
from boundkit.numeric.evaluate import constant
from boundkit.report.pages.blocks import (
    Badge,
    Block,
    Code,
    Entry,
    Inline,
    Math,
    Paragraph,
    Strong,
    Tone,
    joined,
)
from boundkit.syntax import tree
from boundkit.syntax.latex import printer_for
from boundkit.syntax.printer import continues, to_text
from boundkit.syntax.reading import read
from boundkit.syntax.regime import states_order
from boundkit.syntax.tree import Node
from boundkit.verdict import Status, Verdict

TONES = {
    Status.PROVED: Tone.GOOD,
    Status.REFUTED: Tone.BAD,
    Status.UNDEFINED: Tone.BAD,
    Status.SURVIVED: Tone.QUIET,
    Status.UNKNOWN: Tone.DOUBTFUL,
}
_PROOF_LINE = re.compile(r"\{\\leftskip=(\d+)em \\noindent (.*)\\par\}")
_POINT_IN_WORDS = re.compile(r"False at [^:]*: (the left side is \S+ and the right side \S+\.)(?!\S)")
_LONGEST_VALUE, _DIGITS, _LARGEST_ENTRY = 60, 12, 70


def _is_entry(node: Node) -> bool:
    return node.kind == "defined" and "." in node.text


def _written_out(node: Node) -> Node:
    """Catalogue entries give way to their formulas; an author's own abbreviations stay."""
    return node.rewrite(lambda part: tree.expanded(part) if _is_entry(part) else part)


def typeset(node: Node) -> Math:
    printed = printer_for([node]).print(_written_out(node))
    return Math(re.sub(r"\\frac(?={\d+}{\d+})", r"\\tfrac", printed))


def _is_unwieldy(claim: Node) -> bool:
    return any(_is_entry(part) and part.size > _LARGEST_ENTRY for part in claim.walk())


def heading(claim: Node) -> Inline:
    """The claim typeset, unless it is clearer with the catalogue's names."""
    return Code(to_text(claim)) if _is_unwieldy(claim) else typeset(claim)


def _equation(name: str, value: Node) -> Math:
    if len(to_text(value)) <= _LONGEST_VALUE:
        return typeset(tree.relation(tree.name(name), "=", value))
    rounded = approximate(constant(value, name), _DIGITS).replace("e", r"\mathrm{e}")
    return Math(rf"{typeset(tree.name(name)).latex} \approx {rounded}")


def values(point: Mapping[str, Node]) -> list[Inline]:
    return joined(_equation(name, value) for name, value in point.items())


def chains(hypotheses: Sequence[Node]) -> Iterator[Node]:
    """0 < x and x < 1 as one chain again."""
    links: list[Node] = []
    for link in dict.fromkeys(hypotheses):
        if links and not continues(links[-1], link):
            yield Node("and", tuple(links))
            links = []
        links.append(link)
    if links:
        yield Node("and", tuple(links))


def setting(claim: Node, hypotheses: Sequence[Node]) -> Iterator[Paragraph]:
    """The hypotheses, and what the names in the claim stand for."""
    if hypotheses:
        yield Paragraph([Strong("Given "), *joined(map(typeset, chains(hypotheses)))])
    definitions = (d for node in (claim, *hypotheses) for d in tree.definitions(_written_out(node)))
    if listed := joined(map(typeset, dict.fromkeys(definitions))):
        yield Paragraph([Strong("Where "), *listed])
    if _is_unwieldy(claim):
        yield Paragraph([Strong("Written out "), typeset(claim)])
    elif any(map(_is_entry, claim.walk())):
        yield Paragraph([Strong("Written as "), Code(to_text(claim))])


def _pieces(line: str) -> Iterator[Inline]:
    """Words and formulas in turn. A dollar sign inside braces belongs to a formula's own text."""
    piece, depth, is_math = "", 0, False
    for token in re.findall(r"\\.|.", line):
        depth += (token == "{") - (token == "}")
        if token == "$" and not depth:
            yield Math(piece) if is_math else piece
            piece, is_math = "", not is_math
        else:
            piece += token
    yield piece


def proof(verdict: Verdict) -> list[Paragraph]:
    try:
        lines = verdict.explain(latex=True).splitlines()
    except BoundkitError as error:
        return [Paragraph([f"{verdict.message} {error}"])]
    paragraphs: list[Paragraph] = []
    for line in lines:
        indent, text = match.groups() if (match := _PROOF_LINE.fullmatch(line)) else ("0", line)
        # The hypotheses stand above the proof already, but not the threshold of an order of growth.
        if text.startswith("Assume ") and not (verdict.statement and states_order(verdict.statement[0])):
            continue
        words = list(_pieces(text))
        paragraphs.append(Paragraph(words if paragraphs else [Strong("Proof. "), *words], int(indent)))
    return paragraphs


def _repair(sentence: str) -> list[Inline]:
    if said := re.fullmatch(r"(It holds (?:as|given) )(.*)\.", sentence):
        with suppress(BoundkitError):
            return [said[1], typeset(resolve(read(said[2]))), "."]
    return [sentence]


def evidence(verdict: Verdict, hidden: Collection[str] = ()) -> list[Paragraph]:
    """The witness is shown without the variables in `hidden`."""
    if verdict.proof:
        return proof(verdict)
    point = {name: value for name, value in (verdict.point or {}).items() if name not in hidden}
    label = Strong("Counterexample " if TONES[verdict.status] is Tone.BAD else "At ")
    witness, reasons = [label, *values(point)] if point else [], verdict.message
    if point and (said := _POINT_IN_WORDS.match(reasons)):
        witness, reasons = [*witness, f", where {said[1]}"], reasons[said.end() :].strip()
    return [Paragraph(words) for words in (witness, [reasons], _repair(verdict.repair or "")) if any(words)]


def verdict_blocks(verdict: Verdict) -> list[Block]:
    claim = heading(verdict.statement[0]) if verdict.statement else Code(verdict.claim)
    body = [*(setting(*verdict.statement) if verdict.statement else ()), *evidence(verdict)]
    return [Entry(Badge(verdict.status, TONES[verdict.status]), [claim], body, is_open=not verdict)]
