"""The stock phrases of probability and linear algebra, and the formulas that they stand for."""

import re
from collections.abc import Iterator
from contextlib import suppress

from boundkit.errors import BoundkitError
from boundkit.papers.survey.text.inlines import AFTER_PREPOSITION, SLOT, Formulas, pattern
from boundkit.papers.survey.text.paraphrases import values_of
from boundkit.papers.survey.text.roles import Role, is_spoken_of
from boundkit.syntax import tree
from boundkit.syntax.phrases.descriptions import described
from boundkit.syntax.phrases.pieces import Piece, Words
from boundkit.syntax.symbols import is_symbol
from boundkit.syntax.tree import Node
from boundkit.syntax.usage import family_of_symbol

# Any other words, as in ", truncated at M" and "for t < tau", may make something else of a phrase.
_ENDS = (
    r"(?=[.;:)]|,?$|,? (?:and|so|since|then|we|let|hence|thus|i\.e|that is|independent(?:ly)?|it"
    r"|to (?:get|obtain)|for (?:all|any|every|each)|where #\d+|#\d+ (?:is|are|be|an?|the))\b)"
)
_IS_CONDITIONAL = re.compile(r"(?i)\bgiven #|\bcondition(?:al|ed|ing)")
_IID = r"(?:independent|i\.?i\.?d\.?|independent and identically distributed)"
_ARE = rf"(?P<x>RUN) (?:is|are|be|denotes?) (?:an? )?(?P<independent>{_IID},? )?"
_ONE_IS = r"(?P<x>#\d+) (?:is|be|denotes?) "
_VARIABLES = r"(?: (?:random )?(?:variables?|trials?))?"
_AFTER = r"(?: (?:with respect to|adapted to|w\.?r\.?t\.?) (?:the |a )?(?:filtration )?#(?P<F>\d+))"

# Each of the subjects x has this law.
_LAWS = {
    rf"bernoulli{_VARIABLES} with (?:parameter|mean|success probabilit(?:y|ie))s? #(?P<p>\d+)": (
        r"\mathrm{Bernoulli}(<p>)"
    ),
    rf"poisson{_VARIABLES} with (?:parameter|mean|rate)s? #(?P<p>\d+)": r"\mathrm{Poisson}(<p>)",
    rf"exponential{_VARIABLES} with rates? #(?P<p>\d+)": r"\mathrm{Exp}(<p>)",
    rf"(?:gaussian|normal|normally distributed){_VARIABLES} with means? #(?P<m>\d+)"
    r" and variances? #(?P<v>\d+)": r"\mathcal{N}(<m>, <v>)",
    "standard (?:gaussians|normals)": r"\mathcal{N}(0, 1)",
    r"(?:(?:chosen|drawn|sampled|picked|selected|distributed) )?uniform(?:ly)?(?: distributed| at random)?"
    r" (?:on|over|from|in) #(?P<S>\d+)": r"\mathrm{Uniform}(<S>)",
}
# These are said of one subject x.
_FORMULAS = {
    r"an unbiased estimat(?:e|or) (?:of|for) #(?P<y>\d+)": [r"\mathbb{E}[<x>] = \mathbb{E}[<y>]"],
    r"the (?:(?:euclidean|orthogonal) )?projection of #(?P<y>\d+) onto #(?P<K>\d+)": [
        r"<x> = \Pi_{<K>}(<y>)"
    ],
    r"the event (?:that )?#(?P<A>\d+)(?!,? (?:and(?! let)|for|where)\b)": [r"<x> = \{<A>\}"],
    r"an orthogonal matrix": [r"{<x>}^\top <x> = I"],
    r"an orthogonal projection matrix": [r"{<x>}^\top = <x>", "<x> <x> = <x>"],
}
_DRIFTS = {"": "=", "super": "<=", "sub": ">="}

_LAW_PHRASES = {pattern(_ARE + words + _ENDS): law for words, law in _LAWS.items()}
_FORMULA_PHRASES = {pattern(_ONE_IS + words + _ENDS): meant for words, meant in _FORMULAS.items()}
_NORM = pattern(
    r"(?P<x>#\d+) (?:has|have) (?:euclidean )?(?:norm|length) (?:at most|bounded by) #(?P<R>\d+)" + _ENDS
)
_VALUES = pattern(r"(?P<x>#\d+) (?:takes? (?:its )?values|(?:is|be|are) bounded) in #(?P<S>\d+)" + _ENDS)
_SIGNS = pattern(_ARE + rf"(?:random signs|symmetric bernoulli{_VARIABLES})" + _ENDS)
_COPIES = pattern(_ARE + r"(?P<copy>copy|copies) of (?P<y>RUN)" + _ENDS)
_SAME_LAW = pattern(r"(?P<x>RUN) (?:has|have) the same (?:law|distribution) as (?P<y>RUN)" + _ENDS)
_DISJOINT = pattern(r"(?P<x>#\d+) and #(?P<y>\d+) (?:are|be) (?:disjoint|mutually exclusive) events" + _ENDS)
_MARTINGALE = pattern(
    rf"{_ONE_IS}an? (?:non-?negative )?(?P<drift>super|sub|)-?martingale"
    rf"(?P<step> difference(?: sequence)?)?{_AFTER}?{_ENDS}"
)


