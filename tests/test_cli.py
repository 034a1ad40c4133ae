import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import colours
import pytest
import tiny
import torch
from safetensors.torch import save_file

from snf_deploy import extras
from snf_deploy.cli import app
from snf_deploy.export.profile import read_profile
from snf_deploy.runtime import Classifier
from snf_deploy.runtime.engines import cuda

PROFILES = Path(__file__).parents[1] / "export" / "profiles"


def in_new_process(*arguments, setup="", check=""):
    script = f"import sys\n{setup}\nfrom snf_deploy.cli.app import main\ntry: main()\nfinally: {check or 'pass'}"
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(Path(__file__).parent), *sys.path])}
    return subprocess.run(
        [sys.executable, "-c", script, *map(str, arguments)], capture_output=True, text=True, env=environment
    )


def test_optimize(snf, checkpoints):
    arguments = "optimize", "--checkpoint", checkpoints(), "--target", "onnx", "--device", "cpu", "--work", "trials"
    code, out, err = snf(*arguments, "--out", "fast.onnx")
    assert code == 0
    assert out.startswith("Wrote fast.onnx in ")
    assert "One image takes" in out
    assert "Screened" in err
    assert json.loads(snf("inspect", "fast.pt", "--json")[1])["format_version"] == 2
    assert "belongs to an earlier search" in snf(*arguments, "--out", "fast.other", "--overwrite")[2]
    result = json.loads(snf(*arguments, "--out", "fast.onnx", "--overwrite", "--json")[1])
    assert result["chosen"]["latency_ms"] <= result["plain"]["latency_ms"]
    assert max(trial["less_work"] for trial in result["trials"]) > 1.5
    assert snf(*arguments, "--max-drop", -1)[0] == 2


def test_the_main_job(snf, data):
    Path("recipe.toml").write_text("epochs = 9\nflow_layers = 2")
    arguments = "--data", data, "--backbone", "tiny_vit", "--config", "recipe.toml", "--epochs", 1
    code, out, err = snf(*arguments, main=app.train_main)
    assert (code, out) == (0, "Wrote run.pt. Accuracy is 100.0% on 24 held-out images.\n")
    assert "Epoch 1 of 1" in err
    assert json.loads(snf("inspect", "run.pt", "--json")[1])["adapter_parameters"] == 4 * 32 * (2 + 3)

    code, out, _ = snf("--checkpoint", "run.pt", "--target", "onnx", "--device", "cpu", main=app.export_main)
    assert code == 0
    assert "Wrote run.onnx in fp32" in out
    assert "Parity proved" in out
    lines = [
        json.loads(line)
        for line in snf("predict", "run.onnx", data / "猫", data / "2" / "0-0.png", "--json")[1].splitlines()
    ]
    assert [line["label"] for line in lines] == ["猫"] * 30 + ["2"]
    assert lines[-1]["path"] == str(data / "2" / "0-0.png")
    for model in ("run.pt", "run.onnx"):
        result = json.loads(snf("eval", model, "--data", data, "--json")[1])
        assert (result["accuracy"], result["images"]) == (1, 120)
        assert "adapter_parameters: 640" in snf("inspect", model)[1]
    assert snf("verify", "run.onnx", "--checkpoint", "run.pt")[0] == 0
    timings = json.loads(snf("bench", "run.onnx", "--seconds", 0, "--json")[1])["timings"]
    assert [timing["batch"] for timing in timings] == [1, 16]


def test_a_tensorrt_export_without_a_gpu_says_that_the_engine_did_not_run(snf, checkpoints):
    code, out, _ = snf(
        "export", "--checkpoint", checkpoints(), "--target", "tensorrt", "--out", "out", "--device", "cpu"
    )
    assert code == 0
    assert "engine itself has not been run" in out
    facts = json.loads(snf("inspect", "out", "--json")[1])
    assert (facts["precision"], facts["verification"]["engine_ran"]) == ("fp16", False)
    assert facts["built_with"].startswith("tensorrt")
    assert facts["files"]["model.engine"] > 10_000


def test_a_failed_check_exits_with_1(snf, bundles, checkpoints):
    assert snf("verify", bundles(), "--checkpoint", checkpoints("vit", 5))[0] == 1
    (shutil.copytree(bundles(), Path("copy")) / "model.onnx").write_bytes(b"truncated")
    assert snf("verify", "copy")[0] == 1


def test_predict_goes_on_after_a_bad_file(snf, bundles, data):
    code, out, err = snf("predict", bundles(), "absent.jpg", data / "1" / "0-0.png")
    assert (code, out.split("\t")[1]) == (2, "1")
    assert "absent.jpg" in err


def test_a_checkpoint_reloads_in_a_new_process(bundles, checkpoints):
    result = in_new_process("verify", bundles(), "--checkpoint", checkpoints(), "--json", setup="import tiny")
    assert json.loads(result.stdout)["max_logit_error"] < 1e-4


class Planted:
    def __reduce__(self):
        return os.mkdir, ("code-ran",)


