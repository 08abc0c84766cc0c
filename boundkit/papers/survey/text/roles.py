"""What a sentence does with its mathematics: assume it, define by it, assert it, or only aim at it."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from enum import Enum, auto


class Role(Enum):
    DEFINES = auto()
    # Defines what has the shape of a definition or of a range, and asserts all else, as "where" does.
    SPECIFIES = auto()
    ASSUMES = auto()
    # Assumes, but only for the rest of the sentence, as "if" does.
    RESTRICTS = auto()
    ASSERTS = auto()
    # A goal, a denial, or one side of an equivalence: none of these is known to hold.
    MENTIONS = auto()


_NOUN = r"(?<!the )(?<!an )(?<!\ba )(?<!any )(?<!this )"
_SUMMING = r"(?! (?:the |an? )?(?:exp|log|sup|inf|deriv|sum|lim|union|max|min|norm|square|grad|average|both))"
# The first that matches is taken. Those of the main clause last until the next; the others end with a clause.
_CUES = {
    "skip": r"(?:defined|denoted|given|bounded)(?: \w+ly)? by|let us|let's|set of|(?:that"
    r"|which) (?:satisf\w+|has|have)"
    r"|for (?:example|instance|simplicity|convenience|brevity|short|which)|if and only if|only if"
    r"|with (?:high |overwhelming |a )?prob\w*|with respect to|in (?:this|that|which|either|any|each) case",
    "introduces": "denote by",
    "participle": rf"defining|denoting|letting|{_NOUN}setting|putting|writing|choosing|picking|fixing"
    rf"|taking{_SUMMING}",
    "defines": rf"defines?|denotes?|let|{_NOUN}set(?= #| the |:)"
    r"|(?:^|(?<=we )|(?<=and )|(?<=now )|(?<=us ))set$"
    rf"|put|chooses?|pick|fix|take{_SUMMING}",
    "names": "defined|denoted|chosen|(?:the|our|this) choice|updates?|iterates?|iteration|recursion"
    r"|introduce|consider|call|abbreviate|notation|write(?= #\d+ for)|initiali[sz]e[sd]?",
    "settles": r"case(?= (?:of |where |when )?#\d+ (?:is|follows|holds|can be))",
    "supposes": r"assumes?|(?<!the )assumed|suppose|case(?= (?:(?:where|when|that|of) #|[#(\d]"
    r"|[a-di]+ ?[.:()]))",
    "restricts": "if|when(?:ever)?|once|assuming|supposing|provided|as (?:long|soon) as"
    r"|subject to|for(?! some)",
    "verb": r"(?<!that )(?<!which )(?:is|are)",
    "such": "such that",
    "specifies": "where|with|given|for some",
    "concludes": r"then|hence|thus|therefore|so(?! that)|since|because|implies|(?<=, )which|consequently"
    "|there (?:is|are|exists?)",
    "reports": "have|has|gets?|obtains?|gives?|yields?|follows?|holds?|satisf(?:y|ies)|guarantees?|achieves?"
    "|enjoys?|note|notice|observe|recall|see|find|deduce|conclude|by|us(?:e|es|ed|ing)|becomes?|leads?|shows"
    "|know|fact|so that|provides|produces|results (?:in|with)",
}
_CUE = re.compile(
    r"\b(?:" + "|".join(f"(?P<{name}>{words})" for name, words in _CUES.items()) + r")(?![\w-])",
    re.IGNORECASE,
)
_MAIN = {
    "defines": Role.DEFINES,
    "introduces": Role.DEFINES,
    "supposes": Role.ASSUMES,
    "concludes": Role.ASSERTS,
}
_CLAUSES = {"participle": Role.DEFINES, "restricts": Role.RESTRICTS, "settles": Role.RESTRICTS}
_GIVEN = (Role.DEFINES, Role.ASSUMES, Role.RESTRICTS)
# In "if a, b and c, then" the commas part a list. In "if a, b" the comma ends the condition.
_LISTED = re.compile(r",(?: and)? #\d+(?:,?(?: and)? #\d+)*,? (?:then|we|it|one|there|let|define)\b|, and\b")
# In "let Assumption 1 hold and $h < 1$" the verb belongs to "let", and reports nothing.
_LET_HOLD = re.compile(
    r"(?i)\blet (?!us\b)(?:(?!\b(?:we|they|then|that|which)\b)[^;:])* (?:hold|satisfy|have)$"
)
_CLAUSE_END = re.compile(r"[,:;]|\b(?:we|one|it)\b")

# What follows these is in doubt, up to a reason or a definition.
_AIMS = re.compile(
    r"\b(?:want|wish|need|goal|aim|suffic(?:es|ient)|enough to|remains? to"
    r"|(?:(?<!easy )(?<!straightforward )to|will|shall|now|first|next"
    r"|must|us|we) (?:(?:now|first|next|also) )?(?:show|prove|verify|check|establish)|(?:claim|argue) that"
    r"|we claim"
    r"|left to|reduces to|will follow"
    r"|(?:shall|will) see|whose proof|in order (?:to|for)|done if|et al|e\.g"
    r"|whether|unless"
    r"|(?:previous|prior|earlier|existing) (?:works?|results?|analys[ei]s)|would|might|hope|conjecture"
    r"|(?:counter-?)?example|for instance|instead|(?:show|prove) that|not (?:true|hold|have|know)"
    r"|(?:(?<!of )(?<!in )the (?:claim|statement|assertion|conclusion|theorem|lemma|proposition|result)"
    r"|the proof)(?! (?:of|in|REF|above|\d))|the (?:desired|claimed|stated|required|asserted|target)"
    r"|cannot|false)\b",
    re.IGNORECASE,
)
# These put their own clause in doubt, and the two after them the whole sentence.
_DENIES = re.compile(
    r"\b(?:not|no|never|fails?|false|cannot|nor|contradict\w*|impossible|without(?! loss| replac"
    r"| proof)|roughly|approximately|asymptotically|heuristically|informally|intuitively|initially|up to"
    r"(?= (?:\w+ )?(?:const|log|factor|lower))|necessary|in expectation(?=[,.]|$)"
    r"|eventually|infinitely often|typically|usually|in practice"
    r"|on average|ideally|sometimes|optionally|tempting"
    r"|(?:drop|remov|relax)\w*(?= the (?:assum|cond|hypo|restr))"
    r"|(?<=be )(?:dropped|removed|relaxed)|(?:half|some|most|one) of (?:the|them|#\d+)|at (?:least"
    r"|most) (?:one|half))\b|n't",
    re.IGNORECASE,
)
_ALTERNATIVES = re.compile(
    r"\b(?:resp|iff|only if|(?<!or )equivalent(?:ly)?|either|unless|or(?= #| if| else)|otherwise(?=\W*$))\b"
    r"|\?$"
    r"|#\d+,? or\b(?! equivalently)",
    re.IGNORECASE,
)
_SEGMENT = re.compile(
    r"[;:]|,(?! #)|\b(?=(?:since|because|where|then|hence|thus|therefore)\b)", re.IGNORECASE
)
_STANDS_APART = re.compile(
    r"\W*(?:and )?(?:we )?(?:first |now )?(?:since|because|where|let|define|denote|recall|note that)\b"
    r"|\W*(?:and |so )?we (?:first |now )?(?:introduce|(?:write|use)(?= #)|(?:can|may) assume)\b",
    re.IGNORECASE,
)
# A formula after these is spoken of, and nothing is said to be so.
_SPOKEN_OF = re.compile(
    r"(?:\b(?:indices|points|rounds|arms|elements|times|vertices|edges|(?:contain|consist)\w*[^,;]{0,30})"
    r" (?:with|where|such that|for which|satisfying)|\bcases(?: #\d+,?(?: and| or)?)*) $|"
    r"(?:\b(?:events?|constraints?|the condition|tests?|problem|region|line)(?: that| of| where| in which)?"
    r"|\bevent\b[^,;]{0,30} (?:which|where)|\bprobability (?:that|of)|\b(?:over|about|at|until|up to|between"
    r"|solv\w+|ensure|to guarantee|require[sd]?"
    r"|makes?)(?: that)?"
    r"|\b(?:set|number|class|family|fraction) of\b[^,;]{0,40}"
    r" (?:s(?:uch|o) that|with|where|for which|satisfying|(?:that|which) [a-z]+(?: in| to)?)"
    r"|\b(?:those|smallest|largest|first|last|least)\b[^,;]{0,20} (?:(?:such )?that|for which)"
    r"|from #\d+ to|only from) $",
    re.IGNORECASE,
)
_DISPLAY_SPOKEN_OF = re.compile(
    r"(?i)\b(?:(?:be|denote|is|define) the (?:\w+ )?event (?:that|where|[io]n which)\b[^;]*|constraints?"
    r"|check (?:the|this) condition\W*"
    r"|subject to|(?:set|number) of\b[^,;]* (?:such that|for which|satisfying|with))$"
)
# A formula in a noun phrase, as in "the step size $h = 1/L$" and "any $x > 0$", says what its symbol is.
_IN_NOUN_PHRASE = re.compile(
    r"(?i)(?:\b(?P<any>any|every|each)(?: [a-z-]+){0,4}|(?<!then )\b(?:an?|the)(?: [a-z-]+){1,4})"
    r"(?<! is)(?<! are)(?<! has)(?<! have)(?<! that)(?<!fies)(?<!fy)(?<! by)(?<! then)(?<!ives)(?<!elds)"
    r"(?<!plies)(?<! get)(?<! gets)(?<!omes)(?<! to)(?<! and) $"
)
_NAMES_UPDATE = re.compile(r"\b(?:updates?|rule|iterations?|iterates|recursion)(?: is| are| of the form)?$")
_ANNOUNCES_DEFINITION = re.compile(
    r"(?i)\b(?:(?:define[sd]?|update[sd]?|denote)\b[^,;:]{0,60} (?:by|as|as follows|via)"
    r"|following (?:notation|definitions?|updates?)\b[^;:]*),?$"
)
_IS_CALLED = re.compile(
    r"(?:An?|Call|Say|We (?:say|call))\b.*\b(?:if|when(?:ever)?)\b|.*\b(?:called|said to be)\b.*\bif\b"
)
_BEFORE_VERB = re.compile(
    r"#\d+ (?:satisf|denote|(?:is|are) (?!true|valid|satisfied|immediate|clear|established|proved"
    r"|shown)[a-z])"
)
_BEFORE_WORD = re.compile(r"#\d+ (?!(?:and|for|with|if|when|where|holds|as|in|on|by|since|almost)\b)[a-z]")
# A formula is a claim only between words that are known to make it one.
_BEFORE_CLAIM = re.compile(
    r"(?i)(?:^|[,;:(.#\d)]|\b(?:and|but|both|since|because|(?<!same )as|then|so|hence|thus|therefore|also"
    r"|now|here|clearly|obviously|trivially|further(?:more)?|moreover|finally|similarly|likewise"
    r"|namely|consequently"
    r"|again|in (?:particular|addition|other words|view of)|(?:thanks|due|owing|leads?) to|where|with|by|from"
    r"|us|has|ha(?:ve|ving)|inequality|bound|assumption|definition|formula|identity|property|fact|equation"
    r"|relation|condition|that|write|compute|exists?|notice|impl\w+|satisf\w+|using|invoking|applying"
    r"|(?:get|obtain|give|yield|mean|show|know|recall|conclude|observe|note|use)[sd]?|ensures|guarantees"
    r"|(?:REF|\d+) says|(?:the|a)(?: [a-z-]+){1,3}))\s*$"
)
_AFTER_CLAIM = re.compile(
    r"(?i)#\d+\s*(?:[^\w\s]|$|#|(?:hold|and|but|for|such|by|with|where|which|as|in|on|at|since|because|so|if"
    r"|when\w*"
    r"|then|thus|hence|therefore|this|that|i\.e|while|(?:or )?equivalently|the|here|we|it|to|from|using|due"
    r"|almost|a\.s|gives|yields|holds(?! only)|shows|follows|provided)\b)"
)
_IMPLIED = re.compile(r"(?<! of )#\d+ (?:implies|means)(?: that)? $")  # Neither side need hold.
_INVOKED = re.compile(r"(?i)\b(?:our|the) (?:assumption|hypothesis|fact)(?: that)? $")
_SAYS_THAT = re.compile(
    r"(?i)(?:^|[,;:(] |\b(?:such|so|and|fact|have|clear|assumption|definition|REF|shown|known|proven|using"
    r"|noting|observing|recalling|considering|in mind|(?:REF|\d+) (?:states|says)|(?:to|can) check|impl\w+"
    r"|(?:see|note|notice|know|recall|mean|observe|get|follow|show|conclude|obtain|hold|use|ensure|give|yield"
    r"|find|deduce|guarantee|verify|remember|us)[sd]?(?: also)?(?: (?:by|from)(?: [\w.]+){1,3})?) )that $"
)
# In "restoring the bound $a < 1$ is harder", the noun names the statement and says nothing of its symbol.
_NAMES_STATEMENT = re.compile(
    r"(?i)\b(?:invariant|bound|(?:in)?equality|estimate|claim|statement|property|guarantee|conclusion) $"
)
_IS_SETTLED = re.compile(r"#\d+ (?:is|being) (?:\w+ )?(?:trivial|clear|obvious|immediate|easy|vacuous)")
_BRACKETED = re.compile(r"\([^()]*\)|(?:---|—)[^—-]*(?:---|—)")
_LIMITS_ASIDE = re.compile(
    r"(?i)\b(?:if|when\w*|cases?|setting|regime|correspond\w*|recover\w*|reduces|even"
    r"|for (?:the |an? )?[a-z]{4}|(?:on|in) (?:the|an?) [a-z]{4})"
)
_IS_BEST_AT = re.compile(r"\b(?:m..imi[sz]ed|optimi[sz]ed|m..imum is attained) (?:at|by) $")
_COUNTS_FROM = re.compile(r"#\d+ to #")
_BY_CHANCE = re.compile(
    r"\b(?:with (?:\w+ )?prob\w*|w\.?h\.?p|w\.p|in expectation|(?:on|under) (?:the|this|that"
    r"|an?) (?:\w+ )?event"
    r"|in case (?:\d|\(|[a-di]+\b)"
    r"|condition(?:ed|al|ally|ing) on|large enough|small enough|sufficiently|eventually|otherwise)\b",
    re.IGNORECASE,
)


def is_spoken_of(before: str) -> bool:
    """Whether the words lead to something that picks members out, as "the set of indices where" does."""
    return bool(_SPOKEN_OF.search(before))


class Roles:
    """The role at each offset of a sentence's words. `last` is that of a display which follows them."""

    def __init__(self, words: str, opening: Role = Role.ASSERTS) -> None:
        self._words = words
        self._offsets, self._roles = [0], [opening]
        self.conditions: list[tuple[int, int]] = []  # The spans of "if" and "when".
        self._existence = len(words)  # Where a "there is" starts.
        self._scan(opening)
        self._doubts = list(_doubts(words))
        # "A function is convex if ..." explains a word, and says nothing of any function.
        self.explains_word = bool(_IS_CALLED.match(words))
        self.has_aim = bool(_AIMS.search(words))
        self.is_by_chance = bool(_BY_CHANCE.search(words))

    def _scan(self, main: Role) -> None:
        words, clause, end, is_existence = self._words, None, 0, False
        is_phrase = False  # Whether the clause has no verb of its own, as after "for" or "choosing".
        for cue in _CUE.finditer(words):
            name = str(cue.lastgroup)
            if clause and end <= cue.start():
                self._mark(end, main)
                clause = None
            if name in _MAIN:
                main, clause = _MAIN[name], None
                is_existence = cue[0].lower().startswith("there ")
                self._existence = min(self._existence, cue.start()) if is_existence else self._existence
            elif name in _CLAUSES and not (clause is Role.RESTRICTS and name == "participle"):
                clause, end = _CLAUSES[name], _clause_end(words, cue.end())
                is_phrase = name == "participle" or cue[0].lower() == "for"
                if name == "restricts" and not is_phrase:
                    self.conditions.append((cue.end(), end))
            elif name == "specifies" and not clause and main not in _GIVEN and not is_existence:
                is_phrase = False
                is_opening = cue.start() == 0 and cue[0].lower() == "given"
                clause = Role.DEFINES if is_opening else Role.SPECIFIES
                end = _clause_end(words, cue.end(), is_list=not is_opening)
            elif name == "such":
                clause, is_phrase = None if is_existence and is_phrase else clause, False
            elif name == "verb":
                clause = None if is_phrase else clause
            elif name == "names" and not clause and main is Role.ASSERTS:
                main = Role.SPECIFIES
            elif name == "reports" and (clause in (None, Role.SPECIFIES) or (is_phrase and _is_verb(cue[0]))):
                is_new_clause = re.search(r", (?:we|one|it) (?:\w+ )?$", words[: cue.start()])
                is_let = main is Role.DEFINES and _LET_HOLD.search(words[: cue.end()])
                if not (main is Role.ASSUMES or is_let) or is_new_clause:
                    main = Role.ASSERTS
                clause = None
            self._mark(cue.end(), clause or main)
        if clause and end < len(words):
            self._mark(end, main)
        self._main, self._is_in_clause = main, bool(clause) and end >= len(words)

    def _mark(self, offset: int, role: Role) -> None:
        self._offsets.append(max(offset, self._offsets[-1]))
        self._roles.append(role)

    def at(self, offset: int) -> Role:
        if any(start <= offset < end for start, end in self._doubts):
            return Role.MENTIONS
        return self._roles[bisect_right(self._offsets, offset) - 1]

    def of_statement(self, offset: int, is_membership: bool, may_define: bool) -> Role:
        before = self._words[max(offset - 80, 0) : offset]
        is_counted = _COUNTS_FROM.match(self._words, offset)
        if may_define and _IS_BEST_AT.search(before) and self.at(offset) is not Role.MENTIONS:
            return Role.DEFINES
        if is_counted or _SPOKEN_OF.search(before) or _IS_SETTLED.match(self._words, offset):
            return Role.MENTIONS
        if _NAMES_STATEMENT.search(before) and _BEFORE_VERB.match(self._words, offset):
            return Role.MENTIONS
        # In "the error $e <= 1$." the sign is the verb of the sentence.
        phrase = _IN_NOUN_PHRASE.search(before)
        is_apposed = phrase and (phrase["any"] or is_membership or _BEFORE_WORD.match(self._words, offset))
        is_apposed = is_apposed or _BEFORE_VERB.match(self._words, offset)
        if is_apposed:
            return self.of_apposition(offset)
        is_led = (_SAYS_THAT if before.endswith(" that ") else _BEFORE_CLAIM).search(before)
        is_followed = _AFTER_CLAIM.match(self._words, offset) and not _IMPLIED.search(before)
        is_claim = may_define or (is_led and (is_followed or _INVOKED.search(before)))
        return Role.MENTIONS if self.at(offset) is Role.ASSERTS and not is_claim else self.at(offset)

    def of_apposition(self, offset: int) -> Role:
        """What is said to exist is part of the claim."""
        role = self.at(offset)
        return Role.SPECIFIES if role is Role.ASSERTS and offset < self._existence else role

    @property
    def last(self) -> Role:
        words = self._words.rstrip(": ")
        role = self.at(len(words))
        if _DISPLAY_SPOKEN_OF.search(words):
            return Role.MENTIONS
        if _ANNOUNCES_DEFINITION.search(words) and role is not Role.MENTIONS:
            return Role.SPECIFIES
        if _NAMES_UPDATE.search(words) and role in (Role.ASSERTS, Role.SPECIFIES, Role.MENTIONS):
            return Role.SPECIFIES
        if role is Role.MENTIONS or re.search(r"\b(and|that|as|by|be|satisf(y|ying)|where)$", words):
            return self._main if role is not Role.MENTIONS and self._is_over(words) else role
        # In "For $x$ in $K$" and in "Let $a = 1$," the cue is used up, and the display is the main clause.
        if self._is_in_clause and not re.search(r"(?i)\b(if|when(ever)?|provided|with|to|\w+ing)$", words):
            return self._main if self._main is not Role.DEFINES or not words.endswith(",") else Role.ASSERTS
        return Role.ASSERTS if re.search(r"(\S+\s+){2}\S+\s*,$", words) else role

    def _is_over(self, words: str) -> bool:
        """In "define it for each $x$ as", the last word belongs to the main clause again."""
        return self._is_in_clause and words.endswith((" as", " by", " be"))


