"""Finds the candidates, numbers them and reads their source."""

import os
import re
from collections.abc import Collection, Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from string import digits

from behavsel_cli.errors import UsageError
from behavsel_cli.inputs.reading.folders import file_identities, list_folder, listed, natural_key
from behavsel_cli.inputs.reading.text import FileError, read_source
from behavsel_cli.model.programs import Candidate, Completion, Program

__all__ = ["DEFAULT_GLOB", "candidates_from_sources", "load_candidate", "load_candidates", "natural_key"]

DEFAULT_GLOB = "solution_*.py"
_USUAL_PREFIX = "solution_"
# `[BEGIN]`, `[DONE]` or a fence's label leaves a reply valid as Python, though it then fails on that line.
_FIRST_MARK = re.compile(r"\s*(?:\[[A-Z]+\]|python3?)[ \t\r]*\n")
_LAST_MARK = re.compile(r"\n\[[A-Z]+\]\s*\Z")


class _Pool:
    """Makes candidates, giving those with one text one Program."""

    def __init__(self) -> None:
        self._programs: dict[str | Completion, tuple[Program, bool]] = {}

    def from_source(self, index: int, path: str, source: str | Completion) -> Candidate:
        if source not in self._programs:
            self._programs[source] = _program(source)
        return Candidate(index, path, *self._programs[source])

    def from_file(self, index: int, path: Path) -> Candidate:
        try:
            return self.from_source(index, str(path), read_source(path))
        except FileError as error:
            return _unreadable(index, path, error.cause)


def _program(sample: str | Completion) -> tuple[Program, bool]:
    """And whether it was taken out of a reply."""
    text = sample if isinstance(sample, str) else sample.prompt + sample.text
    text = text.removeprefix("\N{BYTE ORDER MARK}")
    written = Program(re.sub(r"\r(?!\n)", "\n", text) if "\r" in text else text)
    runs_on = isinstance(sample, Completion) and "<|endoftext|>" in sample.text  # It may be in a comment.
    if written.code and not (runs_on or _FIRST_MARK.match(text) or _LAST_MARK.search(text[-20:])):
        return written, False
    from behavsel_cli.source.completions import mended
    from behavsel_cli.source.replies import program_in

    if isinstance(sample, Completion) and (source := mended(*sample)):
        return Program(source), True
    taken = program_in(text)
    if taken is None or (taken.code is None and taken.source.split() == text.split()):
        return written, False
    return taken, True


def load_candidates(
    folder: Path, glob: str = DEFAULT_GLOB, exclude: Collection[Path] = ()
) -> list[Candidate]:
    """The folder's candidates, by index."""
    if "/" in glob:
        raise UsageError(
            f"--glob {glob}: subfolders are not searched; give a pattern for file names, like '*.py'"
        )
    entries, excluded = list_folder(folder), file_identities(exclude)
    files = {
        entry.name: entry
        for entry in entries
        if fnmatchcase(entry.name, glob)
        and not entry.is_dir(follow_symlinks=False)
        and not (excluded and excluded & file_identities([entry]))
    }
    if not files:
        present = f"It holds {listed([entry.name for entry in entries])}" if entries else "It is empty"
        raise UsageError(
            f"{folder}: no candidates match {glob}. {present}. "
            "Name the folder that holds them, or give their pattern, as in --glob '*.py'"
        )
    indexed = sorted(_indexed(folder, list(files), glob).items())
    return load_listed(folder, [(index, files[name]) for index, name in indexed], glob)


def load_listed(folder: Path, entries: Iterable[tuple[int, os.DirEntry[str]]], glob: str) -> list[Candidate]:
    """Files that matched a pattern, each with its index."""
    pool, candidates = _Pool(), []
    for index, entry in entries:
        path = folder / entry.name
        refusal = _refusal(entry, glob)
        candidates.append(_unreadable(index, path, refusal) if refusal else pool.from_file(index, path))
    return candidates


def load_candidate(path: Path) -> Candidate:
    """A file that the user named. It has the number in its name, as it would in its folder."""
    if os.path.isdir(path):
        raise UsageError(f"{path}: that is a folder, where one Python file is needed")
    if not os.path.exists(path):
        raise UsageError(f"{path}: there is no such file")
    return _Pool().from_file(_number_in(path.name, _USUAL_PREFIX, "") or 0, path)


def candidates_from_sources(sources: Sequence[str | Completion], label: str) -> list[Candidate]:
    pool = _Pool()
    return [pool.from_source(index, f"{label}[{index}]", source) for index, source in enumerate(sources)]


def _unreadable(index: int, path: Path, cause: str) -> Candidate:
    return Candidate(index, str(path), Program("", unreadable=cause))


def _refusal(entry: os.DirEntry[str], glob: str) -> str:
    """Why a file that matched the pattern is not opened."""
    if entry.is_symlink():
        # Reports show a candidate's text, so a planted link must not bring in an unrelated private file.
        link, target = Path(entry), Path(os.path.realpath(entry))
        is_sibling = target.suffix == link.suffix and target.is_relative_to(link.parent.resolve())
        if not (is_sibling or fnmatchcase(target.name, glob)):
            return (
                f"it links to a file that is not named like {glob}; copy that file here if it is a candidate"
            )
    return "" if os.path.isfile(entry) else "it is not a regular file"


def _indexed(folder: Path, names: list[str], glob: str) -> dict[int, str]:
    fixed = re.split(r"[*?]|\[.*?\]", glob)
    prefix, suffix = fixed[0].rstrip(digits), fixed[-1].lstrip(digits)
    numbered: dict[int, str] = {}
    others = []
    for name in names:
        number = _number_in(name, prefix, suffix)
        if number is None:
            others.append(name)
        elif numbered.setdefault(number, name) != name:
            raise UsageError(
                f"{folder}: {numbered[number]} and {name} both have the number {number}; rename one of them"
            )
    return numbered | dict(enumerate(others, max(numbered, default=-1) + 1))


def _number_in(name: str, prefix: str, suffix: str) -> int | None:
    """The prefix and suffix are the pattern's fixed ends, whose own digits (`gpt4_*.py`) don't count."""
    if name.startswith(_USUAL_PREFIX) and _USUAL_PREFIX.startswith(prefix):
        number = re.fullmatch(r"solution_([0-9]+)\.[^.]+", name)
    else:
        number = re.fullmatch(r"\D*([0-9]+)(?:\.\w+)?", name.removeprefix(prefix).removesuffix(suffix))
    return int(number[1]) if number else None
