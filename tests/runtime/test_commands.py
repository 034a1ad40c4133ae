"""The commands that a device runs."""

import json
import subprocess
import sys

import pytest


def snf(*arguments):
    check = "assert not {'torch', 'timm', 'onnx', 'scipy'} & set(sys.modules)"
    script = f"import sys\nfrom snf_deploy.cli.app import main\ntry: main()\nfinally: {check}"
    done = subprocess.run([sys.executable, "-c", script, *map(str, arguments)], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.parametrize("target", ["onnx", "openvino"])
def test_they_never_import_torch(stored, data, target):
    bundle = stored(target)
    assert json.loads(snf("predict", bundle, data / "2" / "0-1.png", "--json"))["label"] == "2"
    assert json.loads(snf("eval", bundle, "--data", data, "--json"))["accuracy"] == 119 / 120
    assert json.loads(snf("verify", bundle, "--json"))["self_test"] == "passed"
    assert len(json.loads(snf("bench", bundle, "--seconds", 0, "--json"))["timings"]) == 2
    assert json.loads(snf("inspect", bundle, "--json"))["target"] == target


def test_top_k(stored, data):
    arguments = "predict", stored(), data / "2" / "0-1.png", "--top-k", 2
    line = json.loads(snf(*arguments, "--json"))
    first, second = line["top"]
    assert first == {"label": "2", "score": line["score"]}
    assert snf(*arguments).split()[-4:] == ["2", f"{first['score']:.3f}", second["label"], f"{second['score']:.3f}"]
