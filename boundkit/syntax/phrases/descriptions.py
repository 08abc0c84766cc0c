"""What running prose says a symbol is, where some of its words are in no phrase of ours.

Words are passed over only if they cannot weaken the rest: a new convex function is convex, but a locally
convex one need not be.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from boundkit.syntax import tree
from boundkit.syntax.domains import subjects_of
from boundkit.syntax.names import Spelling
from boundkit.syntax.phrases.declarations import declared
from boundkit.syntax.phrases.pieces import Cursor, Piece, Words, normalised
from boundkit.syntax.phrases.ranges import is_equation
from boundkit.syntax.symbols import PLACEHOLDER, UPPER, is_symbol
from boundkit.syntax.tree import Node

# Each is replaced by words of ours that say as much or less.
_WEAKER = {
    r"(lipschitz|smooth|strongly convex|sub ?gaussian)(?: continuous)?( functions?)? with (?:an? |the )?"
    r"(?:lipschitz |smoothness )?(?:constant|parameter|modulus) (#\d+)": r"\3 \1\2",
    # These may speak of the gradient, and of two arguments.
    r"#\d+ lipschitz(?: continuous(?:ly)?)? (?:differentiable|smooth)": "differentiable",
    r"convex concave|concave convex": "",
    r"(?:with |has )?(?:an? )?(#\d+) lipschitz(?: continuous)? gradients?": r"\1 smooth",
    r"(?:with|whose) gradients? (?:is |are )?(#\d+) lipschitz(?: continuous)?": r"\1 smooth",
    r"(?:with respect to|wrt|in) the euclidean norm": "",
    r"(?:on|over) (?:(?:an?|the) (?:closed |bounded |compact |convex |, )*(?:set|domain) )?(#\d+)": r"on \1",
    r"(sub ?gaussian)(?: random variables?)? with (?:an? |the )?variance (?:proxy|factor) (#\d+)": r"\2 \1",
    r"(?:(?:lower|upper) semi ?continuous|proper)(?: ,)?": "",
    r"(functions?) (?:that|which) (?:is|are)": r"\1 and",
    r"twice continuously differentiable": "twice differentiable",
    r"continuously differentiable": "differentiable",
    r"(?<!\d )(?:strictly|strongly|jointly) (convex|concave)": r"\1",
    r"(?:strictly |monotonically |monotone )?(?:non(de)|(in))creasing": "nondecreasing",
    r"(?:strictly |monotonically |monotone )?(?:nonin|de)creasing": "nonincreasing",
    r"(?:loss|cost|objective|potential|reward) (functions?)": r"\1",
    r"(convex|concave|smooth|lipschitz) (?:loss|objective|regulari[sz]er)(?:e?s)?$": r"\1 function",
    r"compact": "closed set",
    r"(?:hypothesis )?class(?! of)": "set",
    r"(iid)?rv(?: ?'?s)?\b": r"\1 random variables",
    r"(independent|iid) (variables?)": r"\1 random \2",
    r"(#\d+) valued (random variables?)": r"\2 in \1",
    r"(?:drawn|sampled) (?:iid|independently) (?:from|according to)": "iid drawn from",
    r"iid (?:samples|draws) from": "iid drawn from",
    r"finite (mean|variance)(?= #)": r"\1",
    r"(?:, )?with (mean|expectation|variance|zero mean)": r"and \1",
    r"(?:bounded|supported) (?:in|on) (#\d+)": r"in \1",
    r"(?:step ?sizes?|learning rates?|parameters?|weights?|quantit(?:y|ies))$": "",
    r"(?:samples?|draws?|copies|observations?)\b": "random",
    r"(?:\d+|#\d+) dimensional (vector|random vector)": r"\1",
    r"(?:#\d+|\d+) (?:square )?(matri)": r"\1",
    r"independent (?:and )?identically distributed": "iid",
    r"(?:universal|absolute|numerical) (constant)": r"\1",
    r"subset(s?)": r"set\1",
    r"(?:positive (?:semi ?)?definite|symmetric)(?=.* function)": "",
    r"rademacher random": "rademacher",
}
_NOUNS = (
    "functions?|vectors?|matri(?:x|ces)|sequences?|variables?|events?|integers?|distributions?|filtrations?"
    "|algebra|class|(?:sub)?sets?|numbers?|scalars?|constants?|measures?|reals"
)
_KNOWN = re.compile(
    rf"\b(?:{_NOUNS}|convex|concave|lipschitz|smooth|creasing|\w+creasing|differentiable|continuous|independent"
    r"|iid|random|rademacher|gaussian|subgaussian|normal|measurable|algebra|field|(?:semi)?definite|psd|symmetric|closed"
    r"|finite|(?:non)?(?:positive|negative|zero)|deterministic|subgradient|drawn|sampled|distributed|same|mean|centered|centred"
    r"|loss(?:es)?|objective|regulari[sz]er|norm|dual|in(?= #)|samples|density)\b"
)
_ENDS_IN_NOUN = re.compile(
    rf"\b(?:{_NOUNS}|loss(?:es)?|objective|regulari[sz]er|parameters?|weights?|size|rate)$"
)
_STARTS = re.compile(
    r"(?:an?|the|any|all|each|every|some|two|this|these|of|for|with|given|that|and|to|in|on|by|is|are|be|let"
    r"|if|consider|fix|take|choose|as|from|over|where|,)$"
)
# What these follow is said only with a limit, or of something else.
_LIMITS = re.compile(
    r"(?:in|on|over|for(?! all| any| every| each)|given|conditional\w*|conditioned|near|around|except"
    r"|up|with respect|wrt|under|at|"
    r"across|almost|but|only|locally|along|within|outside|as a|or)\b"
)
_IN_ARGUMENT = re.compile(r"(?:in|with respect to|wrt) (?:its|the) (first|second) (?:argument|variable)")
_IN_NORM = re.compile(r"(?:in|with respect to|wrt(?: to)?) (?:(?:an?|the|some) norm )?#(\d+)")
_JOINS = re.compile(
    r"$|(?:[,;]|and|of|that|which|such|with|satisfying|so|for|where|whose|then|since|we|by|if|when|to|as|defined|from)\b|[,;]"
)
_WEAKENS = re.compile(
    r"\w+ly|non\w*|not?|quasi|pseudo|semi|log|exp|sub|super|almost|near|piecewise|weak|pairwise|conditional|"
    r"wise|complex|signed|generali[sz]ed|or|either|valued|matrix|vector|set|random|#\d+|\d+"
)
# The same, where it follows a comma, a bracket or the symbol itself.
_STILL_LIMITS = re.compile(
    r"(?:, )?(?:with respect to|wrt|relative|conditional\w*|conditioned|given #"
    r"|in (?:expectation|each|the \S+ norm)|on average|up to|except|but|locally|almost every)\b"
)
# What may go on after a noun, and leave it as it was described.
_GOES_ON = re.compile(
    r"(?:mapping|taking|having|drawn|sampled|chosen|distributed|generated|given by|obtained|used|associated"
    r"|adapted|supported|bounded|containing|uniform\w*|is|are|has|have)\b"
)
# The only words that may stand right before a property. Star-convex and skew-symmetric are other things.
_HARMLESS = re.compile(
    r"new|other|another|further|second|same|general|generic|unknown|known|deterministic|bounded|measurable"
    r"|integrable|nonsmooth|nonconvex|univariate|multivariate|dimensional|valued|real|infinite|countable"
    r"|suitable|appropriate|certain|underlying|original|fresh|continuous|discrete|square|invertible|true"
    r"|uniform|large|small|simple|several|many|additional|auxiliary|open|following|resulting|are|is|be"
)
_WORDS_OF_KINDS = re.compile(rf"(?:{_NOUNS})")
_MOST_WORDS = 20
_DOT = Node("unread", text=r"\cdot")


def may_describe(words: str, is_before: bool) -> bool:
    """A quick test, which spares most formulas from being read at all."""
    said = normalised(words.replace("#", "\0")).replace("\0", "#")
    return bool(_KNOWN.search(said)) and (not is_before or bool(_ENDS_IN_NOUN.search(said)))


def described_before(formulas: Sequence[Node], before: Sequence[Piece], after: Sequence[Piece]) -> list[Node]:
    """What "a convex function $f$" says. The words after it may limit that, as "on $K$" does."""
    pieces, count = [*map(_as_parameter, (*before, *after))], len(Cursor(before).text.split())
    words = Cursor(pieces).text.split()
    start = next((n for n in range(count, 0, -1) if _STARTS.match(words[n - 1])), 0)
    if words[max(start - 2, 0) : start] == ["difference", "of"]:
        return []
    rest = " ".join(words[count:])
    if _STILL_LIMITS.match(rest) or re.match("(?:on|over) ", rest):
        return _described(_subjects(formulas), words[start:], pieces)
    return _said(_subjects(formulas), words[start:count], pieces) if _subjects(formulas) else []


def described(formulas: Sequence[Node], pieces: Sequence[Piece]) -> list[Node]:
    """What the words after "is" say of the formulas."""
    pieces = list(map(_as_parameter, pieces))
    return _described(_subjects(formulas), Cursor(pieces).text.split(), pieces)


def _described(subjects: list[Node], words: list[str], pieces: Sequence[Piece]) -> list[Node]:
    for end in range(min(len(words), _MOST_WORDS), 0, -1) if subjects else ():
        rest = " ".join(words[end:])
        rest = rest.removeprefix(", ") if _STILL_LIMITS.match(rest) else rest
        is_kind = bool(_WORDS_OF_KINDS.fullmatch(words[end - 1]))
        is_limited = bool(_LIMITS.match(rest) or _STILL_LIMITS.match(rest))
        if not _JOINS.match(rest) and not (is_kind or is_limited):
            continue
        is_count = words[:end] in (["the", "number"], ["the", "total", "number"]) and rest.startswith("of ")
        is_count = is_count and not re.search(r"\b(?:minus|less|per|divided|times #|normali[sz]ed)\b", rest)
        said = _said(subjects, ["nonnegative", "integer"] if is_count else words[:end], pieces)
        if said and (meant := _as_limited(said, rest, pieces)):
            return meant
        if words[end - 1 : end + 1] == ["sequence", "of"] and all(s.kind != "name" for s in subjects):
            # In "a sequence of convex functions", the words after "of" speak of each member.
            return said + _described(subjects, words[end + 1 :], pieces)
        is_changed = not (_JOINS.match(rest) or _GOES_ON.match(rest))  # As by "truncated to [0, 1]".
        if said and (is_limited or is_changed or (rest.startswith("of ") and not is_kind)):
            return [node for node in said if _is_kind(node)]
        if said:
            return said
    return []


def _as_limited(said: list[Node], rest: str, pieces: Sequence[Piece]) -> list[Node]:
    """The properties of a function, if they are said "in its first argument" or of the link's own norm."""
    kept = [each for each in said if each.kind == "declare" and each.text in tree.PROPERTIES_OF_FUNCTIONS[1:]]
    if (place := _IN_ARGUMENT.match(rest)) and all(each.args[0].kind == "name" for each in kept):
        other = tree.name(tree.fresh_letter("z", {name for each in kept for name in each.names()}))
        arguments = (PLACEHOLDER, other) if place[1] == "first" else (other, PLACEHOLDER)
        parts = (replace(each, args=(tree.apply(each.args[0], *arguments), *each.args[1:])) for each in kept)
        return [tree.bind("forall", each, [other.text]) for each in parts]
    norm = pieces[int(found[1])] if (found := _IN_NORM.match(rest)) else None
    if not isinstance(norm, Node) or (norm.kind, norm.text) != ("operator", "norm") or not kept:
        return []
    if norm.args[1:] == (tree.number(2),):
        return said
    # Of another norm than the Euclidean one, only the definition of strong convexity is the same.
    is_same = all(each.text in ("convex", "strongly convex") for each in kept)
    return [*said * is_same, Node("declare", (norm,), "norm")] if len(norm.args) == 1 else []


