"""Every command that writes is killed, run out of space and run twice at once. None may use the network."""

import json
import multiprocessing
import os
import random
import resource
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import cpp_builds
import pytest
import tiny  # noqa: F401  Registers the backbone.

from snf_deploy.cli import app
from snf_deploy.model.checkpoint import load_checkpoint
from snf_deploy.runtime import Classifier

COMMANDS = {
    "train": "train --data data --backbone tiny_vit --epochs 2 --out run.pt --device cpu",
    "export": "export --checkpoint good.pt --target openvino --precision fp32 --out run.openvino --device cpu",
    "optimize": "optimize --checkpoint good.pt --target onnx --out run-fast.onnx --device cpu --max-drop 0",
    "add-task": "add-task tasks.openvino --update third.update",
    "eval": "eval run.openvino --data data --report run.html",
}
# A fork of this server has torch loaded, and none of its threads.
_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["tiny", "snf_deploy.report.commands", "test_faults"])
_WRITES = "os.rename", "os.mkdir", "os.remove", "os.rmdir", "shutil.copyfile"


def _run(folder, command, cache, die_at=None, room=None, pause=None):
    os.chdir(folder)
    os.environ["SNF_CACHE_DIR"] = cache
    os.dup2(os.open("stderr", os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 2)
    writes = []

    def watch(event, details):
        if event in _WRITES or (event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)):
            writes.append(event)
            if len(writes) == die_at:
                os._exit(9)
            if pause and event == "open" and ".partial/new" in str(details[0]) and not pause[0].is_set():
                pause[0].set()
                pause[1].wait()

    if room:
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    sys.addaudithook(watch)
    sys.argv = ["snf", *command.split(), "--overwrite"]
    try:
        app.main()
    finally:
        Path("writes").write_text(str(len(writes)))


def start(command, **faults):
    child = _CONTEXT.Process(target=_run, args=(Path.cwd(), command, os.environ["SNF_CACHE_DIR"]), kwargs=faults)
    child.start()
    return child


def run(command, **faults):
    (child := start(command, **faults)).join()
    return child.exitcode


