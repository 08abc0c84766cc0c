"""The scripts of a sum, a supremum or a mean: which letters it binds, and what they run over."""

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from boundkit.syntax import tree
from boundkit.syntax.domains import bound_over, is_under, subjects_of
from boundkit.syntax.ellipses import DOTS, without_dots
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.symbols import BRACKETED, LOWER, base_of, indexed, is_symbol, with_indices
from boundkit.syntax.tex.maths.atoms import Atom, Row, holds, split
from boundkit.syntax.tex.maths.clauses import (
    MEANS,
    VARIANCE,
    as_ranges,
    clauses_below,
    clauses_of,
    with_plain_scripts,
)
from boundkit.syntax.tex.maths.letters import read_index
from boundkit.syntax.tex.maths.reach import mentions
from boundkit.syntax.tex.maths.rows import listed
from boundkit.syntax.tex.maths.scripts import is_upper_index, plain_name
from boundkit.syntax.tex.maths.verbatim import verbatim
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.tree import Node

if TYPE_CHECKING:
    from boundkit.syntax.tex.maths.operands import Operands

BINDERS = {
    **{command: command[1:] for command in known.LARGE_OPERATORS},
    r"\prod": "product",
    r"\lim": "limit",
    r"\bigcup": "union",
    r"\bigcap": "intersection",
    known.EXPECTATION: "expectation",
    known.PROBABILITY: "probability",
    VARIANCE: "variance",
}
COUNTING = ("sum", "product", "union", "intersection")
_SAMPLE_SIZES = ("n", "m", "N")


def over_scripts(operands: "Operands", atom: Atom, body: Node) -> Node | None:
    """The operator over the domain in its scripts, or None if that cannot be told."""
    if atom.text in (r"\arg", *known.OTHER_OPERATORS.values()):
        return None
    if atom.text in MEANS:
        readers = _averaged, _under_unread_law
    else:
        atom = with_plain_scripts(atom)
        readers = _over_domain, _over_unread_domain
    for reader in readers[bool(atom.primes) :]:
        with suppress(Refusal):
            if node := reader(operands, atom, body):
                return node
    return None


def _under_unread_law(operands: "Operands", atom: Atom, body: Node) -> Node | None:
    """Whatever its scripts say, it is linear and monotone. A superscript may be an exponent."""
    if not operands.usage.is_lenient or atom.sup or any(part.kind == "prose" for part in atom.sub):
        return None
    if not atom.style and not holds(atom.sub, known.ALL_RELATIONS):
        return None  # An E in italics may be any function.
    letters = _evident_letters(atom) if holds(atom.sub, [r"\in"]) else []
    if not letters and holds(atom.sub[1:2], known.ALL_RELATIONS) and not atom.sub[0].has_scripts:
        letters = [atom.sub[0].text] * (atom.sub[0].kind == "name")
    law = verbatim((atom,) if atom.primes else atom.sub, letters)
    if not letters:
        return tree.bind(BINDERS[atom.text], body, (), Node("under", (law,)))
    members = tuple(map(tree.name, letters))
    subject = Node("tuple", members) if len(members) > 1 else members[0]
    return tree.bind(BINDERS[atom.text], body, letters, Node("draw", (subject, law)))


