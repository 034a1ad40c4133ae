"""The whole job on the UCI handwritten digits (Alpaydin and Kaynak, 1998) that come with scikit-learn."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.datasets import load_digits

from snf_deploy.errors import CheckFailedError, InputError, UnavailableError
from snf_deploy.export.pipeline import export
from snf_deploy.model.recipe import Recipe
from snf_deploy.progress import log
from snf_deploy.runtime import Classifier
from snf_deploy.runtime.timing import bench
from snf_deploy.staging import staged
from snf_deploy.train.pipeline import train

_RECIPE = Recipe(backbone="vit_tiny_patch16_224.augreg_in21k_ft_in1k", epochs=2, learning_rate=1e-2)
_TRAIN_IMAGES, _TEST_IMAGES = 500, 200
_EXPORTS = ("onnx", "auto"), ("openvino", "auto"), ("openvino", "int8"), ("tensorrt", "auto")


@dataclass(frozen=True)
class Row:
    target: str
    precision: str
    accuracy: float | None
    latency_ms: float | None
    note: str


def run_demo(out: Path | None = None, device: str = "auto", threads: int | None = None) -> list[Row]:
    """Results are kept in the new folder `out`, if one is given."""
    if out is None:
        with tempfile.TemporaryDirectory() as scratch:
            return run_demo(Path(scratch, "demo"), device, threads)
    if out.exists():
        raise InputError(f"{out} already exists. Choose a new folder for --out.")
    with staged(out, overwrite=False, check_ours=bool) as folder:
        _write_digits(folder)
        checkpoint = train(folder / "train", folder / "run.pt", _RECIPE, device=device, threads=threads)
        score = checkpoint.evaluate(folder / "test", device=device, threads=threads)
        eager = Row("torch", "fp32", score.accuracy, None, f"the eager model, on {score.images} test images")
        return [eager, *(_try_target(folder, target, precision, device, threads) for target, precision in _EXPORTS)]


def _write_digits(out: Path) -> None:
    digits = load_digits()
    for position, index in enumerate(np.random.default_rng(0).permutation(_TRAIN_IMAGES + _TEST_IMAGES)):
        folder = out / ("train" if position < _TRAIN_IMAGES else "test") / str(digits.target[index])
        folder.mkdir(parents=True, exist_ok=True)
        Image.fromarray((255 - digits.images[index] * 255 / 16).astype(np.uint8)).save(folder / f"{index}.png")


def _try_target(out: Path, target: str, precision: str, device: str, threads: int | None) -> Row:
    path = out / (f"run.{target}" if precision == "auto" else f"run-{precision}.{target}")
    try:
        manifest = export(out / "run.pt", target, path, precision=precision, device=device, threads=threads).manifest
    except (UnavailableError, CheckFailedError) as error:
        return Row(target, precision, None, None, str(error))
    assert manifest.verification is not None
    if not manifest.verification.engine_ran:
        return Row(target, manifest.precision, None, None, "built, but not run: that takes an NVIDIA GPU")
    classifier = Classifier(path, device, threads)
    example = min((out / "test" / "7").iterdir())
    prediction = classifier.predict(example)
    log.info("%s takes a 7 for a %s, with score %.2f", path.name, prediction.label, prediction.score)
    accuracy, timing = classifier.evaluate(out / "test").accuracy, bench(classifier, seconds=1)
    return Row(target, manifest.precision, accuracy, timing.median_ms, f"parity {manifest.verification.verdict}")
