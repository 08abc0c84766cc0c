"""Which files are derivations, and which reader each needs."""

import os
from collections.abc import Iterator
from pathlib import Path

from boundkit.errors import BoundkitError
from boundkit.papers.markdown import read_markdown
from boundkit.papers.parts import Part, text_of
from boundkit.papers.tex.document import Document
from boundkit.syntax.reading import one_or_many


def is_tex(path: Path) -> bool:
    return path.suffix.lower() in (".tex", ".ltx")


def parts_of(path: Path, boundary: Path | None = None) -> Iterator[Part]:
    return Document(path, boundary).parts() if is_tex(path) else read_markdown(path)


def derivation_files(folder: Path) -> list[Path]:
    """The Markdown and TeX files under a folder, without those that another includes."""
    return standing_alone(sources_under(folder))


def sources_under(folder: Path) -> list[Path]:
    """macOS adds a file ._a.tex beside a.tex, which holds no text."""
    found = (path for path in folder.rglob("*") if path.suffix == ".md" or is_tex(path))
    return sorted(path for path in found if path.is_file() and not path.name.startswith("._"))


def standing_alone(files: list[Path]) -> list[Path]:
    """An included file needs the macros and hypotheses of its document, and is checked there."""
    included: set[Path] = set()
    papers = list(filter(is_tex, files))
    for path in sorted(papers, key=lambda path: r"\documentclass" not in text_of(path)) if papers[1:] else ():
        if path.resolve() not in included:
            paper = Document(path)
            for _ in paper.parts():
                pass
            included.update(paper.files[1:])
    return [path for path in files if path.resolve() not in included]


def paths_named(paths: object) -> list[Path]:
    sources = [source for path in one_or_many(paths) for source in one_or_many(path)]
    if not sources:
        raise BoundkitError("Name at least one derivation file.")
    named = []
    for source in sources:
        if not isinstance(source, str | os.PathLike):
            raise BoundkitError(f"Expected the path of a derivation file or a folder; got {source!r}.")
        named.append(Path(source))
    return named


def named_files(paths: object) -> Iterator[tuple[Path, list[Path]]]:
    """Each path that the user named, with the files that it stands for."""
    for path in standing_alone(paths_named(paths)):
        yield path, derivation_files(path) if path.is_dir() else [path]
