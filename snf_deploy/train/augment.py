"""Random crops and flips, applied to a whole batch on its device."""

import torch
from torch import Tensor, nn

from snf_deploy.model.recipe import Recipe


def augment(pixels: Tensor, recipe: Recipe, generator: torch.Generator) -> Tensor:
    """NHWC in 0…255 → the same shape and range."""

    def coins() -> Tensor:
        return (torch.rand(len(pixels), 1, 1, 1, generator=generator) < 0.5).to(pixels.device, non_blocking=True)

    if recipe.min_crop_area < 1:
        pixels = _crop(pixels, recipe.min_crop_area, generator)
    if recipe.flips != "none":
        pixels = torch.where(coins(), pixels.flip(2), pixels)
    if recipe.flips == "all":
        pixels = torch.where(coins(), pixels.flip(1), pixels)
        if pixels.shape[1] == pixels.shape[2]:
            pixels = torch.where(coins(), pixels.transpose(1, 2), pixels)
    return pixels


def _crop(pixels: Tensor, min_area: float, generator: torch.Generator) -> Tensor:
    """Stretch a random rectangle, with each side between √min_area and 1, over the whole image."""
    sides = torch.empty(len(pixels), 2).uniform_(min_area**0.5, 1, generator=generator)
    centres = (1 - sides) * torch.empty(len(pixels), 2).uniform_(-1, 1, generator=generator)
    transform = torch.cat([sides.diag_embed(), centres[..., None]], 2).to(pixels.device, non_blocking=True)
    images = pixels.permute(0, 3, 1, 2).float()
    grid = nn.functional.affine_grid(transform, list(images.shape), align_corners=False)
    return nn.functional.grid_sample(images, grid, padding_mode="border", align_corners=False).permute(0, 2, 3, 1)
