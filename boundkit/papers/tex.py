"""The sections, environments, statements and displays of a TeX file and those that it includes."""

import os
import re
from bisect import bisect_right
from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from boundkit.errors import BoundkitError
from boundkit.papers.conditionals import Conditionals
from boundkit.papers.parts import Block, Closing, Display, Heading, Label, Opening, Part, located, text_of
from boundkit.papers.statements import KEYWORDS, is_continued
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.tex.source.macros import DEFINERS, Macro, Macros, call, define
from boundkit.syntax.tex.source.tokens import Stream, Token, spelled, tokenize
from boundkit.syntax.tex.source.vocabulary import DISPLAYS, words

MAX_CHARACTERS = 3_000_000
MAX_FILES = 1_000
MAX_FILE_DEPTH = 20

MARKER = re.compile(r"%+\s*boundkit\s*:", re.IGNORECASE)
_NEAR_MARKER = re.compile(rf"%+\s*boundkit\s+({'|'.join(KEYWORDS)})\b", re.IGNORECASE)
_REMARK = re.compile(r"(?<!\S)%.*")
_SECTIONS = ("part", "chapter", "section", "subsection", "subsubsection", "paragraph", "subparagraph")
_LEVELS = {f"\\{name}": level for level, name in enumerate(_SECTIONS, -1)}
_INCLUDES = (r"\input", r"\include", r"\subfile", r"\import", r"\subimport")
_STRUCTURE = frozenset([r"\begin", r"\end", r"\[", r"\]", *_INCLUDES, *_LEVELS])
# The formula reader refuses these, which is better than a mark that passes on to a later display.
_DISPLAYS = DISPLAYS | words("empheq numcases subnumcases dgroup darray xalignat")
_VERBATIM = words("verbatim Verbatim lstlisting minted comment filecontents alltt")
_RESULTS = words("theorem thm lemma lem proposition prop corollary cor claim fact restatable")
_LIKE_A_RESULT = re.compile(
    "thm|theo|lemm|propos|coro|conjecture|exercise|problem|observation", re.IGNORECASE
)
_ASIDES = re.compile("remark|example|definition|assumption|note|notation|condition|question", re.IGNORECASE)


@dataclass
class Paper:
    """What the files of one document share. `files` collects those that were read."""

    root: Path
    macros: Macros = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)
    titles: dict[str, str] = field(default_factory=lambda: {name: name.capitalize() for name in _RESULTS})
    displays: set[str] = field(default_factory=set)
    conditionals: Conditionals = field(default_factory=Conditionals)
    characters: int = 0
    is_preamble: bool = False
    is_adjacent: bool = False

    def parts(self) -> Iterator[Part]:
        return _File(self, self.root, ()).parts()


