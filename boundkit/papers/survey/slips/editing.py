"""The small edits that could undo a slip in a link, among them those that the rest of the paper suggests."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from boundkit.papers.survey.slips.corpus import Corpus, pieces
from boundkit.prover.edits import Change, Edit, edits
from boundkit.syntax import tree
from boundkit.syntax.names import Spelling
from boundkit.syntax.tree import Node

_MOST_LETTERS, _LARGEST_RADICAND = 8, 25
# The kinds of a part that may have lost its root, and of the part around it.
_UNDER_ROOTS = {("name", "divide"), *product(["multiply", "divide"], ["add", "relation", "multiply"])}
# What a part lacks, if the paper has it inside one of these.
_LACKS = {"negate": Change.SIGN, "power": Change.EXPONENT, "call": Change.EXPONENT, "indexed": Change.INDEX}


def kind_of(edit: Edit) -> str:
    """Authors make some kinds of change on purpose far more often than others."""
    old, new = edit.old, edit.new
    if edit.change is Change.DIRECTION:
        return "direction"
    if edit.change is Change.SIGN:
        return "a plus" if new.size < old.size else "a minus"
    if old.kind == new.kind == "name":
        if Spelling.of(old.text).base == Spelling.of(new.text).base:
            return "accent"
        return "index letter" if edit.change is Change.INDEX else "letter"
    if edit.change is Change.INDEX:
        return _kind_of_index(old, new)
    if new.text == "sqrt" and old in new.args:
        return "a root"
    if old.text == "sqrt" and new in old.args:
        return "no root"
    what = "exponent" if edit.change is Change.EXPONENT else "factor"
    if old.kind == new.kind == "number" and new.text != "1":
        return f"other {what}"
    kind = f"more {what}" if new.size > old.size else f"less {what}"
    return kind if set(old.names()) == set(new.names()) else f"{kind} with a letter"


def _kind_of_index(old: Node, new: Node) -> str:
    if old.letters:
        return "bound letter"
    if (old.kind, new.kind) == ("name", "indexed"):
        return "new index"
    if new.size == old.size:
        return "other index"
    return "shorter index" if new.size < old.size else "longer index"


def _other_bound_letters(edit: Edit) -> Iterator[Edit]:
    """A sum over k of terms that have no k, but have t, may be meant to run over t."""
    binder = edit.old
    if len(binder.letters) == 1 and binder.letters[0] not in binder.args[0].names():
        indices = (
            index for part in binder.args[0].walk() if part.kind == "indexed" for index in part.args[1:]
        )
        base = Spelling.of(binder.letters[0]).base
        alike = [name for name in binder.args[0].names() if Spelling.of(name).base == base]
        for letter in dict.fromkeys([*(name for index in indices for name in index.names()), *alike]):
            renamed = {binder.letters[0]: tree.name(letter)}
            clauses = (clause.substitute(renamed) for clause in binder.domain)
            yield replace(
                edit, change=Change.INDEX, new=tree.bind(binder.text, binder.args[0], [letter], *clauses)
            )


def _is_alike(one: Node, other: Node) -> bool:
    """Whether a pen could put one letter for the other."""
    first, second = Spelling.of(one.text), Spelling.of(other.text)
    return first.base == second.base or (
        first.marks == second.marks and not first.is_word and not second.is_word
    )


def _by_example(edit: Edit, corpus: Corpus, side: int) -> Iterator[Edit]:
    """Those at the same place which give a part that the paper has, and those that drop a factor."""
    (parent, position), old = edit.path[-1], edit.old
    if parent.kind == "multiply" and old.kind != "number" and old.size < 4:
        yield replace(edit, change=Change.CONSTANT, new=tree.number(1))
    if corpus.count(parent, side) and len(edit.path) > 1:
        return
    for new in corpus.larger(old, side):
        yield replace(edit, change=_LACKS.get(new.kind, Change.CONSTANT), new=new)
    is_index = parent.kind in ("indexed", "range") and position > 0
    is_exponent = parent.kind == "power" and position == 1
    for new in corpus.fillings(parent, position, side) if old.size == 1 else ():
        if old.kind == new.kind == "number" and not is_index:
            yield replace(edit, change=Change.EXPONENT if is_exponent else Change.CONSTANT, new=new)
        elif is_index or old.kind == new.kind:
            yield replace(edit, change=Change.INDEX if is_index else Change.LETTER, new=new)


def _unprompted(edit: Edit, numerals: Sequence[Node]) -> Iterator[Edit]:
    """Those at the same place which put in or take out a root, a leading minus, or a numeral of the link."""
    (parent, position), old = edit.path[-1], edit.old
    is_term = parent.kind in ("add", "relation")
    if (old.kind, old.text) == ("call", "sqrt"):
        yield replace(edit, change=Change.EXPONENT, new=old.args[0])
    elif old.size < _LARGEST_RADICAND and (old.kind, parent.kind) in _UNDER_ROOTS:
        yield replace(edit, change=Change.EXPONENT, new=tree.call("sqrt", old))
    if old.kind in ("multiply", "divide") and is_term and not (parent.kind == "add" and position):
        yield replace(edit, change=Change.SIGN, new=Node("negate", (old,)))
    if old.kind == "multiply" and old.args[0].kind != "number":
        for numeral in numerals:
            yield replace(edit, change=Change.CONSTANT, new=tree.product([numeral, *old.args]))


def _other_accents(edit: Edit, nearby: Sequence[Node]) -> Iterator[Edit]:
    """The same letter as it stands nearby, with another hat, star or prime, or with an index."""
    base = Spelling.of(edit.old.text).base
    for symbol in nearby:
        if symbol.kind == "name" and symbol != edit.old and Spelling.of(symbol.text).base == base:
            yield replace(edit, change=Change.LETTER, new=symbol)
        elif symbol.args[:1] == (edit.old,) and edit.path[-1][0].kind != "indexed":
            yield replace(edit, change=Change.INDEX, new=symbol)


def _undoes_step(edit: Edit) -> bool:
    """In a_(t + 1) <= a_t - b, the t + 1 is the point of the link, however rare it is elsewhere."""
    if edit.change is not Change.INDEX or edit.side or edit.new.size >= edit.old.size:
        return False
    left, right = edit.relation.args
    return left in right.walk()


def in_lowest_terms(edit: Edit) -> Node:
    """The edited relation, without the 2/2 that a new factor makes of x/2."""
    changed = {new for _, new in edit.steps}

    def cancelled(part: Node) -> Node | None:
        if part.kind != "divide" or part not in changed:
            return None
        above, below = (side.args if side.kind == "multiply" else (side,) for side in part.args)
        is_shared = above[0].kind == "number" and above[0] == below[0]
        return tree.quotient(above[1:], below[1:], negative=False) if is_shared else None

    return edit.relation.replace_outermost(cancelled)


def edits_of(relation: Node, corpus: Corpus, number: int) -> list[Edit]:
    """For the relation at a position of the corpus."""
    names = Counter(part for side in relation.args for part in pieces(side) if part.kind == "name")
    letters = [letter for letter, _ in names.most_common(_MOST_LETTERS)]
    left = corpus.relations[number][1] - 1
    numerals = [part for part in relation.walk() if part.kind == "number" and part.text not in "012"]
    parts = (part for side in (*relation.args, *corpus.around(left, 3)) for part in side.walk())
    nearby = list(
        dict.fromkeys(p for p in parts if p.kind == "name" or (p.kind == "indexed" and p.size == 3))
    )
    found, seen = list[Edit](), set[tuple[tuple[Node, int], ...]]()
    for edit in edits(relation, letters):
        if edit.change is Change.DIRECTION and any(side.kind == "infinity" for side in relation.args):
            continue
        if not (edit.old.kind == edit.new.kind == "name") or _is_alike(edit.old, edit.new):
            found.append(edit)
        if edit.path and edit.path not in seen:
            seen.add(edit.path)
            found += [*_by_example(edit, corpus, left + edit.side), *_other_bound_letters(edit)]
            found += _unprompted(edit, list(dict.fromkeys(numerals))[:2])
            found += _other_accents(edit, nearby) if edit.old.kind == "name" else ()
    return list({(edit.path, edit.new): edit for edit in found if not _undoes_step(edit)}.values())
