"""CSV that a spreadsheet opens without running or converting any of its text."""

import csv
import io
import re
import sys
from collections.abc import Callable, Iterable

_FORMULA = r"""\s*[-=+@'"#＝＋－＠].*|[\x00-\x20].*"""
_NUMBER_OR_DATE = (
    r"(?=.*\d)(?:[\d\s.,:/%$€£¥()+-]|e|[ap]m|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*(?![a-z]))+"
)
_CHANGED = re.compile(f"{_FORMULA}|{_NUMBER_OR_DATE}|true|false", re.IGNORECASE | re.DOTALL)
# Where lists are written with semicolons, a spreadsheet splits there and pays no heed to our quotes.
_INNER_FORMULA = re.compile(r"""([;\t\r\n])(?=[\s"]*[-=+@])""")
_KEPT = re.compile(r"0|[1-9][0-9]{0,10}")  # A small whole number is shown as it is written.


def _guarded(value: object) -> object:
    if not isinstance(value, str) or _KEPT.fullmatch(value):
        return value
    return "'" * bool(_CHANGED.fullmatch(value)) + _INNER_FORMULA.sub(r"\1'", value)


def open_csv(heading: Iterable[str]) -> Callable[[Iterable[object]], object]:
    """Start a table on stdout, and return what writes a row. The byte-order mark tells Excel that it is UTF-8."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    sys.stdout.write(f"\ufeff{','.join(heading)}\r\n")
    writer = csv.writer(sys.stdout, quoting=csv.QUOTE_NONNUMERIC)
    return lambda row: writer.writerow(map(_guarded, row))
