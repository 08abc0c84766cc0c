"""Which files are derivations, and which reader each needs."""

import os
from collections.abc import Iterator
from pathlib import Path

from boundkit.errors import BoundkitError
from boundkit.papers.markdown import read_markdown
from boundkit.papers.parts import Part, text_of
from boundkit.papers.tex import Paper
from boundkit.syntax.reading import one_or_many


def _is_tex(path: Path) -> bool:
    return path.suffix.lower() in (".tex", ".ltx")


def parts_of(path: Path) -> Iterator[Part]:
    return Paper(path).parts() if _is_tex(path) else read_markdown(path)


def derivation_files(folder: Path) -> list[Path]:
    """The Markdown and TeX files under a folder, without those that another includes."""
    return standing_alone(
        sorted(p for p in folder.rglob("*") if p.is_file() and (p.suffix == ".md" or _is_tex(p)))
    )


def standing_alone(files: list[Path]) -> list[Path]:
    """An included file needs the macros and hypotheses of its document, and is checked there."""
    included: set[Path] = set()
    papers = list(filter(_is_tex, files))
    for path in sorted(papers, key=lambda path: r"\documentclass" not in text_of(path)) if papers[1:] else ():
        if path.resolve() not in included:
            paper = Paper(path)
            for _ in paper.parts():
                pass
            included.update(paper.files[1:])
    return [path for path in files if path.resolve() not in included]


def named_files(paths: object) -> Iterator[tuple[Path, list[Path]]]:
    """Each path that the user named, with the files that it stands for."""
    sources = [source for path in one_or_many(paths) for source in one_or_many(path)]
    if not sources:
        raise BoundkitError("Name at least one derivation file.")
    named = []
    for source in sources:
        if not isinstance(source, str | os.PathLike):
            raise BoundkitError(f"Expected the path of a derivation file or a folder; got {source!r}.")
        named.append(Path(source))
    for path in standing_alone(named):
        yield path, derivation_files(path) if path.is_dir() else [path]
