"""What a user could get by hand: a backbone with merged LoRA (PEFT) on OpenVINO, in stock INT8 and in fp32.

    python export/benchmark_by_hand.py run-fast.openvino --test FOLDER --work FOLDER --plot plot.svg

Each backbone is trained on the images that the bundle's checkpoint was, and scored on the test folder. All engines are
then timed in turns with the bundle. The work folder keeps them, so use one for each data set.
"""

import argparse
import json
import statistics
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from matplotlib.figure import Figure
from peers import cached, normalised, stock_onnx, stock_openvino
from peft.tuners.lora import LoraLayer

from snf_deploy.data.images import load_batches
from snf_deploy.data.labelled import Sample, read_labelled
from snf_deploy.data.metrics import answer
from snf_deploy.export.evidence import gather
from snf_deploy.model.checkpoint import Checkpoint, load_checkpoint
from snf_deploy.model.pretrained import load_backbone
from snf_deploy.progress import show_progress
from snf_deploy.runtime import Classifier
from snf_deploy.runtime.timing import time_in_turns
from snf_deploy.train.lessons import read_lessons
from snf_deploy.train.loop import Training

sys.path.append(str(Path(__file__).parents[1] / "train"))
from runs import model_for

BACKBONES = (
    "vit_tiny_patch16_224.augreg_in21k_ft_in1k",
    "vit_small_patch16_224.augreg_in21k_ft_in1k",
    "vit_base_patch16_224.augreg_in21k",
)
CALIBRATION_IMAGES = 64


def merged_lora(name: str, checkpoint: Checkpoint, samples: list[Sample], rate: float, epochs: int) -> torch.nn.Module:
    """It trains in our own loop, and so gets our head start and the checkpoint's augmentation."""
    recipe = replace(checkpoint.metadata.recipe, backbone=name, learning_rate=rate, epochs=epochs, shots=None)
    backbone, labels = load_backbone(name), checkpoint.metadata.labels
    model = model_for("lora", backbone, recipe, len(labels))
    Training(model, read_lessons(samples, [], labels, model.preprocessing, recipe), recipe).finish()
    for layer in model.modules():
        if isinstance(layer, LoraLayer):
            layer.merge()  # Into the weights that it shares with timm's model.
    backbone.module.head = model.head
    return backbone.module


def plot(rows: list[dict], title: str, file: Path) -> None:
    figure = Figure(figsize=(5, 3.2), layout="constrained")
    axes = figure.subplots()
    for row in rows:
        point = row["ms"], row["accuracy"]
        axes.plot(*point, "o", color="C3" if row is rows[0] else "C0")
        axes.annotate(row["name"], point, (0, 6), textcoords="offset points", ha="center", fontsize=8)
    axes.margins(0.25)
    axes.set(title=title, xlabel="Milliseconds for one image", ylabel="Test accuracy (%)", xlim=(0, None))
    figure.savefig(file, metadata={"Date": None} if file.suffix == ".svg" else None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundle", type=Path)
    parser.add_argument("--test", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--backbones", nargs="+", default=BACKBONES, help="ViTs with 224 px input")
    parser.add_argument("--epochs", type=int, default=4)
    parser.add_argument("--rate", type=float, default=1e-3, help="LoRA's learning rate")
    parser.add_argument("--seconds", type=float, default=6)
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    show_progress()
    checkpoint, classifier = load_checkpoint(arguments.bundle.with_suffix(".pt")), Classifier(arguments.bundle)
    labels, preprocessing = checkpoint.metadata.labels, checkpoint.metadata.preprocessing
    trained, test = gather(checkpoint, None).trained, read_labelled(arguments.test)
    pixels = next(load_batches([sample.path for sample in trained], preprocessing, CALIBRATION_IMAGES))

    def scored(folder: Path, run, size) -> float:
        folder.mkdir(parents=True, exist_ok=True)
        saved = cached(
            folder / "accuracy", lambda file: file.write_text(str(answer(run, test, size, labels).score().accuracy))
        )
        return 100 * float(saved.read_text())

    name = f"snf optimize, {checkpoint.metadata.recipe.backbone.partition('_patch')[0]}"
    accuracies = {name: scored(arguments.work / arguments.bundle.name, classifier.logits, classifier.preprocessing)}
    calls = {name: partial(classifier.predict, pixels[0])}
    for backbone in arguments.backbones:
        folder, images = arguments.work / backbone, normalised(backbone, pixels)
        folder.mkdir(exist_ok=True)
        train = partial(merged_lora, backbone, checkpoint, trained, arguments.rate, arguments.epochs)
        graph = stock_onnx(train, images, folder)
        for precision in ("int8", "fp32"):
            engine = stock_openvino(graph, precision, images, 1, "LATENCY")

            def run(batch: np.ndarray, engine=engine, backbone=backbone) -> np.ndarray:
                return np.concatenate([engine(image[None])[0] for image in normalised(backbone, batch)])

            name = f"LoRA, {backbone.partition('_patch')[0]}, {precision}"
            accuracies[name] = scored(folder / precision, run, preprocessing)
            calls[name] = partial(engine, images[:1], share_inputs=True)
    times = time_in_turns(calls, arguments.seconds)
    rows = [{"name": name, "accuracy": accuracies[name], "ms": statistics.median(times[name])} for name in calls]
    print(*map(json.dumps, rows), sep="\n")
    if arguments.plot:
        plot(rows, arguments.test.resolve().parent.name, arguments.plot)


if __name__ == "__main__":
    main()
