"""A formula as typed text that reads back the same. The LaTeX printer shares its rules for brackets."""

import re
from enum import IntEnum
from itertools import pairwise

from boundkit.syntax import tree
from boundkit.syntax.tree import Node

_SLOT = re.compile(r"#(\d+)")
_IN_WORDS = {
    r"\langle": "⟨",
    r"\rangle": "⟩",
    r"\top": "⊤",
    r"\sim": "~",
    r"\to": "->",
    r"\infty": "oo",
    r"\ne": "!=",
    r"\dots": "...",
    r"\mathbb{E}": "E",
    r"\mathbf{1}": "1",
    r"\mid": "|",
    r"\|": "||",
    r"\le": "<=",
    r"\ge": ">=",
}


def is_open(node: Node) -> bool:
    """Whether an opaque term would take in a factor or a script that followed it."""
    is_run = node.text.endswith((" #0", " (#0)")) or (
        node.note == "verbatim" and ("^" in node.text or "int" in node.text)
    )
    return node.kind == "opaque" and is_run


def continues(before: Node, link: Node) -> bool:
    return before.kind == link.kind == "relation" and before.args[1] == link.args[0]


class Binding(IntEnum):
    """How tightly a node holds together."""

    SUM = 1
    PRODUCT = 2
    POWER = 3
    ATOM = 4


class TextPrinter:
    separator = ", "

    def print(self, node: Node) -> str:
        printed: str = getattr(self, f"print_{node.kind}")(node)
        return printed

    def binding(self, node: Node) -> Binding:
        if node.kind in ("add", "negate"):
            return Binding.SUM
        if node.kind in ("multiply", "divide") or is_open(node):
            return Binding.PRODUCT
        if node.kind == "power" or (node.kind, node.text) == ("call", "factorial"):
            return Binding.POWER
        return Binding.ATOM

    def bracket(self, printed: str) -> str:
        return f"({printed})"

    def operand(self, node: Node, least: Binding) -> str:
        printed = self.print(node)
        return printed if self.binding(node) >= least else self.bracket(printed)

    def listed(self, nodes: tuple[Node, ...]) -> str:
        return ", ".join(map(self.print, nodes))

    def words(self, words: str) -> str:
        return f" {words} "

    def sign(self, relation: Node) -> str:
        return relation.text

    def print_number(self, node: Node) -> str:
        return node.text

    def print_name(self, node: Node) -> str:
        return node.text

    def print_constant(self, node: Node) -> str:
        return self.print_name(node)

    def print_defined(self, node: Node) -> str:
        return self.print_name(node)

    def print_index(self, node: Node) -> str:
        return self.print_name(tree.name(tree.index_name(node)))

    def print_add(self, node: Node) -> str:
        printed = self.print(node.args[0])
        for term in node.args[1:]:
            sign, size = ("-", term.args[0]) if term.kind == "negate" else ("+", term)
            printed += f" {sign} {self.operand(size, Binding.PRODUCT)}"
        return printed

    def print_negate(self, node: Node) -> str:
        return "-" + self.operand(node.args[0], Binding.PRODUCT)

    def print_multiply(self, node: Node) -> str:
        first, *rest = node.args
        return "*".join(
            [self.operand(first, Binding.PRODUCT), *(self.operand(f, Binding.POWER) for f in rest)]
        )

    def print_divide(self, node: Node) -> str:
        return f"{self.operand(node.args[0], Binding.PRODUCT)}/{self.operand(node.args[1], Binding.POWER)}"

    def print_power(self, node: Node) -> str:
        return f"{self.operand(node.args[0], Binding.ATOM)}^{self.operand(node.args[1], Binding.ATOM)}"

    def print_call(self, node: Node) -> str:
        if node.text == "factorial":
            return self.operand(node.args[0], Binding.ATOM) + "!"
        if node.text == "abs":
            return f"|{self.print(node.args[0])}|"
        return f"{node.text}({self.listed(node.args)})"

    def print_sum(self, node: Node) -> str:
        return f"{node.kind}({self.print(node.args[0])}, ({self.listed(node.args[1:])}))"

    def print_product(self, node: Node) -> str:
        return self.print_sum(node)

    def template(self, latex: str) -> str:
        words = re.sub(
            r"\\(?:math\w+\{[E1]\}|[A-Za-z]+|.)", lambda m: _IN_WORDS.get(m[0], m[0].lstrip("\\")), latex
        )
        return re.sub(r"\|\| (#0) \|\|", r"||\1||", words).replace("⟨ ", "⟨").replace(" ⟩", "⟩")

    def print_opaque(self, node: Node) -> str:
        least = Binding.ATOM if node.note == "verbatim" else Binding.SUM
        template = self.template(node.text)
        return _SLOT.sub(lambda slot: self.operand(node.args[int(slot[1])], least), template)

    def print_provided(self, node: Node) -> str:
        return self.print(node.args[0]) + self.words("for") + self.print(tree.conjunction(node.args[1:]))

    def print_reference(self, node: Node) -> str:
        substitutions = ", ".join(f"{arg.text}={self.print(arg.args[0])}" for arg in node.args)
        return f"{node.text}({substitutions})" if substitutions else node.text

    def print_relation(self, node: Node) -> str:
        return f"{self.print(node.args[0])} {self.sign(node)} {self.print(node.args[1])}"

    def print_in(self, node: Node) -> str:
        return f"{self.print(node.args[0])} in {{{self.listed(node.args[1:])}}}"

    def print_integer(self, node: Node) -> str:
        return f"{self.print(node.args[0])} is an integer"

    def print_and(self, node: Node) -> str:
        links = node.links()
        printed = self.print(links[0])
        for before, link in pairwise(links):
            if continues(before, link):
                printed += f" {self.sign(link)} {self.print(link.args[1])}"
            else:
                printed += self.separator + self.print(link)
        return printed


def to_text(node: Node) -> str:
    return TextPrinter().print(node)
