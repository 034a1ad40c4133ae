"""Time every command and public call, for each family and target, beside the stock route where there is one.

    python export/benchmark_everything.py [--backbones NAME...] [--targets NAME...] [--optimize MINUTES]

Weights are random and images generated, so nothing is downloaded and nothing was tuned on them. Engines are fp32.
Commands that need torch run in this process, so add the time of its import to theirs. The others start a new one.
"""

import argparse
import contextlib
import io
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import timm
import torch
from peers import PEERS, normalised, stock_onnx
from PIL import Image

from snf_deploy.cli import app
from snf_deploy.runtime import Classifier
from snf_deploy.runtime.timing import time_in_turns

BACKBONES = (
    "vit_tiny_patch16_224",
    "swin_tiny_patch4_window7_224",
    "resnet18",
    "eva02_tiny_patch14_224",
    "convnext_atto",
    "mobilenetv3_large_100",
)
SMALL, LARGE = 16, 96  # Images in a folder.

Row = tuple[str, float, float | None]  # What was timed, our milliseconds, and the stock route's.


def timed(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return 1e3 * (time.perf_counter() - start)


def here(command: str) -> float:
    def run() -> None:
        sys.argv = ["snf", *command.split()]
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(errors := io.StringIO()):
            try:
                app.main()
            except SystemExit as stop:
                assert not stop.code, errors.getvalue()

    return timed(run)


def apart(command: str) -> float:
    return timed(
        partial(subprocess.run, [sys.executable, "-m", "snf_deploy", *command.split()], capture_output=True, check=True)
    )


def write_images() -> None:
    random = np.random.default_rng(0)

    def picture(size: tuple[int, int]) -> Image.Image:
        return Image.fromarray(random.integers(0, 256, (48, 64, 3), np.uint8)).resize(size)

    for name, count in (("small", SMALL), ("large", LARGE)):
        for index in range(count):
            (folder := Path(name, str(index % 2))).mkdir(parents=True, exist_ok=True)
            picture((640, 480)).save(folder / f"{index}.jpg")
    picture((4000, 3000)).save("photo.jpg", quality=92)


def stock_training(backbone: str, folder: str) -> None:
    """One epoch of full fine-tuning in fp32, as a first script would do it."""
    model = timm.create_model(backbone, num_classes=2)
    images = timm.data.create_dataset("", folder, transform=timm.data.create_transform(224))
    optimizer = torch.optim.AdamW(model.parameters(), 1e-5)
    for pixels, truth in torch.utils.data.DataLoader(images, 16, shuffle=True):
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(model(pixels), truth).backward()
        optimizer.step()


def training(backbone: str) -> Iterator[Row]:
    torch.save(timm.create_model(backbone, num_classes=0).state_dict(), "weights.pt")
    train = f"train --backbone {backbone} --weights weights.pt --epochs 1 --overwrite"
    yield f"train, {SMALL} images", here(f"{train} --data small --out other.pt"), None
    yield f"train, {LARGE} images", here(f"{train} --data large"), timed(partial(stock_training, backbone, "large"))
    yield f"eval a checkpoint, {SMALL} images", here("eval run.pt --data small --report r.html --overwrite"), None


def calls(backbone: str, target: str, graph: Path, seconds: float) -> Iterator[Row]:
    classifier, transform = Classifier(f"run.{target}"), timm.data.create_transform(224, crop_pct=1.0)
    pixels = np.random.default_rng(0).integers(0, 256, (16, 224, 224, 3), np.uint8)
    one, many = (PEERS[target](graph, "fp32", normalised(backbone, pixels), batch) for batch in (1, 16))
    from_file = {name: lambda call=call: (transform(Image.open("photo.jpg")), call()) for name, call in one.items()}
    for name, ours, peers in (
        ("predict, an array", partial(classifier.predict, pixels[0]), one),
        ("predict, 12 megapixels", partial(classifier.predict, "photo.jpg"), from_file),
        ("predict_batch, 16 arrays", partial(classifier.predict_batch, pixels), many),
    ):
        found, *stock = map(statistics.median, time_in_turns({"ours": ours, **peers}, seconds, rounds=2).values())
        yield name, found, min(stock)


def engines(backbone: str, target: str, arguments: argparse.Namespace) -> Iterator[Row]:
    export, bundle = f"export --checkpoint run.pt --target {target} --precision fp32 --overwrite", f"run.{target}"
    if target not in PEERS:  # Without a GPU there is nothing more to time.
        yield "export", here(export), None
        return
    (folder := Path(backbone, target)).mkdir(parents=True)
    example = np.zeros((2, 3, 224, 224), np.float32)
    stock = timed(partial(stock_onnx, partial(timm.create_model, backbone, num_classes=2), example, folder))
    yield "export, with the gate", here(export), stock
    yield "verify", apart(f"verify {bundle}"), None
    yield "predict, 1 file", apart(f"predict {bundle} photo.jpg"), None
    yield f"predict, {LARGE} files", apart(f"predict {bundle} large --csv"), None
    yield from calls(backbone, target, folder / "stock.onnx", arguments.seconds)
    if backbone == arguments.backbones[0]:  # These add nothing that depends on the family.
        yield f"eval, {LARGE} images", apart(f"eval {bundle} --data large"), None
        yield "inspect", apart(f"inspect {bundle}"), None
        yield "bench", apart(f"bench {bundle} --batch 1 --seconds 0"), None
        yield "export a shared engine", here(f"{export} --max-flow-layers 1 --out tasks"), None
        yield "add-task", here("add-task tasks --checkpoint other.pt --save-update u --overwrite"), None
        yield "remove-task", apart("remove-task tasks other"), None
        yield "add-task --update", apart("add-task tasks --update u"), None
    if arguments.optimize:
        options = f"--target {target} --time-limit {arguments.optimize} --out {backbone}/fast-{target}"
        yield "optimize", here(f"optimize --checkpoint run.pt {options}"), None


def show(backbone: str, target: str, rows: Iterator[Row]) -> None:
    for name, ours, stock in rows:
        beside = " | " if stock is None else f"{stock:,.1f} | {stock / ours:.2f}×"
        print(f"| {backbone} | {target} | {name} | {ours:,.1f} | {beside} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--backbones", nargs="+", default=BACKBONES, help="timm models with 224 px input")
    parser.add_argument("--targets", nargs="+", default=[*PEERS, "tensorrt"])
    parser.add_argument("--seconds", type=float, default=0.7, help="for each call")
    parser.add_argument("--optimize", type=float, metavar="MINUTES", help="also run a search with this time limit")
    arguments = parser.parse_args()
    print("| Backbone | Target | What | ms | Stock | Speed-up |\n| --- | --- | --- | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        write_images()
        show("", "", ((command, apart(command), None) for command in ("--help", "doctor", "backbones")))
        for backbone in arguments.backbones:
            show(backbone, "", training(backbone))
            for target in arguments.targets:
                show(backbone, target, engines(backbone, target, arguments))


if __name__ == "__main__":
    main()