def _averaged(operands: "Operands", atom: Atom, body: Node) -> Node | None:
    binder = BINDERS[atom.text]
    if sample := _sample(operands, atom):
        return tree.bind(binder, body, (), *(Node("under", (each,)) for each in sample))
    clauses = clauses_below(operands, atom) if atom.sub else []
    if DOTS in clauses and all(clause == DOTS or clause.kind == "indexed" for clause in clauses):
        # E over sigma_1, ..., sigma_n is the mean over sigma.
        runs = without_dots(clauses, "tuple")
        clauses = [
            base_of(run.args[0]) if run.kind == "bind" and run.domain[0].args[1].text == "1" else run
            for run in runs
        ]
    # E over Z^n is the mean over a sample.
    clauses = [
        with_indices(c.args[0], c.args[1:], BRACKETED)
        if c.kind == "power" and all(map(is_symbol, c.args))
        else c
        for c in clauses
    ]
    if clauses and all(clause.kind == "draw" for clause in clauses) and not atom.sup:
        return bound_over(binder, body, clauses)
    if atom.sup:
        # P^n is a product of laws, and E^pi the mean under a policy. Any other letter may be an exponent.
        letter = atom.sup[0].text if len(atom.sup) == 1 else ""
        if not is_upper_index(atom.sup) and (binder != "probability" or letter not in _SAMPLE_SIZES):
            return None
        index = (
            operands.anything(atom.sup[0].parts[0])
            if atom.sup[0].is_bracket
            else read_index(operands, atom.sup)
        )
        clauses.append(indexed(tree.name("P"), index, places=BRACKETED))
    if not all(map(is_under, clauses)):
        return None
    if len(sides := split(atom.sub, *known.CONDITIONAL)) > 1:
        # E_{Y|X} averages over Y, given X.
        count = len(split(sides[0], ",", ";"))
        if body.kind == "given" or atom.sup:
            return None
        body, clauses = Node("given", (body, *clauses[count:])), clauses[:count]
    return tree.bind(binder, body, (), *(Node("under", (clause,)) for clause in clauses))


def _sample(operands: "Operands", atom: Atom) -> list[Node]:
    """z and P, of z_1, ..., z_n ~ P. The mean is then over a law that is known only by these two."""
    signs = [at for at, part in enumerate(atom.sub) if part.symbol == r"\sim" or part.kind == "prose"]
    if len(signs) != 1 or atom.sup or not holds(atom.sub[: signs[0]], [r"\dots"]):
        return []
    members = [operands.item(row, atom.place) for row in listed(atom.sub[: signs[0]])]
    (run, *others), law = without_dots(members, "tuple"), operands.item(atom.sub[signs[0] + 1 :], atom.place)
    is_whole = not others and run.kind == "bind" and run.domain[0].args[1].text == "1"
    if not is_whole or run.args[0].kind != "indexed" or not is_symbol(law):
        return []
    return [base_of(run.args[0]), indexed(tree.name("P"), law, run.domain[0].args[2], places=2 * LOWER)]


def _over_domain(operands: "Operands", atom: Atom, body: Node) -> Node | None:
    binder = BINDERS[atom.text]
    clauses = clauses_of(operands, atom) if atom.sub and not _excepts_several(atom.sub) else []
    if not clauses or any(part.kind == "unread" for clause in clauses for part in (clause, *clause.args[:1])):
        return None
    are_listed = all(map(is_symbol, clauses))
    if not are_listed and not all(clause.is_statement or clause.kind in ("name", "at") for clause in clauses):
        return None
    if ("lim" in binder) != (clauses[0].kind == "at") or any(clause.kind == "draw" for clause in clauses):
        return None
    if any(link.text in ("approx", "to") for clause in clauses for link in clause.links()):
        return None
    if binder in COUNTING:
        clauses = as_ranges(clauses)
    node = bound_over(binder, body, clauses)
    if not node and operands.usage.is_lenient and len(clauses) == 1:
        return _over_one_member(binder, body, clauses[0])
    is_pair = (
        len(clauses) == 1 and clauses[0].kind == "relation" and all(s.kind == "name" for s in clauses[0].args)
    )
    return replace(node, note="pair") if node and is_pair else node


def _over_one_member(binder: str, body: Node, clause: Node) -> Node | None:
    """A sum over s_{t+1} leaves s_t alone. It gets a letter of its own, unless s may stand for it unseen."""
    subjects = subjects_of(clause)
    if len(subjects) != 1 or subjects[0].kind != "indexed":
        return None
    member, base = subjects[0], subjects[0].args[0]
    others = body.replace_outermost({member: tree.number(0)}.get)
    if (
        binder in COUNTING
        and clause.kind == "relation"
        and set(member.names()) & set(others.names()) - {base.text}
    ):
        return None  # A sum of a_i / d_i over d_i > 0 may run over i.
    parts = [*body.walk(), *clause.walk()]
    letter = tree.name(tree.fresh_letter(base.text, {part.text for part in parts}))
    bound = {letter for part in parts for letter in part.letters}
    for part in parts:
        is_relative = part.kind == "indexed" and part.args[0] == base
        if (is_relative and not bound.isdisjoint(part.names())) or (not is_relative and base in part.args):
            return None
    body, clause = (node.replace_outermost({member: letter}.get) for node in (body, clause))
    return bound_over(binder, body, [clause]) if letter.text in body.names() else None


