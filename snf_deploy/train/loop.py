"""The training loop."""

import math

import torch
from torch import Tensor, nn

from snf_deploy.errors import CheckFailedError
from snf_deploy.model.adapted import Adapted
from snf_deploy.model.device import fastest_precision, has_fast_bf16, reuse_freed_memory
from snf_deploy.model.recipe import Recipe
from snf_deploy.progress import log, track
from snf_deploy.train.augment import augment
from snf_deploy.train.images import ImageSet
from snf_deploy.train.probe import fit_probe

_PROBE_IMAGES = 5000
_MAX_GRADIENT_NORM = 1.0


def fit(model: Adapted, images: ImageSet, chosen: Tensor, targets: Tensor, recipe: Recipe) -> None:
    """Train `model` in place on the images at the indices `chosen`. `targets` covers all of `images`."""
    device = model.mean.device
    reuse_freed_memory()
    generator = torch.Generator().manual_seed(recipe.seed)
    log.info("Training on %d images, on %s in %s", len(chosen), device, "bf16" if has_fast_bf16(device) else "fp32")
    _start_head(model, images, chosen, targets, recipe, generator)
    if not recipe.epochs:
        return

    flows = model.flows
    parameters = list(model.trainable().parameters())
    groups = [
        {"params": [p for flow in flows for p in flow.parameters() if p.numel()], "lr": recipe.learning_rate},
        {"params": list(model.head.parameters()), "lr": recipe.head_learning_rate},
    ]
    optimizer = torch.optim.AdamW(groups, weight_decay=recipe.weight_decay, fused=True)
    per_epoch = math.ceil(len(chosen) / recipe.batch_size)
    steps = recipe.epochs * per_epoch
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: scheduled_rate(step, steps, recipe.warmup))
    order = [
        batch
        for _ in range(recipe.epochs)
        for batch in chosen[torch.randperm(len(chosen), generator=generator)].tensor_split(per_epoch)
    ]

    model.train()
    total = torch.zeros((), device=device)
    batches = track(zip(order, images.batches(order, device), strict=True), "Training", steps)
    for step, (indices, pixels) in enumerate(batches, 1):
        pixels = augment(pixels, recipe, generator)
        with fastest_precision(device):
            features = model.features(pixels)
        truth = targets[indices].to(device, non_blocking=True)
        loss = nn.functional.cross_entropy(model.head(features.float()), truth, label_smoothing=recipe.label_smoothing)
        loss = loss + recipe.log_det_weight * torch.stack([flow.expansion() for flow in flows]).mean()
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(parameters, _MAX_GRADIENT_NORM)
        optimizer.step()
        schedule.step()
        total += loss.detach()
        if step % per_epoch == 0:
            if not all(tensor.isfinite().all() for tensor in (total, *parameters)):
                raise CheckFailedError(
                    f"The loss stopped being finite in epoch {step // per_epoch}. "
                    f"Lower learning_rate (now {recipe.learning_rate}) in a --config recipe."
                )
            log.info("Epoch %d of %d: loss %.3f", step // per_epoch, recipe.epochs, total.item() / per_epoch)
            total.zero_()
    model.eval()


def _start_head(
    model: Adapted,
    images: ImageSet,
    chosen: Tensor,
    targets: Tensor,
    recipe: Recipe,
    generator: torch.Generator,
) -> None:
    device = model.mean.device
    if len(chosen) > _PROBE_IMAGES:
        shuffled = chosen[torch.randperm(len(chosen), generator=generator)]
        share = max(_PROBE_IMAGES // model.head.out_features, 2)
        chosen = torch.cat([shuffled[targets[shuffled] == label][:share] for label in range(model.head.out_features)])
    order = chosen.split(recipe.batch_size)
    with torch.no_grad(), fastest_precision(device):
        features = torch.cat([model.features(x) for x in track(images.batches(order, device), "Probing", len(order))])
    if not features.isfinite().all():
        raise CheckFailedError(f"{recipe.backbone} gives features that are not finite. Check its weights.")
    model.head.load_state_dict(fit_probe(features, targets[chosen], recipe.probe_strength))


def scheduled_rate(step: int, steps: int, warmup: float) -> float:
    """A linear rise, then a cosine decay."""
    rise = int(warmup * steps)
    return (step + 1) / (rise + 1) if step < rise else (1 + math.cos(math.pi * (step - rise) / (steps - rise))) / 2
