"""The training loop. All its randomness follows from the seed and the step, so it can start at any step."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, tee
from typing import Any

import torch
from torch import Tensor, nn

from snf_deploy.errors import CheckFailedError
from snf_deploy.model.adapted import Adapted
from snf_deploy.model.checkpoint import Epoch
from snf_deploy.model.device import fastest_precision, has_fast_bf16, reuse_freed_memory
from snf_deploy.model.recipe import Recipe
from snf_deploy.progress import log, track
from snf_deploy.train.augment import augment, draw_chances
from snf_deploy.train.lessons import Lessons
from snf_deploy.train.probe import fit_probe, probe_images
from snf_deploy.train.processes import Processes

_MAX_GRADIENT_NORM = 1.0
_WATCHED_IMAGES = 2000  # The most held-out images that are scored after each epoch.
_SECONDS_BETWEEN_PAUSES = 30


@dataclass
class Progress:
    """With the flows and the head, all that a run needs to carry on."""

    step: int = 0
    optimizer: dict[str, Any] | None = None
    sums: tuple[float, float] = (0.0, 0.0)  # The loss and the right answers of this epoch's images so far.
    history: list[Epoch] = field(default_factory=list)


class Training:
    """Trains the head, and whatever requires a gradient in the backbone, in place."""

    def __init__(self, model: Adapted, lessons: Lessons, recipe: Recipe, processes: Processes | None = None) -> None:
        self._lessons, self._recipe, self._device = lessons, recipe, model.mean.device
        self._processes = processes or Processes(self._device)
        self._model = model.hastened()
        self._part = recipe.micro_batch_size or recipe.batch_size
        self._per_epoch = math.ceil(len(lessons.chosen) / recipe.batch_size)
        # These join the logits in the loss, so the model itself need not learn that some classes are common.
        self._common = recipe.class_balance * self._log_shares(lessons.chosen)
        adapters = [p for p in model.backbone.parameters() if p.requires_grad and p.numel()]
        self._parameters = [*adapters, *model.head.parameters()]
        self._rates = recipe.learning_rate, recipe.head_learning_rate
        groups = [{"params": adapters}, {"params": list(model.head.parameters())}]
        self._optimizer = torch.optim.AdamW(groups, weight_decay=recipe.weight_decay, fused=True)

    def run(self, resumed: Progress | None = None) -> Iterator[Progress]:
        """Pauses at the start, after each epoch and twice a minute, if the model is still sound."""
        reuse_freed_memory()
        where = f"{self._processes.count} × {self._device.type}" if self._processes.count > 1 else self._device
        precision = "bf16" if has_fast_bf16(self._device) else "fp32"
        log.info("Training on %d images, on %s in %s", len(self._lessons.chosen), where, precision)
        if resumed is None:
            self._start_head()
        elif resumed.optimizer is not None:
            self._optimizer.load_state_dict(resumed.optimizer)
        yield (progress := resumed or Progress())

        if self._recipe.compile:
            for block in self._model.blocks:  # Blocks that are alike share one compilation.
                block.compile()
        sums, paused = torch.tensor(progress.sums, device=self._device), time.monotonic()
        history, steps = list(progress.history), self._recipe.epochs * self._per_epoch
        for step, parts in track(self._steps(progress.step), "Training", steps - progress.step):
            for group, rate in zip(self._optimizer.param_groups, self._rates, strict=True):
                group["lr"] = rate * scheduled_rate(step, steps, self._recipe.warmup)
            sums += self._learn(parts)
            ends_epoch = (step + 1) % self._per_epoch == 0
            if ends_epoch or time.monotonic() - paused > _SECONDS_BETWEEN_PAUSES:
                self._check_finite(sums, len(history) + 1)
                if ends_epoch:
                    history.append(self._finish_epoch(sums, len(history) + 1))
                    sums.zero_()
                yield Progress(step + 1, self._optimizer.state_dict(), tuple(sums.tolist()), list(history))
                paused = time.monotonic()
        self._model.eval()

    def finish(self) -> list[Epoch]:
        """Run from the start with no pause."""
        *_, last = self.run()
        return last.history

    def _plan(self) -> Iterator[tuple[float, list[tuple[Tensor, Tensor]]]]:
        """For each step, an image's share of its batch, and the images and chances of this process's parts."""
        chosen, generator = self._lessons.chosen, torch.Generator().manual_seed(self._recipe.seed)
        for _ in range(self._recipe.epochs):
            order, chances = torch.randperm(len(chosen), generator=generator), draw_chances(len(chosen), generator)
            for batch in order.tensor_split(self._per_epoch):
                parts = self._processes.share(batch).split(self._part)
                yield 1 / len(batch), [(chosen[rows], chances[rows]) for rows in parts if len(rows)]

    def _steps(self, first: int) -> Iterator[tuple[int, Iterator[tuple[Tensor, Tensor, float]]]]:
        """Each step's number, and its parts: pixels, their classes, and their share of the batch."""
        plan, ahead = tee(islice(self._plan(), first, None))
        pixels = self._lessons.images.batches((rows for _, parts in ahead for rows, _ in parts), self._device)

        def load(each: float, parts: list[tuple[Tensor, Tensor]]) -> Iterator[tuple[Tensor, Tensor, float]]:
            for rows, chances in parts:
                truth = self._lessons.targets[rows].to(self._device, non_blocking=True)
                yield augment(next(pixels), self._recipe, chances), truth, each * len(rows)

        return enumerate((load(*step) for step in plan), first)

    def _learn(self, parts: Iterator[tuple[Tensor, Tensor, float]]) -> Tensor:
        """One step. Returns the sum of its images' losses, and how many it got right."""
        model, recipe, sums = self._model.train(), self._recipe, torch.zeros(2, device=self._device)
        self._optimizer.zero_grad()
        for pixels, truth, share in parts:
            with fastest_precision(self._device):
                features = model.features(pixels)
            logits = model.head(features.float())
            loss = nn.functional.cross_entropy(logits + self._common, truth, label_smoothing=recipe.label_smoothing)
            if expansions := [flow.expansion() for flow in model.flows]:
                loss = loss + recipe.log_det_weight * torch.stack(expansions).mean()
            (share * loss).backward()
            sums += torch.stack([len(truth) * loss.detach(), (logits.argmax(1) == truth).sum()])
        gradients = [torch.zeros_like(p) if p.grad is None else p.grad for p in self._parameters]
        self._processes.add_up([sums, *gradients])
        for parameter, gradient in zip(self._parameters, gradients, strict=True):
            parameter.grad = gradient
        nn.utils.clip_grad_norm_(self._parameters, _MAX_GRADIENT_NORM)
        self._optimizer.step()
        return sums

    def _check_finite(self, sums: Tensor, epoch: int) -> None:
        scales = (flow.scale for flow in self._model.flows)
        if not torch.stack([tensor.isfinite().all() for tensor in (sums, *self._parameters, *scales)]).all():
            raise CheckFailedError(
                f"The loss stopped being finite in epoch {epoch}. "
                f"Lower learning_rate (now {self._rates[0]}) or head_learning_rate ({self._rates[1]}) in the recipe."
            )

    def _finish_epoch(self, sums: Tensor, number: int) -> Epoch:
        loss, accuracy = (sums / len(self._lessons.chosen)).tolist()
        epoch = Epoch(loss, accuracy, *self.score_held_out())
        self._check_finite(sums + (epoch.held_out_loss or 0), number)
        held_out = "" if epoch.held_out_accuracy is None else f", held-out accuracy {epoch.held_out_accuracy:.1%}"
        log.info("Epoch %d of %d: loss %.3f%s", number, self._recipe.epochs, loss, held_out)
        return epoch

    def score_held_out(self) -> tuple[float | None, float | None]:
        """The loss and the accuracy, if any image is held out."""
        if not len(watched := self._lessons.held_out[:_WATCHED_IMAGES]):
            return None, None
        logits = self._model.head(self._features(watched, "Scoring")).detach().cpu()
        truth = self._lessons.targets[watched]
        return float(nn.functional.cross_entropy(logits, truth)), float((logits.argmax(1) == truth).double().mean())

    def _start_head(self) -> None:
        lessons, head = self._lessons, self._model.head
        chosen = probe_images(lessons.chosen, lessons.targets, head.out_features, final=not self._recipe.epochs)
        if len(chosen) < len(lessons.chosen):
            log.info("The linear probe is fitted on %d of them", len(chosen))
        if not (features := self._features(chosen, "Probing")).isfinite().all():
            raise CheckFailedError(f"{self._recipe.backbone} gives features that are not finite. Check its weights.")
        first = self._processes.rank == 0
        state = fit_probe(features, lessons.targets[chosen], self._recipe.probe_strength) if first else {}
        head.load_state_dict(self._processes.from_first(state))
        head.bias.data += self._log_shares(lessons.chosen) - self._log_shares(chosen) - self._common

    def _features(self, indices: Tensor, description: str) -> Tensor:
        features = torch.zeros(len(indices), self._model.head.in_features, device=self._device)
        parts = [rows for rows in self._processes.share(torch.arange(len(indices))).split(self._part) if len(rows)]
        batches = self._lessons.images.batches((indices[rows] for rows in parts), self._device)
        with torch.no_grad(), fastest_precision(self._device):
            for rows, pixels in track(zip(parts, batches, strict=True), description, len(parts)):
                features[rows] = self._model.eval().features(pixels).float()
        self._processes.add_up([features])
        return features

    def _log_shares(self, indices: Tensor) -> Tensor:
        """Of each class among these images, less their mean."""
        shares = self._lessons.targets[indices].bincount(minlength=self._model.head.out_features).log()
        return (shares - shares.mean()).to(self._device)


def scheduled_rate(step: int, steps: int, warmup: float) -> float:
    """A linear rise, then a cosine decay."""
    rise = int(warmup * steps)
    return (step + 1) / (rise + 1) if step < rise else (1 + math.cos(math.pi * (step - rise) / (steps - rise))) / 2
