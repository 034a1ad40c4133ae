"""What the Python and C++ runtimes add to the vendors' bare calls, in time and in memory.

    make cpp && cmake --build build/cpp --target snf-timing snf-test-threads
    python export/benchmark_runtime.py run.openvino --photos FOLDER --small FOLDER --tiny tests/stored/v1/run.openvino

The bundle is for ONNX Runtime or OpenVINO, and runs on the CPU. The tiny one takes the runs that need many images.
"""

import argparse
import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from snf_deploy.data.folder import find_images
from snf_deploy.data.images import core_count, load_image
from snf_deploy.runtime import Classifier
from snf_deploy.runtime.engines import onnx, openvino
from snf_deploy.runtime.timing import time_in_turns

CPP = Path(__file__).parents[1] / "build" / "cpp"
SNF = Path(sys.executable).with_name("snf")


class BareOpenVino:
    def __init__(self, classifier: Classifier, image: np.ndarray) -> None:
        ov = openvino.library()
        model = ov.Core().read_model(classifier.bundle.path / openvino.GRAPH)
        model.reshape(list(image.shape))
        config = {"INFERENCE_PRECISION_HINT": "bf16" if classifier.precision == "bf16" else "f32"}
        request = ov.compile_model(model, "CPU", config).create_infer_request()
        self.one = partial(request.infer, image, share_inputs=True, share_outputs=True)
        self._queue = ov.AsyncInferQueue(ov.compile_model(model, "CPU", {**config, "PERFORMANCE_HINT": "THROUGHPUT"}))
        self._image = image

    def many(self, count: int) -> None:
        for _ in range(count):
            self._queue.start_async(self._image, share_inputs=True)
        self._queue.wait_all()


class BareOnnx:
    def __init__(self, classifier: Classifier, image: np.ndarray) -> None:
        def call(threads: int) -> Callable[..., object]:
            options = onnx.library().SessionOptions()
            options.intra_op_num_threads = threads
            options.add_session_config_entry("session.force_spinning_stop", "1")  # Or it would slow the next in turn.
            session = onnx.library().InferenceSession(classifier.bundle.path / onnx.GRAPH, options)
            return lambda *_: session.run(None, {"pixels": image})

        self.one, self._on_one_core = call(0), call(1)

    def many(self, count: int) -> None:
        with ThreadPoolExecutor(core_count()) as pool:
            list(pool.map(self._on_one_core, range(count)))


def bare(classifier: Classifier, file: Path) -> BareOnnx | BareOpenVino:
    kind = {"onnx": BareOnnx, "openvino": BareOpenVino}[classifier.bundle.manifest.target]
    return kind(classifier, load_image(file, classifier.preprocessing)[None].copy())


def output(*command: object) -> str:
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True).stdout


def twelve_megapixels(photos: Path, file: Path) -> Path:
    """Tiled from photos at their own size, so that it has a real photo's detail and takes as long to decode."""
    canvas, tiles = Image.new("RGB", (4000, 3000)), map(Image.open, itertools.cycle(list(find_images(photos))[::7]))
    width, height = next(tiles).size
    for corner in itertools.product(range(0, 4000, width), range(0, 3000, height)):
        canvas.paste(next(tiles), corner)
    canvas.save(file, quality=95)
    return file


def latency(arguments: argparse.Namespace, scratch: Path) -> dict:
    from timm.data import create_transform

    classifier, photo = Classifier(arguments.bundle, "cpu"), twelve_megapixels(arguments.photos, scratch / "photo.jpg")
    pixels, size = load_image(photo, classifier.preprocessing), classifier.preprocessing.height
    transform = create_transform(size, interpolation="bicubic", crop_pct=1.0, crop_mode="squash", normalize=False)

    def stock() -> object:
        return classifier.engine.run(transform(Image.open(photo).convert("RGB")).permute(1, 2, 0).numpy()[None])

    def added(times: np.ndarray) -> dict:
        return {"bare_ms": np.median(times[:, 0]), "added_ms": np.median(times[:, 1] - times[:, 0])}

    def in_cpp(*file: Path) -> np.ndarray:
        return np.loadtxt(output(CPP / "snf-timing", arguments.bundle, arguments.seconds, *file).splitlines())

    calls = {"bare": bare(classifier, photo).one, "ours": partial(classifier.predict, pixels)}
    arrays = np.transpose(list(time_in_turns(calls, arguments.seconds).values()))
    photos = time_in_turns({"timm": stock, "python": partial(classifier.predict, photo)}, arguments.seconds)
    return {
        "python": added(arrays),
        "cpp": added(in_cpp()),
        "photo_megabytes": photo.stat().st_size / 1e6,
        "photo_ms": {**{name: np.median(ms) for name, ms in photos.items()}, "cpp": np.median(in_cpp(photo)[:, 2])},
    }


def folder_of(images: Path, count: int, folder: Path) -> list[str]:
    folder.mkdir()
    for index, file in zip(range(count), itertools.cycle(find_images(images))):
        (folder / f"{index}{file.suffix}").symlink_to(file.resolve())
    return sorted(os.listdir(folder))  # noqa: PTH208  Bare names keep the command line short.


