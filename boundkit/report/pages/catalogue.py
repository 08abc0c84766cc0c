"""A bound as blocks."""

from boundkit.catalogue.bound import Bound
from boundkit.catalogue.lookup import form_of
from boundkit.report.pages.blocks import Block, Code, Math, Paragraph, Strong, Table, Words, joined
from boundkit.report.pages.verdicts import chains
from boundkit.syntax.latex import LatexPrinter


def bound_blocks(bound: Bound) -> list[Block]:
    printer = LatexPrinter(bound.entry.symbols)
    hypotheses = chains(form_of(bound.name, False).hypotheses)
    corrected: dict[str, Words] = {
        "Printed": [Math(bound.latex(as_printed=True))],
        "Why they differ": [bound.entry.reason],
    }
    fields: dict[str, Words] = {
        "Formula": [Math(bound.latex())],
        **(corrected if bound.is_corrected else {}),
        "Bounds": [bound.entry.bounds],
        "Hypotheses": joined(Math(printer.print(hypothesis)) for hypothesis in hypotheses),
        "Source": [bound.citation],
    }
    rows = [[[Strong(name)], words] for name, words in fields.items()]
    return [Paragraph([Code(bound.name), f" {bound.entry.title}"]), Table((), rows)]
