"""Whole numbers: reading them, counters, and printing them. None stands for a value that is not known."""

from fractions import Fraction
from math import floor

from boundkit.syntax.tex.engine.expander import ASSIGN, Expander, Handler
from boundkit.syntax.tex.engine.meanings import UNKNOWN_TEXT, Counter
from boundkit.syntax.tex.source.tokens import Token, made, spelled

_LARGEST = 2**31 - 1
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


def upcoming(tex: Expander) -> Token:
    """The next unexpandable token, which stays on the stream."""
    if token := tex.unexpandable():
        tex.put_back([token])
    return tex.peek()


def number(tex: Expander) -> int | None:
    sign = 1
    while upcoming(tex).text in ("+", "-"):
        sign *= -1 if tex.skip("-") else int(tex.skip("+"))
    value = _unsigned(tex)
    return None if value is None or abs(value) > _LARGEST else sign * value


def _unsigned(tex: Expander) -> int | None:
    token = tex.next()
    if token is None:
        return None
    if isinstance(meaning := tex.meaning(token), Counter):
        return meaning.value
    if token.text == "`" and (character := tex.next()):
        return ord(character.text[-1])
    if tex.primitive(token) == r"\numexpr":
        value = _sum(tex)
        tex.skip(r"\relax")
        return value
    if not token.text.isdecimal():
        tex.put_back([] if token.text[0] == "\\" else [token])
        return None
    digits = token.text
    # A blank ends the number. Without one, TeX expands what follows in search of more digits.
    while len(digits) < 12 and not tex.peek().gap and upcoming(tex).text.isdecimal() and not tex.peek().gap:
        digits += spelled(tex.argument(token))
    return int(digits)


def _sum(tex: Expander) -> int | None:
    total = _product(tex)
    while upcoming(tex).text in ("+", "-"):
        sign = -1 if tex.skip("-") else int(tex.skip("+"))
        term = _product(tex)
        total = None if total is None or term is None else total + sign * term
    return total


def _product(tex: Expander) -> int | None:
    total = _factor(tex)
    while upcoming(tex).text in ("*", "/"):
        is_product = tex.skip("*") or not tex.skip("/")
        factor = _factor(tex)
        if total is None or factor is None or not (is_product or factor):
            total = None
        elif is_product:
            total *= factor
        else:  # \numexpr rounds halves away from zero.
            quotient = Fraction(total, factor)
            total = floor(abs(quotient) + Fraction(1, 2)) * (1 if quotient > 0 else -1)
    return total


def _factor(tex: Expander) -> int | None:
    if upcoming(tex).text != "(":
        return number(tex)
    tex.push([Token(r"\numexpr", tex.argument(tex.peek())[0].place, is_final=True)])
    value = number(tex)
    return value if upcoming(tex).text == ")" and tex.skip(")") else None


def _printed(value: int | None, style: str) -> str | None:
    if value is None or style in (r"\the", r"\number"):
        return None if value is None else str(value)
    if style in (r"\@alph", r"\@Alph"):
        return chr(ord(style[2]) + value - 1) if 1 <= value <= 26 else None
    letters = ""
    for numeral, worth in _ROMAN.items():
        count, value = divmod(min(max(value, 0), 10_000), worth)
        letters += numeral * count
    return letters.upper() if style == r"\@Roman" else letters


def _print(tex: Expander, command: Token) -> None:
    text = _printed(number(tex), command.text)
    tex.push(made(UNKNOWN_TEXT if text is None else text, command))


def _new(tex: Expander, command: Token) -> None:
    tex.define(spelled(tex.argument(command)), Counter(0), is_global=True)


def _assign(tex: Expander, counter: Token) -> None:
    """\\count=3, where the counter has been taken from the stream."""
    tex.skip("=")
    tex.define(counter.text, Counter(number(tex)))


def _change(tex: Expander, command: Token) -> None:
    counter = upcoming(tex)
    meaning = tex.meaning(counter)
    tex.next()
    if tex.skip("b"):
        tex.skip("y")
    old, amount = meaning.value if isinstance(meaning, Counter) else None, number(tex)
    if old is None or amount is None:
        value = None
    elif command.text == r"\divide":
        value = int(old / amount) if amount else None
    else:
        value = old + amount if command.text == r"\advance" else old * amount
    if isinstance(meaning, Counter):
        tex.define(counter.text, Counter(value))
    tex.prefixes.clear()


def _set_counter(tex: Expander, command: Token) -> None:
    """\\setcounter and \\addtocounter"""
    name = tex.word(command)
    tex.push([*made(r"\numexpr", command), *tex.argument(command), *made(r"\relax", command)])
    amount, old = number(tex), tex.table.meanings.get(rf"\c@{name}")
    if not isinstance(old, Counter):
        tex.counters_set.add(name)
        return
    start = old.value if command.text == r"\addtocounter" else 0
    tex.define(rf"\c@{name}", Counter(None if start is None or amount is None else start + amount), True)


PRINTERS: dict[str, Handler] = dict.fromkeys(
    (r"\the", r"\number", r"\romannumeral", r"\@Roman", r"\@alph", r"\@Alph"), _print
)
ASSIGNMENTS: dict[str, Handler] = {
    ASSIGN: _assign,
    r"\newcount": _new,
    r"\setcounter": _set_counter,
    r"\addtocounter": _set_counter,
    **dict.fromkeys((r"\advance", r"\multiply", r"\divide"), _change),
}
