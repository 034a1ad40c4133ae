"""The export settings that suit one kind of device."""

import os
from dataclasses import dataclass
from pathlib import Path

from snf_deploy.settings import read_settings


@dataclass(frozen=True)
class Profile:
    """Each field is an argument of `export`. `optimize` takes all but the precision, which it searches for."""

    target: str
    precision: str = "auto"
    device: str = "auto"
    max_batch: int = 16
    build_on_device: bool = False


def read_profile(path: str | os.PathLike[str]) -> Profile:
    return read_settings(Path(path), Profile)
