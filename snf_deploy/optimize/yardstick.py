"""How many points of accuracy a model is expected to lose, from its logits and the original's alone.

Counting changed labels on a few hundred images is too noisy to choose by. The measure is therefore a divergence
between probabilities so soft that every image adds to it.

If the original's probabilities p are calibrated, and a model only blurs them into q, it loses ¾·|p − q|² of accuracy
on average. How that grows with the divergence depends on the task, and errors are largest just where the original is
unsure. So it is read from the original itself, by how its held-out logits move when the images are disturbed.
A model that differs in ways that also bring it new information loses less than this says.

A search rates its trials on views of training images, of which the original is surer. The same error in the logits
then gives a smaller divergence, in proportion to 1 − Σp², the trace of the Fisher information.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

_SOFT_CONFIDENCE = 0.75
_BLURS = torch.logspace(-2, 1, 31)


@dataclass(frozen=True)
class Yardstick:
    softness: float  # What logits are multiplied by.
    familiarity: float  # How many times larger a divergence is on new images than on the views.
    divergences: tuple[float, ...]  # On the views. Rising.
    drops: tuple[float, ...]  # In points, at each of them.

    def divergence(self, logits: Tensor, original: Tensor) -> Tensor:
        return _divergence(self.softness * logits, self.softness * original)

    def drop(self, divergence: float) -> float:
        return float(np.interp(np.nan_to_num(divergence, nan=np.inf), self.divergences, self.drops, right=100.0))

    def allowed(self, drop: float) -> float:
        """The divergence at which so many points are lost."""
        return float(np.interp(drop, self.drops, self.divergences))


def fit_yardstick(held_out: Tensor, disturbed: Tensor, truth: Tensor, views: Tensor) -> Yardstick:
    """From the original's logits on images that it was not trained on, on slightly other versions, and on the views."""
    logits = held_out / (spread := held_out.std(1).mean().clamp_min(1e-12))
    scales = torch.logspace(-1.5, 2, 120).tolist()
    confidence = {scale: float((scale * logits).softmax(1).amax(1).mean()) for scale in scales}
    soft = min(scales, key=lambda scale: abs(confidence[scale] - _SOFT_CONFIDENCE))
    # A calibrated model is as sure as it is right. One miss is added, since a few images cannot show perfection.
    accuracy = float((logits.argmax(1) == truth).sum()) / (len(truth) + 1)
    calibrated = min(scales, key=lambda scale: abs(confidence[scale] - accuracy))

    moves = disturbed / spread - logits
    moves = moves - moves.mean(0)
    moves = moves / (soft * moves.std(1).square().mean().sqrt()).clamp_min(1e-12)
    rows, noise = torch.cat([logits, logits]), torch.cat([moves, -moves])
    divergences, drops = [0.0], [0.0]
    for blurred in (rows + blur * noise for blur in _BLURS):
        moved = (calibrated * blurred).softmax(1) - (calibrated * rows).softmax(1)
        divergences.append(max(float(_divergence(soft * blurred, soft * rows)), divergences[-1] + 1e-12))
        drops.append(max(75 * float(moved.square().sum(1).mean()), drops[-1] + 1e-9))
    familiarity = max(_doubt(soft * logits) / _doubt(soft * views / spread), 1.0)
    return Yardstick(soft / float(spread), familiarity, tuple(each / familiarity for each in divergences), tuple(drops))


def _doubt(logits: Tensor) -> float:
    return max(1 - float(logits.softmax(1).square().sum(1).mean()), 1e-3)


def _divergence(logits: Tensor, original: Tensor) -> Tensor:
    return nn.functional.kl_div(logits.log_softmax(1), original.log_softmax(1), reduction="batchmean", log_target=True)
