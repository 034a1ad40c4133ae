"""What a backbone family provides."""

import copy
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from torch import Tensor, nn

from snf_deploy.model.folded import Folded, Normalization, Weighted

M = TypeVar("M", bound=nn.Module)


@dataclass(frozen=True, eq=False)
class Width:
    """Channels inside a branch that can be removed in groups: an attention head's, or one at a time."""

    producers: list[nn.Module]  # Each holds these channels, once or several times over, along its first axis.
    consumer: Weighted  # The only layer that reads them.
    group: int = 1
    skippable: bool = False  # Whether the branch works with none of them.
    # Tells the branch which groups are left.
    narrow: Callable[[Tensor], None] = lambda kept: None


@dataclass(frozen=True)
class Family:
    name: str
    model_types: tuple[type[nn.Module], ...]
    examples: tuple[str, ...]  # Names in timm.
    # Why this model of that type cannot be adapted, or None.
    obstacle: Callable[[Any], str | None]
    # A timm model and a flow length → the same model with flows on its shortcuts.
    adapt: Callable[[Any, int], nn.Module]
    # That model, the head and the input statistics → an equal model for export.
    fold: Callable[[Any, nn.Linear, Normalization], Folded]
    # The next five serve the reductions, and work in place on a model with flows.
    # What can be pruned, under names that last when blocks are cut off.
    widths: Callable[[Any], dict[str, Width]]
    # Keeps so many blocks and pools their output. Returns the number of features.
    truncate: Callable[[Any, int], int]
    # A block's output → the features that the model would give if it ended there.
    pool: Callable[[Any, Tensor], Tensor]
    # These two also serve a model with no flows. The side of its input must be a multiple of this.
    size_step: Callable[[Any], int] = lambda _: 32
    # Makes it take another height and width.
    resize: Callable[[Any, tuple[int, int]], None] = lambda *_: None
    # In place, stops a model with flows from computing what its head never reads.
    skip_unread: Callable[[Any], None] = lambda _: None
    # timm's translation of other projects' weight files.
    convert_weights: Callable[[dict[str, Tensor], Any], dict[str, Tensor]] = lambda state, _: state


def copy_sharing_weights(module: M) -> M:
    """New modules around the same frozen tensors."""
    return copy.deepcopy(module, {id(tensor): tensor for tensor in module.parameters()})


def foreign_part(parts: Iterable[nn.Module], *allowed: type) -> str | None:
    return next((f"it has a {type(part).__name__}" for part in parts if type(part) not in allowed), None)
