"""Time our engines against the stock export of the same backbone, taking turns in one process.

    python export/benchmark_speed.py --data FOLDER --work FOLDER [--backbones NAME...]

Ours is timed through `Classifier`, from uint8 arrays to labels. The peer is timed as the vendor's bare call.
Engines are kept in the work folder, so a second run only times them.
"""

import argparse
import json
import random
import shutil
import statistics
from functools import partial
from pathlib import Path

import numpy as np
from peers import PEERS, fastest_peer, normalised, pretrained, stock_onnx

from snf_deploy.data.images import Preprocessing, load_batches
from snf_deploy.data.labelled import read_labelled
from snf_deploy.errors import CheckFailedError
from snf_deploy.export.pipeline import export
from snf_deploy.model.recipe import Recipe
from snf_deploy.runtime import Classifier
from snf_deploy.runtime.timing import time_in_turns
from snf_deploy.train.pipeline import train

BACKBONES = (
    "vit_base_patch16_224.augreg_in21k",
    "vit_small_patch16_224.augreg_in21k_ft_in1k",
    "swin_tiny_patch4_window7_224.ms_in1k",
    "resnet50.a1_in1k",
)
CLASSES, IMAGES_PER_CLASS = 2, 10


def small_sample(data: Path, folder: Path) -> Path:
    """Speed does not depend on how well a model was trained, so a few images do."""
    samples = read_labelled(data)
    random.Random(0).shuffle(samples)
    for label in sorted({sample.label for sample in samples})[:CLASSES]:
        (folder / label).mkdir(parents=True, exist_ok=True)
        for sample in [sample for sample in samples if sample.label == label][:IMAGES_PER_CLASS]:
            shutil.copyfile(sample.path, folder / label / sample.path.name)
    return folder


def our_bundle(backbone: str, layers: int, target: str, precision: str, data: Path, folder: Path) -> Path:
    checkpoint, bundle = folder / f"j{layers}.pt", folder / f"j{layers}-{precision}.{target}"
    if not checkpoint.exists():
        train(
            data,
            checkpoint,
            Recipe(backbone=backbone, flow_layers=layers, epochs=1, batch_size=8),
            device="cpu",
        )
    if not bundle.exists():
        export(checkpoint, target, bundle, precision=precision, compare_speed=False, device="cpu")
    return bundle


def measure(backbone: str, target: str, precision: str, arguments: argparse.Namespace) -> list[dict]:
    data, folder = small_sample(arguments.data, arguments.work / "images"), arguments.work / backbone
    folder.mkdir(exist_ok=True)
    ours = {
        layers: Classifier(our_bundle(backbone, layers, target, precision, data, folder), "cpu")
        for layers in arguments.flow_layers
    }
    files = [sample.path for sample in read_labelled(data)]
    pixels = next(load_batches(files * 16, Preprocessing(224, 224), max(*arguments.batches, 16)))
    images = normalised(backbone, pixels)
    graph, rows = stock_onnx(partial(pretrained, backbone, CLASSES), images, folder), []
    for batch in arguments.batches:
        peers = fastest_peer(target, graph, precision, images, batch)
        calls = {
            f"J={layers}": partial(model.predict, pixels[0])
            if batch == 1
            else partial(model.predict_batch, pixels[:batch])
            for layers, model in ours.items()
            if batch == 1 or layers == 1
        }
        times = time_in_turns({**peers, **calls}, arguments.seconds)
        (route,) = peers
        row = {"backbone": backbone, "target": target, "precision": precision, "batch": batch, "peer": route}
        row |= {"rounds": len(times[route]), "peer_ms": statistics.median(times[route])}
        row |= {f"{name}_ms": statistics.median(times[name]) for name in calls}
        # Ratios are taken within each round, where the machine's load was most alike.
        row["speed_up"] = float(np.median(np.divide(times[route], times["J=1"])))
        row |= {f"{n}_cost": float(np.median(np.divide(times[n], times["J=1"]))) for n in calls if n != "J=1"}
        rows.append(row)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="labelled images, for training and calibration")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--backbones", nargs="+", default=BACKBONES, help="with 224 px input")
    parser.add_argument("--targets", nargs="+", default=list(PEERS), choices=list(PEERS))
    parser.add_argument("--precisions", nargs="+", default=["fp32", "int8"])
    parser.add_argument("--batches", nargs="+", type=int, default=[1, 16])
    parser.add_argument("--flow-layers", nargs="+", type=int, default=[1, 5], help="must include 1")
    parser.add_argument("--seconds", type=float, default=8)
    arguments = parser.parse_args()
    for backbone in arguments.backbones:
        for target in arguments.targets:
            for precision in arguments.precisions:
                try:
                    rows = measure(backbone, target, precision, arguments)
                except CheckFailedError as error:
                    rows = [
                        {
                            "backbone": backbone,
                            "target": target,
                            "precision": precision,
                            "refused": str(error),
                        }
                    ]
                for row in rows:
                    print(
                        json.dumps({k: round(v, 3) if isinstance(v, float) else v for k, v in row.items()}),
                        flush=True,
                    )


if __name__ == "__main__":
    main()
