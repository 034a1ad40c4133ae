"""Training settings, defined once for flags, recipe files and checkpoints."""

from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from snf_deploy.errors import InputError
from snf_deploy.extras import require

_Count = Annotated[int, Meta(ge=1)]
_Rate = Annotated[float, Meta(ge=0, le=1e3)]
_Fraction = Annotated[float, Meta(ge=0, lt=1)]


@dataclass(frozen=True)
class Recipe:
    backbone: str = "vit_small_patch16_224.augreg_in21k_ft_in1k"
    flow_layers: _Count = 1
    epochs: Annotated[int, Meta(ge=0)] = 4  # With 0, only the linear probe is fitted.
    batch_size: _Count = 16
    learning_rate: _Rate = 5e-3
    head_learning_rate: _Rate = 5e-4
    weight_decay: _Rate = 1e-4
    warmup: _Fraction = 0.1  # Of all steps. A cosine decay follows.
    label_smoothing: _Fraction = 0.1
    log_det_weight: _Rate = 1.0
    probe_strength: Annotated[float, Meta(gt=0)] = 10.0
    flips: Literal["none", "horizontal", "all"] = "none"
    min_crop_area: Annotated[float, Meta(gt=0, le=1)] = 1.0
    held_out: _Fraction = 0.2
    seed: Annotated[int, Meta(ge=0, lt=2**32)] = 0

    def checked(self) -> "Recipe":
        return _convert(asdict(self), "The recipe")


def read_recipe(path: Path) -> Recipe:
    tomli = require("tomli", "train")
    try:
        values = tomli.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the recipe {path} as UTF-8 TOML: {error}.") from error
    known = [field.name for field in fields(Recipe)]
    if unknown := [key for key in values if key not in known]:
        raise InputError(f"{path} has the unknown key {', '.join(unknown)}. The keys are {', '.join(known)}.")
    return _convert(values, str(path))


def _convert(values: dict[str, Any], origin: str) -> Recipe:
    try:
        return msgspec.convert(values, Recipe)
    except msgspec.ValidationError as error:
        raise InputError(f"{origin} has a bad value: {str(error).replace('$.', '')}.") from error
