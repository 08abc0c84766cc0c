"""Other tools on the same claims. Each function gives "proved", "refuted" or "unknown".

The encodings favour the peers: every term is taken to be defined, and the SMT solvers get the same
facts about functions that boundkit's kernel has, with the laws of exp, log and powers.
A solver's model counts as a refutation only if it
is a real counterexample.
"""

from fractions import Fraction
from itertools import combinations_with_replacement, permutations

import cvc5
import sympy
import z3

from boundkit.certified.point import Point
from boundkit.elaborate.problem import Problem
from boundkit.kernel.facts import FACTS, Instance, read_statement
from boundkit.logic import props, terms
from boundkit.logic.signs import Signs
from boundkit.numeric.digits import to_digits
from boundkit.syntax.to_sympy import to_sympy

FAMILIES = {"pow": "power", "logfact": "factorial"}


def number(value):
    value = Fraction(str(value))
    size = f"(/ {abs(value.numerator)}.0 {value.denominator}.0)"
    return f"(- {size})" if value < 0 else size


class Script:
    """SMT-LIB text. A function that the solver lacks becomes an unknown."""

    def __init__(self, native, integers):
        self.native, self.integers = native, integers
        self.names, self.lines = {}, []

    def formula(self, prop):
        if isinstance(prop, props.Junction):
            unit = "true" if prop.op == "and" else "false"
            return f"({prop.op} {unit} {' '.join(map(self.formula, prop.parts))})"
        if prop.op == "integer":
            return "true" if prop.term.name in self.integers else f"(is_int {self.term(prop.term)})"
        return f"({prop.op.replace('!=', 'distinct')} {self.term(prop.term)} 0.0)"

    def term(self, term):
        args = [self.term(arg) for arg in term.args]
        base, exponent = terms.split_exponent(term)
        if term.op == "num":
            return number(term.value)
        if term.op in ("add", "mul"):
            return f"({'+' if term.op == 'add' else '*'} {' '.join(args)})"
        if term.op in self.native:
            return f"({self.native[term.op]} {args[0]})" if args else self.native[term.op]
        if base is not term and exponent.q == 1 and abs(exponent) < 50:
            product = f"(* 1.0 {' '.join([args[0]] * abs(int(exponent)))})"
            return product if exponent > 0 else f"(/ 1.0 {product})"
        if term not in self.names:
            is_whole = term.name in self.integers or term.op == "floor"
            name = f"v_{term.name}" if term.name else f"f{len(self.names)}"
            self.names[term] = f"(to_real {name})" if is_whole else name
            self.lines.append(f"(declare-const {name} {'Int' if is_whole else 'Real'})")
            self.lines += [f"(assert {meaning})" for meaning in self.meaning(term, args)]
        return self.names[term]

    def meaning(self, term, args):
        name, (base, exponent) = self.names[term], terms.split_exponent(term)
        if term.op in ("abs", "max"):
            options = args if term.op == "max" else [args[0], f"(- {args[0]})"]
            yield f"(or {' '.join(f'(= {name} {option})' for option in options)})"
            yield from (f"(>= {name} {option})" for option in options)
        elif base is not term and exponent.q < 10:
            root = f"(* {' '.join([name] * int(exponent.q))})"
            yield f"(and (>= {name} 0.0) (= {root} {self.term(base ** int(exponent.p))}))"
        elif term.op == "log" and "exp" in self.native:
            yield f"(= (exp {name}) {args[0]})"
        elif term.op == "exp":
            yield f"(> {name} 0.0)"
        if not term.variables and abs(Point().value(term)) < 10**9:
            near = Fraction(str(to_digits(term, 10))) if term.op != "floor" else None
            if near:
                yield f"(< {number(near - abs(near) / 10**8)} {name} {number(near + abs(near) / 10**8)})"


def laws(statements):
    """That each function equals its expansion by the laws of exp, log and powers."""
    signs = Signs(statements[:-1])
    parts = [part for part in props.subterms_of(statements) if part.op in ("pow", "log", "binomial")]
    found = [props.eq(part, signs.normal.rewrite(part)) for part in parts]
    exponents = [part.args[0] for part in props.subterms_of([*statements, *found]) if part.op == "exp"]
    pairs = combinations_with_replacement(exponents, 2)
    return found, [(a, b) for a, b in pairs if a + b in (*exponents, terms.ZERO)]


def facts(statements):
    parts = props.subterms_of(statements)
    functions = [p for p in parts if p.args and (p.op != "pow" or p.args[1].op != "num")]
    for name, text in FACTS.items():
        own = [f for f in functions if FAMILIES.get(f.op, f.op) == name.partition(".")[0]]
        if name.endswith("_exp"):
            instances = [Instance(name, (*f.args, *g.args)) for f in own for g in functions if g.op == "exp"]
        elif name.endswith(("increasing", "decreasing", "equal", "convex", "concave")):
            instances = [Instance(name, (*f.args, *g.args)) for f, g in permutations(own, 2)]
        else:
            variables = props.variables_of(read_statement(text).conclusion)
            instances = [Instance(name, f.args) for f in own if len(f.args) == len(variables)]
        for instance in instances if not text.endswith("integers") else ():
            values = dict(zip("xy", instance.arguments, strict=False))
            defined = (props.instantiate(p, values) for p in read_statement(text).conditions)
            yield props.implies(props.all_of(*defined), instance.statement)


