"""The generated images that a bundle carries to test itself with. None comes from the user's data."""

from pathlib import Path

import numpy as np
from PIL import Image

from snf_deploy.data.images import Preprocessing
from snf_deploy.data.metrics import Logits
from snf_deploy.export.parity import Reference
from snf_deploy.runtime.manifest import FP32_TOLERANCE, LOOSEST, SelfTest

_CELLS = 2, 4, 7, 12, 20, 32
# Another device rounds at other places, which gives errors of the same size but not the same ones.
_MARGIN = 2.5
# The least error to expect, as a share of the logits' range. A stand-in computes more exactly than the engine.
_NOISE = {"fp16": 0.02, "bf16": 0.05, "int8": 0.05}
# At any precision, another device may merge other tokens.
_MERGING_NOISE = 0.1


def write_images(folder: Path, preprocessing: Preprocessing) -> list[Path]:
    """Tinted mosaics from coarse to fine, which differ enough to give different logits and compress well."""
    random = np.random.default_rng(0)
    files = [folder / f"self-test-{index}.png" for index in range(len(_CELLS))]
    for file, cells in zip(files, _CELLS, strict=True):
        colours = random.uniform(60, 190, 3) + random.normal(0, 30, (cells, cells, 1))
        mosaic = Image.fromarray((colours + random.normal(0, 12, colours.shape)).clip(0, 255).astype(np.uint8))
        mosaic.resize((preprocessing.width, preprocessing.height), Image.Resampling.NEAREST).save(file)
    return files


def settle(precision: str, generated: Reference, engine_logits: Logits) -> SelfTest:
    """An exact engine must give the eager model's logits. Any other must give those with which it passed the gate."""
    expected, tolerance = generated.logits, FP32_TOLERANCE
    if precision != "fp32" or generated.merges_tokens:
        error, spread = np.abs(engine_logits - expected).max(), np.ptp(engine_logits, axis=1).max()
        expected = engine_logits
        noise = _MERGING_NOISE if generated.merges_tokens else _NOISE[precision]
        tolerance = float(np.clip(_MARGIN * error, noise * spread, LOOSEST * spread))
    return SelfTest(tuple(file.name for file in generated.files), tuple(map(tuple, expected.tolist())), tolerance)
