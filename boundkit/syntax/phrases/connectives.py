"""The words that join statements and that introduce their qualifiers, as patterns for a cursor."""

from boundkit.syntax import tree
from boundkit.syntax.phrases.pieces import NEW_LINE
from boundkit.syntax.phrases.qualifiers import Role

INFERENCE = r"\b(?:so(?: that)?|hence|thus|therefore)"
SEPARATOR = f"[,;{NEW_LINE}]|and(?: also)?|as well as|while|{INFERENCE}"
OPENING = (
    "(?:now )?(?:let|suppose|assume|recall|note|observe)(?: that)?|we (?:have|get|obtain)(?: that)?|"
    "it (?:holds|follows) that|then|moreover|furthermore|also|ie|that is"
)
SUPPOSE = "(?:let|suppose|assume)(?: that)?(?= .* then )"
THEN = ":|then|we have(?: that)?|it holds that"
SUCH_THAT = "such that|st|with|satisfying"
VALID = "(?:(?:which )?holds?|valid|simultaneously|uniformly) "
ROLES = {
    f"(?:{VALID})?for (?:all|any|every|each)": Role.FOR_ALL,
    "for some|there (?:exists?|is|are)": Role.FOR_SOME,
    f"(?:{VALID})?for": Role.FOR,
    f"(?:{VALID})?(?:if|when|whenever|provided(?: that)?|as (?:long|soon) as|assuming(?: that)?)": Role.IF,
    "given(?: that)?": Role.IF,
    "where|with|such that|st|subject to": Role.WHERE,
}
PROBABILITY = "(?:holds )?(?:with (?:a )?probability(?: of)?|with prob|wp)"
DRAWN = "(?:, )?over (?:(?:the|an?) )?(?:random |iid )?(?:(?:draw|choice) of )?(?:(?:the|an?) )?(?:sample )?#"
LEVELS = {
    "at least|no less than|not less than": ">=",
    "at most|no more than": "<=",
    "(?:greater|more|larger) than|exceeding": ">",
    "(?:less|smaller) than": "<",
    "": ">=",
}
LARGE = "(?:sufficiently (?:large|small)|(?:large|small)(?: enough)?)"
SURELY = "almost surely|as(?= [,;]| ?$)|with probability one"
# Each of these only narrows what is claimed, so that a proof without it is a proof with it.
PROVISO = "|".join(
    [
        f"for (?:all |any |every )?(?:{LARGE} #|# {LARGE})",
        f"(?:if|when|provided(?: that)?) # is {LARGE}",
        "(?:with high probability|whp|eventually|almost everywhere|ae|as #)",
        SURELY,
        "(?:on|under|conditioned on|conditionally on)(?: the)?(?: (?:good |same )?(?:event|set))? #",
        "under (?:the )?(?:assumptions?|conditions?|hypothes[ie]s)(?: (?:#|[a-z]?[0-9]+|[a-z]|see [^ ]+))*",
    ]
)
# Beside "with probability" or "in expectation", these make it a conditional one.
CONDITIONING = "given|on|conditioned|conditionally|conditional"
AVERAGING = (Role.LIKELY, Role.IN_MEAN)
CONNECTIVES: dict[str, tree.Kind] = {"implies|only if": "implies", "iff|if and only if": "iff"}
CONNECTIVE = "|".join(CONNECTIVES)