def encode(problem, native, with_facts=True):
    integers = {p.term.name for p in problem.hypotheses if p.op == "integer"}
    script = Script(native, integers)
    known = [*problem.hypotheses, *(condition.requirement for condition in problem.conditions)]
    expansions, products = laws([*known, problem.conclusion])
    statements = [*known, *expansions, props.negation(problem.conclusion)]
    statements += list(facts(statements)) if with_facts else []
    assertions = [f"(assert {script.formula(prop)})" for prop in statements]
    for a, b in products:
        left, right, both = (script.term(terms.exp(exponent)) for exponent in (a, b, a + b))
        assertions.append(f"(assert (= (* {left} {right}) {both}))")
    return "\n".join([*script.lines, *assertions])


def refutes(problem, model):
    values = {name: Fraction(model.get(f"v_{name}", 1)) for name in problem.names}
    point = Point({name: terms.num(*value.as_integer_ratio()) for name, value in values.items()})
    return "refuted" if problem.fault_at(point) else "unknown"


def with_z3(claim, given, seconds):
    problem, solver = Problem(claim, given), z3.Solver()
    solver.set("timeout", int(1000 * seconds))
    solver.from_string(encode(problem, {}))
    if (answer := solver.check()) != z3.sat:
        return "proved" if answer == z3.unsat else "unknown"
    values = {str(name): solver.model()[name] for name in solver.model() if str(name).startswith("v_")}
    return refutes(
        problem, {k: (v.approx(30) if z3.is_algebraic_value(v) else v).as_string() for k, v in values.items()}
    )


def with_cvc5(claim, given, seconds):
    """It has exp, sin and cos of its own, so it tries first without the facts."""
    answers = (cvc5_once(Problem(claim, given), with_facts, seconds / 2) for with_facts in (False, True))
    return next((answer for answer in answers if answer != "unknown"), "unknown")


def cvc5_once(problem, with_facts, seconds):
    manager = cvc5.TermManager()
    solver = cvc5.Solver(manager)
    solver.setOption("tlimit-per", str(int(1000 * seconds)))
    solver.setOption("produce-models", "true")
    solver.setLogic("QF_NIRAT")
    parser = cvc5.InputParser(solver)
    native = {"exp": "exp", "sin": "sin", "cos": "cos", "atan": "arctan", "pi": "real.pi"}
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, encode(problem, native, with_facts), "claim")
    while not (command := parser.nextCommand()).isNull():
        command.invoke(solver, parser.getSymbolManager())
    if not (answer := solver.checkSat()).isSat():
        return "proved" if answer.isUnsat() else "unknown"
    values = {str(name): solver.getValue(name) for name in parser.getSymbolManager().getDeclaredTerms()}
    return refutes(
        problem, {name: value.getRealValue() for name, value in values.items() if value.isRealValue()}
    )


def with_sympy(claim, given, seconds):
    """Assumptions and simplification, and for one variable the solution set."""
    signs = assumptions(Problem(claim, given))
    symbols = {
        sympy.Symbol(name): sympy.Symbol(name, real=True, **assumed) for name, assumed in signs.items()
    }
    relations = [link for link in given if link.kind == "relation"]
    statement, *hypotheses = (to_sympy(node).xreplace(symbols) for node in (claim, *relations))
    attempts = [
        lambda: sympy.simplify(statement) == sympy.true,
        lambda: statement.rel_op != "==" and sympy.factor(statement.gts - statement.lts).is_positive,
        lambda: (
            statement.rel_op in ("<=", ">=") and sympy.factor(statement.gts - statement.lts).is_nonnegative
        ),
        lambda: sympy.ask(statement, sympy.And(*hypotheses)),
        lambda: (
            len(symbols) == 1
            and sympy.reduce_inequalities([*hypotheses, ~statement], *symbols.values()) == sympy.false
        ),
    ]
    for attempt in attempts:
        try:
            if attempt():
                return "proved"
        except Exception:  # SymPy declines with many kinds of error.
            continue
    return "refuted" if sympy.simplify(statement) == sympy.false else "unknown"


def assumptions(problem):
    known = Signs(problem.hypotheses)
    names = {frozenset({1}): "positive", frozenset({0, 1}): "nonnegative", frozenset({-1}): "negative"}
    variables = {name: terms.var(name) for name in problem.names}
    return {
        name: {key: True for key in (names.get(known.of(x)), known.is_integer(x) and "integer") if key}
        for name, x in variables.items()
    }
