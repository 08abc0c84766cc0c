"""The kinds of node that a formula is made of, and what each holds."""

from typing import Literal

Kind = Literal[
    # Symbols
    "number",  # text: the digits
    "name",  # text: a letter with its font, accents, labels and primes, as in p_hat or epsilon_gen
    "constant",  # text: e or pi
    "infinity",  # only as a limit or as the end of an interval; the lower one is negated
    "indexed",  # args: a name, then its indices; text: the place of each, see symbols.py
    "defined",  # text: an abbreviation; args: what it stands for
    "reference",  # text: a catalogue name; args: its substitutions, as defined nodes
    # Arithmetic, of numbers, vectors and matrices alike. Factors keep their order.
    "add",
    "negate",
    "multiply",  # note: "dot" if a \cdot parts two factors that may be vectors
    "divide",
    "power",  # A^{-1} is a power too, and so is w^T unless the scope shows w to be a vector or a matrix
    "call",  # text: a function of numbers, from names.FUNCTIONS
    # Structure
    "apply",  # args: a function (a name, an indexed one, or an operator such as prime), then its arguments
    "operator",  # text: a key of OPERATORS, which gives the args
    "bind",  # text: one of BINDERS; args: the body, a tuple of the bound letters, then the domain's clauses
    "given",  # args: a quantity or an event, then what it is conditioned on; the body of E, Pr, Var or Cov
    "cases",  # args: value, condition, value, condition, ...; a last value by itself holds otherwise
    "tuple",  # (x, y); also the row of a matrix
    "matrix",  # args: its rows, as tuples
    "set",  # text: a key of SETS, which gives the args
    "unread",  # text: LaTeX with #0, #1, ... for the args, which are all the letters that it may depend on
    # The clauses of a domain, beside ordinary statements such as j != i
    "range",  # args: a letter, first, last. Whole numbers, both ends included; for an integral, its limits
    "draw",  # args: a letter or a tuple, then its distribution, such as D, power(D, n) or a law
    "under",  # args: the bare subscript of E or Pr, which binds nothing: a variable, a law, or a round
    "at",  # args: a letter, then the point of a limit or a derivative; text: "+" or "-" for one side
    # Statements. Inside Pr or an indicator, an event is a statement, a symbol or an operation on sets.
    "relation",  # text: < <= > >= = != or one of ORDERINGS; args: both sides
    "in",  # args: the element, then the options
    "integer",  # args: what is said to be an integer
    "member",  # args: an element or a tuple, then a set. Outside a domain, intervals come as relations.
    "and",
    "or",
    "not",
    "implies",  # args: premise, conclusion
    "iff",
    "declare",  # text: a key of PROPERTIES; args: the subject, then the parameters listed there
    "provided",  # args: a formula, then the conditions beside it. Under an unread one, it cannot be refuted.
    "remarked",  # args: a formula, then unread remarks. It is neither proved nor refuted, and is no fact.
]

EXTREMES = ("sup", "inf", "max", "min", "argmax", "argmin")

