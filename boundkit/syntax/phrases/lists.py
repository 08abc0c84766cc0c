"""Lists within a sentence: formulas that share a relation or a verb, and the letters after "for all"."""

from collections.abc import Sequence
from itertools import takewhile

from boundkit.syntax.domains import distributed, subjects_of
from boundkit.syntax.ellipses import DOTS
from boundkit.syntax.phrases.connectives import (
    CONNECTIVE,
    PROVISO,
    ROLES,
    SEPARATOR,
    SUCH_THAT,
    THEN,
)
from boundkit.syntax.phrases.declarations import VERB, declared, on_domain
from boundkit.syntax.phrases.pieces import NEW_LINE, Cursor, Words, unread
from boundkit.syntax.phrases.qualifiers import Role
from boundkit.syntax.phrases.ranges import (
    belongs,
    bounds,
    count_of_unranged,
    is_equation,
    is_range,
)
from boundkit.syntax.symbols import base_of, is_symbol
from boundkit.syntax.tree import Node


class NotUnderstoodError(Exception):
    """The words at the cursor are not in the grammar."""


class Lists:
    """Each method reads on from the cursor."""

    def __init__(self, cursor: Cursor) -> None:
        self.cursor = cursor

    def _formulas(self, joiner: str = ",") -> list[Node]:
        """The formulas that follow each other, up to the first statement that completes them."""
        cursor, found = self.cursor, []
        while formula := cursor.take("#"):
            found += formula
            is_complete = found[-1].is_statement and not is_equation(found[-1])
            is_open_list = is_equation(found[0]) and len(found) > 1 and found[-2] == DOTS
            start = cursor.at
            if is_complete or is_open_list or not cursor.skip(joiner) or not (following := cursor.peek()):
                cursor.at = start
                break
            if cursor.sees("# (?!" + VERB + r"|[,;:]|and|for|if|where|with|such|st|then|we|or)[a-z]+"):
                cursor.at = start  # As in "and L-smooth".
                break
            if found[-1].is_statement and (following.is_statement or self._are_subjects()):
                cursor.at = start
                break
        return found

    def _are_subjects(self) -> bool:
        """In c = 0, a, b > 0 and in c = 0, X is random, the letters are no further values of c."""
        start, items = self.cursor.at, []
        while formula := self.cursor.take("#(?: , and| ,| and)?"):
            items += formula
            if items[-1].is_statement:
                break
        is_said = items[-1].is_statement or self.cursor.sees(VERB)
        self.cursor.at = start
        return is_said and all(is_symbol(item) or item.is_statement for item in items)

    def items(self, has_values: bool = False, before: Sequence[Node] = ()) -> list[Node]:
        """One statement, or a list that shares a relation or a verb. A verb may cover those `before`."""
        cursor = self.cursor
        formulas = self._formulas(", and|,|and")
        if not formulas:
            raise NotUnderstoodError
        start = cursor.at
        if (mapping := cursor.take(": #")) and mapping[0].text == "to" and all(map(is_symbol, formulas)):
            # f : X -> Y says more than that f is a function, which may be all that a claim needs.
            said = [Node("declare", (formula,), "function") for formula in formulas]
            if mapping[0].args[1] != Node("set", text="reals") and not cursor.sees(VERB):
                said.append(Node("member", (formulas[0], unread([Words("maps ", 0), *mapping], 0))))
            if not cursor.sees(VERB):
                return said
            return said + [on_domain(each, mapping[0].args[0]) for each in self._declared(formulas)]
        cursor.at = start
        if cursor.sees(VERB):
            subjects = distributed(formulas)
            return self._declared(self._sharing(subjects, before) + subjects)
        return distributed(formulas, has_values)

    def _sharing(self, subjects: list[Node], before: Sequence[Node]) -> list[Node]:
        """In "let K >= 2 and T >= 1 be integers", the plural reaches back to K."""
        is_plural = self.cursor.sees("(?:be|are) (?:[a-z]+ ){0,2}?(?:integers|numbers|vectors|variables)")
        letters = [letter for subject in subjects for letter in subjects_of(subject)]
        if not is_plural or len(letters) != 1 or letters[0].kind != "name":
            return []
        alike = takewhile(lambda item: is_range(item) and item.text == subjects[0].text, reversed(before))
        return [item for item in alike if all(each.kind == "name" for each in subjects_of(item))][::-1]

    def _declared(self, subjects: list[Node]) -> list[Node]:
        start = self.cursor.at
        said = declared(subjects, self.cursor)
        ends = f"{SEPARATOR}|{THEN}|{CONNECTIVE}|or|{'|'.join(ROLES)}|{PROVISO}"
        if said is not None and (self.cursor.is_done or self.cursor.sees(ends)):
            return said
        if all(subject.is_statement for subject in subjects):
            self.cursor.at = start
            return subjects
        raise NotUnderstoodError

    def domain(self, group: list[Node]) -> list[Node]:
        """The letters after "for all". In "for all t, a_t > 0" the last formula is the statement."""
        cursor, start = self.cursor, self.cursor.at
        kind = cursor.text[start:].partition(" ")[0] if cursor.skip("integers?|reals?(?: numbers?)?") else ""
        start = cursor.at
        formulas = self._formulas(", and|,|and")
        if not formulas:
            raise NotUnderstoodError
        is_last = cursor.is_done or not cursor.sees(f"[,;{NEW_LINE} ]*(?:{THEN}|#|{SUCH_THAT}|for all|there)")
        is_bare = all(len(subject.names()) == 1 for subject in subjects_of(formulas[-1]) or [DOTS])
        is_body = formulas[-1].is_statement and (not is_bare or (is_last and not group))
        if len(formulas) > 1 and is_body and not is_equation(formulas[0]):
            letters = list(takewhile(lambda formula: formula.kind in ("name", "tuple"), formulas[:-1]))
            cursor.at, formulas = start, letters or formulas[:-1]
            cursor.skip(" ".join(["#(?: , and| ,| and)"] * (len(formulas) - 1) + ["#"]))
        names = {name for item in group for name in item.names()}
        if (
            group
            and len(formulas) > 1
            and formulas[-1].is_statement
            and names.isdisjoint(formulas[-1].names())
        ):
            raise NotUnderstoodError  # In "for all x and y > 0" without a y, the last may be a claim.
        has_and = " and " in cursor.text[start : cursor.at]
        within = cursor.take("in #")
        last = Node("member", (formulas[-1], within[0])) if within else formulas[-1]
        count = count_of_unranged([*formulas[:-1], last], has_and)
        is_shared = last.kind == "member" or len(last.links()) == 1
        if count and is_shared and not has_and:
            raise NotUnderstoodError  # In "for all s, a in A" the range may be meant for both, or for a.
        items = distributed(formulas[count:], has_values=True)
        if within:
            items = [Node("member", (item, within[0])) for item in items]
        items = formulas[:count] + items
        if kind.startswith("integer"):
            items += [Node("integer", (subject,)) for item in items for subject in subjects_of(item)]
        return items

    def continuing(self, role: Role, items: list[Node], group: list[Node]) -> list[Node]:
        """The further items of a qualifier. What could also be a new claim is never taken for one."""
        cursor, more = self.cursor, list[Node]()
        names = {name for item in group for name in item.names()}
        while True:
            start = cursor.at
            is_and = cursor.sees("(?:, )?and")
            if not cursor.skip("(?:[,;] )*and(?: ;)?|[,;](?: ;)?") or not cursor.sees("#"):
                break
            try:
                is_quantifier = role in (Role.FOR_ALL, Role.FOR_SOME)
                found = self.domain(group) if is_quantifier else self.items(has_values=True)
            except NotUnderstoodError:
                break
            letters = {base_of(s).text for item in items + more for s in subjects_of(item)}
            is_last = cursor.is_done or cursor.sees(f"[,;]? ?$|{CONNECTIVE}")
            is_closed = not group and role is Role.IF and cursor.sees(".*then")
            if not is_closed and (
                (is_last and not group) or not all(belongs(i, role, is_and, letters, names) for i in found)
            ):
                break
            sides = (item.args[0] for item in found if item.is_statement)
            is_about = any(side.kind != "name" and letters & {*side.names()} for side in sides)
            if group and is_about and role in (Role.FOR, Role.IF) and cursor.sees("(?:for|if|when) #"):
                break  # The second case of "x_i > 0 for i in A, x_i = 0 for i not in A".
            if not bounds(found).isdisjoint(bounds(items + more)):
                break  # A second bound on the same side would be idle as a condition.
            more += found
        cursor.at = start
        return more