def _subjects(formulas: Sequence[Node]) -> list[Node]:
    """In "the function $f(x) = 1/x, x > 0$" that is f(x) alone."""
    firsts = [each.links()[0] for each in formulas]
    if firsts and is_equation(firsts[0]):
        return [first.args[0] for first in firsts if is_equation(first)]
    return list(
        dict.fromkeys(s for each in firsts for s in (subjects_of(each) if each.is_statement else [each]))
    )


def _as_parameter(piece: Piece) -> Piece:
    """The L of "smooth with parameter $L > 0$"."""
    is_bound = isinstance(piece, Node) and piece.kind == "relation" and is_symbol(piece.args[0])
    return piece.args[0] if isinstance(piece, Node) and is_bound else piece


def _is_kind(statement: Node) -> bool:
    if statement.kind == "bind":
        return _is_kind(statement.args[0])
    kinds = ("vector", "matrix", "set", "event", "distribution", "random", "probability vector", "sequence")
    return statement.kind == "integer" or (statement.kind == "declare" and statement.text in kinds)


def _restored(words: Sequence[str], pieces: Sequence[Piece]) -> list[Piece]:
    return [pieces[int(word[1:])] if word[0] == "#" else Words(word, 0) for word in words]


def _said(subjects: list[Node], words: list[str], pieces: Sequence[Piece]) -> list[Node]:
    text, is_proxy = " ".join(words), not {"proxy", "factor"}.isdisjoint(words)
    for pattern, weaker in _WEAKER.items():
        text = re.sub(rf"(?<![\w#]){pattern}", weaker, text)
    words = text.split()
    is_named = bool(words) and bool(_WORDS_OF_KINDS.fullmatch(words[-1]))
    verb = "are" if len(subjects) > 1 or text.endswith("s") else "is"
    verb = "has" if text.startswith(("mean #", "variance #")) else verb
    for _ in words:
        cursor = Cursor([Words(verb, 0), *_restored(words, pieces)])
        said = declared(_as_subjects(subjects, text), cursor)
        if cursor.is_done:
            return [node for each in said or [] for node in _meant(_by_root(each) if is_proxy else each)]
        # Before its noun, an adjective that we do not know only says more.
        unknown = len(words) - len(cursor.text[cursor.at :].split())
        unknown += next((n for n, word in enumerate(words[unknown:]) if not _is_filler(word)), 0)
        if not is_named or unknown >= len(words) - 1 or _STARTS.match(words[unknown]):
            return []
        # A negative entropy function is not negative.
        if _WEAKENS.fullmatch(words[unknown]) or (unknown and words[unknown - 1] in ("negative", "positive")):
            return []
        following = words[unknown + 1]
        if not (_HARMLESS.fullmatch(words[unknown]) or _is_filler(following) or unknown == len(words) - 2):
            # It may make something else of the property after it, so only the noun is left of those.
            between = (word for word in words[unknown + 1 : -1] if word not in ("and", ","))
            if any(_STARTS.match(word) or _WEAKENS.fullmatch(word) for word in between):
                return []
            del words[unknown + 1 : -1]
        del words[unknown : unknown + 1 + (following == ",")]
    return []