@pytest.fixture
def earlier(checkpoints, data, copy_of, shared, stored, tmp_path, monkeypatch):
    """A folder with inputs and earlier results. Returns a check that every result in it is whole."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(sys.path))
    Path("data").symlink_to(data)
    Path("good.pt").symlink_to(checkpoints())
    shutil.copy(checkpoints(), "run.pt")
    shutil.copy(stored().parents[1] / "v2" / "third.update", ".")
    copy_of("openvino", "run.openvino")
    shared("openvino")

    def check():
        assert all(load_checkpoint(file).state for file in ["run.pt", *Path().glob("*.pt")])
        for bundle in ["run.openvino", "tasks.openvino", *Path().glob("*.onnx")]:
            assert Classifier(bundle, "cpu").predict_tasks(data / "2" / "0-1.png")
        assert all(page.read_text().endswith("</html>") for page in Path().glob("*.html"))

    return check


@pytest.mark.parametrize("name", COMMANDS)
def test_a_kill_at_any_write_loses_nothing(earlier, name):
    assert run(COMMANDS[name]) == 0, Path("stderr").read_text()
    results, writes = (
        {path for path in Path().iterdir() if path.stem.startswith("run")},
        int(Path("writes").read_text()),
    )
    # The last writes are those that replace the earlier result.
    moments = random.Random(0).sample(range(1, writes), 1) + random.Random(0).sample(
        range(max(writes - 25, 1), writes), 2
    )
    codes = set()
    for moment in moments[: 2 if name == "optimize" else 3]:
        codes.add(run(COMMANDS[name], die_at=moment))
        assert all(path.exists() for path in results)
        earlier()
    assert codes - {0} == {9}


@pytest.mark.parametrize(
    ("name", "room"), [("train", 9_000), ("export", 50_000), ("optimize", 3_000), ("add-task", 3_000), ("eval", 1_000)]
)
def test_a_full_disk_is_a_message_and_loses_nothing(earlier, name, room):
    before = {path: path.read_bytes() for path in (Path("run.pt"), *Path().glob("*.openvino/*"))}
    code, message = run(COMMANDS[name], room=room), Path("stderr").read_text()
    assert (code, "Traceback" in message, "File too large" in message) == (2, False, True), message
    assert {path: path.read_bytes() for path in (Path("run.pt"), *Path().glob("*.openvino/*"))} == before
    earlier()


def test_training_needs_no_room_for_its_decoded_images(earlier):
    assert run(COMMANDS["train"], room=100_000) == 0, Path("stderr").read_text()
    assert load_checkpoint("run.pt").metadata.validation.accuracy == 1


@pytest.mark.parametrize("name", ["train", "add-task", "eval"])
def test_of_two_at_once_one_is_refused_and_the_other_finishes(earlier, snf, name):
    writing, go_on = _CONTEXT.Event(), _CONTEXT.Event()
    first = start(COMMANDS[name], pause=(writing, go_on))
    try:
        assert writing.wait(120)
        code, _, message = snf(*COMMANDS[name].split(), "--overwrite")
    finally:
        go_on.set()
        first.join()
    assert (first.exitcode, code, "Another process is writing" in message) == (0, 2, True)
    earlier()


# Notes and refuses every name lookup and every internet socket, whichever library asks.
_NO_NETWORK = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <netdb.h>
#include <stdio.h>
#include <sys/socket.h>
static int refuse(const char* what) { FILE* log = fopen("network", "a"); fputs(what, log); fclose(log); return -1; }
int getaddrinfo(const char* name, const char* port, const struct addrinfo* hints, struct addrinfo** found) {
    return refuse(name);
}
int connect(int socket, __CONST_SOCKADDR_ARG address, socklen_t size) {
    if (address.__sockaddr__->sa_family != AF_UNIX) return refuse("connect");
    return ((__typeof__(&connect))dlsym(RTLD_NEXT, "connect"))(socket, address, size);
}
"""
_EVERY_COMMAND = """
import json, sys, tiny
from snf_deploy.cli.app import main
for command in json.loads(sys.argv[1]):
    sys.argv = ["snf", *command.split()]
    try: main()
    except SystemExit as stop: assert not stop.code, command
"""


@pytest.mark.cpp
def test_nothing_opens_a_network_connection(earlier, stored, monkeypatch):
    classify = cpp_builds.build("cpp").need("onnx").need("openvino").folder / "snf-classify"
    Path("shim.c").write_text(_NO_NETWORK)
    subprocess.run(["cc", "-shared", "-fPIC", "shim.c", "-o", "shim.so", "-ldl"], check=True)
    monkeypatch.setenv("LD_PRELOAD", str(Path("shim.so").resolve()))
    for name in ("ORT_DISABLE_TELEMETRY", "OPENVINO_TELEMETRY_OPTOUT", "HF_HUB_OFFLINE", "CI"):
        monkeypatch.delenv(name, raising=False)
    commands = [f"{command} --overwrite" for name, command in COMMANDS.items()]
    commands += ["export --checkpoint good.pt --target tensorrt --precision fp32 --out trt --device cpu"]
    commands += ["predict run-fast.onnx data/1", "verify run.openvino", "doctor", "backbones vit_tiny_patch16"]
    cpp_builds.succeeded(cpp_builds.run(sys.executable, "-c", _EVERY_COMMAND, json.dumps(commands)))
    for target in ("onnx", "openvino"):
        cpp_builds.succeeded(cpp_builds.run(classify, stored(target), "data/1/0-0.png"))
    assert not Path("network").exists(), Path("network").read_text()

    with socket.create_server(("127.0.0.1", 0)) as server:  # The shim does notice one.
        cpp_builds.run(sys.executable, "-c", f"import socket; socket.socket().connect({server.getsockname()})")
    assert Path("network").exists()
