"""Builds the C++ runtime for the tests. Run as a script, it makes every build ahead of them."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
from filelock import FileLock

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "runtimes" / "cpp"
TARGETS = {
    "cpp": ["all"],
    "cpp-address": ["snf-classify", *(f"snf-test-{name}" for name in ("api", "fuzz", "pixels", "tasks", "threads"))],
    "cpp-thread": ["snf-test-threads"],
}
BACK_ENDS = {"onnx": "ONNXRuntime", "openvino": "OpenVINO", "tensorrt": "TensorRT"}
SANITIZERS = {
    "TBB_ENABLE_SANITIZERS": "1",  # Or TBB loads its plug-ins in a way that they refuse.
    "ASAN_OPTIONS": "exitcode=99:protect_shadow_gap=0",  # CUDA maps memory into that gap.
    "LSAN_OPTIONS": f"print_suppressions=0:suppressions='{SOURCE / 'tests' / 'leak-suppressions.txt'}'",
    "UBSAN_OPTIONS": "exitcode=99:print_stacktrace=1",
    "TSAN_OPTIONS": f"exitcode=99:history_size=7:suppressions='{SOURCE / 'tests' / 'thread-suppressions.txt'}'",
}


def unavailable(reason):
    (pytest.fail if os.environ.get("SNF_REQUIRE_CPP") else pytest.skip)(reason)


@dataclass(frozen=True)
class Build:
    folder: Path
    back_ends: str

    def need(self, target, device="cpu"):
        name = BACK_ENDS["onnx" if (target, device) == ("tensorrt", "cpu") else target]
        if name not in self.back_ends:
            unavailable(f"CMake did not find {name}")
        return self

    def run(self, program, *arguments):
        return run(self.folder / program, *arguments, environment=SANITIZERS)

    def output(self, program, *arguments):
        return succeeded(self.run(program, *arguments))


def run(*command, environment=()):
    env = {**os.environ, **dict(environment)}
    return subprocess.run(list(map(str, command)), capture_output=True, errors="replace", env=env)


def succeeded(process):
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


@cache
def build(preset):
    if not shutil.which("cmake"):
        unavailable("cmake is not installed")
    (folder := ROOT / "build" / preset).mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        configured = run("cmake", "-S", SOURCE, "--preset", preset)
        if configured.returncode:
            unavailable("CMake lacks something: " + " ".join(configured.stderr.split())[:300])
        succeeded(run("cmake", "--build", folder, "--parallel", 2, "--target", *TARGETS[preset]))
    return Build(folder, configured.stdout.partition("snf back ends:")[2].splitlines()[0])


if __name__ == "__main__":
    for name in TARGETS:
        build(name)
