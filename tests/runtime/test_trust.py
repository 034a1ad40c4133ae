"""What a device checks before it serves. Every case holds in Python and in C++."""

import json
import os
import shutil
import time
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from snf_deploy.runtime import Classifier
from snf_deploy.runtime.bundle import hash_file, open_bundle
from snf_deploy.runtime.engines import cuda

pytestmark = pytest.mark.usefixtures("cache_folder")
on_the_cpu = pytest.mark.parametrize("target", ["onnx", "openvino"])


def assert_refused(outcome, code, cause):
    assert outcome[0] == code, outcome
    assert cause in outcome[1]


def edit(bundle, change):
    manifest = json.loads((bundle / "manifest.json").read_bytes())
    change(manifest)
    (bundle / "manifest.json").write_text(json.dumps(manifest))


def reseal(path, **changes):
    """As if export itself had gone wrong: the hashes and the seal fit."""
    bundle = open_bundle(path)
    files = {name: hash_file(path / name) for name in bundle.manifest.files}
    replace(bundle, manifest=replace(bundle.manifest, **{"files": files, **changes})).write_manifest()


def flip_a_bit(file):
    before, content = file.stat(), bytearray(file.read_bytes())
    content[len(content) // 2] ^= 0x40
    file.write_bytes(content)
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


def spoil_weights(bundle):
    weights = np.fromfile(bundle / "model.bin", np.uint8)
    weights[len(weights) // 2 :][:2048] = 0
    weights.tofile(bundle / "model.bin")
    reseal(bundle)


def self_test(manifest):
    return manifest["tasks"][0]["self_test"]


@pytest.mark.parametrize("target", ["onnx", "openvino", "tensorrt"])
def test_a_read_only_path_with_spaces_and_cjk(load, copy_of, target):
    bundle = copy_of(target, "my モデル 1")
    before = sorted(bundle.iterdir())
    for path in (*before, bundle):
        path.chmod(0o555)
    assert load(bundle) == load(bundle) == (0, "猫")
    assert sorted(bundle.iterdir()) == before


@pytest.mark.parametrize(
    ("change", "code", "cause"),
    [
        (lambda m: m.update(format_version=3), 2, "format version 3"),
        (lambda m: m.update(format="other"), 2, "not a bundle"),
        (lambda m: m.pop("preprocessing"), 2, "preprocessing"),
        (lambda m: m.update(max_batch=0), 2, "max_batch"),
        (lambda m: m["preprocessing"].update(crop="centre"), 2, "crop"),
        (lambda m: m["preprocessing"].update(height=1 << 40), 2, "height"),
        (lambda m: m["files"].update({"../outside": "0"}), 2, "files"),
        (lambda m: m["files"].update({"/outside": "0"}), 2, "files"),
        (lambda m: self_test(m)["images"].append("../outside.png"), 2, "images[6]"),
        (lambda m: m["files"].pop("model.onnx"), 1, "edited"),
        (lambda m: m["tasks"][0]["labels"].pop(), 1, "edited"),
        (lambda m: m["tasks"][0]["labels"].reverse(), 1, "edited"),
        (lambda m: m["preprocessing"].update(height=64), 1, "edited"),
        (lambda m: m.pop("seal"), 1, "edited"),
        (lambda m: self_test(m).update(tolerance=2), 1, "edited"),
        (lambda m: self_test(m)["logits"][0].reverse(), 1, "failed its self-test"),
        (lambda m: self_test(m)["logits"][5].reverse(), 1, "failed its self-test"),
    ],
)
def test_a_bad_manifest_names_its_cause(load, copy_of, change, code, cause):
    edit(bundle := copy_of(), change)
    assert_refused(load(bundle), code, cause)


@pytest.mark.parametrize("content", [b"", b'{"format": "snf-deploy bun', b"\xff\xfe{\0}\0", b"[" * 100_000], ids=len)
def test_a_manifest_that_is_not_json(load, copy_of, content):
    ((bundle := copy_of()) / "manifest.json").write_bytes(content)
    assert_refused(load(bundle), 2, "manifest.json is damaged")


def test_a_reformatted_manifest_still_loads(load, copy_of):
    file = copy_of() / "manifest.json"
    file.write_text(json.dumps(json.loads(file.read_bytes()), indent=4, sort_keys=True), "utf-8-sig", newline="\r\n")
    assert load(file.parent) == (0, "猫")


def test_any_label_keeps_its_seal(load, copy_of):
    bundle, label = copy_of(), 'a "b"\\/\t\x01\x7f\u2028é😀'
    reseal(bundle, tasks=(replace(open_bundle(bundle).manifest.tasks[0], labels=("", " ", "\n", label)),))
    assert load(bundle) == (0, label)


def test_what_is_missing_is_named(load, copy_of, tmp_path):
    ((bundle := copy_of()) / "model.onnx").unlink()
    assert_refused(load(bundle), 2, "model.onnx is missing")
    assert_refused(load(tmp_path / "absent"), 2, "absent does not exist")
    assert_refused(load(tmp_path), 2, "has no manifest.json")


@pytest.mark.parametrize("name", ["model.onnx", "self-test-3.png"])
def test_a_file_that_the_manifest_does_not_list_is_not_used(load, copy_of, name):
    files = open_bundle(bundle := copy_of()).manifest.files
    reseal(bundle, files={key: value for key, value in files.items() if key != name})
    assert_refused(load(bundle), 2, f"lists no {name}")


@pytest.mark.parametrize(("target", "name"), [("onnx", "model.onnx"), ("openvino", "model.bin")])
@pytest.mark.parametrize("damage", [flip_a_bit, lambda file: os.truncate(file, 1000)], ids=["bit", "truncated"])
def test_a_changed_file_is_noticed_after_a_good_load(load, copy_of, target, name, damage):
    bundle = copy_of(target)
    assert load(bundle) == (0, "猫")
    damage(bundle / name)
    assert_refused(load(bundle), 1, f"{name} has changed")


@pytest.mark.parametrize(("target", "name"), [("onnx", "model.onnx"), ("openvino", "model.xml")])
def test_an_engine_that_the_vendor_cannot_read(load, copy_of, target, name):
    os.truncate((bundle := copy_of(target)) / name, 1000)
    reseal(bundle)
    assert_refused(load(bundle), 2, "cannot load")


@on_the_cpu
def test_an_engine_with_more_outputs_than_labels(load, copy_of, target):
    task = open_bundle(bundle := copy_of(target)).manifest.tasks[0]
    narrow = replace(task.self_test, logits=tuple(row[:3] for row in task.self_test.logits))
    reseal(bundle, tasks=(replace(task, labels=task.labels[:3], self_test=narrow),))
    assert_refused(load(bundle), 1, "")


def test_wrong_weights_fail_the_self_test_even_after_a_pass(load, copy_of, cache_folder):
    bundle = copy_of("openvino")
    assert load(bundle) == (0, "猫")
    spoil_weights(bundle)
    for _ in range(2):
        assert_refused(load(bundle), 1, "failed its self-test")
    assert len(list(cache_folder.glob("engines/*/[!.]*"))) == 1  # The engine that failed is not kept.


def test_swapped_channels_fail_the_self_test(load, copy_of):
    for file in (bundle := copy_of()).glob("*.png"):
        Image.fromarray(np.asarray(Image.open(file))[..., ::-1]).save(file)
    reseal(bundle)
    assert_refused(load(bundle), 1, "failed its self-test")


def test_a_pass_is_remembered_until_the_instruction_set_changes(load, stored, cache_folder, monkeypatch):
    passes = []
    for cap in ("ALL", "ALL", "AVX512_CORE"):
        monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", cap)
        assert load(stored()) == (0, "猫")
        passes.append({file: file.stat().st_mtime_ns for file in (cache_folder / "self-test").iterdir()})
    assert passes[0] == passes[1]
    assert len(passes[2]) == 2


def test_a_compiled_engine_is_reused_unless_it_is_damaged(load, stored, cache_folder):
    def cached_after_loading():
        assert load(stored("openvino")) == (0, "猫")
        (file,) = cache_folder.glob("engines/*/[!.]*")
        assert hash_file(file) == file.name
        return file, file.stat().st_ctime_ns

    first = cached_after_loading()
    assert cached_after_loading() == first
    flip_a_bit(first[0])
    file, _ = cached_after_loading()
    file.write_bytes(b"What another version might have left")
    foreign = file.rename(file.with_name(hash_file(file)))
    assert cached_after_loading()[0] != foreign


def test_another_compiled_engine_is_tested_again(load, stored, copy_of, cache_folder):
    """As when TensorRT builds the same graph with other kernels."""
    spoil_weights(other := copy_of("openvino"))
    bundle = open_bundle(other)
    logits = Classifier.untested(bundle, "cpu", None).self_test_logits().tolist()
    task = bundle.manifest.tasks[0]
    reseal(other, tasks=(replace(task, self_test=replace(task.self_test, logits=logits)),))
    assert load(other)[0] == 0
    (theirs,) = cache_folder.glob("engines/*/[!.]*")
    assert load(stored("openvino")) == (0, "猫")
    (ours,) = set(cache_folder.glob("engines/*/[!.]*")) - {theirs}
    ours.unlink()
    theirs.rename(ours.with_name(theirs.name))
    assert_refused(load(stored("openvino")), 1, "failed its self-test")
    assert load(stored("openvino")) == (0, "猫")


def test_engines_that_were_not_used_for_a_month_are_removed(load, stored, cache_folder):
    for days in (29, 31):
        (folder := cache_folder / "engines" / str(days)).mkdir(parents=True)
        os.utime(folder, (time.time() - days * 86400,) * 2)
    assert load(stored("openvino")) == (0, "猫")
    assert [(cache_folder / "engines" / days).exists() for days in ("29", "31")] == [True, False]


@on_the_cpu
def test_an_unwritable_cache_only_costs_time(load, copy_of, cache_folder, target):
    cache_folder.touch()
    bundle = copy_of(target)
    assert load(bundle) == (0, "猫")
    shutil.copy(bundle / "self-test-0.png", bundle / "self-test-1.png")
    assert_refused(load(bundle), 1, "self-test-1.png has changed")


@pytest.mark.skipif(cuda.gpu_name(0) is not None, reason="this machine has a GPU")
@pytest.mark.parametrize(("target", "device"), [("onnx", "cuda"), ("openvino", "cuda:0"), ("tensorrt", "auto")])
def test_a_gpu_is_never_quietly_replaced_by_the_cpu(load, stored, target, device):
    code, message = load(stored(target), device)
    assert code == 2
    assert "device cpu" in message or "tensorrt back end" in message or "TensorRT is not installed" in message