# A letter is bound in the body and in the clauses, but not in the ends of its own range: see Node.names.
# A binder with no clause, as in \sum_t a_t or \max_x u(x), has the domain that the scope gives its letter.
# An infinite series is a sum whose range ends at infinity. x_1 + \dots + x_n is a sum over a fresh letter.
# "REL with probability at least p" is read as Pr[REL] >= p, and "a <= b in expectation" as E[a] <= E[b].
BINDERS = (
    *("sum", "product", "integral"),
    *EXTREMES,
    *("limit", "limsup", "liminf"),
    *("derivative", "gradient"),  # d/dx f is taken "at" the free letter x; a second derivative is nested
    *("expectation", "probability", "variance"),  # with no letter and no clause, over all that is random
    *("union", "intersection", "set"),  # the set of the body's values, as in {x : x > 0}
    "tuple",  # (z_1, \dots, z_n), over a range
    *("forall", "exists"),  # "a_t >= 0 for all t in [T]"; the body may be a declaration
)
OPERATORS = {
    "norm": "a vector or a matrix, then any subscript: a number, infinity, a symbol, or a name in NORMS",
    "inner": "two vectors, then any subscript",
    "transpose": "a vector or a matrix",
    "trace": "a matrix",
    "det": "a matrix",
    "prime": "a function; f'(x) applies it. A primed letter that also stands alone is the name f_prime.",
    "gradient": "a function",
    "hessian": "a function",
    "projection": "a set, then a vector",
    "indicator": "an event",
    "covariance": "two quantities; a condition stands on the second",
    "KL": "two distributions",
    "TV": "two distributions",
    "cardinality": "a set. Bars around a plain letter are abs, whatever the letter is declared to be.",
    "union": "sets or events",
    "intersection": "sets or events",
    "difference": "two sets or events",
    "complement": "a set or an event",
    "normal": "the mean and the variance",
    "bernoulli": "p",
    "binomial": "n and p",
    "uniform": "both ends, or a set",
    "exponential": "the rate",
    "poisson": "the mean",
}
# The subscripts of a norm that are no variables. They are constant nodes with these texts.
NORMS = ("frobenius", "operator", "dual")
SETS = {
    **dict.fromkeys(["[]", "[)", "(]", "()"], "the ends of an interval"),
    "range": "first and last of the whole numbers, as in [n] or {0, ..., n}",
    "list": "its members",
    **dict.fromkeys(["reals", "integers", "naturals"], "none"),
    "power": "a set, then its dimensions: one in R^d or [0, 1]^d, two in R^{m x n}",
    "product": "the factors of a Cartesian product",
}
# Relations that are not between the values of two numbers. Approx stands for every vague one.
ORDERINGS = (
    *("preceq", "prec", "succeq", "succ"),
    *("subseteq", "supseteq"),
    *("lesssim", "gtrsim", "asymp"),  # a <= C b for some C > 0, signs included
    *("to", "approx"),
)
# One declaration for each subject and each adjective. An indexed subject such as X_i stands for its whole
# family, unless a "forall" around it says more. Only the last three have a tuple for their subject.
# "n is an integer" is an integer node, "X ~ N(0, 1)" a draw, and "u in R^d" or "h in H" a member.
PROPERTIES = {
    **dict.fromkeys(["number", "constant", "sequence", "random", "event", "rademacher"], ""),
    **dict.fromkeys(["vector", "probability vector", "matrix", "symmetric"], ""),
    **dict.fromkeys(["positive semidefinite", "positive definite"], ""),
    **dict.fromkeys(["set", "finite", "closed", "convex set", "set of functions", "possibly empty"], ""),
    **dict.fromkeys(["function", "distribution", "filtration", "sigma-algebra"], ""),
    **dict.fromkeys(
        ["convex", "concave", "nondecreasing", "nonincreasing"], "the set where it is so, if any"
    ),
    **dict.fromkeys(["differentiable", "twice differentiable", "continuous"], "the set, if any"),
    **dict.fromkeys(["lipschitz", "smooth", "strongly convex"], "the constant, then the set, if any"),
    "sub-gaussian": "sigma",
    "measurable": "the sigma-algebra",
    "independent of": "a variable or a sigma-algebra",
    "density": "the density, then the distribution that it is with respect to",
    "subgradient": "the function, then the point",
    "norm": "",  # the subject is a norm of the constant "dot"
    "dual norm": "",
    **dict.fromkeys(["independent", "iid", "same law"], ""),
}
WITH_CONSTANT = ("lipschitz", "smooth", "strongly convex")  # Each is so in the norm of its scope.
PROPERTIES_OF_FUNCTIONS = (
    *("function", "convex", "concave", "nondecreasing", "nonincreasing", "lipschitz", "smooth"),
    *("strongly convex", "differentiable", "twice differentiable", "continuous"),
)
Note = Literal[
    "",
    "dot",  # a product written with \cdot
    "star",  # a product written with *, which may be a convolution
    "negated",  # the a > b of "a is not at most b", which says less of vectors
    "or proper",  # a \subset, which some authors keep for a proper subset
    "unordered",  # cases in LaTeX with no "otherwise", which do not say which counts where two apply
    "listed",  # conditions that no word introduces
    "ranged",  # conditions after "for"
    "where",  # conditions after "where"
    "definition",  # a relation written :=, or an equation after "where"
    "cardinality",  # a name such as card_I, read from its bars
    "or zero",  # N, R_+, or the relation >= 0 that comes from either: authors differ on whether they hold 0
    "surely",  # the unread words "almost surely"
    "reason",  # unread words such as "since x > 0", which take nothing from a statement that is trusted
    "capital",  # the constant e, typed as E
    "refused",  # an unread node in the place of what was refused; its reason says why
    "ambiguous",  # an unread term of a survey, which `check` refuses; its reason says why
    "on brackets",  # the power in E[X - mu]^2, which some authors mean to be inside the mean
    "pair",  # a binder over i != j or i < j, until it is settled whether it binds both
    "dots",  # a binder that was read from dots, and starts at a letter
    "reaching",  # a binder that was taken to reach past its first term
]