def _over_unread_domain(operands: "Operands", atom: Atom, body: Node) -> Node | None:
    """The letters may be evident where their set is not, and most steps only work on the body."""
    binder = BINDERS[atom.text]
    if "lim" in binder or atom.primes:
        return None
    if letters := _evident_letters(atom):
        return _over_unread_set(atom, body, letters)
    indices = {
        letter
        for part in body.walk()
        if part.kind == "indexed"
        for i in part.args[1:]
        for letter in i.names()
    }.intersection(body.names())
    if binder not in ("sum", "product", "max", "min") or not operands.usage.is_lenient:
        return None
    if holds(atom.sub, known.ALL_RELATIONS) and not atom.sup:
        return _over_condition(atom, body, indices)
    if len(indices) != 1:
        return None
    if not atom.sub and not atom.sup:
        # The least of w_i may also be taken over w.
        is_counted = binder in COUNTING or indices <= {"i", "j"}
        return tree.bind(binder, body, list(indices)) if is_counted else None
    if [part.kind for part in atom.sub] != ["number"] or not atom.sup:
        return None
    first, last = (operands.end(limit, atom.place) for limit in (atom.sub, atom.sup))
    return None if indices & set(last.names()) else tree.summation(body, indices.pop(), first, last, binder)


def _over_condition(atom: Atom, body: Node, indices: set[str]) -> Node | None:
    """A sum over Delta_i > 0 runs over i. It is refused later, if i stands outside it too."""
    first = atom.sub[0]
    letters = sorted(x for x in indices if first.kind == "name" and mentions(first.sub, x))
    if not letters or first.text in body.names() or holds(atom.sub, [r"\in", ",", ":"]):
        return None  # One over x_i > 0 of f(x_i) may run over the values of x_i.
    return replace(_over_unread_set(atom, body, letters), note="reaching")


def _over_unread_set(atom: Atom, body: Node, letters: list[str]) -> Node:
    members = tuple(map(tree.name, letters))
    subject = Node("tuple", members) if len(members) > 1 else members[0]
    unread = verbatim((replace(atom, kind="fence", text=r"\{ \}", parts=(atom.sub,), sub=()),), letters)
    return tree.bind(BINDERS[atom.text], body, letters, Node("member", (subject, unread)))


def _evident_letters(atom: Atom) -> list[str]:
    """Those before a colon, those of e = (u, v) in E, or a lone one below an upper limit."""
    heads = split(atom.sub, ":", *known.CONDITIONAL)
    if _excepts_several(atom.sub):
        return [atom.sub[0].text]
    sides = split(heads[0], r"\in", r"\notin", *([r"\ne"] if atom.sup else []))
    if len(sides) > 2 or (len(sides) == 2 and holds(sides[1], [",", *known.ALL_RELATIONS])):
        return []
    if len(heads) == len(sides) == 1 and not (atom.sup and len(atom.sub) == 1):
        return []
    if len(sides) == 1 and holds(sides[0], "="):
        return []
    parts = [part for part in sides[0] if part.symbol not in (",", "=")]
    atoms = [inner for part in parts for inner in (part.parts[0] if part.is_bracket else (part,))]
    letters = [part.text for part in atoms if part.symbol != ","]
    are_plain = all(part.symbol == "," or plain_name(part) == part.text for part in atoms)
    return letters if are_plain and len(set(letters)) == len(letters) else []


def _excepts_several(script: Row) -> bool:
    """As in k != i, j."""
    is_letter = bool(script) and plain_name(script[0]) == script[0].text
    return (
        is_letter
        and holds(script[1:2], [r"\ne"])
        and holds(script, ",")
        and not holds(script[2:], known.ALL_RELATIONS)
    )
