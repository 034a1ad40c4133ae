"""Training settings, defined once for flags, recipe files and checkpoints."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

from snf_deploy.settings import convert_settings, read_settings

_Count = Annotated[int, Meta(ge=1)]
_Rate = Annotated[float, Meta(ge=0, le=1e3)]
_Fraction = Annotated[float, Meta(ge=0, lt=1)]
_Flips = Literal["none", "horizontal", "all"]

# Each preset's flips and least crop area.
_PRESETS: dict[str, tuple[_Flips, float]] = {
    "none": ("none", 1.0),
    "oriented": ("none", 0.8),
    "photos": ("horizontal", 0.6),
    "overhead": ("all", 0.8),
}


@dataclass(frozen=True)
class Recipe:
    backbone: str = "vit_small_patch16_224.augreg_in21k_ft_in1k"
    flow_layers: _Count = 1
    epochs: Annotated[int, Meta(ge=0)] = 4  # With 0, only the linear probe is fitted.
    batch_size: _Count = 16  # Over all processes.
    learning_rate: _Rate = 5e-3
    head_learning_rate: _Rate = 5e-4
    weight_decay: _Rate = 1e-4
    warmup: _Fraction = 0.1  # Of all steps. A cosine decay follows.
    label_smoothing: _Fraction = 0.1
    log_det_weight: _Rate = 1.0
    probe_strength: Annotated[float, Meta(gt=0)] = 10.0
    # These two override the preset in `augmentation`.
    flips: _Flips | None = None
    min_crop_area: Annotated[float, Meta(gt=0, le=1)] | None = None
    held_out: _Fraction = 0.2
    seed: Annotated[int, Meta(ge=0, lt=2**32)] = 0
    augmentation: Literal["none", "oriented", "photos", "overhead"] = "none"
    class_balance: Annotated[float, Meta(ge=0, le=1)] = 0.5  # The power of its share that a class's odds lose.
    shots: _Count | None = None
    image_size: Annotated[int, Meta(ge=1, le=4096)] | None = None
    # These two change the result only by rounding.
    micro_batch_size: _Count | None = None
    compile: bool = False

    def checked(self) -> "Recipe":
        """With the preset's values filled in."""
        recipe = convert_settings(asdict(self), Recipe, "The recipe")
        flips, area = _PRESETS[recipe.augmentation]
        return replace(recipe, flips=recipe.flips or flips, min_crop_area=recipe.min_crop_area or area)


def read_recipe(path: Path) -> Recipe:
    return read_settings(path, Recipe)
