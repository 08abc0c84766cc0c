"""Terms and statements as formulas for people to read."""

from fractions import Fraction

from boundkit.logic import terms
from boundkit.logic.props import FALSE, TRUE, Junction, Prop, Rel
from boundkit.logic.terms import Term
from boundkit.messages import Message, joined
from boundkit.syntax import tree
from boundkit.syntax.tree import Node


def _is_negative(term: Term) -> bool:
    return bool(terms.split_coefficient(term)[0] < 0)


def term_tree(term: Term) -> Node:
    match term.op, term.args:
        case "var", _:
            return tree.name(term.name.replace("i#", "#").replace("#", "i_"))
        case "pi", _:
            return Node("constant", text="pi")
        case "add", args:
            return Node("add", tuple(map(term_tree, sorted(args, key=_is_negative))))
        case "pow", (base, exponent) if exponent is terms.HALF:
            return tree.call("sqrt", term_tree(base))
        case "pow", (base, exponent) if not (exponent.op == "num" and exponent.value < 0):
            return Node("power", (term_tree(base), term_tree(exponent)))
        case "num" | "mul" | "pow", _:
            return _product(term)
        case "exp", (exponent,) if exponent is terms.ONE:
            return Node("constant", text="e")
        case "exp", (exponent,) if exponent.op == "logfact":
            return tree.call("factorial", term_tree(exponent.args[0]))
        case "logfact", (argument,):
            return tree.call("log", tree.call("factorial", term_tree(argument)))
        case "lambert" | "lambert_low", (argument,):
            return tree.call("lambertw", term_tree(argument), *[tree.number(-1)] * (term.op != "lambert"))
        case "sum" | "product" as kind, args:
            body, first, last = map(term_tree, args)
            return tree.summation(body, term_tree(terms.var(term.name)).text, first, last, kind)
    return tree.call(term.op, *map(term_tree, term.args))


def _product(term: Term) -> Node:
    coefficient, rest = terms.split_coefficient(term)
    size = abs(Fraction(int(coefficient.p), int(coefficient.q)))
    above = [tree.number(size.numerator)] * (size.numerator != 1)
    below = [tree.number(size.denominator)] * (size.denominator != 1)
    negative = bool(coefficient < 0)
    for factor in () if rest is terms.ONE else terms.factors(rest):
        base, exponent = terms.split_exponent(factor)
        if exponent == -1 and base.op in ("max", "floor") and (opposite := term_tree(-base)).kind != "negate":
            below.append(opposite)
            negative = not negative
        elif exponent < 0:
            below.append(term_tree(base ** (-exponent)))
        elif factor.op == "max" and all(map(terms.leads_negative, factor.args)):
            above.append(tree.call("min", *(term_tree(-arg) for arg in factor.args)))
            negative = not negative
        elif factor.op == "floor" and all(map(_is_negative, terms.summands(factor.args[0]))):
            above.append(tree.call("ceil", term_tree(-factor.args[0])))
            negative = not negative
        else:
            above.append(term_tree(factor))
    return tree.quotient(above, below, negative)


def relation_tree(relation: Rel) -> Node:
    """The relation with each summand on the side where it is positive, and variables on the left."""
    if relation.op == "integer":
        return Node("integer", (term_tree(relation.term),))
    right = -terms.add(*filter(_is_negative, terms.summands(relation.term)))
    left, sign = relation.term + right, str(relation.op)
    if right.variables and not left.variables:
        if left is terms.ZERO or right.op != "add":
            left, right, sign = right, left, sign.replace(">", "<")
    elif left.op == "add" and right is terms.ZERO and left.args[0].op == "num":
        left, right = left - left.args[0], -left.args[0]
    return tree.relation(term_tree(left), sign, term_tree(right))


def show(item: Term | Prop) -> Message:
    if isinstance(item, Term):
        return Message(term_tree(item))
    if isinstance(item, Rel):
        return Message(relation_tree(item))
    if item in (TRUE, FALSE):
        return Message(tree.relation(tree.number(0), "=", tree.number(int(item == FALSE))))
    parts = (Message("(", show(p), ")") if isinstance(p, Junction) else show(p) for p in item.parts)
    return joined(parts, f" {item.op} ")
