"""From what the user named to the documents in it: a file, or the roots of a folder or an archive."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from boundkit.errors import BoundkitError
from boundkit.papers.files import is_tex, parts_of, paths_named, sources_under, standing_alone
from boundkit.papers.parts import Block, Damage, Display, Part, Prose, text_of
from boundkit.papers.survey.archives import is_archive, unpack
from boundkit.papers.tex.document import Document

_CLASS = re.compile(
    r"^[^%\n]*\\(?:document(?:class|style)\b[^{]*\{([^}]*)\}|begin\s*\{document\})", re.MULTILINE
)
_NOT_PAPERS = ("standalone", "beamer")
_USUAL_NAMES = ("main", "ms", "paper")
# Two roots that share this much of their displays are versions of one paper.
_SHARED = 0.3


@dataclass(frozen=True)
class Paper:
    """`texts` holds the files that have displays, by the paths in the parts. `notes` tell what was left
    out.
    """

    root: str
    parts: tuple[Part, ...]
    texts: dict[str, bytes]
    notes: tuple[str, ...] = ()

    @property
    def displays(self) -> set[str]:
        return {"".join(part.source.text.split()) for part in self.parts if isinstance(part, Display)}


def papers_named(paths: object) -> Iterator[Paper]:
    named = paths_named(paths)
    archives = set(filter(is_archive, named))
    for path in named if archives else standing_alone(named):
        if path in archives:
            with TemporaryDirectory(prefix="boundkit-") as temporary:
                folder = Path(temporary).resolve()
                unpack(path, folder)
                try:
                    papers = _papers_under(folder, path, folder)
                except BoundkitError as error:
                    raise BoundkitError(str(error).replace(str(folder), str(path))) from None
                yield from (_within(paper, folder) for paper in papers)
        elif path.is_dir():
            yield from _papers_under(path, path, None)
        else:
            yield _paper(path, tuple(parts_of(path)))


def _paper(root: Path, parts: tuple[Part, ...]) -> Paper:
    paths = {part.source.path for part in parts if isinstance(part, Display)}
    return Paper(str(root), parts, {path: Path(path).read_bytes() for path in paths})


def _is_root(path: Path) -> bool:
    with suppress(BoundkitError):
        found = _CLASS.search(text_of(path))
        return bool(found) and (found[1] if found else "") not in _NOT_PAPERS
    return False


def _papers_under(folder: Path, name: Path, boundary: Path | None) -> list[Paper]:
    """Each document that no other includes, the longest first, and without its drafts."""
    sources = sources_under(folder)
    if not sources:
        raise BoundkitError(f"{name} has no TeX or Markdown file. Name the sources of a paper.")
    roots = [path for path in sources if is_tex(path) and _is_root(path)] or list(filter(is_tex, sources))
    read, included = dict[Path, Paper](), set[Path]()
    for path in sorted(roots, key=lambda path: len(path.parts)):
        if path.resolve() not in included:
            document = Document(path, boundary)
            read[path] = _paper(path, tuple(document.parts()))
            included.update(document.files[1:])
    papers = [paper for path, paper in read.items() if path.resolve() not in included] or list(read.values())
    papers.sort(key=lambda paper: (Path(paper.root).stem not in _USUAL_NAMES, -len(paper.displays)))
    papers += [_paper(path, tuple(parts_of(path))) for path in sources if not is_tex(path)]
    kept: list[Paper] = []
    for paper in [paper for paper in papers if paper.displays] or papers[:1]:
        own = paper.displays
        twin = next(
            (n for n, other in enumerate(kept) if len(own & other.displays) > _SHARED * len(own)), None
        )
        if twin is None:
            kept.append(paper)
        else:
            draft, main = (Path(each.root).relative_to(folder) for each in (paper, kept[twin]))
            note = f"{draft} looks like another version of {main}, and was left out. Name it to survey it."
            kept[twin] = replace(kept[twin], notes=(*kept[twin].notes, note))
    return kept


def _within(paper: Paper, folder: Path) -> Paper:
    """The paper with its paths as they are inside its archive."""

    def inner(path: str) -> str:
        return Path(path).relative_to(folder).as_posix()

    def moved(part: Part) -> Part:
        if isinstance(part, Display | Prose):
            part = replace(part, source=replace(part.source, path=inner(part.source.path)))
        if isinstance(part, Display):
            return replace(part, notes=tuple(replace(note, path=part.source.path) for note in part.notes))
        if isinstance(part, Damage):
            return replace(part, path=inner(part.path), message=part.message.replace(f"{folder}/", ""))
        return replace(part, path=inner(part.path)) if isinstance(part, Block) else part

    texts = {inner(path): text for path, text in paper.texts.items()}
    return Paper(inner(paper.root), tuple(map(moved, paper.parts)), texts, paper.notes)
