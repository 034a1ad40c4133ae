"""Export a checkpoint to each CPU target and precision, and score every engine on a test folder.

    python export/benchmark_accuracy.py --checkpoint run.pt --test FOLDER --work FOLDER

Each row also counts the labels that differ from the first row's. Bundles and logits are kept in the work
folder, so an interrupted run carries on.
"""

import argparse
import json
from pathlib import Path

import numpy as np

from snf_deploy.data.labelled import label_indices, read_labelled
from snf_deploy.data.metrics import run_on, score
from snf_deploy.export.pipeline import export
from snf_deploy.progress import show_progress
from snf_deploy.runtime import Classifier

ENGINES = "fp32.openvino", "int8.openvino", "int8.onnx", "fp32.onnx"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checkpoint", type=Path, required=True)
    parser.add_argument("--test", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--engines", nargs="+", default=ENGINES, metavar="PRECISION.TARGET")
    arguments = parser.parse_args()
    show_progress()
    arguments.work.mkdir(parents=True, exist_ok=True)
    samples, first = read_labelled(arguments.test), None
    for name in arguments.engines:
        bundle, saved = arguments.work / name, arguments.work / f"{name}.npy"
        if not bundle.exists():
            precision, target = name.split(".")
            export(arguments.checkpoint, target, bundle, precision=precision, compare_speed=False)
        classifier = Classifier(bundle)
        if not saved.exists():
            np.save(saved, run_on(classifier.logits, samples, classifier.preprocessing, name))
        logits = np.load(saved)
        first = logits if first is None else first
        result = score(logits, label_indices(samples, classifier.labels), classifier.labels)
        row = {
            "engine": name,
            "gate": classifier.bundle.manifest.verification.verdict,
            "images": result.images,
            "accuracy": round(100 * result.accuracy, 2),
            "labels_changed": int((logits.argmax(1) != first.argmax(1)).sum()),
            "max_logit_change": float(np.abs(logits - first).max()),
        }
        print(json.dumps(row), flush=True)


if __name__ == "__main__":
    main()