class StockPhrases:
    """Each statement of one sentence, with the offset of its subject among the words, and its role."""

    def __init__(self, formulas: Formulas) -> None:
        self._formulas, self._sentence = formulas, formulas.sentence

    def __iter__(self) -> Iterator[tuple[int, Node, Role]]:
        for match, statements in self._phrases():
            role = self._sentence.roles.at(match.end("x"))
            yield from ((match.start("x"), statement, role) for statement in statements)

    def _matches(self, phrase: re.Pattern[str]) -> Iterator[re.Match[str]]:
        for match in phrase.finditer(self._sentence.words):
            before, after = match.string[: match.start()], match.string[match.end("x") :]
            is_shared = len(self._listed(match, "x")) > 1 and self._formulas.has_one_for_each(after)
            if not (
                AFTER_PREPOSITION.search(before)
                or is_spoken_of(before)
                or _IS_CONDITIONAL.search(before)
                or is_shared
            ):
                yield match

    def _phrases(self) -> Iterator[tuple[re.Match[str], list[Node]]]:
        for phrase, law in _LAW_PHRASES.items():
            for match in self._matches(phrase):
                for node in self._read(law, match):
                    yield match, self._said(match, "x", Words("distributed as", 0), node)
                    yield match, self._independence(match)
        for phrase, meant in _FORMULA_PHRASES.items():
            for match in self._matches(phrase):
                yield match, [node for formula in meant for node in self._read(formula, match)]
        for match in self._matches(_NORM):
            yield match, self._read(r"\|<x>\| \le <R>", match)
        for match in self._matches(_DISJOINT):
            yield match, self._read(r"\Pr[<x> \cap <y>] = 0", match)
        for match in self._matches(_SIGNS):
            yield match, self._said(match, "x", Words("Rademacher", 0)) if match["independent"] else []
        for match in (*self._matches(_COPIES), *self._matches(_SAME_LAW)):
            yield match, self._copies(match) if match.groupdict().get("independent", True) else []
        for match in self._matches(_VALUES):
            yield match, self._values(match)
        for match in self._matches(_MARTINGALE):
            yield match, self._martingale(match)

    def _listed(self, match: re.Match[str], group: str) -> list[Node]:
        return [
            item
            for number in re.findall(r"\d+", match[group] or "")
            for item in self._formulas.listed(number)
        ]

    def _said(self, match: re.Match[str], group: str, *predicate: Piece) -> list[Node]:
        """Only the last formula is the subject of "is" or of "a"."""
        is_singular = re.match(r" (?:is|denotes|\w+ an?) ", match.string[match.end(group) :])
        numbers = SLOT.findall(match[group])[-1 if is_singular else 0 :]
        with suppress(BoundkitError):
            return described([item for n in numbers for item in self._formulas.subjects(n)], predicate)
        return []

    def _independence(self, match: re.Match[str]) -> list[Node]:
        """Of one variable, the word speaks of something else."""
        is_among_them = match["independent"] and not re.search(
            r" an? $", match.string[: match.start("independent")]
        )
        return self._said(match, "x", Words("independent", 0)) if is_among_them else []

    def _values(self, match: re.Match[str]) -> list[Node]:
        function, region = self._formulas.value(match["x"][1:]), self._formulas.value(match["S"])
        if not (function and region and is_symbol(function)):
            return []
        counts = (1, 2) if family_of_symbol(function) in self._formulas.scope.applied else ()
        return [fact for count in counts for fact in values_of(function, count, region)]

    def _read(self, template: str, match: re.Match[str]) -> list[Node]:
        """The formula with the sentence's own in its holes. A list fits none, nor a relation any but A."""
        holes = {name: match[name].lstrip("#") for name in re.findall(r"<(\w)>", template)}
        for name, number in holes.items():
            if [item.is_statement for item in self._formulas.listed(number)] != [name == "A"]:
                return []

        def filled(hole: re.Match[str]) -> str:
            number = holes[hole[1]]
            text = self._sentence.formulas[int(number)].text
            return f"({text})" if self._formulas.listed(number)[0].kind in ("add", "multiply") else text

        return self._formulas.read(re.sub(r"<(\w)>", filled, template))

    def _copies(self, match: re.Match[str]) -> list[Node]:
        """Of one copy, "independent" says that it is so of the original. Of several, it may not."""
        copies, originals = self._listed(match, "x"), self._listed(match, "y")
        is_pair = len(copies) == len(originals) == 1 and all(map(is_symbol, (*copies, *originals)))
        if is_pair and match.groupdict().get("independent") and match["copy"] == "copy":
            return [Node("declare", (Node("tuple", (*originals, *copies)),), "iid")]
        if len(originals) > 1 or not all(map(is_symbol, originals)) or "#" in match["x"][1:]:
            return []
        with suppress(BoundkitError):
            alike = described([*copies, *originals], [Words("identically distributed", 0)])
            return alike + (self._independence(match) if "independent" in match.groupdict() else [])
        return []

    def _martingale(self, match: re.Match[str]) -> list[Node]:
        """With no filtration named, only the means are known."""
        members = [*self._listed(match, "x"), *self._listed(match, "F")]
        rounds = {member.args[1:] if member.kind == "indexed" else () for member in members}
        if len(members) != 1 + bool(match["F"]) or len(rounds) != 1:
            return []
        match rounds.pop():
            case (Node("name") as t,):
                earlier = {t.text: Node("add", (t, tree.number(-1)))}
            case _:
                return []
        now, *past = members[0], *(each.substitute(earlier) for each in members[1:])
        mean = tree.bind("expectation", Node("given", (now, *past)) if past else now)
        last = now.substitute(earlier) if past else tree.bind("expectation", now.substitute(earlier))
        step = tree.relation(mean, _DRIFTS[match["drift"].lower()], tree.number(0) if match["step"] else last)
        return [tree.bind("forall", step, [t.text])]