def may_follow_claim(words: str) -> bool:
    """Whether a display is still a claim, if its sentence goes on with these words."""
    return not words[:1].islower() or bool(_AFTER_CLAIM.match(f"#0 {words}"))


def _is_verb(word: str) -> bool:
    return word.lower() not in ("by", "using", "so that", "fact")


def _clause_end(words: str, start: int, is_list: bool = False) -> int:
    for mark in _CLAUSE_END.finditer(words, start):
        is_subject = mark[0].isalpha() and mark.start() == start + 1  # As in "if we have".
        is_listed = _LISTED.match(words, mark.start()) or (is_list and words.startswith(", #", mark.start()))
        if not is_subject and not is_listed and words[mark.start() :] != ":":
            return mark.start()
    return len(words) + 1


def _doubts(words: str) -> Iterator[tuple[int, int]]:
    # An aside such as "(with m = 0 in the convex case)" is no hypothesis of its sentence.
    yield from (aside.span() for aside in _BRACKETED.finditer(words) if _LIMITS_ASIDE.search(aside[0]))
    cuts = sorted({0, *(cut.end() for cut in _SEGMENT.finditer(words))} - {len(words)} | {0})
    is_aim, has_alternatives = False, bool(_ALTERNATIVES.search(words))
    for number, (start, end) in enumerate(zip(cuts, [*cuts[1:], len(words) + 1], strict=True)):
        segment = words[start:end]
        is_apart = _STANDS_APART.match(segment)
        aim = _AIMS.search(segment)
        is_denied = _DENIES.search(segment) or _ALTERNATIVES.search(segment)
        if is_denied or ((is_aim or has_alternatives) and not is_apart) or (aim and not is_apart):
            yield start, end
        elif aim:
            yield start + aim.start(), end
        if number and (aim or is_denied) and re.match(r"\W*(which|but|as|a contra)", segment):
            yield cuts[number - 1], start  # As in "..., which is what we want".
        is_aim = is_aim or bool(aim)
