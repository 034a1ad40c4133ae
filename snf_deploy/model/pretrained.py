"""Loading a frozen timm backbone, from the Hugging Face hub or a local file."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import timm
import torch
from torch import nn

from snf_deploy.errors import InputError
from snf_deploy.model.backbones import Family, family_of


@dataclass(frozen=True)
class Backbone:
    """A timm model without its classifier, and what its input must be."""

    name: str  # With timm's tag, since the default tag can change between timm versions.
    module: nn.Module
    sha256: str
    features: int
    size: tuple[int, int]
    mean: tuple[float, ...]
    deviation: tuple[float, ...]


def load_backbone(name: str, weights: Path | None = None, image_size: int | None = None) -> Backbone:
    family = _check_supported(name)
    if weights is None:
        try:
            module: Any = timm.create_model(name, pretrained=True, num_classes=0)
        except Exception as error:  # The hub client raises its HTTP library's own errors.
            raise InputError(
                f"Cannot fetch the weights of {name}: {_first_line(error)} Pass a local file with --weights."
            ) from error
    else:
        module = timm.create_model(name, num_classes=0)
        _load_file(module, family, name, weights)
    config, sha256 = module.pretrained_cfg, hash_weights(module)
    size = tuple(config["input_size"][1:])
    if image_size is not None and size != (image_size, image_size):
        if image_size % (step := family.size_step(module)):
            raise InputError(f"image_size is {image_size}, and {name} needs a multiple of {step}. Choose one.")
        with torch.no_grad():
            family.resize(module, size := (image_size, image_size))
    return Backbone(
        name=".".join(filter(None, (config["architecture"], config.get("tag")))),
        module=module.eval().requires_grad_(False),
        sha256=sha256,
        features=module.head_hidden_size,
        size=size,
        mean=tuple(config["mean"]),
        deviation=tuple(config["std"]),
    )


def hash_weights(module: nn.Module) -> str:
    digest = hashlib.sha256()
    for key, tensor in sorted(module.state_dict().items()):
        if tensor.is_floating_point():  # Not BatchNorm's batch counter, which files may leave out.
            digest.update(key.encode())
            digest.update(tensor.cpu().contiguous().numpy().data)
    return digest.hexdigest()


def _check_supported(name: str) -> Family:
    """Judge the architecture on an empty model, before anything is downloaded."""
    if not timm.is_model(name):
        raise InputError(f"timm has no model named {name}. `snf backbones` lists those to choose from.")
    try:
        timm.models.get_pretrained_cfg(name)
    except RuntimeError:
        known = ", ".join(timm.list_pretrained(name.partition(".")[0] + ".*")) or "none"
        raise InputError(f"timm has no weights named {name}. For this model it has: {known}.") from None
    return family_of(empty_backbone(name), name)


def empty_backbone(name: str) -> nn.Module:
    try:
        with torch.device("meta"):
            return timm.create_model(name, num_classes=0)
    except (RuntimeError, NotImplementedError):  # Some constructors read the values of their tensors.
        with torch.device("cpu"):
            return timm.create_model(name, num_classes=0)


def _load_file(module: Any, family: Family, name: str, weights: Path) -> None:
    """timm's own loader would leave layers random if the file lacked them."""
    if not weights.is_file():
        raise InputError(f"The weights file {weights} does not exist. Pass its location with --weights.")
    try:
        state, own = timm.models.load_state_dict(str(weights)), module.state_dict()
        for key in sorted(state.keys() & own.keys()):
            # timm's conversion would resample it. Of DINOv2 with registers, it only moves the class token's position.
            moved = state[key].shape[-1] if key == "pos_embed" and "register_tokens" in state else 0
            if state[key].numel() - moved != own[key].numel():
                raise ValueError(f"{key} has shape {tuple(state[key].shape)}, not {tuple(own[key].shape)}")
        state = family.convert_weights(state, module)
        result = module.load_state_dict(state, strict=False)
    except Exception as error:  # Unpickling raises whatever the bytes lead it to.
        raise InputError(
            f"{weights} does not hold weights of {name}: {_first_line(error)} Check --backbone and --weights."
        ) from error
    classifier = module.pretrained_cfg["classifier"]
    extra = [key for key in result.unexpected_keys if not key.startswith(classifier)]
    if result.missing_keys or extra:
        problem = f"it lacks {result.missing_keys[0]}" if result.missing_keys else f"it also has {extra[0]}"
        raise InputError(f"{weights} does not hold weights of {name}: {problem}. Check --backbone and --weights.")


def _first_line(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".:") + "."
