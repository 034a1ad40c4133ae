"""Reading a dataclass of settings from a TOML file."""

from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from snf_deploy.errors import InputError
from snf_deploy.extras import require

T = TypeVar("T")


def read_settings(path: Path, kind: type[T]) -> T:
    tomli = require("tomli", "train")
    try:
        values = tomli.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the {kind.__name__.lower()} {path} as UTF-8 TOML: {error}.") from error
    return convert_settings(values, kind, str(path))


def convert_settings(values: dict[str, Any], kind: type[T], origin: str) -> T:
    known = [field.name for field in fields(kind)]  # type: ignore[arg-type]
    if unknown := [key for key in values if key not in known]:
        raise InputError(f"{origin} has the unknown key {', '.join(unknown)}. The keys are {', '.join(known)}.")
    try:
        return msgspec.convert(values, kind)
    except msgspec.ValidationError as error:
        raise InputError(f"{origin} has a bad value: {str(error).replace('$.', '')}.") from error
