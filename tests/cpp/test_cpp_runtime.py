"""The C++ runtime against the real ONNX Runtime and OpenVINO, under the sanitizers."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest
from cpp_builds import SOURCE, build, run, succeeded
from PIL import Image

pytestmark = [pytest.mark.cpp, pytest.mark.usefixtures("cache_folder")]
every_engine = pytest.mark.parametrize(
    ("target", "device"),
    [("onnx", "cpu"), ("openvino", "cpu"), pytest.param("tensorrt", "cuda", marks=pytest.mark.gpu)],
)


@every_engine
def test_the_interface(copy_of, data, target, device):
    build("cpp-address").need(target, device).output("snf-test-api", device, copy_of(target), data / "1" / "0-0.png")


@every_engine
@pytest.mark.parametrize("preset", ["cpp-address", "cpp-thread"])
def test_eight_threads_match_serial_results(stored, preset, target, device):
    build(preset).need(target, device).output("snf-test-threads", device, stored(target), 600)


@every_engine
def test_the_example_prints_what_snf_predict_prints(stored, data, tmp_path, monkeypatch, target, device):
    monkeypatch.chdir(tmp_path)
    shutil.copy(data / "1" / "0-0.png", 'a "写真"\\😀.jpg')
    files = [*sorted(data.rglob("*-1*.png")), "absent.png", './/a "写真"\\😀.jpg']
    arguments = "--device", device, "--threads", 2, stored(target), *files
    ours = build("cpp").need(target, device).run("snf-classify", *arguments)
    python = run(Path(sys.executable).with_name("snf"), "predict", "--json", *arguments)
    score = re.compile(r'(?<="score": )[^}]*')
    assert (ours.returncode, score.sub("", ours.stdout)) == (python.returncode, score.sub("", python.stdout))
    found, expected = (list(map(float, score.findall(done.stdout))) for done in (ours, python))
    assert len(found) == len(files) - 1
    assert found == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("target", ["onnx", "openvino"])
def test_tasks_that_share_an_engine(shared, data, snf, target):
    bundle, files = shared(target), [data / "2" / "0-0.png", "absent.png", data / "10" / "0-0.png"]
    for tasks in (["--task", "pair"], ["--task", "pair", "--task", "colours"]):
        ours = build("cpp").need(target).run("snf-classify", *tasks, bundle, *files).stdout.splitlines()
        for found, line in zip(ours, snf("predict", "--json", *tasks, bundle, *files)[1].splitlines(), strict=True):
            assert json.loads(found) == pytest.approx(json.loads(line), abs=1e-5)
    build("cpp-address").need(target).output("snf-test-tasks", "cpu", bundle)


@pytest.mark.parametrize("arguments", [[], ["bundle"], ["--thread", "2", "a", "b"], ["--threads", "2x", "a", "b"]])
def test_bad_usage(arguments):
    done = build("cpp").run("snf-classify", *arguments)
    assert (done.returncode, done.stdout, "--threads" in done.stderr) == (2, "", True)


def test_an_outside_project_builds_against_the_installed_package(stored, data, tmp_path):
    ours = build("cpp").need("onnx")
    succeeded(run("cmake", "--install", ours.folder, "--prefix", tmp_path / "staged"))
    prefix = (tmp_path / "staged").rename(tmp_path / "moved here")
    included = re.findall(r"#include [<\"](.*)[>\"]", "".join(file.read_text() for file in prefix.rglob("*.hpp")))
    assert all(name.startswith("snf/") or name.isidentifier() for name in included)

    project, folder = shutil.copytree(SOURCE / "tests" / "outside", tmp_path / "app"), tmp_path / "build"
    succeeded(run("cmake", "-S", project, "-B", folder, f"-DCMAKE_PREFIX_PATH={prefix}"))
    succeeded(run("cmake", "--build", folder))
    image = data / "猫" / "0-1.png"
    for target in ("onnx", "openvino"):
        ours.need(target)
        assert succeeded(run(folder / "app", stored(target), image)) == "猫\n"
    assert succeeded(run(folder / "app", stored(), "absent.jpg")).startswith("Refused: Cannot read absent.jpg")
    assert json.loads(succeeded(run(prefix / "bin" / "snf-classify", stored(), image)))["label"] == "猫"


@pytest.mark.parametrize(("reader", "rounds"), [("manifest", 1500), ("exif", 100_000), ("image", 3000)])
def test_mutated_input_never_crashes(stored, shared, data, tmp_path, reader, rounds):
    exif = Image.Exif()
    exif[0x010F], exif[0x0112] = "maker", 6
    for order in "<>":
        exif.endian = order
        (tmp_path / f"{ord(order)}.exif").write_bytes(exif.tobytes())
    (tmp_path / "xmp.exif").write_text('raw\n\n\n0a<x tiff:Orientation="6"/>')
    image = Image.open(data / "1" / "0-0.png").resize((24, 30))
    for mode, suffix in ("RGB", "jpg"), ("CMYK", "jpg"), ("P", "png"), ("LA", "png"):
        image.convert(mode).save(tmp_path / f"{mode}.{suffix}", exif=exif, progressive=mode == "CMYK", optimize=True)
    seeds = {
        "manifest": [stored() / "manifest.json", shared() / "manifest.json"],
        "exif": tmp_path.glob("*.exif"),
        "image": tmp_path.glob("*.??g"),
    }
    counts = build("cpp-address").output("snf-test-fuzz", reader, rounds, *sorted(seeds[reader]))
    assert min(map(int, counts.split())) > rounds / 50  # Both outcomes, so the mutations reach past the first check.