def _is_square(term: Node) -> bool:
    return term.kind == "power" and term.args[1] == tree.number(2)


def _by_root(statement: Node) -> Node:
    """Sub-Gaussian with the variance proxy v is sqrt(v)-sub-Gaussian. A square is left for later."""
    if statement.kind == "bind":
        return replace(statement, args=(_by_root(statement.args[0]), *statement.args[1:]))
    if statement.text != "sub-gaussian" or _is_square(statement.args[1]):
        return statement
    return replace(statement, args=(statement.args[0], tree.call("sqrt", statement.args[1])))


def _is_filler(word: str) -> bool:
    return word in ("a", "an", "the", "any", "some", "and", ",", "fixed", "given", "arbitrary")


def _as_subjects(subjects: list[Node], text: str) -> list[Node]:
    """Authors say that f(x) is convex, and mean f."""
    if not re.search("convex|concave|lipschitz|smooth|function|creasing|differentiable", text):
        return subjects
    return [
        s.args[0] if s.kind == "apply" and len(s.args) == 2 and s.args[1].kind in ("name", "unread") else s
        for s in subjects
    ]


def _meant(statement: Node) -> list[Node]:
    """Only a symbol is of a kind. That eta_t is decreasing speaks of its index."""
    if statement.kind == "bind":
        return [replace(statement, args=(body, *statement.args[1:])) for body in _meant(statement.args[0])]
    if statement.kind != "declare":
        return [statement]
    subject = statement.args[0]
    if statement.text == "lipschitz" and (subject.kind, subject.text) == ("operator", "gradient"):
        return [replace(statement, text="smooth", args=(subject.args[0], *statement.args[1:]))]
    if statement.text == "sub-gaussian" and _is_square(statement.args[1]):
        # Who writes a square there means the variance proxy.
        return [replace(statement, args=(subject, statement.args[1].args[0]))]
    if (
        statement.text == "sub-gaussian"
        and any(map(_is_square, statement.args[1].args))
        and statement.args[1].kind != "call"
    ):
        return [replace(statement, args=(subject, tree.call("sqrt", statement.args[1])))]
    if subject.kind == "apply" and len(subject.args) == 3 and _DOT in subject.args:
        section = tree.with_args(subject, [PLACEHOLDER if arg == _DOT else arg for arg in subject.args])
        is_property = statement.text in tree.PROPERTIES_OF_FUNCTIONS[1:]
        return [replace(statement, args=(section, *statement.args[1:]))] * is_property
    if statement.text == "sequence" and (subject.kind == "name" or UPPER not in subject.text):
        return [statement] * (subject.kind == "power")  # Its members need not be numbers.
    members = subject.args if subject.kind == "tuple" else (subject,)
    if (
        statement.text == "convex"
        and Spelling.of(subject.text).marks == ("cal",)
        and subject.text[0] in "CKSWXZ"
    ):
        return []  # It may be a set.
    if not all(map(is_symbol, members)) and statement.text not in ("norm", "dual norm"):
        return []
    if statement.text not in ("nondecreasing", "nonincreasing") or subject.kind == "name":
        return [statement]
    index = subject.args[-1]
    if (
        len(subject.args) > 2
        or index.kind != "name"
        or subject.args[0].text in (*"fghFG", "ell", "phi", "psi")
    ):
        return []
    following = tree.with_args(subject, [subject.args[0], Node("add", (index, tree.number(1)))])
    step = tree.relation(subject, "<=" if statement.text == "nondecreasing" else ">=", following)
    return [tree.bind("forall", step, [index.text])]
