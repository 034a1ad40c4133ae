"""`snf predict`, and its three kinds of output."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from snf_deploy.cli.options import BundlePath, Device, Json, Threads
from snf_deploy.errors import InputError

Line = dict[str, Any]


def predict(
    bundle: BundlePath,
    images: Annotated[list[Path], Argument(metavar="FILE_OR_DIR...", help="Images, or folders to search for them.")],
    task: Annotated[list[str] | None, Option(metavar="NAME", help="Which task. Repeat it to ask several.")] = None,
    top_k: Annotated[int | None, Option(min=1, metavar="K", help="List the K likeliest labels.")] = None,
    device: Device = "auto",
    threads: Threads = None,
    json: Json = False,
    csv: Annotated[bool, Option("--csv", help="Print CSV that is safe to open in a spreadsheet.")] = False,
) -> None:
    """Classify images. An unreadable one is reported, the rest go on, and the exit code is 2."""
    from snf_deploy.cli.output import print_json
    from snf_deploy.data.folder import expand_folders
    from snf_deploy.runtime import Classifier

    if json and csv:
        raise InputError("Choose one of --json and --csv.")
    files, failed, classifier = expand_folders(images), False, Classifier(bundle, device, threads)
    tasks = [classifier.bundle.task(name) for name in task or [None]]  # type: ignore[list-item]
    shared, ranks = classifier.bundle.manifest.sharing is not None, min(top_k or 1, max(len(t.labels) for t in tasks))
    show = print_json if json else _csv_printer(shared, ranks) if csv else _print_text
    for file, result in zip(files, classifier.predict_tasks_each(files, [t.name for t in tasks]), strict=True):
        if isinstance(result, InputError):
            failed = True
            print(f"Error: {result}", file=sys.stderr)
            show({"path": str(file), "error": str(result)})
            continue
        for name, found in result.items():
            top = {"top": [{"label": label, "score": score} for label, score in found.top(top_k)]} if top_k else {}
            which = {"task": name} if shared else {}
            show({"path": str(file), **which, "label": found.label, "score": found.score, **top})
    if failed:
        raise Exit(InputError.exit_code)


def _print_text(line: Line) -> None:
    if "error" not in line:
        ranked = (f"{entry['label']}\t{entry['score']:.3f}" for entry in line.get("top", [line]))
        print(*(line[key] for key in ("path", "task") if key in line), *ranked, sep="\t")


def _csv_printer(shared: bool, ranks: int) -> Callable[[Line], object]:
    from snf_deploy.cli.spreadsheet import open_csv

    further = [f"{key}_{rank}" for rank in range(2, ranks + 1) for key in ("label", "score")]
    write = open_csv(heading := ["path", *["task"] * shared, "label", "score", *further, "error"])

    def show(line: Line) -> object:
        ranked = {f"{key}_{rank}": entry[key] for rank, entry in enumerate(line.get("top", ()), 1) for key in entry}
        return write((line | ranked).get(key, "") for key in heading)

    return show
