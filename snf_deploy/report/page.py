"""The page and its file. All text goes through the template's escaping, and the page loads nothing."""

import base64
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib import resources
from pathlib import Path

from snf_deploy.data.folder import is_bundle
from snf_deploy.errors import InputError
from snf_deploy.extras import require
from snf_deploy.staging import staged

_SIGNATURE = b"<!doctype html>\n<!-- A report of snf-deploy -->\n"


@dataclass(frozen=True)
class Picture:
    content: bytes
    kind: str  # What follows "image/".
    caption: Sequence[str]  # Lines of text.

    @property
    def address(self) -> str:
        return f"data:image/{self.kind};base64,{base64.b64encode(self.content).decode()}"


@dataclass(frozen=True)
class Cell:
    text: object
    shade: float  # From 0 to 1.
    wrong: bool = False


@dataclass(frozen=True)
class Section:
    title: str
    text: str = ""
    charts: Sequence[Picture] = ()
    heading: Sequence[str] = ()
    rows: Sequence[Sequence[object]] = ()  # The first cell of each names it.
    upright: bool = False  # Whether the heading's text stands on end.
    thumbnails: Sequence[Picture] = ()


@dataclass
class Page:
    title: str = ""
    sections: list[Section] = field(default_factory=list)


def _check_ours(file: Path) -> None:
    if not (file.is_file() and file.read_bytes().startswith(_SIGNATURE)):
        raise InputError("It is not a report of snf-deploy.")


@contextmanager
def reporting(out: str | os.PathLike[str], overwrite: bool = False) -> Iterator[Page]:
    """Yield a page to fill, and then write it. Whatever would stop that is found on entry."""
    jinja, _, out = require("jinja2", "report"), require("matplotlib", "report"), Path(out)
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"A report is a web page, so {out} should end in .html. Rename it.")
    if any(map(is_bundle, out.resolve().parents)):
        raise InputError(f"{out} would put your images into a bundle. Keep the report outside it.")
    with staged(out, overwrite, _check_ours, option="--report") as file:
        yield (page := Page())
        source = resources.files(__package__).joinpath("page.html").read_text("utf-8")
        html = jinja.Environment(autoescape=True, trim_blocks=True).from_string(source).render(page=page)
        file.write_bytes(_SIGNATURE + html.encode("utf-8", "backslashreplace"))
