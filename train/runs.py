"""One method trained on one data set. A work folder keeps what it learnt and how it scored."""

import hashlib
import math
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch
from layouts import read_other_domain, read_splits
from methods import CHOICES, METHODS, SUITED

from snf_deploy.data.labelled import Sample
from snf_deploy.data.metrics import run_on
from snf_deploy.errors import CheckFailedError, InputError, listed
from snf_deploy.model.adapted import Adapted
from snf_deploy.model.device import fastest_precision
from snf_deploy.model.pretrained import Backbone, load_backbone
from snf_deploy.model.recipe import Recipe
from snf_deploy.progress import log
from snf_deploy.staging import staged
from snf_deploy.train.lessons import read_lessons
from snf_deploy.train.loop import Training
from snf_deploy.train.pipeline import new_model


def model_for(method: str, backbone: Backbone, recipe: Recipe, classes: int) -> Adapted:
    """Full fine-tuning changes the weights of `backbone`."""
    model = new_model(backbone, recipe, classes)
    if method in SUITED and model.family.name not in SUITED[method]:
        raise InputError(f"The method {method} does not suit {backbone.name}. It takes {listed(SUITED[method])}.")
    torch.manual_seed(recipe.seed)
    METHODS[method](model)
    return model


def _stamp(file: Path) -> str:
    """It changes when the file does. Whatever reads a missing file says so."""
    status = file.stat() if file.exists() else None
    return ascii((file.absolute(), status and (status.st_size, status.st_mtime_ns)))


@dataclass(frozen=True)
class Run:
    method: str
    recipe: Recipe
    data: Path
    work: Path
    device: torch.device
    weights: Path | None = None

    def choice(self, backbone: str | None = None, given: Collection[str] = ()) -> dict[str, Any]:
        """A comparator's best settings on the held-out images, but for the keys that are `given`.

        A smaller `backbone` can find them sooner.
        """
        trial = {"held_out": self.recipe.held_out or Recipe.held_out, "backbone": backbone or self.recipe.backbone}
        choices = [{key: each[key] for key in each if key not in given} for each in CHOICES.get(self.method, [{}])]
        if choices[0] == choices[-1]:
            return choices[0]
        return max(choices, key=lambda choice: self.changed(**trial, **choice).held_out_rank())

    def changed(self, **settings: Any) -> "Run":
        return replace(self, recipe=replace(self.recipe, **settings))

    def held_out_rank(self) -> tuple[float, float]:
        """Higher is better."""
        try:
            saved = self._trained()
        except CheckFailedError as error:
            log.warning("%s", error)
            return -math.inf, -math.inf
        if saved["held_out_loss"] is None and self.recipe.shots:  # The shots took every image.
            return self.changed(shots=None).held_out_rank()
        return saved["held_out_accuracy"], -saved["held_out_loss"]

    def facts(self, other_domain: Path | None = None) -> dict[str, float]:
        """Accuracy on the test images, in the precision of training. Every class can be answered, as in the paper."""
        train, test = read_splits(self.data)
        labels = sorted({sample.label for sample in train})
        test = test if other_domain is None else read_other_domain(other_domain, labels)
        if unknown := sorted({sample.label for sample in test} - set(labels)):  # VTAB's SUN397 has some.
            log.warning("No training image has the class %s, so its test images count as wrong.", listed(unknown))

        def compute() -> dict[str, float]:
            saved, model = self._trained(), self.learnt()[0].hastened()

            def logits(pixels: np.ndarray) -> np.ndarray:
                with torch.no_grad(), fastest_precision(self.device):
                    features = model.features(torch.from_numpy(pixels).to(self.device))
                return model.head(features.float()).detach().cpu().numpy()

            found = run_on(logits, test, model.preprocessing, "Testing").argmax(1)
            right = sum(labels[index] == sample.label for index, sample in zip(found, test, strict=True))
            parameters = sum(tensor.numel() for key, tensor in saved["state"].items() if not key.startswith("head."))
            return {"accuracy": 100 * right / len(test), "parameters": parameters, "s": saved["seconds"]}

        return self._remembered(compute, "test", train, test)

    def learnt(self) -> tuple[Adapted, Backbone]:
        """The trained model, and the backbone whose weights it shares."""
        state = self._trained()["state"]
        model, backbone = self._untrained(len(state["head.bias"]))
        model.load_state_dict(model.state_dict() | state)
        return model, backbone

    def _untrained(self, classes: int) -> tuple[Adapted, Backbone]:
        backbone = load_backbone(self.recipe.backbone, self.weights, self.recipe.image_size)
        return model_for(self.method, backbone, self.recipe, classes).to(self.device), backbone

    def _trained(self) -> dict:
        recipe, samples = self.recipe, read_splits(self.data)[0]

        def compute() -> dict:
            log.info("%s on %s: %s", self.method, self.data.name, recipe)
            labels = sorted({sample.label for sample in samples})
            model, _ = self._untrained(len(labels))
            lessons = read_lessons(samples, None, labels, model.preprocessing, recipe, self.work)
            training, start = Training(model, lessons, recipe), time.perf_counter()
            training.finish()
            seconds = time.perf_counter() - start
            loss, accuracy = training.score_held_out()
            state = {key: tensor.data.cpu() for key, tensor in model.named_parameters() if tensor.requires_grad}
            return {"state": state, "seconds": seconds, "held_out_loss": loss, "held_out_accuracy": accuracy}

        return self._remembered(compute, "trained", samples)

    def _remembered(self, compute: Callable[[], dict], name: str, *splits: list[Sample]) -> dict:
        images = [[(_stamp(sample.path), sample.label) for sample in split] for split in splits]
        weights = self.weights and _stamp(self.weights)
        key = msgspec.json.encode([self.method, self.recipe, self.device.type, weights, images])
        file = self.work / f"{name}-{hashlib.sha256(key).hexdigest()[:16]}.pt"
        if not file.exists():
            with staged(file, overwrite=False, check_ours=bool) as new:
                torch.save(compute(), new)
        return torch.load(file)
