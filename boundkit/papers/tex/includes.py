"""The commands that bring in other files: TeX sources only, and only by relative paths."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from boundkit.errors import BoundkitError
from boundkit.papers.parts import Damage, text_of
from boundkit.papers.tex.lexer import MARKER, PARAGRAPH
from boundkit.papers.tex.stream import DocumentStream, OpenFile
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.tex.engine.conditionals import choose
from boundkit.syntax.tex.engine.expander import characters
from boundkit.syntax.tex.engine.meanings import Macro
from boundkit.syntax.tex.source.tokens import Token, braced, made
from boundkit.syntax.tex.source.vocabulary import words
from boundkit.watching import note_reading

MAX_FILE_DEPTH = 20

SOURCE_SUFFIXES = words(".tex .ltx .sty .cls .def .clo .cfg")
# What drawing programs and BibTeX write for \input.
_GENERATED = words(".tikz .pgf .pdf_tex .pdf_t .pstex_t .eps_tex .pdftex_t .pspdftex .bbl .ind .toc .aux")
_MAY_INCLUDE = re.compile("input|include|import|file|load|execute", re.IGNORECASE)
# What may bear on the rest of the paper, if it stands beside a picture.
_MATTERS = re.compile(
    r"[$]|\\[(\[]|\\(?:begin|end)\{(?!document)|\\\w*(?:def|let|command|input|include|if|fi|section|chapter)\b"
    r"|(?<![\\\w])[A-Za-z]+ [A-Za-z]+ [A-Za-z]"
)


@dataclass
class Includer:
    """No file outside `boundary` is opened. `damage` collects what could not be included."""

    tex: DocumentStream
    boundary: Path | None
    is_preamble: bool = False
    damage: list[Damage] = field(default_factory=list)
    _packages: set[str] = field(default_factory=set)
    _only: list[str] | None = None
    _class_options: tuple[str, ...] = ()
    _declared: dict[Path, dict[str, list[Token]]] = field(default_factory=dict)

    def _candidates(self, name: str, suffix: str, folders: tuple[Path, ...]) -> Iterator[Path]:
        search_path = self.tex.table.meanings.get(r"\input@path")
        listed = characters(search_path.body or ()) if isinstance(search_path, Macro) else ""
        home = self.tex.root.parent
        for folder in (*folders, home, *(home / f for f in re.findall(r"\{([^{}/][^{}]*)\}", listed))):
            for written in dict.fromkeys([name if name.endswith(suffix) else name + suffix, name]):
                yield Path(os.path.normpath(folder / written))

    def _find(self, name: str, suffix: str = ".tex", folders: tuple[Path, ...] = ()) -> Path | None:
        if PureWindowsPath(name).anchor or "\\" in name:
            return None
        for path in self._candidates(name, suffix, folders or self.tex.files[-1].folders):
            note_reading(path)  # It may yet be written.
            if os.path.isfile(path) and (not self.boundary or path.resolve().is_relative_to(self.boundary)):
                return path
        return None

    def _note(self, cause: str, at: Token, may_hide_steps: bool = True) -> None:
        is_serious = may_hide_steps and not self.tex.files[-1].is_package
        self.damage.append(self.tex.damage(Refusal(cause, at.place), is_serious))

    def _open(self, path: Path, at: Token, folders: tuple[Path, ...] = ()) -> OpenFile | None:
        tex, around = self.tex, self.tex.files[-1]
        if path.resolve().suffix.lower() not in SOURCE_SUFFIXES:
            is_generated = path.suffix.lower() in _GENERATED
            if not is_generated or _has_marks(path):
                self._note(f"the file {path.name} is not a TeX source, and is not read. Name it .tex", at)
            return None
        # A file may include itself, if a condition ends that.
        if len(tex.files) >= MAX_FILE_DEPTH:
            self._note(f"{path.name} includes itself, or files nest too deep. Remove the loop", at)
            return None
        try:
            text = text_of(path)
        except BoundkitError as error:
            self._note(str(error).removesuffix("."), at)
            return None
        if _is_figure(text):
            return None
        file = tex.open(path, text, folders or around.folders)
        file.is_package = around.is_package or path.suffix in (".sty", ".cls")
        return file

    def _name(self, command: Token) -> str:
        tex = self.tex
        if tex.peek().text == "{":
            return tex.word(command).strip('"')
        name = tex.argument(command)
        while not tex.peek().gap and tex.peek().text[0] not in "\\%}":
            name += tex.argument(command)
        return characters(tex.expanded(name)).strip('"')

    def _read(self, name: str, at: Token, folders: tuple[Path, ...] = ()) -> None:
        beside = self.tex.files[-1].lexer.source.path.parent
        if found := self._find(name, folders=folders) or self._find(name, folders=(beside,)):
            self._open(found, at, folders)
        elif "\\" in name:
            self._note("the name of this file could not be worked out. Write it out", at)
        elif PureWindowsPath(name).anchor:
            self._note("this path is absolute, and is not followed. Make it relative", at)
        elif not self.is_preamble and not name.startswith("|"):
            # What a preamble loads may belong to TeX's own installation, and | starts a shell command.
            is_generated = Path(name).suffix.lower() in _GENERATED
            self._note(
                f"there is no file {name}. Correct the name, or remove this line", at, not is_generated
            )

    def input(self, command: Token) -> None:
        name = self._name(command)
        if command.text != r"\include" or self._only is None or name.removesuffix(".tex") in self._only:
            self._read(name, command)

    def include_only(self, command: Token) -> None:
        names = [name.strip().removesuffix(".tex") for name in self.tex.word(command).split(",")]
        self._only = None if self.tex.table.doubts or any("\\" in name for name in names) else names

    def import_(self, command: Token) -> None:
        """The import and subfiles packages make the folder of a file the first to be searched."""
        self.tex.skip("*")
        folders = self.tex.files[-1].folders
        written = self.tex.word(command)
        if "file" in command.text:
            folder, name = os.path.split(written)
        else:
            folder, name = written, self.tex.word(command)
        if PureWindowsPath(folder).anchor or "\\" in folder:
            self._read(folder, command)
        else:
            start = folders[0] if folders and command.text.startswith(r"\sub") else self.tex.root.parent
            self._read(name, command, (start / folder, *folders))

    def if_exists(self, command: Token) -> None:
        tex = self.tex
        name = tex.argument(command)
        then, otherwise = tex.argument(command), tex.argument(command)
        if command.text == r"\InputIfFileExists":
            then += [*made(r"\input", command), *braced(name, command)]
        written = characters(tex.expanded(name)).strip('"')
        is_unsure = written.endswith((".sty", ".cls")) or "\\" in written or PureWindowsPath(written).anchor
        choose(tex, command, True if self._find(written) else None if is_unsure else False, then, otherwise)

    def end_input(self, command: Token) -> None:
        """TeX still reads the rest of the line."""
        tex, file = self.tex, self.tex.files[-1]
        if tex.is_in_doubt:
            file.may_have_ended = True
        else:
            file.last_line = tex.line(tex.end)

    def package(self, command: Token) -> None:
        """\\usepackage and \\documentclass. A file beside the paper is read, as far as it can be followed."""
        tex, is_class = self.tex, "class" in command.text.lower()
        options = tex.optional()
        first, *others = (name.strip() for name in tex.word(command).split(","))
        tex.optional()
        chosen = tuple(option.strip() for option in characters(tex.expanded(options or [])).split(","))
        if others:
            tex.push(made(rf"\usepackage[{','.join(chosen)}]{{{','.join(others)}}}", command))
        if command.text == r"\documentclass":
            self.is_preamble, self._class_options = True, chosen
        if first in self._packages:
            return
        self._packages.add(first)
        if first == "subfiles" and is_class and (main := self._find(chosen[0])):
            if file := self._open(main, command, (main.parent,)):
                file.is_preamble_only = True
        elif (found := self._find(first, ".cls" if is_class else ".sty")) and found.suffix in (
            ".sty",
            ".cls",
        ):
            if file := self._open(found, command):
                file.options = (*self._class_options, *chosen)
        else:
            tex.load(first)

    def if_loaded(self, command: Token) -> None:
        name = self.tex.word(command)
        then, otherwise = self.tex.argument(command), self.tex.argument(command)
        choose(self.tex, command, name in self._packages or None, then, otherwise)

    def option(self, command: Token) -> None:
        tex, file = self.tex, self.tex.files[-1]
        declared = self._declared.setdefault(file.lexer.source.path, {})
        if command.text == r"\DeclareOption":
            name = "*" if tex.skip("*") else tex.word(command)
            declared[name] = tex.argument(command)
            return
        is_in_given_order = tex.skip("*") or command.text == r"\ExecuteOptions"
        given = (
            file.options
            if command.text == r"\ProcessOptions"
            else tex.word(command).replace(" ", "").split(",")
        )
        order = given if is_in_given_order else [name for name in declared if name in given]
        tex.push([token for name in order for token in declared.get(name, ())])

    def suspect(self, command: Token) -> None:
        """A command that is not known here may include a file too."""
        tex = self.tex
        if not _MAY_INCLUDE.search(command.text) or "graphics" in command.text:
            return
        taken: list[Token] = []
        while len(taken) < 200 and tex.peek().text not in ("", PARAGRAPH):
            taken += [tex.next() or command]
            if taken[-1].text == "}" and tex.peek().text != "{":
                break
        tex.put_back(taken)
        names = re.findall(r"\{([^{}]+)\}", characters(taken))
        for name in [*names, "/".join(names)] if names else ():
            if (found := self._find(name)) and found.suffix in SOURCE_SUFFIXES and _has_marks(found):
                self._note(f"{command.text} may include {name}, which has statements. Use \\input", command)
                return


def _is_figure(text: str) -> bool:
    """Whether a file holds only pictures. Plots can be many times as long as the paper that includes them."""
    openings, closings = (list(re.finditer(rf"\\{end}\{{\w*picture\}}", text)) for end in ("begin", "end"))
    if not openings or len(openings) != len(closings):
        return False
    starts, ends = [0, *(each.end() for each in closings)], [*(each.start() for each in openings), len(text)]
    around = "".join(text[start:end] for start, end in zip(starts, ends, strict=True))
    return not _MATTERS.search(around) and not MARKER.search(text)


def _has_marks(path: Path) -> bool:
    try:
        return bool(MARKER.search(text_of(path)))
    except BoundkitError:
        return False


def _named(
    listed: str, method: Callable[[Includer, Token], None]
) -> dict[str, Callable[[Includer, Token], None]]:
    return {f"\\{name}": method for name in listed.split()}


INCLUDES = {
    **_named("input include @input @@input", Includer.input),
    **_named("import subimport inputfrom subinputfrom includefrom subincludefrom", Includer.import_),
    **_named("subfile subfileinclude", Includer.import_),
    **_named("IfFileExists InputIfFileExists", Includer.if_exists),
    **_named("usepackage RequirePackage documentclass LoadClass", Includer.package),
    **_named("@ifpackageloaded IfPackageLoadedTF @ifclassloaded", Includer.if_loaded),
    **_named("DeclareOption ExecuteOptions ProcessOptions", Includer.option),
    r"\includeonly": Includer.include_only,
    r"\endinput": Includer.end_input,
}
