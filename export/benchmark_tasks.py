"""What sharing one engine costs in time, and saves in disk and memory.

    python export/benchmark_tasks.py tasks.openvino --single run.openvino

The single bundle holds one of the shared bundle's tasks, folded in, at the same precision. Bundles with 20 and 1,000
tasks are made by repeating those that the shared one has, each with a file of its own.
"""

import argparse
import hashlib
import itertools
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from snf_deploy.runtime import Classifier
from snf_deploy.runtime.bundle import Bundle, open_bundle, task_file
from snf_deploy.runtime.timing import time_in_turns

_RESIDENT = """
import sys, numpy, resource
from snf_deploy.runtime import Classifier
loaded = [Classifier(path) for path in sys.argv[1:]]
for classifier in loaded:
    for task in classifier.tasks[:20]:
        classifier.predict(numpy.zeros((64, 64, 3), "uint8"), task)
print(int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize() / 2**20)
"""


def with_tasks(shared: Bundle, count: int, folder: Path) -> Path:
    folder.mkdir()
    for name in shared.manifest.files:
        shutil.copy(shared.path / name, folder)
    tasks = []
    for number, task in zip(range(count), itertools.cycle(shared.manifest.tasks)):
        values = np.frombuffer(shared.task_weights(task), "<u4").copy()
        values[-1] ^= number  # The last bits of one bias.
        tasks.append(replace(task, name=str(number), weights=hashlib.sha256(values).hexdigest()))
        values.tofile(folder / task_file(tasks[-1]))
    Bundle(folder, replace(shared.manifest, tasks=tuple(tasks))).write_manifest()
    return folder


def footprint(*bundles: Path) -> dict:
    for _ in range(2):  # The first run fills the cache.
        resident = float(subprocess.check_output([sys.executable, "-c", _RESIDENT, *bundles]))
    disk = sum(file.stat().st_size for bundle in bundles for file in bundle.iterdir()) / 2**20
    return {"disk_mib": round(disk, 1), "resident_mib": round(resident, 1)}


def ratios(calls: dict, seconds: float) -> dict:
    """The first call's median milliseconds, and each other's median ratio to it."""
    first, *others = (times := time_in_turns(calls, seconds)).values()
    found = (statistics.median(np.divide(other, first)) for other in others)
    return dict(zip(times, (round(value, 3) for value in (statistics.median(first), *found)), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("bundle", type=Path)
    parser.add_argument("--single", type=Path, required=True)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--latency-only", action="store_true")
    arguments = parser.parse_args()
    single, shared = Classifier(arguments.single), Classifier(arguments.bundle)
    size, first, names = shared.preprocessing, shared.tasks[0], itertools.cycle(shared.tasks)
    images = np.random.default_rng(0).integers(0, 256, (16, size.height, size.width, 3), np.uint8)
    same = partial(shared.predict, images[0], first)
    print(json.dumps(ratios({"single_ms": partial(single.predict, images[0]), "shared": same}, arguments.seconds)))
    if arguments.latency_only:
        return
    with tempfile.TemporaryDirectory() as scratch:
        made = {n: with_tasks(open_bundle(arguments.bundle), n, Path(scratch, str(n))) for n in (1, 20, 1000)}
        Classifier(made[1000])
        start, many = time.perf_counter(), Classifier(made[1000])
        print(json.dumps({"seconds_to_load_1000": round(time.perf_counter() - start, 2)}))
        many.self_test(far_apart := many.tasks[::100])
        theirs = itertools.cycle(far_apart)
        calls = {"same_task_ms": same, "switching": lambda: shared.predict(images[0], next(names))}
        print(json.dumps(ratios(calls | {"of_1000": lambda: many.predict(images[0], next(theirs))}, arguments.seconds)))
        batches = {"uniform_ms": first, "mixed": [next(names) for _ in images]}
        print(
            json.dumps(
                ratios({k: partial(shared.predict_batch, images, v) for k, v in batches.items()}, arguments.seconds)
            )
        )
        bundles = {"single": [arguments.single], "20 singles": [arguments.single] * 20}
        for name, paths in (bundles | {f"{count} shared": [path] for count, path in made.items()}).items():
            print(json.dumps({name: footprint(*paths)}), flush=True)


if __name__ == "__main__":
    main()
