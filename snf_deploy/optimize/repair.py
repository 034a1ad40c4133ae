"""Distilling the original model into a reduced one."""

import math
from typing import Literal

import torch
from torch import Tensor, nn

from snf_deploy.model.adapted import Adapted
from snf_deploy.model.device import fastest_precision
from snf_deploy.optimize.readout import fit_readout, mend_head
from snf_deploy.optimize.views import Views, as_input, features_of
from snf_deploy.optimize.yardstick import Yardstick
from snf_deploy.progress import track
from snf_deploy.train.loop import scheduled_rate

_REFIT_VIEWS, _BATCH = 512, 8
_FLOW_RATE, _HEAD_RATE = 2e-3, 1e-4
# A few logits are soon learnt by heart. The original's features say far more about each view.
_FEATURE_WEIGHT = 3.0
_WARMUP = 0.1

Moving = Literal["head", "flows"]


def passes(moving: Moving, views: int) -> float:
    """About how many images the model could classify in the time that a repair takes."""
    return min(views, _REFIT_VIEWS) + views * {"head": 0, "flows": 2.4}[moving]


def repair(model: Adapted, lessons: Views, yardstick: Yardstick, moving: Moving) -> Adapted:
    """A new model. Its head is refitted in closed form, and with "flows" both are then tuned for one epoch."""
    model, device = model.clone(), model.mean.device
    sample = lessons[:_REFIT_VIEWS]
    features = features_of(model, sample, "Refitting the head")
    model.head, _ = mend_head(model.head, features, sample.logits.to(device))
    if moving == "head":
        return model
    projection = fit_readout(features, sample.features.to(device))[0].requires_grad_(True)

    groups: list[dict] = [
        {"params": [p for flow in model.flows for p in flow.parameters() if p.numel()], "lr": _FLOW_RATE},
        {"params": [*model.head.parameters(), *projection.parameters()], "lr": _HEAD_RATE},
    ]
    optimizer = torch.optim.AdamW(groups, weight_decay=0, fused=True)
    steps = math.ceil(len(lessons) / _BATCH)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: scheduled_rate(step, steps, _WARMUP))
    order = torch.randperm(len(lessons), generator=torch.Generator().manual_seed(0)).tensor_split(steps)
    hastened = model.hastened()
    variance = lessons.features.var(0).mean().clamp_min(1e-12).to(device)

    def loss(batch: Views) -> Tensor:
        with fastest_precision(device):
            found = hastened.features(as_input(batch.pixels, model)).float()
        mismatch = nn.functional.mse_loss(projection(found), batch.features.to(device)) / variance
        return yardstick.divergence(model.head(found), batch.logits.to(device)) + _FEATURE_WEIGHT * mismatch

    for rows in track(order, "Tuning the flows", steps):
        optimizer.zero_grad()
        loss(lessons[rows]).backward()
        nn.utils.clip_grad_norm_([p for group in groups for p in group["params"]], 1.0)
        optimizer.step()
        schedule.step()
    optimizer.zero_grad()
    return model
