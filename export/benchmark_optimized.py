"""Score what `snf optimize` wrote on a test folder, and time it against the stock INT8 export of its backbone.

    python export/benchmark_optimized.py run-fast.openvino --test FOLDER --work FOLDER

Ours is timed through `Classifier`, from uint8 arrays of the original model's size to labels. The peer is timed as the
vendor's bare call. The peer and the original model's logits are kept in the work folder.
"""

import argparse
import json
import statistics
from functools import partial
from pathlib import Path

import numpy as np
from peers import cached, fastest_peer, normalised, pretrained, stock_onnx

from snf_deploy.data.images import load_batches
from snf_deploy.data.labelled import label_indices, read_labelled
from snf_deploy.data.metrics import run_on
from snf_deploy.export.parity import paired_drop
from snf_deploy.model.checkpoint import Checkpoint, load_checkpoint
from snf_deploy.model.pretrained import hash_weights
from snf_deploy.progress import show_progress
from snf_deploy.runtime import Classifier
from snf_deploy.runtime.timing import time_in_turns


def accuracy(classifier: Classifier, checkpoint: Checkpoint, test: Path, work: Path) -> dict:
    samples, original = read_labelled(test), checkpoint.original()
    saved = cached(
        work / f"{test.resolve().parent.name}-{test.name}-{hash_weights(original.trainable())[:12]}.npy",
        lambda file: np.save(file, run_on(original.logits, samples, original.preprocessing, "Original")),
    )
    before, truth = np.load(saved).argmax(1), label_indices(samples, classifier.labels)
    after = run_on(classifier.logits, samples, classifier.preprocessing, "Optimized").argmax(1)
    drop = paired_drop(before == truth, after == truth, checkpoint.optimization.max_drop)
    return {
        "images": len(samples),
        "original_accuracy": 100 * drop.model_accuracy,
        "accuracy": 100 * drop.engine_accuracy,
        "drop": drop.points,
        "interval": drop.interval,
        "labels_changed": int((before != after).sum()),
    }


def speed(classifier: Classifier, checkpoint: Checkpoint, batch: int, arguments: argparse.Namespace) -> dict:
    backbone, files = checkpoint.metadata.recipe.backbone, [sample.path for sample in read_labelled(arguments.test)]
    pixels = next(load_batches(files[:: len(files) // 16], checkpoint.metadata.preprocessing, max(batch, 16)))
    images, folder = normalised(backbone, pixels), arguments.work / backbone
    folder.mkdir(exist_ok=True)
    graph = stock_onnx(partial(pretrained, backbone, 2), images, folder)
    peer = fastest_peer(classifier.bundle.manifest.target, graph, "int8", images, batch)
    ours = partial(classifier.predict, pixels[0]) if batch == 1 else partial(classifier.predict_batch, pixels[:batch])
    theirs, own = time_in_turns({**peer, "ours": ours}, arguments.seconds).values()
    return {
        "ms": statistics.median(own),
        "peer_ms": statistics.median(theirs),
        "speed_up": float(np.median(np.divide(theirs, own))),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundle", type=Path)
    parser.add_argument("--checkpoint", type=Path, help="the optimized one, if it is not beside the bundle")
    parser.add_argument("--test", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--batches", nargs="*", type=int, default=[1])
    parser.add_argument("--seconds", type=float, default=8)
    parser.add_argument("--speed-only", action="store_true")
    arguments = parser.parse_args()
    show_progress()
    arguments.work.mkdir(parents=True, exist_ok=True)
    checkpoint = load_checkpoint(arguments.checkpoint or arguments.bundle.with_suffix(".pt"))
    classifier = Classifier(arguments.bundle)
    row = {"name": f"snf optimize, {checkpoint.metadata.recipe.backbone}", "reductions": checkpoint.reductions}
    if not arguments.speed_only:
        row |= accuracy(classifier, checkpoint, arguments.test, arguments.work)
    for batch in arguments.batches:
        row[f"batch_{batch}"] = speed(classifier, checkpoint, batch, arguments)
    print(json.dumps(row))


if __name__ == "__main__":
    main()
