"""Half precision."""

import copy
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from snf_deploy.errors import CheckFailedError
from snf_deploy.export.calibration import Inputs
from snf_deploy.model.folded import Block, Folded

# Half of fp16's largest number, since other images will reach somewhat further.
LIMIT = 32752


def to_half(model: Folded) -> Folded:
    return copy.deepcopy(model).half()


class _Peak(TorchFunctionMode):
    value = 0.0

    def __torch_function__(
        self, func: Callable[..., Any], types: object, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        result = func(*args, **(kwargs or {}))
        if isinstance(result, torch.Tensor) and result.is_floating_point():
            low, high = result.aminmax()
            self.value = max(self.value, -low.item(), high.item())
        return result


def check_range(model: Folded, batches: Inputs) -> None:
    """Refuse a model with a tensor near fp16's limit.

    Running the engine does not always show this: a CPU computes fp16 graphs in fp32, and GPUs differ
    in which intermediate results they round.
    """
    device = next(model.parameters()).device
    for batch in batches:
        x, blocks = model.entrance(*(torch.from_numpy(array).to(device) for array in batch)), 0
        for layer in model.layers:
            with torch.no_grad(), _Peak() as peak:
                x = layer(x)
            if peak.value > LIMIT:
                place = f"block {blocks}" if isinstance(layer, Block) else f"a layer after {blocks} blocks"
                raise CheckFailedError(
                    f"In fp16 the model would overflow: {place} reaches {peak.value:.3g}, and the limit is {LIMIT}."
                )
            blocks += isinstance(layer, Block)
