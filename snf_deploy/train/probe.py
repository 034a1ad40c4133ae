"""The head's starting point: logistic regression on the frozen backbone's features."""

import warnings

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from torch import Tensor

# Their features are all in memory at once.
_IMAGES_FOR_A_START, _IMAGES_FOR_A_MODEL = 5_000, 50_000


def probe_images(chosen: Tensor, targets: Tensor, classes: int, *, final: bool) -> Tensor:
    """All of `chosen`, or if they are many, the first few of each class. No training follows a `final` probe."""
    if len(chosen) <= (most := _IMAGES_FOR_A_MODEL if final else _IMAGES_FOR_A_START):
        return chosen
    return torch.cat([chosen[targets[chosen] == label][: max(most // classes, 2)] for label in range(classes)])


def fit_probe(features: Tensor, targets: Tensor, strength: float) -> dict[str, Tensor]:
    """The state of a linear layer. Every class must occur in `targets`.

    Features are centred and scaled to unit length on average, so that one `strength` (the inverse of
    the L2 penalty) suits every backbone.
    """
    x = features.double().cpu().numpy()
    centre = x.mean(0)
    length = np.sqrt(np.square(x - centre).sum(1).mean()) or 1.0
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # Training carries on from wherever it stops.
        warnings.filterwarnings("ignore", "The number of unique classes")
        probe = LogisticRegression(C=strength, max_iter=300).fit((x - centre) / length, targets.cpu().numpy())
    weight = probe.coef_ / length
    bias = probe.intercept_ - weight @ centre
    if len(probe.classes_) == 2:  # scikit-learn fits the difference of the two logits.
        weight, bias = np.concatenate([-weight, weight]) / 2, np.concatenate([-bias, bias]) / 2
    return {"weight": torch.from_numpy(weight), "bias": torch.from_numpy(bias)}
