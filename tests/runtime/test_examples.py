import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path

import colours
import numpy as np
from PIL import Image

EXAMPLES = Path(__file__).parents[2] / "runtimes" / "python"


def command(name, *arguments):
    return [sys.executable, EXAMPLES / f"{name}.py", *map(str, arguments)]


def test_each_example_has_a_test():
    assert [file for file in EXAMPLES.glob("*.py") if f"test_{file.stem}" not in globals()] == []


def test_sort_photos(stored, tmp_path):
    photos = colours.write_folder(tmp_path / "photos", per_class=2)
    (photos / "broken.jpg").touch()

    def sort(out, min_score):
        arguments = stored("openvino"), photos, tmp_path / out, "--min-score", min_score
        return subprocess.run(command("sort_photos", *arguments), capture_output=True, text=True)

    done = sort("sorted", 0)
    assert (done.returncode, "broken.jpg" in done.stderr) == (2, True)
    found = [file.parts[-3:-1] for file in sorted((tmp_path / "sorted").rglob("*.png"))]
    assert found == [(label, label) for label in sorted(2 * colours.LABELS)]
    assert "File exists" in sort("sorted", 0).stderr
    sort("strict", 1)
    assert [folder.name for folder in (tmp_path / "strict").iterdir()] == ["unsure"]


def test_watch_video(stored, data):
    video = np.stack([Image.open(data / label / "0-1.png") for label in ("1", "1", "2", "2", "1")]).tobytes()
    done = subprocess.run(command("watch_video", stored(), 48, 40), input=video + b"cut", capture_output=True)
    assert [line.split()[:2] for line in done.stdout.decode().splitlines()] == [["0", "1"], ["2", "2"], ["4", "1"]]
    assert b"Frame 5 has 3 bytes" in done.stderr


def test_serve(stored, data):
    with subprocess.Popen(command("serve", stored(), "--port", 0), stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip().removeprefix("http://")

            def post(content, **headers):
                (connection := HTTPConnection(address)).request("POST", "/", content, headers)
                with connection.getresponse() as response:
                    return response.status, json.load(response)

            with ThreadPoolExecutor(4) as pool:
                replies = list(pool.map(post, [(data / label / "0-1.png").read_bytes() for label in colours.LABELS]))
            assert [(reply["top"][0]["label"], len(reply["top"])) for _, reply in replies] == [
                (label, 3) for label in colours.LABELS
            ]
            assert post(b"not an image")[0] == 400
            assert post(b"", **{"Content-Length": str(1 << 40)})[0] == 413
        finally:
            server.kill()
