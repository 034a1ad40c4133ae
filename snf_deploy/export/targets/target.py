"""What an export target provides."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import onnx_ir as ir

from snf_deploy.export.scheme import Scheme

# Without VNNI, x86 kernels add pairs of uint8 × int8 products in 16 bits. 7-bit weights cannot saturate that,
# so one bundle gives the same answers on every CPU.
CPU_MAX_WEIGHT = 63


@dataclass(frozen=True)
class Plan:
    """How a target works on this machine."""

    device: str  # Where the parity gate runs.
    engine_runs: bool  # False if another runtime stands in for the engine there.
    floats: tuple[str, ...]  # The precisions that `auto` tries, the likely fastest first.
    scheme: Scheme
    built_with: str
    runs_int8: bool = True
    bf16_around_int8: bool = False  # Whether the float parts of an INT8 engine can run in bf16.
    builds_engine: bool = True  # False if that is left to the device.


@dataclass(frozen=True)
class Target:
    precisions: tuple[str, ...]
    # The user's device and precision → a plan, or an error if this machine lacks something.
    plan: Callable[[str, str], Plan]
    # Writes the engine files for a graph and a maximum batch into a folder.
    write: Callable[[ir.Model, Path, int, Plan], None]
    # Likewise, if the target's engine can be built on the device in place of here.
    plan_on_device: Callable[[str, str], Plan] | None = None
