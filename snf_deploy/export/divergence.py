"""After a failure: the first block at which the engine's values part from the eager model's."""

import tempfile
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from snf_deploy.data.images import load_image
from snf_deploy.export.graph import to_onnx
from snf_deploy.export.parity import Reference, engine_logits
from snf_deploy.export.targets.target import Plan, Target
from snf_deploy.model.adapted import Adapted
from snf_deploy.model.device import strict_fp32
from snf_deploy.model.folded import Block, Folded, unpack
from snf_deploy.runtime import Classifier
from snf_deploy.runtime.bundle import Bundle

_IMAGES = 4
# The relative error of a block's output beyond which rounding no longer explains it.
_PARTED = {"fp32": 1e-4, "fp16": 0.02, "bf16": 0.1, "int8": 0.3}


class _BlockOutputs(nn.Module):
    """Returns every block's output, joined into the one tensor that an engine gives back."""

    def __init__(self, model: Folded) -> None:
        super().__init__()
        self.layers = model.layers

    def forward(self, x: Tensor) -> Tensor:
        outputs = []
        for layer in self.layers:
            x = layer(x)
            if isinstance(layer, Block):
                outputs.append(unpack(x)[0].flatten(1))
        return torch.cat(outputs, 1)


def _eager_outputs(model: Adapted, pixels: np.ndarray) -> list[Tensor]:
    outputs: list[Tensor] = []
    hooks = [block.register_forward_hook(lambda _, __, y: outputs.append(unpack(y)[0].cpu())) for block in model.blocks]
    with torch.no_grad(), strict_fp32():
        model(torch.from_numpy(pixels).to(model.mean.device))
    for hook in hooks:
        hook.remove()
    return outputs


def first_divergence(
    model: Adapted, lowered: Folded, failed: Classifier, target: Target, plan: Plan, reference: Reference
) -> str:
    """Builds a second engine in the same way as the one that failed, with the blocks as its output."""
    # The images on which the engine was furthest off. NaN sorts last, so it counts as furthest.
    gaps = np.abs(engine_logits(failed, reference.files) - reference.logits).max(1)
    files = [reference.files[index] for index in gaps.argsort()[-_IMAGES:]]
    manifest = failed.bundle.manifest
    with tempfile.TemporaryDirectory(dir=failed.bundle.path) as folder:
        target.write(to_onnx(_BlockOutputs(lowered), manifest.preprocessing), Path(folder), manifest.max_batch, plan)
        probe = Classifier.untested(Bundle(Path(folder), manifest), plan.device, None)
        found = torch.from_numpy(probe.logits(np.stack([load_image(f, manifest.preprocessing) for f in files])))
    eager = _eager_outputs(model, np.stack([load_image(file, model.preprocessing) for file in files]))
    expected = [block.view_of(output).flatten(1) for block, output in zip(lowered.blocks, eager, strict=True)]
    pairs = zip(found.split([wanted.shape[1] for wanted in expected], 1), expected, strict=True)
    errors = [float((got - wanted).norm() / wanted.norm()) for got, wanted in pairs]
    for index, error in enumerate(errors):
        if not error <= _PARTED[manifest.precision]:
            return f"The two first part in block {index} (of 0 to {len(errors) - 1}), by {error:.2%}."
    worst = int(np.argmax(errors))
    return f"No single block is at fault: the error is largest in block {worst}, at {errors[worst]:.2%}."
