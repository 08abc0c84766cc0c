"""Figures as parts of a report."""

from collections.abc import Iterable
from io import BytesIO
from xml.etree import ElementTree

from matplotlib import style
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure


def to_svg(figure: Figure, description: str) -> str:
    """An element for a page that holds others: it has no namespaces, and no id that they might share."""
    drawn = BytesIO()
    with style.context(["default", {"svg.fonttype": "none"}]):
        figure.savefig(drawn, format="svg")
    root = ElementTree.fromstring(drawn.getvalue())
    root[:] = [child for child in root if not child.tag.endswith("metadata")]
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
        if element.tag in ("g", "a"):
            element.attrib = {k: v for k, v in element.attrib.items() if k not in ("id", "target")}
        if element.tag == "text":
            element.set(
                "style", element.get("style", "").replace("'DejaVu Sans'", "'DejaVu Sans', sans-serif")
            )
    root.attrib.update({"role": "img", "aria-label": description})
    return ElementTree.tostring(root, encoding="unicode")


def to_pdf(figures: Iterable[Figure]) -> bytes:
    """One page to a figure, in fonts that publishers accept."""
    pages = BytesIO()
    with style.context(["default", {"pdf.fonttype": 42}]), PdfPages(pages) as pdf:
        for figure in figures:
            pdf.savefig(figure)
    return pages.getvalue()
