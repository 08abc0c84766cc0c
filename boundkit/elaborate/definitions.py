"""What `let` has defined: abbreviations, and functions such as beta(n)."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from boundkit.errors import BoundkitError
from boundkit.syntax import tree
from boundkit.syntax.names import INDEX_LETTERS, Spelling, variable_name
from boundkit.syntax.opaque import letters_of
from boundkit.syntax.printer import to_text
from boundkit.syntax.rates import SIZES
from boundkit.syntax.symbols import flat_name, flattened
from boundkit.syntax.tree import Node


def assignments(items: Iterable[Node]) -> Iterator[tuple[str, Node]]:
    """`a = 1, b = a + 1`"""
    for item in items:
        item = tree.with_args(item, [flattened(arg) if not n else arg for n, arg in enumerate(item.args)])
        if item.kind != "relation" or item.text != "=" or item.args[0].kind not in ("name", "constant"):
            raise _no_definition(item)
        yield variable_name(item.args[0].text), item.args[1]


def _no_definition(item: Node) -> BoundkitError:
    return BoundkitError(
        f"'{to_text(item)}' does not give a name a value. Write name = formula, or use given."
    )


def _parameter(position: int) -> Node:
    return tree.name(f"parameter#{position}")


def substituted(node: Node, values: Mapping[str, Node]) -> Node:
    return flattened(node, lambda symbol: flat_name(symbol) in values).substitute(values)


@dataclass(frozen=True)
class Definitions:
    """A function is kept with its parameters' names, and with a body in which no `let` can replace them.

    `letters` has what each name's formula is written in, before and after substitution.
    """

    values: Mapping[str, Node] = field(default_factory=dict)
    functions: Mapping[str, tuple[tuple[Node, ...], Node]] = field(default_factory=dict)
    letters: Mapping[str, set[str]] = field(default_factory=dict)

    def bind(self, node: Node) -> Node:
        node = node.rewrite(self._called) if self.functions else node
        for total in (part for part in node.walk() if part.kind == "bind"):
            self._refuse_capture(total)
        self._refuse_instances(node)
        return substituted(node, self.values)

    def _refuse_instances(self, node: Node) -> None:
        """After eta_t = 1/t, eta_1 is no free variable. After eta_t = eta_0/t, eta_0 is one."""
        for name, letters in self.letters.items():
            general = Spelling.of(name)
            if indices := sorted(letters.intersection(general.indices) & INDEX_LETTERS):
                for other in sorted(set(flattened(node).names()) - self.values.keys() - letters):
                    if Spelling.of(other).may_be_instance(general, set(indices)):
                        raise BoundkitError(
                            f"{name} is defined in terms of {indices[0]}, so {other} may be one of its "
                            f"values or another variable. Define and write {general.head}({indices[0]}), "
                            f"or give {other} a let of its own or another name."
                        )

    def _refuse_capture(self, total: Node) -> None:
        for name in sorted(self.values.keys() & flattened(total).names()):
            if index := next(iter(set(total.letters) & set(self.values[name].names())), None):
                raise BoundkitError(
                    f"{name} is defined in terms of {index}, which {to_text(total)} runs over, so it may "
                    f"vary there or not. Define and write {name}({index}), or give the index another name."
                )

    def _called(self, node: Node) -> Node:
        if node.kind != "apply" or flat_name(node.args[0]) not in self.functions:
            return node
        function, *arguments = flattened(node.args[0]), *node.args[1:]
        parameters, body = self.functions[function.text]
        if len(arguments) != len(parameters):
            raise BoundkitError(f"{to_text(node)} needs {len(parameters)} arguments, as in its definition.")
        values = {_parameter(n).text: argument for n, argument in enumerate(arguments)}
        return tree.defined(to_text(node), body.substitute(values))

    def of(self, item: Node) -> "Definitions":
        """The one definition that `item` makes, under the present ones."""
        head = item.args[0] if item.kind == "relation" and item.text == "=" else item
        functions = {}
        head = flattened(head)
        if head.kind == "apply" and all(arg.kind == "name" for arg in head.args):
            function, *parameters = head.args
            body, letters = item.args[1], {parameter.text for parameter in parameters}
            if letters <= letters_of(body):
                for position, parameter in enumerate(parameters):
                    body = body.substitute({parameter.text: _parameter(position)})
                functions[function.text] = tuple(parameters), self.bind(body)
            elif not letters <= SIZES:
                raise _no_definition(item)
            item = tree.relation(function, "=", item.args[1])
        ((name, formula),) = assignments([item])
        written = letters_of(formula)
        if name in (formula := self.bind(formula)).names():
            raise BoundkitError(f"{name} is defined by itself. Give the new quantity a name of its own.")
        return Definitions(
            {name: tree.defined(name, formula)}, functions, {name: written | letters_of(formula)}
        )

    def then(self, new: "Definitions") -> "Definitions":
        """The new name is replaced wherever it is still free."""
        kept = {
            name: (given, new.bind(body))
            for name, (given, body) in self.functions.items()
            if name not in new.values
        }
        values = {name: new.bind(node) for name, node in self.values.items()}
        return Definitions(
            values | dict(new.values),
            kept | dict(new.functions),
            {name: letters_of(node) | self.letters[name] for name, node in values.items()}
            | dict(new.letters),
        )
