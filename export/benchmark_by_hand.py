"""What a user could get by hand: a backbone with merged LoRA (PEFT) on OpenVINO, in stock INT8 and in fp32.

    python export/benchmark_by_hand.py eurosat=euro-fast.openvino --root DATA --work runs --plot plot.svg

Each backbone is trained as in train/reproduce.py, starting from the learning rate that suits the first of them, and
scored on the data set's test folder. All engines are then timed in turns with the bundle. The work folder keeps them.
"""

import argparse
import json
import statistics
import sys
from functools import partial
from pathlib import Path

import numpy as np
import torch
from matplotlib.figure import Figure
from peers import cached, normalised, stock_onnx, stock_openvino
from peft.tuners.lora import LoraLayer

from snf_deploy.data.images import Preprocessing, load_batches
from snf_deploy.data.metrics import answer
from snf_deploy.model.device import select_device
from snf_deploy.model.recipe import Recipe
from snf_deploy.progress import show_progress
from snf_deploy.runtime import Classifier
from snf_deploy.runtime.timing import time_in_turns

sys.path.append(str(Path(__file__).parents[1] / "train"))
from layouts import read_splits
from methods import CHOICES
from runs import Run

BACKBONES = (
    "vit_tiny_patch16_224.augreg_in21k_ft_in1k",
    "vit_small_patch16_224.augreg_in21k_ft_in1k",
    "vit_base_patch16_224.augreg_in21k",
)
CALIBRATION_IMAGES, SIZE = 64, Preprocessing(224, 224)
COLOURS = {"optimized": "C3", "int8": "C0", "fp32": "C7"}


def merged(run: Run) -> torch.nn.Module:
    model, backbone = run.learnt()
    for layer in model.cpu().modules():
        if isinstance(layer, LoraLayer):
            layer.merge()  # Into the weights that it shares with timm's model.
    backbone.module.head = model.head
    return backbone.module


def scaled_up(small: Run, backbone: str) -> Run:
    """A rate that suits a small backbone can ruin a large one. It is lowered until the large one does as well."""
    rates = (choice["learning_rate"] for choice in reversed(CHOICES["lora"]))
    runs = [small.changed(backbone=backbone, learning_rate=r) for r in rates if r <= small.recipe.learning_rate]
    return next((run for run in runs if run.held_out_rank() >= small.held_out_rank()), None) or max(
        runs, key=Run.held_out_rank
    )


def compare(data: Path, classifier: Classifier, arguments: argparse.Namespace) -> list[dict]:
    (train, test), work = read_splits(data), arguments.work / data.name
    files = [train[index].path for index in np.linspace(0, len(train) - 1, CALIBRATION_IMAGES, dtype=int)]
    pixels = next(load_batches(files, SIZE, CALIBRATION_IMAGES))

    def scored(file: Path, run, size: Preprocessing) -> float:
        file.parent.mkdir(parents=True, exist_ok=True)
        cached(file, lambda _: file.write_text(str(answer(run, test, size, classifier.labels).score().accuracy)))
        return 100 * float(file.read_text())

    file, ours = work / classifier.bundle.manifest.engine_digest(), ("snf optimize", "optimized")
    accuracies = {ours: scored(file, classifier.logits, classifier.preprocessing)}
    calls = {ours: partial(classifier.predict, pixels[0])}
    small = Run("lora", Recipe(arguments.backbones[0]).checked(), data, arguments.work, select_device("auto"))
    small = small.changed(**small.choice())
    for backbone in arguments.backbones:
        lora = scaled_up(small, backbone)
        folder, images = work / f"{backbone}-{lora.recipe.learning_rate}", normalised(backbone, pixels)
        folder.mkdir(exist_ok=True)
        graph = stock_onnx(partial(merged, lora), images, folder)
        for precision in arguments.precisions:
            engine = stock_openvino(graph, precision, images, 1, "LATENCY")

            def run(batch: np.ndarray, engine=engine, backbone=backbone) -> np.ndarray:
                return np.concatenate([engine(image[None])[0] for image in normalised(backbone, batch)])

            point = backbone.partition("_patch")[0], precision
            accuracies[point] = scored(folder / f"{precision}.accuracy", run, SIZE)
            calls[point] = partial(engine, images[:1], share_inputs=True)
    times = time_in_turns(calls, arguments.seconds)
    return [
        {"name": name, "kind": kind, "accuracy": accuracy, "ms": statistics.median(times[name, kind])}
        for (name, kind), accuracy in accuracies.items()
    ]


def plot(results: dict[str, list[dict]], file: Path) -> None:
    figure = Figure(figsize=(3.4 * len(results), 3.2), layout="constrained")
    panels = figure.subplots(1, len(results), squeeze=False)[0]
    for axes, (title, rows) in zip(panels, results.items(), strict=True):
        for row in rows:
            point, kind = (row["ms"], row["accuracy"]), row["kind"]
            axes.plot(*point, "o", color=COLOURS[kind], label=None if kind == "optimized" else f"LoRA, stock {kind}")
            axes.annotate(row["name"], point, (0, 6), textcoords="offset points", ha="center", fontsize=8)
        axes.margins(0.25)
        axes.set(title=title, xlabel="Milliseconds for one image", xlim=(0, None))
    legend = dict(zip(*reversed(panels[0].get_legend_handles_labels()), strict=True))
    panels[0].legend(legend.values(), legend, loc="lower right", fontsize=8)
    panels[0].set_ylabel("Test accuracy (%)")
    figure.savefig(file, metadata={"Date": None} if file.suffix == ".svg" else None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("bundles", nargs="+", metavar="DATA_SET=BUNDLE")
    parser.add_argument("--root", type=Path, required=True, help="the folder that holds the data sets")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--backbones", nargs="+", default=BACKBONES, help="ViTs with 224 px input, smallest first")
    parser.add_argument("--precisions", nargs="+", choices=("int8", "fp32"), default=("int8", "fp32"))
    parser.add_argument("--seconds", type=float, default=6)
    parser.add_argument("--plot", type=Path)
    arguments, results = parser.parse_args(), {}
    show_progress()
    for name, bundle in (pair.split("=", 1) for pair in arguments.bundles):
        results[name] = compare(arguments.root / name, Classifier(bundle), arguments)
        print(*(json.dumps({"data": name} | row) for row in results[name]), sep="\n", flush=True)
    if arguments.plot:
        plot(results, arguments.plot)


if __name__ == "__main__":
    main()
