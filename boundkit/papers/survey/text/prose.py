"""What one sentence states: its relations, what it says that its symbols are, and what it names."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from boundkit.errors import BoundkitError
from boundkit.papers.survey import shapes
from boundkit.papers.survey.text.discourse import Role, Sentence
from boundkit.papers.survey.text.glosses import glosses_in
from boundkit.papers.survey.text.inlines import (
    AFTER_PREPOSITION,
    ASSIGNS,
    SKIPS_STEPS,
    SLOT,
    Formulas,
    Inlines,
    pattern,
)
from boundkit.papers.survey.text.limits import ANOTHER, Wording
from boundkit.papers.survey.text.orderings import in_order
from boundkit.papers.survey.text.paraphrases import at_each_point, by_custom, in_words, values_of
from boundkit.papers.survey.text.roles import is_spoken_of
from boundkit.papers.survey.text.settling import has_defining_shape, quantified
from boundkit.papers.survey.text.stock_phrases import StockPhrases
from boundkit.syntax import tree
from boundkit.syntax.domains import INTERVALS, membership, subjects_of
from boundkit.syntax.ellipses import DOTS
from boundkit.syntax.finishing import finished
from boundkit.syntax.node_kinds import EXTREMES
from boundkit.syntax.phrases.descriptions import described, described_before, may_describe
from boundkit.syntax.phrases.pieces import Words
from boundkit.syntax.phrases.ranges import is_range
from boundkit.syntax.phrases.sentences import sentence as parsed
from boundkit.syntax.reading import as_hypotheses
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.symbols import is_symbol
from boundkit.syntax.tree import Node
from boundkit.syntax.usage import NO_USAGE, Usage, declared_in

_SET_BEFORE = re.compile(r"(?i)\b(?:sets?|domain|region|space|class|cone|ball) $")
_CONSTRAINS = re.compile(
    r"(?i)\b(?:constrain|project|feasible|subject to|domain|convex (?:sub)?set|over #|ball"
    r"|minimi\w+ #\d+ [io]n)"
)
_NEW_CLAUSE = re.compile(r"\b(?:then|we|so|hence|thus)\b|;")
_PICKS = re.compile(r"\b(?:there (?:is|are|exists?)|choose|pick|for some|such that|satisfying)\b")
_PICKS_LETTER = re.compile(
    r"(?i)(?:\b(?:draws?|samples?)|for some|for (?:each|every|any|all) #\d+,? there (?:is|exists))"
    r"(?: an?(?: [a-z]+){1,2})? #(\d+)|where #(\d+) is (?:[\w-]+ ){0,2}(?:noise|drawn|sampled|by line search)"
)
_PREPOSITIONS = "of|in|on|to|for|at|by|over|from|with|under|than|between|into|all|any|every|each|and"
_VERB = pattern(
    r"(RUN)(?:'s)? (is|are|be|denotes?|(?:lies?|takes? values)(?= in #)"
    r"|(?:has|have)(?= (?:the same|density|mean|variance|zero mean"
    r"|(?:an? )?#\d+-Lip))) "
)
# In "let $n > 0$ and $A$ be a matrix", only the last is one.
_ONE_THING = re.compile(r"an? (?!(?:[\w-]+ ){1,3}of\b|[^,;.]*\b(?:sequence|sample|pair|family|collection))")
_ADJECTIVES = {
    "convexity": "convex",
    "concavity": "concave",
    "strong convexity": "strongly convex",
    "smoothness": "smooth",
    "lipschitzness": "Lipschitz",
    "lipschitz continuity": "Lipschitz",
    "independence": "independent",
}
_PROPERTY = pattern(
    rf"(?:^|\b(?:by|from|using|uses?|used|due to|and) )(?:the )?(?P<constant>(?:#\d+-)?)"
    rf"(?P<noun>{'|'.join(_ADJECTIVES)}) of (?:the )?(?P<subjects>RUN)"
    r"(?=[,.;:)]|$| (?:and|we|implies|gives|yields|to (?:get|obtain))\b)"
)
_APPOSITION = pattern(r"(?<![\w-])((?:(?:#\d+-|[a-z])[\w.-]*,? ){1,6})(RUN)")
_SET_AS_VERB = pattern(r"(?:^|, |\b(?:we|and|is|are|be|then|now|us|to|can|may|also|first|simply|just) )set $")
_QUANTIFIER = pattern(
    r"\bfor (?:(all|any|every|each) (?:(?:[a-z-]+ ){1,2}(?<!of )(?<!in )(?<!with )(?<!that ))?)?"
    r"(#\d+(?:,? and #\d+(?= ?(?:[,.:;]|we|$))|, #\d+(?=,? (?:and|we|in)\b))*(?![-\d])(?: in #\d+)?)"
)
_STATES = re.compile(
    r"[<>=:]|\\(?:[lg]eq?|n?e\b|neq|(?:not)?in\b|sim|colon|triangleq|su[bp]set|prec|succ|gets|lefta)"
)
_SIGNS = {"positive": ">", "nonnegative": ">=", "negative": "<", "nonpositive": "<=", "nonzero": "!="}
_NARROWS = re.compile(r",? (?:on|over|in|for(?! all| any| every| each))\b")
_IS_NO_SIMPLEX = re.compile(r"#(\d+) (?:is|be|denotes?) (?!.*(?:simplex|distribution|probabilit))")
_DEFINES_DELTA = re.compile(r"\s*\\Delta[^=]*=[^=]*\\\{(?!.*=\s*1)", re.DOTALL)
_CONSTRAINT_FOLLOWS = re.compile(r",? (?:subject to|s\.t|over|among|under the constraint)\b")
_VALUE = re.compile(r"\s*\\?[A-Za-z]+\(\\?[a-z]+\)\s*")  # Such as A(theta), which shows A to be a function.
_MAPS = re.compile(r"(?::|\\colon)(.+?)\\(?:to|rightarrow)\b", re.DOTALL)


class Stated(NamedTuple):
    """`offset` is that of its formula in the sentence. It `is_range` if it follows a "for all"."""

    offset: int
    node: Node
    role: Role
    is_range: bool = False


class Prose:
    """The first pass over a sentence. `usage` is what it shows and declares of its names."""

    def __init__(self, sentence: Sentence, inlines: Inlines) -> None:
        self.sentence, self._inlines, self._words = sentence, inlines, sentence.words
        inlines.has_simplex |= "simplex" in self._words
        inlines.has_other_delta |= any(
            sentence.formulas[int(match[1])].text.strip().startswith(r"\Delta")
            for match in _IS_NO_SIMPLEX.finditer(self._words)
        ) or any(_DEFINES_DELTA.match(formula.text) for formula in sentence.formulas)
        inlines.has_constraint |= bool(_CONSTRAINS.search(self._words))
        self.usage, self._formulas = NO_USAGE, Formulas(sentence, inlines, NO_USAGE)
        for number, formula in enumerate(sentence.formulas):
            shows_use = _STATES.search(formula.text) or _VALUE.fullmatch(formula.text)
            if shows_use and (lexed := self._formulas.lexed(number)):
                self.usage |= lexed.usage
        self._formulas = Formulas(sentence, inlines, self.usage)
        self._descriptions: list[Stated] = []
        with suppress(Exception):
            self._descriptions += self._described() if sentence.formulas else ()
        self.usage |= declared_in(stated.node for stated in self._descriptions)

    def _stated(self, slot: int, nodes: Sequence[Node], role: Role) -> Iterator[Stated]:
        """`slot` is the offset, among the words, of the formula that they are about."""
        number = SLOT.match(self._words, slot)
        assert number
        for node in nodes if role is not Role.MENTIONS and not self.sentence.roles.explains_word else ():
            with suppress(Refusal, BoundkitError):
                for link in as_hypotheses(finished([node], self._formulas.scope)):
                    yield Stated(self.sentence.formulas[int(number[1])].offset, link, role)

    def read(self, usage: Usage) -> tuple[tuple[Stated, ...], tuple[Node, ...]]:
        """Its facts, and its "for all" nodes, whose bodies are yet to be filled."""
        if not self.sentence.formulas:
            return (), ()
        self._formulas = Formulas(self.sentence, self._inlines, usage | self.usage)
        paraphrased = (
            fact
            for at, node, role in (*in_words(self._formulas), *StockPhrases(self._formulas))
            for fact in self._stated(at, by_custom(node, self._formulas), role)
        )
        uniform = _QUANTIFIER.finditer(self._words, self.sentence.chance_at or 0)
        scopes = [(match, self._quantifiers(match)) for match in uniform]
        scopes = [(match, found) for match, found in reversed(scopes) if found]
        descriptions = self._described() if self._descriptions else ()
        stated = [self._covered(fact, scopes) for fact in (*self._relations(), *descriptions, *paraphrased)]
        facts = {(fact.node, fact.role): fact for fact in stated}.values()
        return tuple(sorted(facts, key=lambda fact: fact.offset)), tuple(
            q for _, found in scopes for q in found
        )

    def _covered(self, fact: Stated, scopes: Sequence[tuple[re.Match[str], list[Node]]]) -> Stated:
        """The fact under each "for all" that covers it. One that follows covers only its own clause."""
        number = [formula.offset for formula in self.sentence.formulas].index(fact.offset)
        (slot,) = (slot for slot in SLOT.finditer(self._words) if int(slot[1]) == number)
        if any(match.start() < slot.start() < match.end() for match, _ in scopes):
            return fact._replace(is_range=True)
        node = fact.node
        for match, quantifiers in scopes:
            if slot.end() <= match.start():
                between = self._words[slot.end() : match.start()]
                is_covered = not _NEW_CLAUSE.search(between)
                is_covered &= fact.role is not Role.RESTRICTS or between.strip() in ("", "holds")
            else:
                # What is picked after a "for all" may depend on its letter.
                is_picked = _PICKS.search(self._words, match.end(), slot.start())
                is_covered = fact.role is not Role.RESTRICTS and not is_picked
            node = quantified(node, quantifiers) if is_covered else node
        return fact._replace(node=node)

    def last_term(self) -> Node | None:
        """The formula that stands last, just before a display. Of a relation, that is its right side."""
        slot = re.search(r"#(\d+)$", self._words)
        if not slot or self.sentence.is_ended or AFTER_PREPOSITION.search(self._words[: slot.start()]):
            return None
        items = self._formulas.listed(slot[1])
        last = items[0].links()[-1] if len(items) == 1 else None
        if last and last.is_statement:
            is_asserted = self.sentence.roles.at(slot.start()) is Role.ASSERTS
            return last.args[1] if is_asserted and shapes.is_comparison(last) else None
        return last

    def has_unread_condition(self, facts: Sequence[Stated]) -> bool:
        """Whether what it asserts may hold only if something does that is none of its facts."""
        offsets, formulas = {fact.offset for fact in facts}, self.sentence.formulas
        return self.sentence.roles.is_by_chance or any(
            offsets.isdisjoint(formulas[int(n)].offset for n in SLOT.findall(self._words[start:end]))
            for start, end in self.sentence.roles.conditions
        )

    def wording(self, facts: Sequence[Stated]) -> Wording:
        offsets = {fact.offset for fact in facts}
        formulas = enumerate(self.sentence.formulas)
        return Wording(self.sentence, {number for number, formula in formulas if formula.offset in offsets})

    def descriptions(self, wording: Wording) -> Iterator[tuple[str, str]]:
        """Each name that it introduces, with the words that describe it."""
        for number, words in (wording.introductions | wording.fresh_letters).items():
            symbol = self._formulas.value(str(number))
            if not symbol and words == ANOTHER:  # As in "it uses b = 2 instead".
                symbol = next(map(shapes.defined_symbol, self._formulas.listed(number)), None)
            if symbol and (name := shapes.head_of(symbol)) and (words != ANOTHER or symbol.kind == "name"):
                yield name, words

    def picks_letter(self) -> bool:
        picked = (self._formulas.value(match[1] or match[2]) for match in _PICKS_LETTER.finditer(self._words))
        return any(symbol and symbol.kind == "name" for symbol in picked)

    def glosses(self) -> tuple[tuple[str, str], ...]:
        return tuple(glosses_in(self._formulas))

    def _quantifiers(self, match: re.Match[str]) -> list[Node]:
        texts = (self.sentence.formulas[int(n)].text for n in SLOT.findall(match[2]))
        found: list[Node] = []
        if match[1] or any(re.search(r"\\in ?\[|dots", text) for text in texts):
            truth = tree.relation(tree.number(0), "=", tree.number(0))
            with suppress(Refusal, BoundkitError):
                node, *others = finished(
                    parsed([truth, Words("for all", 0), *self._formulas.pieces(match[2])]),
                    self._formulas.scope,
                )
                while not others and (node.kind, node.text) == ("bind", "forall"):
                    found.insert(0, node)
                    node = node.args[0]
        adjectives = match.string[match.start() : match.start(2)].lower().split()[2:]
        if match[1] and not found:
            return list(self._with_unread_range(match))
        return [_narrowed(each, adjectives) for each in found]

    def _with_unread_range(self, match: re.Match[str]) -> Iterator[Node]:
        """What holds for all i: i != j does not hold for all i."""
        text = self.sentence.formulas[int(SLOT.findall(match[2])[0])].text
        if letter := re.match(r"\W*([a-z])\s*(?::|\\colon)", text):
            clause = Node("member", (tree.name(letter[1]), Node("unread", text=r"\text{its range}")))
            yield tree.bind("forall", DOTS, [letter[1]], clause)

    def _relations(self) -> Iterator[Stated]:
        for slot in SLOT.finditer(self._words):
            text = self.sentence.formulas[int(slot[1])].text
            if not _STATES.search(text):
                continue
            items = [item for item in self._formulas.listed(slot[1]) if item.is_statement]
            if ASSIGNS.search(text):  # x <- x + 1 is no equation.
                items = [item for item in items if has_defining_shape(item) and not _is_start_value(item)]
            if _CONSTRAINT_FOLLOWS.match(self._words, slot.end()):
                items = [item for item in items if all(side.text not in EXTREMES for side in item.args)]
            self._note_domain(text, items)
            items = _with_own_ranges(items)
            is_membership = all(item.kind == "member" for item in items)
            may_define = all(has_defining_shape(item) and item.args[-1].names() for item in items)
            role = self.sentence.roles.of_statement(slot.start(), is_membership, may_define)
            is_signature = (
                role is Role.ASSERTS and _MAPS.search(text) and items and items[0].kind == "declare"
            )
            items = [meant for item in items for meant in by_custom(item, self._formulas)]
            if not _NARROWS.match(self._words, slot.end()):
                items += [bound for item in items for bound in at_each_point(item, self._formulas.scope)]
                items += self._values(text, items)
            if len(items) == 1 and SKIPS_STEPS.search(text):
                items += in_order(items[0].links())
            yield from self._stated(slot.start(), items, Role.SPECIFIES if is_signature else role)

    def _values(self, text: str, items: Sequence[Node]) -> list[Node]:
        """The range of f: X -> [0, 1]."""
        mapping, functions = _MAPS.search(text), [item.args[0] for item in items if item.text == "function"]
        if not mapping or len(functions) != 1 or not is_symbol(functions[0]):
            return []
        regions = self._formulas.read(text[mapping.end() :])
        facts = (
            values_of(functions[0], mapping[1].count(r"\times") + 1, *regions) if len(regions) == 1 else []
        )
        # A formula for the function may well be used outside an interval.
        domain = self._inlines.domains.get(functions[0])
        if domain and domain.kind == "set" and domain.text in INTERVALS:
            return [
                tree.bind("forall", f.args[0], f.letters, membership(tree.name(f.letters[0]), domain))
                for f in facts
            ]
        return facts

    def _note_domain(self, text: str, items: Sequence[Node]) -> None:
        mapping = _MAPS.search(text)
        lexed = mapping and self._inlines.lexed(mapping[1], self.sentence.source.macros)
        domains: list[Node] = []
        with suppress(Refusal, BoundkitError):
            domains += lexed.items(self._formulas.scope) if lexed else ()
        for function in (item.args[0] for item in items if item.text == "function"):
            self._inlines.domains[function] = domains[0] if len(domains) == 1 else None

    def _described(self) -> Iterator[Stated]:
        """From "$f$ is convex", "by the convexity of $f$" and "a convex function $f$"."""
        words, roles = self._words, self.sentence.roles
        for match in _VERB.finditer(words):
            slots = list(SLOT.finditer(words, *match.span(1)))
            if match[2].lower() in ("is", "has", "denotes") or _ONE_THING.match(words, match.end()):
                slots = slots[-1:]
            elif re.search(rf"\b(?:{_PREPOSITIONS}) $", words[: match.start()]) and "," in match[1][:5]:
                slots = slots[1:]  # As in "for each $t$, $X_t$ and $Y_t$ are".
            if AFTER_PREPOSITION.search(words[: slots[0].start()]) or words.endswith("of ", 0, match.start()):
                continue  # "The norm of $x$ is positive" says nothing of x.
            if is_spoken_of(words[: match.start()]):
                continue
            rest = _rest_of_clause(words[match.end() :])
            predicate = " ".join(rest.split()[:18])
            if _SET_BEFORE.search(words[: slots[0].start()]):
                predicate = re.sub(r"\bconvex\b(?! set)", "convex set", predicate)
            if not re.match(r"#\d+(?![-\d])", predicate) or re.match(r"#\d+( \w|$)", predicate):
                yield from self._description(slots, predicate, roles.at(match.start(2)))
        for match in _PROPERTY.finditer(words):
            adjective = match["constant"] + _ADJECTIVES[match["noun"].lower()]
            slots = list(SLOT.finditer(words, *match.span("subjects")))
            yield from self._description(slots, adjective, roles.at(match.start("noun")))
        for match in _APPOSITION.finditer(words):
            if _SET_AS_VERB.search(match[1]):
                continue
            slots = list(SLOT.finditer(words, *match.span(2)))
            slots = slots if match[1].endswith(("s ", "matrices ")) else slots[:1]
            after = " ".join(_rest_of_clause(words[match.end() :]).split()[:8])
            yield from self._description(slots, match[1], roles.of_apposition(match.start(2)), after)

    def _are_groups(self, slots: Sequence[re.Match[str]], words: str) -> bool:
        """Whether independence is said between lists or of something else, and so not of their members."""
        texts = [self.sentence.formulas[int(slot[1])].text for slot in slots]
        has_family = any(re.match(r"\s*(?:\\left)?(?:\\\{|\()", text) for text in texts)
        are_lists = all(len(self._formulas.listed(slot[1])) > 1 for slot in slots)
        is_of_other = re.search(r"independent (?:with|from|to) #\d+(?![-\d])", words)
        return bool(is_of_other) or (len(slots) > 1 and (has_family or are_lists))

    def _description(
        self, slots: Sequence[re.Match[str]], words: str, role: Role, after: str | None = None
    ) -> Iterator[Stated]:
        """With the words `after` the formulas, the others stand before them."""

        def subjects() -> list[Node]:
            return [_as_gradient(item) for slot in slots for item in self._formulas.subjects(slot[1])]

        if role is not Role.MENTIONS and may_describe(words, is_before=after is not None):
            with suppress(Refusal):
                pieces = self._formulas.pieces(words)
                if after is None:
                    said = described(subjects(), pieces)
                else:
                    said = described_before(subjects(), pieces, self._formulas.pieces(after))
                # "The event $x > 0$" is no x.
                is_of_statement = any(each.is_statement and each.text != "=" for each in subjects())
                said = [each for each in said if each.text != "event" or not is_of_statement]
                if self._are_groups(slots, words):
                    said = [each for each in said if each.text not in ("independent", "iid")]
                if len(subjects()) > 1 and self._formulas.has_one_for_each(words):
                    own = {name for each in subjects() for name in each.names()}
                    said = [
                        s for s in said if s.kind == "declare" and s.text != "iid" and own >= {*s.names()}
                    ]
                yield from self._stated(slots[0].start(), said, role)


def _is_start_value(assignment: Node) -> bool:
    """The x of x <- 0 is about to change, while x_1 <- 0 stays true."""
    symbol, value = shapes.core(assignment).args
    return not value.names() and all(slot.kind != "number" for slot in shapes.slots_of(symbol))


def _with_own_ranges(items: list[Node]) -> list[Node]:
    """In "u(x) = x, x >= 0" the last part says where the first holds."""
    if len(items) != 2 or items[0].kind != "relation" or not is_range(items[1]):
        return items
    letters = {subject.text for subject in subjects_of(items[1])}
    if (
        items[0].args[0].kind != "apply"
        or not letters <= shapes.slot_letters(items[0].args[0])
        or not letters
    ):
        return items
    return [tree.bind("forall", items[0], sorted(letters), *items[1].links())]


def _narrowed(quantifier: Node, adjectives: Sequence[str]) -> Node:
    """The words of "for all positive x" and "for every integer n" are part of its range."""
    clauses = list(quantifier.domain)
    for letter, word in product(quantifier.letters, adjectives):
        if sign := _SIGNS.get(word.replace("-", "")):
            clauses.append(tree.relation(tree.name(letter), sign, tree.number(0)))
        elif word in ("integer", "integers", "natural"):
            clauses.append(Node("integer", (tree.name(letter),)))
    return tree.bind("forall", quantifier.args[0], quantifier.letters, *clauses)


def _rest_of_clause(words: str) -> str:
    """What stands in brackets may limit what came before, as it would after a comma."""
    return re.sub(r" ?\(", " , ", re.split(r"[;:)]|\.$", words)[0], count=1).split("(")[0]


def _as_gradient(node: Node) -> Node:
    """A gradient with no argument has no value, but may be the subject of a phrase."""
    return (
        tree.operator("gradient", *node.args) if (node.kind, node.text) == ("unread", r"\nabla #0") else node
    )
