"""The commands and characters that the reader knows, each under one of its spellings."""

from boundkit.syntax import names


def words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


def _commands(listed: str) -> frozenset[str]:
    return frozenset("\\" + name for name in words(listed))


def _spellings(table: dict[str, str]) -> dict[str, str]:
    return {other: usual for usual, others in table.items() for other in others.split()}


SYNONYMS = _spellings(
    {
        r"\le": r"\leq \leqslant \leqq ≤ ⩽ ≦",
        r"\ge": r"\geq \geqslant \geqq ≥ ⩾ ≧",
        r"\ne": r"\neq ≠",
        "<": r"\lt \lneq \ngeq",
        ">": r"\gt \gneq \nleq",
        "=": r"\equiv",
        ":=": r"\coloneqq \coloneq \triangleq \doteq ≔ ≜",
        "=:": r"\eqqcolon",
        ":": r"\colon \vcentcolon",
        "-": "− –",
        "'": "′ ’",
        "/": r"\slash \div ÷ ∕",
        "*": r"\ast ∗",
        "[": r"\lbrack",
        "]": r"\rbrack",
        "(": r"\lparen",
        ")": r"\rparen",
        "|": r"\vert ∣",
        r"\|": r"\Vert \parallel ‖ ∥",
        r"\{": r"\lbrace",
        r"\}": r"\rbrace",
        r"\\": r"\cr \newline",
        r"\cdot": r"\cdotp · ⋅",
        r"\times": "×",
        r"\in": "∈",
        r"\infty": "∞",
        r"\pm": "±",
        r"\sqrt": "√",
        r"\sum": "∑",
        r"\prod": "∏",
        r"\forall": "∀",
        r"\ell": "ℓ",
        r"\lesssim": "≲",
        r"\lfloor": "⌊",
        r"\rfloor": "⌋",
        r"\lceil": "⌈",
        r"\rceil": "⌉",
        r"\langle": "⟨",
        r"\rangle": "⟩",
        r"\to": r"\rightarrow \longrightarrow \downarrow \uparrow \searrow \nearrow →",
        r"\Leftarrow": r"\impliedby \Longleftarrow",
        r"\subseteq": r"\subset ⊆ ⊂",
        r"\supseteq": r"\supset ⊇",
        r"\preceq": r"\preccurlyeq ⪯",
        r"\succeq": r"\succcurlyeq ⪰",
        r"\setminus": r"\backslash \smallsetminus",
        r"\mapsto": r"\longmapsto",
        r"\neg": r"\lnot ¬",
        r"\cup": "∪",
        r"\cap": "∩",
        r"\nabla": "∇",
        r"\partial": "∂",
        r"\int": "∫",
        r"\exists": "∃",
        r"\sim": "∼",
        r"\gtrsim": "≳",
        r"\Rightarrow": r"\implies \Longrightarrow ⇒",
        r"\Leftrightarrow": r"\iff \Longleftrightarrow ⇔",
        r"\dots": r"\ldots \cdots \dotsc \dotsb \dotsm \dotso \hdots \vdots … ⋯",
        r"\wedge": "∧",
        r"\vee": "∨",
        r"\top": r"\intercal ⊤",
        r"\sharp": r"\#",
        r"\dagger": r"\dag",
        r"\perp": r"\bot ⊥",
        r"\emptyset": r"\varnothing",
        r"\frac": r"\dfrac \tfrac \cfrac \mfrac \nicefrac \sfrac",
        r"\binom": r"\dbinom \tbinom",
        r"\hat": r"\widehat \Hat",
        r"\check": r"\widecheck \Check",
        r"\leftarrow": r"\longleftarrow",
        r"\vec": r"\Vec \overrightarrow",
        r"\operatorname": r"\operatornamewithlimits",
        r"\tilde": r"\widetilde \Tilde",
        r"\bar": r"\overline \Bar \widebar",
        r"\mathbf": r"\boldsymbol \bm \pmb \mathbold",
        r"\mathbb": r"\mathbbm \mathds \Bbb",
        r"\mathrm": r"\mathit \mathtt \mathup \mathnormal",
        r"\text": r"\textmd \textsl \textrm \textnormal \textit \textsf \textsc "
        r"\texttt \textup \emph \mbox \hbox",
    }
)
# What these signs say beyond their usual spelling, such as the side from which an arrow comes.
SHADES = _spellings(
    {
        "+": r"\downarrow \searrow",
        "-": r"\uparrow \nearrow",
        "negated": r"\nleq \ngeq",
        "or proper": r"\subset ⊂ \supset",
    }
)
VARIANTS = {rf"\var{name}": name for name in names.VARIANT_LETTERS}
LETTERS = {f"\\{name}": name for name in names.GREEK} | VARIANTS

ACCENTS = {f"\\{name}": name for name in names.ACCENTS}
FONTS = {
    r"\mathcal": "cal",
    r"\mathscr": "cal",
    r"\mathfrak": "frak",
    r"\mathbb": "bb",
    r"\mathbf": "bold",
    r"\mathsf": "sf",
    r"\mathrm": "",
    r"\operatorname": "",
}
FONT_SWITCHES = _spellings(
    {r"\mathrm": r"\rm \it \tt", r"\mathcal": r"\cal", r"\mathbf": r"\bf", r"\mathsf": r"\sf"}
)
ARITY = {r"\frac": 2, r"\binom": 2, **dict.fromkeys([*ACCENTS, *FONTS], 1)}

