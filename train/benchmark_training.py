"""Training speed and peak memory, for SNF beside LoRA. Each case runs in a new process, on generated images.

    python train/benchmark_training.py --backbone vit_base_patch16_224 --batch 64 --images 1000 --epochs 100

Weights are random, so nothing is downloaded. "stock" is PEFT on timm's model under the same autocast, without the
faster attention, rounded weights and shortened last block that our loop gives to every method.
"""

import argparse
import json
import multiprocessing
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import timm
import torch
from PIL import Image
from runs import model_for

from snf_deploy.data.labelled import read_labelled
from snf_deploy.model.device import select_device
from snf_deploy.model.pretrained import load_backbone
from snf_deploy.model.recipe import Recipe
from snf_deploy.train.lessons import read_lessons
from snf_deploy.train.loop import Training

CASES = {
    "J=1": ("snf", {}),
    "J=5": ("snf", {"flow_layers": 5}),
    "LoRA": ("lora", {}),
    "LoRA, stock": ("lora", {}),
    "J=1, compiled": ("snf", {"compile": True}),
    "J=5, compiled": ("snf", {"flow_layers": 5, "compile": True}),
}
LABELS = "0", "1"


def measure(case: str, arguments: argparse.Namespace, folder: Path) -> dict:
    method, settings = CASES[case]
    recipe = Recipe(epochs=arguments.epochs, batch_size=arguments.batch, held_out=0, **settings).checked()
    device, backbone = select_device(arguments.device), load_backbone(arguments.backbone, folder / "weights.pt")
    model = model_for(method, backbone, recipe, len(LABELS)).to(device)
    if case.endswith("stock"):
        model.hastened = lambda: model
    start, ends = time.perf_counter(), {}
    lessons = read_lessons(read_labelled(folder), None, LABELS, model.preprocessing, recipe, folder)
    for progress in Training(model, lessons, recipe).run():  # A pause waits for the device.
        ends.setdefault(len(progress.history), time.perf_counter())
    epochs = np.diff(list(ends.values()))
    facts = {"case": case, "seconds": ends[recipe.epochs] - start, "first_epoch_seconds": epochs[0]}
    facts["images_per_second"] = arguments.images / np.median(epochs[1:] if len(epochs) > 1 else epochs)
    facts["peak_mib"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return facts | ({"peak_gpu_mib": torch.cuda.max_memory_allocated() / 2**20} if device.type == "cuda" else {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--backbone", default=Recipe.backbone)
    parser.add_argument("--batch", type=int, default=Recipe.batch_size)
    parser.add_argument("--images", type=int, default=64)
    parser.add_argument("--epochs", type=int, default=4)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--device", default="auto")
    arguments, random = parser.parse_args(), np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as scratch:
        torch.save(timm.create_model(arguments.backbone, num_classes=0).state_dict(), Path(scratch, "weights.pt"))
        for index in range(arguments.images):
            (folder := Path(scratch, LABELS[index % 2])).mkdir(exist_ok=True)
            Image.fromarray(random.integers(0, 256, (64, 64, 3), np.uint8)).save(folder / f"{index}.jpg")
        for case in arguments.cases:
            # A spawned process would inherit this one's peak memory.
            with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
                print(json.dumps(pool.submit(measure, case, arguments, Path(scratch)).result()), flush=True)


if __name__ == "__main__":
    main()
