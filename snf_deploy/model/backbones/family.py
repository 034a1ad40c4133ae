"""What a backbone family provides."""

import copy
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from torch import Tensor, nn

from snf_deploy.model.folded import Folded, Normalization

M = TypeVar("M", bound=nn.Module)


@dataclass(frozen=True)
class Family:
    name: str
    model_type: type[nn.Module]
    # Why this model of that type cannot be adapted, or None.
    obstacle: Callable[[Any], str | None]
    # A timm model and a flow length → the same model with flows on its shortcuts.
    adapt: Callable[[Any, int], nn.Module]
    # That model, the head and the input statistics → an equal model for export.
    fold: Callable[[Any, nn.Linear, Normalization], Folded]
    # timm's translation of other projects' weight files.
    convert_weights: Callable[[dict[str, Tensor], Any], dict[str, Tensor]] = lambda state, _: state


def copy_sharing_weights(module: M) -> M:
    """New modules around the same frozen tensors."""
    return copy.deepcopy(module, {id(tensor): tensor for tensor in module.parameters()})


def foreign_part(parts: Iterable[nn.Module], *allowed: type) -> str | None:
    return next((f"it has a {type(part).__name__}" for part in parts if type(part) not in allowed), None)
