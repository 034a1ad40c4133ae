"""The processes that train together, as torchrun or `accelerate launch` starts them."""

import atexit
import logging
import os
from dataclasses import dataclass
from typing import TypeVar

import torch
from torch import Tensor

from snf_deploy.errors import InputError
from snf_deploy.progress import log

T = TypeVar("T")


@dataclass(frozen=True)
class Processes:
    device: torch.device
    rank: int = 0
    count: int = 1

    def share(self, rows: Tensor) -> Tensor:
        return rows.tensor_split(self.count)[self.rank]

    def add_up(self, tensors: list[Tensor]) -> None:
        """Replace each by its sum over the processes. Flows are so small that one message carries them all."""
        if self.count > 1:
            from accelerate.utils import reduce

            total = reduce(torch.cat([tensor.flatten() for tensor in tensors]), "sum")
            for tensor, part in zip(tensors, total.split([tensor.numel() for tensor in tensors]), strict=True):
                tensor.copy_(part.view(tensor.shape))

    def from_first(self, value: T) -> T:
        if self.count == 1:
            return value
        from accelerate.utils import broadcast_object_list

        return broadcast_object_list([value])[0]

    def leave(self) -> None:
        """Only after success: with others still waiting for this one, it could block."""
        if self.count > 1:
            from accelerate import PartialState

            atexit.register(PartialState().destroy_process_group)


def join_processes(device: torch.device) -> Processes:
    """Each takes a GPU of its own if `device` is one. Only the first reports progress."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        return Processes(device)
    if device.index is not None:
        raise InputError(f"Each process takes a GPU of its own, not {device}. Choose them with CUDA_VISIBLE_DEVICES.")
    from accelerate import PartialState

    state = PartialState(cpu=device.type == "cpu")
    if not state.is_main_process:
        log.setLevel(logging.ERROR)
    return Processes(state.device if device.type == "cuda" else device, state.process_index, state.num_processes)