def commands(bundle: Path, names: list[str]) -> dict[str, list]:
    return {
        "python": [SNF, "predict", "--device", "cpu", "--json", bundle.resolve(), "."],
        "cpp": [CPP / "snf-classify", "--device", "cpu", bundle.resolve(), *names],
    }


def seconds_and_mebibytes(command: list, folder: Path) -> tuple[float, float]:
    """A child starts with its parent's peak memory, so a small process stands between this one and the command."""
    start, script = time.perf_counter(), "import os, sys; print(os.wait4(os.spawnv(1, sys.argv[1], sys.argv[1:]), 0))"
    done = subprocess.run([sys.executable, "-S", "-c", script, *command], cwd=folder, capture_output=True, text=True)
    assert not done.stderr, done.stderr
    return time.perf_counter() - start, int(done.stdout.rpartition("ru_maxrss=")[2].partition(",")[0]) / 1024


def throughput(arguments: argparse.Namespace, scratch: Path) -> dict:
    """Images a second. Ours are whole commands, start included. The bare engine runs before, between and after."""
    names = folder_of(arguments.small, arguments.images, folder := scratch / "small")
    engine, rates = bare(Classifier(arguments.bundle, "cpu"), folder / names[0]), {"bare": []}

    def time_bare() -> None:
        (ms,) = time_in_turns({0: partial(engine.many, 64)}, 0, rounds=2).values()
        rates["bare"].append(64e3 / statistics.mean(ms))

    for name, command in commands(arguments.bundle, names).items():
        time_bare()
        output(*commands(arguments.bundle, [folder / names[0]])["cpp"])
        rates[name] = len(names) / seconds_and_mebibytes(command, folder)[0]
    time_bare()
    return rates


def memory(arguments: argparse.Namespace, scratch: Path) -> dict:
    peaks: dict[str, list[float]] = {"python": [], "cpp": []}
    for count in (1, arguments.images, 10 * arguments.images):  # The first fills the cache.
        names = folder_of(arguments.small, count, folder := scratch / str(count))
        for name, command in commands(arguments.tiny, names).items():
            peaks[name].append(seconds_and_mebibytes(command, folder)[1])
    return {f"{name}_peak_mib": found[1:] for name, found in peaks.items()}


def first_line_ms(command: list) -> float:
    begun = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, env={**os.environ, "PYTHONUNBUFFERED": "1"}) as process:
        assert process.stdout.readline()
        return 1e3 * (time.perf_counter() - begun)


def start(arguments: argparse.Namespace, _: Path) -> dict:
    """The least, median and most milliseconds from a new process to its first answer."""
    paths = arguments.bundle, next(find_images(arguments.small))
    script = "import sys, snf_deploy.runtime as r; print(r.Classifier(sys.argv[1], 'cpu').predict(sys.argv[2]).label)"
    programs = {
        "python": [sys.executable, "-c", script, *paths],
        "snf predict": [SNF, "predict", "--device", "cpu", *paths],
        "cpp": [CPP / "snf-classify", "--device", "cpu", *paths],
    }
    rounds = [list(map(first_line_ms, programs.values())) for _ in range(12)][1:]  # The first fills the cache.
    return dict(zip(programs, np.percentile(rounds, [0, 50, 100], axis=0).T.round().tolist(), strict=True))


@contextmanager
def busy_machine() -> Iterator[None]:
    """A vendor's worker threads can fall behind then, and work that waits for them piles up."""
    with ExitStack() as stack:
        for _ in range(core_count()):
            stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"])).kill)
        yield


@busy_machine()
def soak(arguments: argparse.Namespace, _: Path) -> dict:
    """Resident MiB after 10,000 and 100,000 predictions on 8 threads. Any answer but the serial one is an error."""
    classifier, resident = Classifier(arguments.tiny, "cpu"), []
    size = classifier.preprocessing
    frames = np.random.default_rng(0).integers(0, 256, (64, size.height, size.width, 3), np.uint8)
    serial = [classifier.predict(frame).logits for frame in frames]

    def work(count: int, first: int) -> None:
        for index in (number % len(frames) for number in range(first, first + count)):
            assert np.array_equal(classifier.predict(frames[index]).logits, serial[index])

    with ThreadPoolExecutor(8) as pool:
        for count in (10_000, 90_000):
            list(pool.map(partial(work, count // 8), range(8)))
            resident.append(int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 2**20)
    kilobytes = output(CPP / "snf-test-threads", "cpu", arguments.tiny, 100_000).split()
    return {"python_mib": resident, "cpp_mib": [int(found) / 1024 for found in kilobytes]}


PARTS = {part.__name__: part for part in (soak, memory, start, throughput, latency)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundle", type=Path)
    parser.add_argument("--photos", type=Path, required=True, help="photos of one size, to tile a large one from")
    parser.add_argument("--small", type=Path, required=True, help="small JPEG or PNG images")
    parser.add_argument("--tiny", type=Path, required=True)
    parser.add_argument("--images", type=int, default=2000)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    for name in arguments.parts:
        with tempfile.TemporaryDirectory() as scratch:
            print(json.dumps({name: PARTS[name](arguments, Path(scratch))}), flush=True)


if __name__ == "__main__":
    main()