# These commands are made by cleaning: words outside $ signs, and the bodies of environments.
WORDS, MATRIX, CASES = r"\words@", r"\matrix@", r"\cases@"
ARITY |= {MATRIX: 1, CASES: 1}
BROKEN = r"\broken@"  # In a survey it stands for what was refused, and its words say why.
EVALUATED = r"\vert"  # The bar of f|_{x=0}. As a synonym, the command itself is never left in a formula.

EXPECTATION, PROBABILITY, INDICATOR = r"\mathbb{E}", r"\Pr", r"\mathbf{1}"
RELATIONS = {r"\le": "<=", r"\ge": ">=", r"\ne": "!=", "<": "<", ">": ">", "=": "=", ":=": "=", "=:": "="}
ORDER_RELATIONS = _commands("lesssim gtrsim asymp")
VAGUE_RELATIONS = _commands("approx sim simeq cong ll gg propto lessapprox gtrapprox")
IMPLICATIONS = _commands("Rightarrow Leftarrow Leftrightarrow")
ALL_RELATIONS = frozenset([*RELATIONS, *ORDER_RELATIONS, *VAGUE_RELATIONS, *IMPLICATIONS]) | _commands(
    "in notin subseteq supseteq to mapsto leftarrow gets prec preceq succ succeq"
)
SIGNS = frozenset("+-")
CONDITIONAL = ("|", r"\mid")
TIMES = frozenset([r"\cdot", r"\times", "*"])
LATTICE = {r"\vee": "max", r"\wedge": "min", r"\lor": "max", r"\land": "min"}
OPERATIONS = frozenset([*SIGNS, *TIMES, *LATTICE, "/", r"\pm", r"\mp"])

ELEMENTARY = _commands("log ln lg exp sin cos tan sinh cosh tanh coth arctan")
EXTREMES = _commands("min max inf sup")
# With a subscript these words are operators, of which only the reach is known.
OTHER_OPERATORS = {
    word: rf"\operatorname{{{word}}}" for word in words("esssup essinf avg Avg average median Median")
}
# What these act on runs to the end of the term.
LARGE_OPERATORS = (
    EXTREMES
    | _commands("sum prod lim liminf limsup arg argmin argmax bigcup bigcap")
    | {EXPECTATION, *OTHER_OPERATORS.values()}
)
OTHER_FUNCTIONS = _commands("arcsin arccos cot sec csc det dim deg gcd")

FENCES = {
    "(": ")",
    "[": "]",
    r"\{": r"\}",
    **{rf"\l{name}": rf"\r{name}" for name in ("floor", "ceil", "angle", "vert", "Vert")},
}
VECTOR_FENCES = (r"\lVert \rVert", r"\langle \rangle")
# These mean nothing to the prover, but may stand in an opaque term.
OTHER_SYMBOLS = frozenset([*",;:.!|'@", r"\|", r"\%"]) | _commands(
    "mid dots infty forall exists neg cup cap setminus circ otimes oplus odot nabla partial "
    "top perp dagger star prime emptyset int sharp "
    "bmod triangle bullet iint complement ddots vert angle heartsuit diamondsuit clubsuit spadesuit"
)
SYMBOLS = frozenset(
    [*ALL_RELATIONS, *OPERATIONS, *ELEMENTARY, *LARGE_OPERATORS, *OTHER_FUNCTIONS, *OTHER_SYMBOLS]
) | {PROBABILITY, INDICATOR}

SIZES = frozenset(
    f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")
) | _commands("left right middle mleft mright")
# With their widths in mu, of which a quad has 18.
THIN_SPACES = {
    **dict.fromkeys(_commands("! negthinspace"), -3),
    **dict.fromkeys(_commands(", thinspace"), 3),
    **dict.fromkeys(_commands(": > medspace"), 4),
    **dict.fromkeys(_commands("; thickspace"), 5),
    **dict.fromkeys(["~", "\\ ", "\\\n", "\\\t", "\\\xa0", r"\space"], 6),
    **dict.fromkeys(_commands("enspace enskip"), 9),
}
WIDE_SPACES = _commands("quad qquad hfill")
UNSEEN = frozenset("$") | _commands(
    "[ ] ( ) / displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits nonumber notag qedhere "
    "qed square blacksquare Box allowbreak nobreak relax protect xspace strut mathstrut small footnotesize "
    "scriptsize tiny normalsize large Large bgroup egroup aftergroup delimsize IEEEnonumber IEEEyesnumber "
    "allowdisplaybreaks footnotemark centering noindent hline vrule sc huge Huge normalfont "
    "popQED"
)
SHAPES = _commands("upshape itshape slshape scshape mdseries rmfamily")
UNSEEN |= SHAPES
UNSEEN_WITH_ARGUMENT = _commands("label phantom vphantom hphantom vspace color textcolor index pushQED")
REFERENCES = _commands("ref eqref cref Cref autoref pageref")
CITATIONS = _commands("cite citep citet")
STACKS = _commands("stackrel overset underset")
FRAMES = _commands("boxed cancel bcancel xcancel")
# The argument stands as if the command and its braces were not there.
TRANSPARENT = FRAMES | _commands(
    "ensuremath mathop mathrel mathbin mathord mathopen mathclose mathinner smash lefteqn shoveleft "
    "shoveright mathclap mathllap mathrlap smashoperator substack ensurestackMath"
)
DISPLAYS = words("equation align gather multline eqnarray flalign alignat displaymath dmath IEEEeqnarray")
INNER_LAYOUTS = words("aligned alignedat gathered split multlined subequations array math")
