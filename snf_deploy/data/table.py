"""A table of files and labels, as spreadsheets save it."""

import csv
import io
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PureWindowsPath

from snf_deploy.data.folder import SUFFIXES, find_files
from snf_deploy.errors import InputError, listed

_LABEL_HEADINGS = "label", "labels", "class", "classes", "classname", "category"
_SPLIT_HEADINGS = "split", "set", "subset", "partition"

_Rows = list[tuple[int, list[str]]]  # Those that are not empty, with their line numbers.


@dataclass(frozen=True)
class Row:
    path: Path
    label: str  # Only a test image's may be empty.
    split: str


def read_table(file: Path) -> list[Row]:
    heading, body = _heading_and_body(file)
    files, labels, splits = _columns(file, heading, body)
    finder, found, problems = _Finder(file.parent), [], []
    for line, cells in body:
        name, label, split = (cells[at] if at is not None and at < len(cells) else "" for at in (files, labels, splits))
        if not (name and (label or split.lower().startswith("test"))):
            problems.append(f"line {line} has no {'label' if name else 'file'}")
        elif any(unicodedata.category(letter) == "Cc" for letter in name + label):
            problems.append(f"line {line} has a line break or control character in a cell. Check the quotes before it")
        elif isinstance(path := finder.find(name), str):
            problems.append(f"line {line}: {name} {path}")
        else:
            found.append(Row(path, unicodedata.normalize("NFC", label), split))
    if problems:
        summary = f"{file} has {len(problems)} bad rows. Its paths count from {file.parent.resolve()}."
        raise InputError("\n  ".join([summary, *problems]))
    return found


def _heading_and_body(file: Path) -> tuple[list[str], _Rows]:
    try:
        text = file.read_text("utf-8-sig")
    except UnicodeError:
        raise InputError(f'{file} is not UTF-8 text. Save the table as "CSV UTF-8".') from None
    rows = max((_rows(file, text, delimiter) for delimiter in ",;\t"), key=lambda rows: sum(map(_is_entry, rows)))
    if not any(_names_image(cell) for _, cells in rows for cell in cells):  # VTAB's lists have spaces.
        rows = _rows(file, text, " ")
    if (start := next((at for at, row in enumerate(rows) if _is_entry(row)), None)) is None:
        raise InputError(f"No row of {file} has a label and a file's name with its extension, as in: cat/1.jpg,cat")
    # The rows before the first whole one may be titles, the heading, or rows that lack something.
    for at, (_, cells) in reversed(list(enumerate(rows[:start]))):
        if len(cells) > 1 and any(_word(cell) in _LABEL_HEADINGS for cell in cells):
            return cells, rows[at + 1 :]
    others = [cells for _, cells in rows[:start] if not any(map(_names_image, cells))]
    return (others or [[]])[-1], [row for row in rows[:start] if row[1] not in others] + rows[start:]


def _rows(file: Path, text: str, delimiter: str) -> _Rows:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        return [(reader.line_num, [cell.strip() for cell in row]) for row in reader if any(map(str.strip, row))]
    except csv.Error as error:
        raise InputError(f"{file} is not a CSV file: {error}, at line {reader.line_num}. Check its quotes.") from None


def _word(cell: str) -> str:
    return "".join(filter(str.isalnum, cell)).lower()


def _names_image(cell: str) -> bool:
    return f".{cell.rpartition('.')[2].lower()}" in SUFFIXES and "." in cell


def _is_entry(row: tuple[int, list[str]]) -> bool:
    return any(map(_names_image, row[1])) and sum(map(bool, row[1])) > 1


def _columns(file: Path, heading: list[str], body: _Rows) -> tuple[int, int, int | None]:
    """Those of the files, the labels and the splits."""
    files = next(at for _, cells in body for at, cell in enumerate(cells) if _names_image(cell))
    named = {_word(cell): at for at, cell in enumerate(heading) if at != files}
    labels, splits = (
        next((named[n] for n in known if n in named), None) for known in (_LABEL_HEADINGS, _SPLIT_HEADINGS)
    )
    if labels is None:
        others = {at for _, cells in body for at, cell in enumerate(cells) if cell} - {files, splits}
        if len(others) != 1:
            raise InputError(f'It is not clear which column of {file} has the labels. Give it the heading "label".')
        return files, others.pop(), splits
    # A label with a bare delimiter in it would spill into a column with no heading.
    if spilt := [line for line, cells in body if any(cells[len(heading) :])]:
        raise InputError(f"In {file}, line {listed(spilt)} has more cells than the heading. Put its label in quotes.")
    return files, labels, splits


def _folded(parts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(unicodedata.normalize("NFC", part).casefold() for part in parts)


class _Finder:
    """Finds files whose paths were written on another system, or without their folders."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._taken_by = folder, dict[Path, tuple[str, ...]]()

    @cached_property
    def _by_ending(self) -> dict[tuple[str, ...], list[Path]]:
        """A whole path begins with an empty part."""
        index = defaultdict(list)
        for file in find_files(self._folder):
            parts = "", *_folded(file.relative_to(self._folder).parts)
            for start in range(len(parts)):
                index[parts[start:]].append(file)
        return dict(index)

    def find(self, name: str) -> Path | str:
        """The file, or what is wrong with the name."""
        for spelling in (name, *(unicodedata.normalize(form, name) for form in ("NFC", "NFD"))):
            if (direct := self._folder / spelling.replace("\\", "/")).is_file():
                return direct
        path = PureWindowsPath(name)
        parts = _folded(path.parts)
        # Another machine's path may begin with folders that are not here. A relative one may lack some.
        endings = [("", *parts[start:]) for start in range(len(parts) if path.anchor else 1)] + [parts]
        found = next(filter(None, map(self._by_ending.get, endings)), [])
        if len(found) != 1:
            return f"could be {listed(found)}" if found else "was not found"
        if (earlier := self._taken_by.setdefault(found[0], parts)) != parts:
            return f"and {PureWindowsPath(*earlier).as_posix()} would both be {found[0]}"
        return found[0]
