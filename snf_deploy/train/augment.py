"""Random crops and flips, applied to a whole batch on its device."""

import math

import torch
from torch import Tensor, nn

from snf_deploy.model.recipe import Recipe

_MAX_LOG_ASPECT = math.log(4 / 3)


def draw_chances(images: int, generator: torch.Generator) -> Tensor:
    """One row for each image decides its fate, whichever batch or process it falls to."""
    return torch.rand(images, 7, generator=generator)


def augment(pixels: Tensor, recipe: Recipe, chances: Tensor) -> Tensor:
    """NHWC in 0…255 → the same shape and range. `recipe` has been checked."""
    chances = chances.to(pixels.device, non_blocking=True)
    across, down, turned = (chances[:, :3] < 0.5).T[..., None, None, None]
    if recipe.min_crop_area and recipe.min_crop_area < 1:
        pixels = _crop(pixels, recipe.min_crop_area, chances[:, 3:])
    if recipe.flips in ("horizontal", "all"):
        pixels = torch.where(across, pixels.flip(2), pixels)
    if recipe.flips == "all":
        pixels = torch.where(down, pixels.flip(1), pixels)
        if pixels.shape[1] == pixels.shape[2]:
            pixels = torch.where(turned, pixels.transpose(1, 2), pixels)
    return pixels


def _crop(pixels: Tensor, min_area: float, chances: Tensor) -> Tensor:
    """Stretch a random rectangle inside the image over all of it."""
    log_area, signed = (min_area + (1 - min_area) * chances[:, :1]).log(), 2 * chances[:, 1:] - 1
    log_aspect = signed[:, :1] * (-log_area).clamp_max(_MAX_LOG_ASPECT)
    sides = (torch.cat([log_area + log_aspect, log_area - log_aspect], 1) / 2).exp()
    transform = torch.cat([sides.diag_embed(), ((1 - sides) * signed[:, 1:])[..., None]], 2)
    images = pixels.permute(0, 3, 1, 2).float()
    grid = nn.functional.affine_grid(transform, list(images.shape), align_corners=False)
    return nn.functional.grid_sample(images, grid, padding_mode="border", align_corners=False).permute(0, 2, 3, 1)
