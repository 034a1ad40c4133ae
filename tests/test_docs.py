"""The manual's `sh` and `python` blocks run as they are written, with a tiny backbone, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import colours
import pytest
import tiny  # noqa: F401  Registers the backbone.
from PIL import Image
from test_tasks import changed

from snf_deploy.model.pretrained import load_backbone
from snf_deploy.model.recipe import Recipe
from snf_deploy.train import pipeline

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# Other tests and `.ci/run` cover building and installing.
ELSEWHERE = "make", "pip", "sudo", "cmake", "build/cpp/snf-classify"


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.stem
)
def test_commands_and_examples(page, snf, data, checkpoints, bundles, monkeypatch):
    text = page.read_text("utf-8")
    tiny_instead = lambda name, *rest: load_backbone("tiny_vit" if name == Recipe.backbone else name, *rest)  # noqa: E731
    monkeypatch.setattr(pipeline, "load_backbone", tiny_instead)
    for name, place in (("photos", data), ("export", ROOT / "export")):
        Path(name).symlink_to(place)
    colours.write_folder(Path("test-photos"), 8, seed=3)
    for name in ("photo.jpg", "new.jpg"):
        Image.open(data / "1" / "0-0.png").save(name)
    if "--out run.pt" not in text:
        changed(checkpoints(), Path("run.pt"))
    if "--checkpoint run.pt --" not in text:
        shutil.copytree(bundles("openvino"), "run.openvino")
    for language, block in BLOCK.findall(text):
        if language == "python":
            exec(block, {})
            continue
        for program, *words in filter(None, (shlex.split(line, comments=True) for line in block.splitlines())):
            if program in ("snf", "snf-export"):
                if words[0] == "optimize":
                    words += ["--time-limit", "0.02"]
                code, _, message = snf(*["export"] * (program == "snf-export"), *words)
                assert code == 0, (words, message)
            elif program == "cp":
                shutil.copytree(*words[1:])
            else:
                assert program in ELSEWHERE


def test_the_workflow_passes_a_good_bundle_and_fails_another_models(snf, checkpoints, bundles):
    command = re.search(r"run: snf (.*)", (ROOT / "export" / "github-actions.yml").read_text())[1].split()
    shutil.copytree(bundles("openvino"), "run.openvino")
    colours.write_folder(Path("test-photos"), 8, seed=3)
    for checkpoint, code in ((checkpoints(), 0), (checkpoints("vit", 5), 1)):
        shutil.copy(checkpoint, "run.pt")
        assert snf(*command)[0] == code


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_and_scripts_exist(page):
    text = page.read_text("utf-8")
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
    assert all((ROOT / file).exists() for file in re.findall(r"\b(?:train|export)/[\w/-]+\.(?:py|toml)", text))
