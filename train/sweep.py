"""Measure each recipe setting's effect on validation accuracy, by a random search.

    python train/sweep.py DATA... --seconds 300 --workers 8

Every run draws all settings and one of five folds of a training folder. A least-squares fit with one term
per fold then gives each value's effect, in points, against the first value listed. No test folder is read.
"""

import argparse
import json
import multiprocessing
import random
import time
from pathlib import Path

import numpy as np
import torch

from snf_deploy.data.labelled import label_indices, read_labelled
from snf_deploy.model.adapted import Adapted
from snf_deploy.model.device import select_device
from snf_deploy.model.pretrained import load_backbone
from snf_deploy.model.recipe import Recipe
from snf_deploy.train.images import ImageSet
from snf_deploy.train.lessons import Lessons
from snf_deploy.train.loop import Training

FOLDS = 5
SPACE = {
    "learning_rate": [5e-3, 2.5e-3, 1e-2, 2e-2],
    "head_learning_rate": [5e-4, 1e-4, 2.5e-3],
    "label_smoothing": [0.1, 0.0],
    "log_det_weight": [1.0, 0.0, 100.0],
    "probe_strength": [10.0, 1.0, 100.0],
    "flips": ["none", "horizontal", "all"],
    "min_crop_area": [1.0, 0.7, 0.4],
    "epochs": [3, 5],
}


def work(arguments: argparse.Namespace, worker: int, deadline: float) -> list[dict]:
    device = select_device(threads=1 if arguments.workers > 1 else None)
    backbone = load_backbone(arguments.backbone, arguments.weights)
    folder = arguments.data[worker % len(arguments.data)]
    samples = read_labelled(folder)
    labels = sorted({sample.label for sample in samples})
    targets = torch.from_numpy(label_indices(samples, labels))
    images = ImageSet(samples, Adapted(backbone, 1, len(labels)).preprocessing)
    everything, draw, runs = torch.arange(len(samples)), random.Random(worker), []
    while time.time() < deadline:
        settings, fold = {key: draw.choice(values) for key, values in SPACE.items()}, draw.randrange(FOLDS)
        model = Adapted(backbone, 1, len(labels)).to(device)
        held = everything % FOLDS == fold  # Samples are sorted by class, so this is stratified.
        recipe = Recipe(seed=draw.randrange(2**32), **settings).checked()
        training = Training(model, Lessons(images, targets, everything[~held], everything[held]), recipe)
        accuracy = training.finish()[-1].held_out_accuracy
        runs.append({"data": str(folder), "fold": fold, "accuracy": 100 * accuracy, **settings})
    return runs


def print_effects(title: str, runs: list[dict]) -> None:
    terms = [(key, value) for key, values in SPACE.items() for value in values[1:]]
    folds = sorted({(run["data"], run["fold"]) for run in runs})
    design = np.array(
        [
            [run[key] == value for key, value in terms] + [(run["data"], run["fold"]) == f for f in folds]
            for run in runs
        ],
        float,
    )
    accuracy = np.array([run["accuracy"] for run in runs])
    effects = np.linalg.lstsq(design, accuracy)[0]
    variance = np.square(accuracy - design @ effects).sum() / max(len(runs) - design.shape[1], 1)
    errors = np.sqrt(variance * np.linalg.pinv(design.T @ design).diagonal())
    print(f"{title}: {len(runs)} runs, mean accuracy {accuracy.mean():.2f}")
    for (key, value), effect, error in zip(terms, effects, errors, strict=False):
        print(f"  {key} = {value} against {SPACE[key][0]}: {effect:+.2f} ± {error:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="+", type=Path)
    parser.add_argument("--backbone", default=Recipe.backbone)
    parser.add_argument("--weights", type=Path)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--workers", type=int, default=3, help="at least one per data set")
    parser.add_argument("--json", type=Path, help="also write every run here")
    arguments = parser.parse_args()
    jobs = [(arguments, worker, time.time() + arguments.seconds) for worker in range(arguments.workers)]
    with multiprocessing.get_context("spawn").Pool(arguments.workers) as pool:
        runs = [run for part in pool.starmap(work, jobs, chunksize=1) for run in part]
    if arguments.json:
        arguments.json.write_text(json.dumps(runs))
    for folder in dict.fromkeys(run["data"] for run in runs):
        print_effects(folder, [run for run in runs if run["data"] == folder])
    print_effects("all", runs)


if __name__ == "__main__":
    main()