@pytest.fixture
def bad_inputs(snf, checkpoints, data):
    shutil.copy(checkpoints(), "good.pt")
    content = Path("good.pt").read_bytes()
    Path("truncated.pt").write_bytes(content[: len(content) // 2])
    Path("flipped.pt").write_bytes(content[:500] + bytes([content[500] ^ 1]) + content[501:])
    torch.save({"weight": torch.zeros(3)}, "foreign.pt")
    torch.save(Planted(), "code.pt")
    torch.save({**torch.load("good.pt"), "format_version": 3}, "newer.pt")
    save_file({key: tensor + 1 for key, tensor in tiny.build("vit").state_dict().items()}, "other.safetensors")
    Path("empty").mkdir()
    colours.write_folder(Path("single"), 2, labels=("1",))
    Path("data").symlink_to(data)


no_gpu = pytest.mark.skipif(cuda.gpu_name(0) is not None, reason="this machine has a GPU")
EXPORT, TRAIN = "export --target onnx --data data --checkpoint", "train --backbone tiny_vit --data"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (f"{EXPORT} absent.pt", "absent.pt does not exist"),
        (f"{EXPORT} truncated.pt", "truncated"),
        (f"{EXPORT} flipped.pt", "damaged"),
        (f"{EXPORT} foreign.pt", "not a checkpoint"),
        (f"{EXPORT} code.pt", "not a checkpoint"),
        (f"{EXPORT} newer.pt", "Upgrade"),
        (f"{EXPORT} good.pt --weights other.safetensors", "trained on other weights"),
        (f"{EXPORT} good.pt --weights truncated.pt", "does not hold weights"),
        (f"{EXPORT} good.pt --precision bf16", "has no precision bf16"),
        (f"{EXPORT} good.pt --target coreml", "no target named coreml"),
        (f"{EXPORT} good.pt --max-drop -1", "--max-drop is -1"),
        (f"{EXPORT} good.pt --out single --overwrite", "was not replaced"),
        (f"{EXPORT} good.pt --out absent/out", "does not exist"),
        pytest.param(f"{EXPORT} good.pt --device cuda", "cuda was asked for", marks=no_gpu),
        pytest.param(f"{EXPORT} good.pt --target tensorrt --device cuda", "no such GPU", marks=no_gpu),
        pytest.param(f"{TRAIN} data --device cuda", "cuda was asked for", marks=no_gpu),
        (f"{TRAIN} data --device tpu", "Unknown device"),
        (f"{TRAIN} absent", "not a folder"),
        (f"{TRAIN} empty", "no images"),
        (f"{TRAIN} single", "only the class 1"),
        (f"{TRAIN} data --backbone regnetx_002", "not supported"),
        (f"{TRAIN} data --out good.pt", "--overwrite"),
        (f"{TRAIN} data --out foreign.pt --overwrite", "was not replaced"),
        ("predict empty data", "not a bundle"),
        ("eval absent --data data", "does not exist"),
    ],
)
def test_bad_input_is_one_message_and_changes_nothing(snf, bad_inputs, command, cause):
    def snapshot():
        return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}

    before = snapshot()
    code, out, err = snf(*command.split())
    assert (code, out) == (2, "")
    (message,) = [line for line in err.splitlines() if not line.startswith("The training images")]
    assert message.startswith("Error: ")
    assert cause in message
    assert snapshot() == before


@pytest.mark.parametrize(
    ("target", "absent", "extra"),
    [
        ("onnx", "onnxruntime", "onnx"),
        ("openvino", "openvino", "openvino"),
        ("tensorrt", "tensorrt", "tensorrt-rtx"),
        ("onnx", "torch", "train"),
    ],
)
def test_a_missing_package_gives_its_install_line(snf, checkpoints, monkeypatch, target, absent, extra):
    checkpoint, find = checkpoints(), extras.find_spec
    monkeypatch.setattr(extras, "find_spec", lambda name: None if name.startswith(absent) else find(name))
    code, _, err = snf("export", "--checkpoint", checkpoint, "--target", target, "--out", "out")
    assert code == 2
    assert f"pip install 'snf-deploy[{extra}]'" in err
    assert not list(Path().iterdir())


@pytest.mark.parametrize("profile", sorted(PROFILES.glob("*.toml")), ids=lambda path: path.stem)
def test_each_device_profile_exports_with_no_tensorrt_here(snf, checkpoints, data, monkeypatch, profile):
    checkpoint, find, wanted = checkpoints(), extras.find_spec, read_profile(profile)
    monkeypatch.setattr(extras, "find_spec", lambda name: None if name.startswith("tensorrt") else find(name))
    code, out, _ = snf("export", "--checkpoint", checkpoint, "--profile", profile, "--out", "out", "--json")
    facts = json.loads(out)
    assert (code, facts["target"], facts["max_batch"]) == (0, wanted.target, wanted.max_batch)
    assert facts["precision"] == wanted.precision.replace("auto", "fp16")
    assert facts["verification"]["engine_ran"] != wanted.build_on_device
    assert "model.engine" not in facts["files"]
    assert Classifier("out", "cpu").evaluate(data).accuracy >= 0.95


def test_flags_override_a_profile_and_a_bad_one_is_named(snf, checkpoints):
    arguments = "export", "--checkpoint", checkpoints(), "--out", "out", "--profile"
    code, _, err = snf(*arguments, PROFILES / "jetson-orin.toml", "--target", "openvino")
    assert (code, "--build-on-device is for tensorrt" in err) == (2, True)
    assert "no engine to run on cuda" in snf(*arguments, PROFILES / "jetson-orin.toml", "--device", "cuda")[2]
    Path("typo.toml").write_text('target = "onnx"\nbatch = 4')
    assert "typo.toml has the unknown key batch" in snf(*arguments, "typo.toml")[2]
    assert "Cannot read the profile absent.toml" in snf(*arguments, "absent.toml")[2]
