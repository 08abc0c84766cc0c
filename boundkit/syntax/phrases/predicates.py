"""How each declaration is printed. #0 and #1 stand for its parameters."""

PREDICATES = {
    **{
        name: f"is a {name}" for name in ("number", "constant", "sequence", "vector", "matrix", "set", "norm")
    },
    **{name: f"is a {name}" for name in ("function", "distribution", "filtration", "sigma-algebra")},
    **{name: f"is a {name}" for name in ("probability vector", "convex set", "set of functions")},
    "event": "is an event",
    "closed": "is a closed set",
    "rademacher": "is Rademacher",
    "lipschitz": "is #0-Lipschitz",
    "smooth": "is #0-smooth",
    "strongly convex": "is #0-strongly convex",
    "sub-gaussian": "is #0-sub-Gaussian",
    "measurable": "is #0-measurable",
    "independent of": "is independent of #0",
    "density": "has density #0 with respect to #1",
    "subgradient": "is a subgradient of #0 at #1",
    "dual norm": "is its dual",
    "independent": "are independent",
    "iid": "are i.i.d.",
    "same law": "have the same law",
}
