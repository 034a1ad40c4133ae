"""Training settings, defined once for flags, recipe files and checkpoints."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

from snf_deploy.settings import convert_settings, read_settings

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
        return convert_settings(asdict(self), Recipe, "The recipe")


def read_recipe(path: Path) -> Recipe:
    return read_settings(path, Recipe)
