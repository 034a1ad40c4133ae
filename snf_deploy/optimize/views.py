"""Augmented views of the user's images, and what the original model makes of them."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from torch import Tensor, nn

from snf_deploy.data.images import load_batches
from snf_deploy.model.adapted import Adapted
from snf_deploy.model.device import fastest_precision, strict_fp32
from snf_deploy.model.folded import unpack
from snf_deploy.model.recipe import Recipe
from snf_deploy.progress import track
from snf_deploy.train.augment import augment, draw_chances

BATCH = 8
_MIN_CROP_AREA = 0.6


@dataclass(frozen=True)
class Views:
    """One row for each view."""

    pixels: Tensor
    logits: Tensor
    features: Tensor

    def __len__(self) -> int:
        return len(self.pixels)

    def __getitem__(self, rows: slice | Tensor) -> "Views":
        return Views(self.pixels[rows], self.logits[rows], self.features[rows])

    def batches(self, model: Adapted, description: str) -> Iterator[Tensor]:
        batches = self.pixels.split(BATCH)
        return (as_input(pixels, model) for pixels in track(batches, description, len(batches)))


def as_input(pixels: Tensor, model: Adapted) -> Tensor:
    """On the model's device, and at its size."""
    pixels, size = pixels.to(model.mean.device), (model.preprocessing.height, model.preprocessing.width)
    if pixels.shape[1:3] == size:
        return pixels
    resized = nn.functional.interpolate(pixels.permute(0, 3, 1, 2).float(), size, mode="bicubic", antialias=True)
    return resized.permute(0, 2, 3, 1).round().clamp(0, 255).byte()


def features_of(model: Adapted, views: Views, description: str, exact: bool = False) -> Tensor:
    model = model if exact else model.hastened()
    with torch.no_grad(), strict_fp32() if exact else fastest_precision(model.mean.device):
        return torch.cat([model.features(pixels) for pixels in views.batches(model, description)]).float()


def draw(files: Sequence[Path], count: int, original: Adapted, recipe: Recipe) -> Iterator[Tensor]:
    """View i shows image i modulo their number, cropped at random, and flipped as it may have been in training."""
    recipe, generator = replace(recipe, min_crop_area=_MIN_CROP_AREA), torch.Generator().manual_seed(0)
    batches = load_batches((files[index % len(files)] for index in range(count)), original.preprocessing, BATCH)
    views = (augment(torch.from_numpy(batch), recipe, draw_chances(len(batch), generator)) for batch in batches)
    return (view.round().byte() for view in views)


def answers(original: Adapted, pixels: Tensor, exact: bool = False) -> list[Tensor]:
    """The logits, the features under the head, and the pooled output of each block but the last."""
    pooled: list[Tensor] = []

    def record(_: nn.Module, __: object, output: Tensor) -> None:
        pooled.append(original.family.pool(original.backbone, unpack(output)[0]))

    with ExitStack() as hooks, torch.no_grad():
        for block in original.blocks[:-1]:
            hooks.enter_context(block.register_forward_hook(record))
        with strict_fp32() if exact else fastest_precision(original.mean.device):
            features = original.features(pixels.to(original.mean.device)).float()
        return [tensor.float().cpu() for tensor in (original.head(features), features, *pooled)]
