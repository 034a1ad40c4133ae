"""A table of files and labels, as spreadsheets save it."""

import csv
import io
import unicodedata
from collections import defaultdict
from functools import cached_property
from pathlib import Path, PureWindowsPath

from snf_deploy.data.folder import SUFFIXES, find_files
from snf_deploy.errors import InputError, listed

_DELIMITERS = ",;\t "  # VTAB's lists have spaces.
_LABEL_HEADINGS = "label", "labels", "class", "classes", "classname", "category"
_SPLIT_HEADINGS = "split", "set", "subset", "dataset", "partition"

_Rows = list[tuple[int, list[str]]]  # Those that are not empty, with their line numbers.


def read_table(file: Path) -> list[tuple[Path, str, str]]:
    """Each row's image, label and split. The split is empty if there is no such column."""
    try:
        text = file.read_text("utf-8-sig")
    except UnicodeError:
        raise InputError(f'{file} is not UTF-8 text. Save the table as "CSV UTF-8".') from None
    rows = max((_rows(file, text, delimiter) for delimiter in _DELIMITERS), key=lambda rows: sum(map(_is_entry, rows)))
    if (start := next((at for at, row in enumerate(rows) if _is_entry(row)), None)) is None:
        raise InputError(f"No row of {file} has an image's file name and a label. Write rows such as: cat/1.jpg,cat")
    # Rows that name an image and lack a label can come before the first whole one.
    body = [row for row in rows[:start] if any(map(_names_image, row[1]))] + rows[start:]
    heading = next((cells for _, cells in reversed(rows[:start]) if not any(map(_names_image, cells))), [])
    files, labels, splits = _columns(file, heading, body)
    finder, found, problems = _Finder(file.parent), [], []
    for line, cells in body:
        name, label, split = (cells[at] if at is not None and at < len(cells) else "" for at in (files, labels, splits))
        if not (name and label):
            problems.append(f"line {line} has no {'label' if name else 'file'}")
        elif len(paths := finder.find(name)) != 1:
            problems.append(f"line {line}: {name} " + (f"could be {listed(paths)}" if paths else "was not found"))
        else:
            found.append((paths[0], unicodedata.normalize("NFC", label), split))
    if problems:
        raise InputError("\n  ".join([f"{file} has {len(problems)} bad rows. Paths count from its folder.", *problems]))
    return found


def _rows(file: Path, text: str, delimiter: str) -> _Rows:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        return [(reader.line_num, [cell.strip() for cell in row]) for row in reader if any(map(str.strip, row))]
    except csv.Error as error:
        raise InputError(f"{file} is not a CSV file: {error}, at line {reader.line_num}. Check its quotes.") from None


def _names_image(cell: str) -> bool:
    return f".{cell.rpartition('.')[2].lower()}" in SUFFIXES and "." in cell


def _is_entry(row: tuple[int, list[str]]) -> bool:
    return any(map(_names_image, row[1])) and sum(map(bool, row[1])) > 1


def _columns(file: Path, heading: list[str], body: _Rows) -> tuple[int, int, int | None]:
    """Those of the files, the labels and the splits."""
    files = next(at for _, cells in body for at, cell in enumerate(cells) if _names_image(cell))
    others = sorted({at for _, cells in body for at, cell in enumerate(cells) if cell} - {files})
    named = {"".join(filter(str.isalnum, cell)).lower(): at for at, cell in enumerate(heading) if at in others}
    labels, splits = (
        next((named[n] for n in names if n in named), None) for names in (_LABEL_HEADINGS, _SPLIT_HEADINGS)
    )
    if labels is None and len(others := [at for at in others if at != splits]) != 1:
        raise InputError(f'It is not clear which column of {file} has the labels. Give it the heading "label".')
    # A label with a bare delimiter in it would spill into a column with no heading.
    if labels is not None and (spilt := [line for line, cells in body if any(cells[len(heading) :])]):
        raise InputError(f"In {file}, line {listed(spilt)} has more cells than the heading. Put its label in quotes.")
    return files, others[0] if labels is None else labels, splits


def _folded(parts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(unicodedata.normalize("NFC", part).casefold() for part in parts)


class _Finder:
    """Finds files whose paths were written on another system, or without their folders."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @cached_property
    def _by_name(self) -> dict[str, list[tuple[Path, tuple[str, ...]]]]:
        index = defaultdict(list)
        for file in find_files(self._folder):
            parts = _folded(file.relative_to(self._folder).parts)
            index[parts[-1]].append((file, parts))
        return index

    def find(self, name: str) -> list[Path]:
        """The file of that path, or else those with the longest path that ends it or that it ends."""
        if "\0" in name or not (wanted := _folded(PureWindowsPath(name).parts)):
            return []
        if (direct := self._folder / name.replace("\\", "/")).is_file():
            return [direct]
        fitting = defaultdict(list)
        for file, parts in self._by_name.get(wanted[-1], ()):
            if parts[-(shared := min(len(parts), len(wanted))) :] == wanted[-shared:]:
                fitting[shared].append(file)
        return fitting[max(fitting)] if fitting else []
