"""Whether an engine can be trusted here: its files are intact and it passes the bundle's self-test."""

from dataclasses import replace

import numpy as np

from snf_deploy.data.images import Pixels, load_image
from snf_deploy.data.metrics import Logits
from snf_deploy.errors import CheckFailedError
from snf_deploy.runtime.bundle import Bundle
from snf_deploy.runtime.cache import check_once
from snf_deploy.runtime.engines.engine import Engine


def ensure_intact(bundle: Bundle, again: bool = False) -> Bundle:
    identity = bundle.identity()
    check_once("intact", (bundle.manifest.files, identity), bundle.check_files, again)
    return replace(bundle, checked=identity)


def ensure_self_test(bundle: Bundle, engine: Engine, again: bool = False) -> None:
    def check() -> None:
        test = bundle.manifest.tasks[0].self_test
        logits, tolerance = self_test_logits(bundle, engine), test.tolerance
        fits = [len(row) for row in test.logits] == [len(row) for row in logits]
        error = np.abs(logits - np.array(test.logits)).max() if fits else np.inf
        if not error <= tolerance:  # Also true for NaN.
            if engine.cached:  # The next build may come out right.
                engine.cached.forget()
            raise CheckFailedError(
                f"{bundle.path} failed its self-test with {engine.runtime} on {engine.device}: a logit is off by "
                f"{error:.3g}, and {tolerance:.3g} is allowed. Export it on this machine, or at a higher precision."
            )

    compiled = engine.cached and engine.cached.digest
    check_once("self-test", (bundle.manifest, engine.runtime, engine.device, engine.signature, compiled), check, again)


def self_test_logits(bundle: Bundle, engine: Engine) -> Logits:
    manifest = bundle.manifest
    names = manifest.tasks[0].self_test.images
    pixels = np.stack([load_image(bundle.file(name), manifest.preprocessing) for name in names])
    # Engines have one path for a single image and another for batches.
    return np.concatenate([run_split(engine, part, manifest.max_batch) for part in (pixels[:1], pixels[1:])])


def run_split(engine: Engine, pixels: Pixels, max_batch: int) -> Logits:
    if len(pixels) <= max_batch:
        return engine.run(pixels)
    return np.concatenate([engine.run(pixels[at : at + max_batch]) for at in range(0, len(pixels), max_batch)])
