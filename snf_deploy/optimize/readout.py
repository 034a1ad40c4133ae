"""Linear maps fitted in closed form, which repair a head in less time than one training step takes."""

import torch
from torch import Tensor, nn

from snf_deploy.model.folds import linear

_PENALTIES = torch.logspace(-3, 2, 11).tolist()


def fit_readout(features: Tensor, targets: Tensor) -> tuple[nn.Linear, Tensor]:
    """Ridge regression, and what it would predict for each row if it had not seen that row.

    The penalty is the one under which those predictions are best.
    """
    x, y, count = features.double().cpu(), targets.double().cpu(), len(features)
    centre, spread, mean = x.mean(0), x.std(0), y.mean(0)
    spread = spread + 0.1 * spread.mean() + 1e-12  # A feature that hardly varies here may do so elsewhere.
    left, singular, right = torch.linalg.svd((x - centre) / spread, full_matrices=False)
    projected = left.T @ (y - mean)

    def unseen_errors(penalty: float) -> Tensor:
        shrink = singular.square() / (singular.square() + penalty * count)
        return (y - mean - (left * shrink) @ projected) / (1 - 1 / count - left.square() @ shrink)[:, None]

    penalty = min(_PENALTIES, key=lambda penalty: float(unseen_errors(penalty).square().sum()))
    weight = (projected.T * singular / (singular.square() + penalty * count)) @ right / spread
    return linear(weight, mean - weight @ centre).to(features), (y - unseen_errors(penalty)).to(targets)


def mend_head(head: nn.Linear, features: Tensor, logits: Tensor) -> tuple[nn.Linear, Tensor]:
    """A head that gives `logits` more nearly, and its logits for each row if it had not seen that row."""
    with torch.no_grad():
        found = head(features)
        change, unseen = fit_readout(features, logits - found)
        return linear(head.weight + change.weight, head.bias + change.bias).requires_grad_(True), found + unseen