class _File:
    def __init__(self, paper: Paper, path: Path, including: tuple[Path, ...]) -> None:
        self.paper, self.path, self.text = paper, path, text_of(path)
        self.chain = (*including, path.resolve())
        paper.files.append(self.chain[-1])
        paper.characters += len(self.text)
        if paper.characters > MAX_CHARACTERS or len(paper.files) > MAX_FILES:
            raise BoundkitError(
                f"{paper.root} and what it includes exceed {MAX_CHARACTERS:,} characters or {MAX_FILES:,} "
                "files. Verify its chapters one by one."
            )
        self.breaks = [match.start() for match in re.finditer("\n", self.text)]
        self.unread: set[int] = set()
        self.stream = Stream(self._tokens())
        self.saved: list[Macros] = []
        self.groups: list[Macros | None] = []
        self.is_inline, self.last = False, ""

    def line(self, place: int) -> int:
        return bisect_right(self.breaks, place - 1) + 1

    def _tokens(self) -> Iterator[Token]:
        """Without verbatim text, and without comments other than statements."""
        start: int | None = 0
        last: Token | None = None
        while start is not None:
            tokens, start = tokenize(self.text, start), None
            for token in tokens:
                if token.text[0] != "%":
                    last = None
                    if (start := self._after_verbatim(token)) is not None:
                        break
                    yield token
                elif (statement := self._statement(token, last)) is not None:
                    self.unread.add(token.place)
                    yield (last := token._replace(text="%", words=statement))

    def _statement(self, comment: Token, last: Token | None) -> str | None:
        if marker := MARKER.match(comment.text):
            return _REMARK.sub("", comment.text[marker.end() :])
        if _NEAR_MARKER.match(comment.text):
            raise Refusal("a colon is missing. Start a statement with % boundkit:", comment.place)
        body = _REMARK.sub("", comment.text.lstrip("%"))
        is_next = last and self.line(comment.place) == self.line(last.place) + 1
        return body if last and is_next and is_continued(last.words, body) else None

    def _after_verbatim(self, token: Token) -> int | None:
        end = token.place + len(token.text)
        if token.text in (r"\verb", r"\lstinline", r"\url"):
            inline = re.compile(r"\*?(\{[^}\n]*\}|([^\w\s\[]).*?\2)").match(self.text, end)
            return inline.end() if inline else None
        name = re.compile(r"\s*\{((\w+)\*?)\}").match(self.text, end) if token.text == r"\begin" else None
        if not name or name[2] not in _VERBATIM:
            return None
        closing = self.text.find(rf"\end{{{name[1]}}}", end)
        return None if closing < 0 else closing

    def parts(self) -> Iterator[Part]:
        try:
            end = yield from self._parts_to_end()
            if lost := [place for place in self.unread if place < end]:
                raise Refusal(
                    "this statement stands inside the argument of a command, where it is not read. "
                    "Move it before or after the command",
                    min(lost),
                )
        except Refusal as refusal:
            cause = refusal.cause[0].upper() + refusal.cause[1:]
            raise BoundkitError(f"{self.path}:{self.line(refusal.place)}: {cause}.") from None

    def _parts_to_end(self) -> Generator[Part, None, int]:
        """Returns the place where TeX stops reading."""
        for token in self._expanded():
            if token.text == r"\endinput":
                return token.place
            self._keep_local(token)
            for part in self._parts_at(token):
                if part == Closing("document"):
                    return token.place
                yield part
            self.last = token.text
        return len(self.text)

    def _keep_local(self, token: Token) -> None:
        """A macro that is defined in a group ends with it. Braces after a command hold its argument."""
        if token.text in ("{", r"\begingroup"):
            is_argument = (
                token.text == "{"
                and not token.gap
                and self.last.startswith(("\\", "}", "]"))
                and self.last not in DEFINERS
            )
            self.groups.append(None if is_argument else self.paper.macros)
        elif token.text in ("}", r"\endgroup") and self.groups and (outer := self.groups.pop()) is not None:
            self.paper.macros = outer

    def _expanded(self) -> Iterator[Token]:
        """Only macros that stand for structure, such as \\be for \\begin{equation}, are expanded here."""
        for token in self.stream:
            macro = None if token.is_final or token.text in _STRUCTURE else self.paper.macros.get(token.text)
            if macro and self._is_structure(macro):
                call(macro, token, self.stream)
            else:
                yield token

    def _is_structure(self, macro: Macro) -> bool:
        texts = [token.text for token in macro.body or ()]
        inner = (
            part.text for text in texts for part in getattr(self.paper.macros.get(text), "body", None) or ()
        )
        return not _STRUCTURE.isdisjoint([*texts, *inner]) or "$$" in "".join(texts)

    def _parts_at(self, token: Token) -> Iterator[Part]:
        paper, stream, text = self.paper, self.stream, token.text
        if text == "%":
            yield self._block(token)
            paper.is_adjacent, self.is_inline = True, False
        elif text in DEFINERS:
            self._define(token)
        elif text in (r"\begin", r"\end"):
            yield from self._environment(token, spelled(stream.argument(token)))
        elif text == r"\[":
            yield self._display(token, r"\]", token.place)
        elif text == "$" and not self.is_inline and not stream.peek().gap and stream.skip("$"):
            yield self._display(token, "$$", token.place)
        elif text == "$":
            self.is_inline = not self.is_inline
        elif text in _LEVELS:
            stream.skip("*")
            stream.optional()
            yield Heading(_LEVELS[text], spelled(stream.argument(token)))
        elif text.endswith("label") and stream.peek().text == "{":
            yield Label(spelled(stream.argument(token)))
        elif text in (*_INCLUDES, r"\usepackage", r"\RequirePackage"):
            yield from self._included(token)
        elif text[0] == "\\":
            self._declare(token)
        else:
            paper.is_adjacent = False

    def _define(self, definer: Token) -> None:
        """A macro that changes under a condition that cannot be followed has no known meaning."""
        before = self.paper.macros
        defined = define(definer, self.stream, before)
        new = {name: macro for name, macro in defined.items() if macro is not before.get(name)}
        for name in new:
            self.paper.conditionals.values.pop(name, None)
        if self.paper.conditionals.is_in_doubt:
            new |= {name: Macro(None) for name in new if name in before}
        self.paper.macros = {**before, **new}
        self.paper.conditionals.forget(token.text for macro in new.values() for token in macro.body or ())
        if definer.text in (r"\gdef", r"\xdef") or self.last == r"\global":
            self.saved = [{**macros, **new} for macros in self.saved]
            self.groups = [None if macros is None else {**macros, **new} for macros in self.groups]

    def _declare(self, token: Token) -> None:
        paper, stream = self.paper, self.stream
        if token.text == r"\documentclass":
            paper.is_preamble = True
        elif token.text in (r"\newtheorem", r"\declaretheorem"):
            stream.skip("*")
            stream.optional()
            name = spelled(stream.argument(token))
            stream.optional()
            is_titled = token.text == r"\newtheorem"
            paper.titles[name] = spelled(stream.argument(token)) if is_titled else name.capitalize()
        elif token.text in (r"\newenvironment", r"\renewenvironment"):
            stream.skip("*")
            name = spelled(stream.argument(token))
            stream.optional(), stream.optional()
            opening, _ = spelled(stream.argument(token)), stream.argument(token)
            if re.search(rf"\\\[|\$\$|\\begin ?\{{({'|'.join(_DISPLAYS)})", opening):
                paper.displays.add(name)
        else:
            paper.conditionals.follow(token, stream)
            reached = stream.peek().place
            self.unread -= {place for place in self.unread if token.place < place < reached}

    def _block(self, first: Token) -> Block:
        lines = [first.words]
        self.unread.discard(first.place)
        while (following := self.stream.peek()).text == "%":
            self.stream.next()
            self.unread.discard(following.place)
            lines += [""] * (self.line(following.place) - self.line(first.place) - len(lines)) + [
                following.words
            ]
        return Block(str(self.path), self.line(first.place), "\n".join(lines), self.paper.macros)

    def _environment(self, token: Token, name: str) -> Iterator[Part]:
        paper = self.paper
        if token.text == r"\end":
            paper.macros = (
                self.saved.pop() if self.saved and name.rstrip("*") not in _VERBATIM else paper.macros
            )
            yield Closing(name)
        elif name.rstrip("*") in _DISPLAYS or name in paper.displays:
            yield self._display(token, name, self.stream.end if name in paper.displays else token.place)
        elif name == "document":
            paper.is_preamble = False
        else:
            self.saved.append(paper.macros)
            is_proof = "proof" in name.lower()
            guess = name.capitalize() if _LIKE_A_RESULT.search(name) and not is_proof else ""
            title = paper.titles.get(name.rstrip("*"), guess)
            note = spelled(self.stream.optional() or []) if title or is_proof else ""
            if is_proof and name != "proof" and self.stream.peek().text == "{":
                note = spelled(self.stream.argument(token))
            is_result = bool(title) and not _ASIDES.search(title)
            title = title and f"{title} ({note or f'line {self.line(token.place)}'})"
            yield Opening(name, title, is_result, note)

    def _display(self, opening: Token, closing: str, start: int) -> Display:
        notes = []
        for token in self._expanded():
            if token.text == "%":
                self.unread.discard(token.place)
                notes.append(Block(str(self.path), self.line(token.place), token.words, self.paper.macros))
            is_end = token.text == r"\end" and spelled(self.stream.argument(token)) == closing
            if is_end or token.text == closing == r"\]" or (closing == "$$" and self._is_double(token)):
                end = token.place if closing in self.paper.displays else self.stream.end
                source = Block(str(self.path), self.line(start), self.text[start:end], self.paper.macros)
                is_adjacent, self.paper.is_adjacent = self.paper.is_adjacent, False
                return Display(source, is_adjacent, tuple(notes))
        raise Refusal("this display is never closed. End it", opening.place)

    def _is_double(self, token: Token) -> bool:
        return token.text == "$" and not self.stream.peek().gap and self.stream.skip("$")

    def _included(self, command: Token) -> Iterator[Part]:
        is_package = command.text not in _INCLUDES
        self.stream.optional()
        is_braced = self.stream.peek().text == "{"
        name = self.stream.argument(command)
        while not is_braced and not self.stream.peek().gap and self.stream.peek().text[0] not in "\\%}":
            name += self.stream.argument(command)
        if command.text.endswith("import"):
            name += [Token("/", 0), *self.stream.argument(command)]
        written = spelled(_plain(name, self.paper.macros)).strip('"')
        for each in written.split(",") if is_package else [written]:
            names = [f"{each.strip()}.sty"] if is_package else [f"{each}.tex", each]
            folders = (self.paper.root.parent, self.path.parent)[
                :: -1 if command.text == r"\subimport" else 1
            ]
            found = next((f / n for f in folders for n in names if os.path.isfile(f / n)), None)
            # What a preamble loads may belong to TeX's own installation.
            if found is None and not is_package and not self.paper.is_preamble:
                raise Refusal(
                    f"there is no file {each}. Correct the name, or remove this line", command.place
                )
            if found is None or (is_package and found.resolve() in self.paper.files):
                continue
            if found.resolve() in self.chain or len(self.chain) >= MAX_FILE_DEPTH:
                raise Refusal(
                    f"{each} includes itself, or files nest too deep. Remove the loop", command.place
                )
            with located(str(self.path), self.line(command.place)):
                file = _File(self.paper, found, self.chain)
            yield from file.package() if is_package else file.parts()

    def package(self) -> Iterator[Part]:
        """A style file beside the paper gives its macros and theorems, as far as it can be followed."""
        with suppress(Refusal):
            for token in self.stream:
                if token.text in DEFINERS:
                    self._define(token)
                elif token.text in (r"\usepackage", r"\RequirePackage", r"\input"):
                    yield from self._included(token)
                else:
                    self.paper.conditionals.forget([token.text])  # It may depend on the package's options.
                    self._declare(token)


def _plain(name: list[Token], macros: Macros) -> Iterator[Token]:
    """A file's name may hold macros for folders."""
    for token in name:
        macro = macros.get(token.text)
        yield from macro.body if macro and macro.body and not macro.arity else [token]
