"""Refusing a latency that no search could reach, before any time is spent on one."""

import tempfile
from pathlib import Path

from snf_deploy.errors import InputError
from snf_deploy.export.candidate import build
from snf_deploy.export.job import Job
from snf_deploy.optimize.cuts import Space
from snf_deploy.runtime.timing import latencies

# What pruning and INT8 might still take off a model of one block.
_FURTHER = 3.0


def check_reachable(plain: Job, limit: float, scratch: Path) -> None:
    space = Space(plain.model)
    reduced = space.shape(space.deepest())
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        engine = build(plain.optimized(reduced.reductions, {}).alone(), "fp32", Path(folder, "bundle"))
        (latency,) = latencies({"": engine}, seconds=0.5).values()
        del engine  # Windows cannot remove files that an engine has mapped.
    if latency > _FURTHER * limit:
        raise InputError(
            f"--max-latency {limit:g} ms is out of reach here: even cut to {reduced}, the model takes "
            f"{latency:.3g} ms. Raise it, or train a smaller backbone."
        )
