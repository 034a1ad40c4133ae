"""What every runner provides."""

import os
import re
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from snf_deploy.data.metrics import Logits
from snf_deploy.errors import InputError
from snf_deploy.runtime.cache import CachedEngine

INPUTS = "pixels", "flows"  # Only a shared engine has the second.


class Engine(Protocol):
    runtime: str  # The vendor's library and its version.
    device: str  # As read back from that library.
    signature: str  # Whatever else decides which kernels run.
    cached: CachedEngine | None  # Where its compiled form is kept, if it is.

    def run(self, *inputs: np.ndarray) -> Logits:
        """From 1 to `max_batch` images, from any thread. The result is a new array, of features if it is shared."""


def one_by_one(inputs: Sequence[np.ndarray]) -> list[list[np.ndarray]]:
    """A batch of one for each image."""
    return [[array[at : at + 1] for array in inputs] for at in range(len(inputs[0]))]


def cuda_index(device: str) -> int | None:
    """The GPU's number, or None for `cpu`."""
    if not (match := re.fullmatch(r"cpu|auto|cuda(?::(\d+))?", device)):
        raise InputError(f"Unknown device {device!r}. Use auto, cpu, cuda or cuda:N.")
    return None if device == "cpu" else int(match[1] or 0)


def cpu_signature() -> str:
    """The instruction sets that this CPU has, and any cap that the environment puts on oneDNN."""
    core = getattr(np, "_core", None) or np.core  # NumPy 2 renamed it.
    features = core._multiarray_umath.__cpu_features__
    return " ".join([*(name for name, present in features.items() if present), instruction_cap()])


def instruction_cap() -> str:
    """OpenVINO reports bf16 even where this takes it away."""
    return os.environ.get("ONEDNN_MAX_CPU_ISA") or os.environ.get("DNNL_MAX_CPU_ISA", "")
