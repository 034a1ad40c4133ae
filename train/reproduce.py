"""Run experiments, and print a table for each beside the paper's figures.

    python train/reproduce.py train/experiments/vtab.toml --root DATA --work runs

Each data set is the folder of its name under the root. One that is absent is marked as not run. Finished runs are kept
in the work folder, so the same command carries on after an interruption.
"""

import argparse
import statistics
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

import tomli
from methods import METHODS
from runs import Run

from snf_deploy.errors import SnfError
from snf_deploy.model.device import select_device
from snf_deploy.model.recipe import Recipe, read_recipe
from snf_deploy.progress import show_progress
from snf_deploy.settings import convert_settings, read_settings

Method = Literal[tuple(METHODS)]


@dataclass(frozen=True)
class Row:
    name: str
    method: Method = "snf"
    recipe: dict[str, Any] = field(default_factory=dict)  # Overrides the experiment's.
    paper: tuple[float, ...] = ()  # One for each data set.


@dataclass(frozen=True)
class Experiment:
    title: str
    data: tuple[str, ...]  # "a > b" trains on a and tests on the class folders in b.
    rows: tuple[Row, ...]
    recipe: str | None = None  # A file, relative to this one. Without it, the defaults.
    choose_with: str | None = None  # A smaller backbone, with which the comparators choose their settings.


def recipe_for(row: Row, base: Recipe, overrides: dict[str, Any]) -> Recipe:
    return convert_settings(asdict(base) | row.recipe | overrides, Recipe, f"The row {row.name}").checked()


def cell(experiment: Experiment, base: Recipe, row: Row, data: str, arguments: argparse.Namespace) -> list[dict]:
    """The facts of each seed's run, or none if the data set is absent."""
    source, *other = (arguments.root / name for name in data.split(" > "))
    if not all(folder.is_dir() for folder in (source, *other)):
        return []
    recipe = recipe_for(row, base, arguments.set)
    run = Run(row.method, recipe, source, arguments.work, arguments.device, arguments.weights)
    choice = run.choice(None if arguments.weights else experiment.choose_with)
    return [run.changed(**choice, seed=seed).facts(*other) | {"choice": choice} for seed in range(arguments.seeds)]


def in_words(runs: list[dict], paper: float | None) -> str:
    words = "not run"
    if accuracies := [run["accuracy"] for run in runs]:
        words = f"{statistics.mean(accuracies):.2f}" + (f" ± {statistics.stdev(accuracies):.2f}" if runs[1:] else "")
        words += f", {statistics.mean(run['s'] for run in runs):.0f} s"
        words += "".join(f", {key} {value:g}" for key, value in runs[0]["choice"].items() if value)
    return words if paper is None else f"{words} (paper {paper})"


def reproduce(file: Path, arguments: argparse.Namespace) -> None:
    experiment = read_settings(file, Experiment)
    recipe = arguments.recipe or (experiment.recipe and file.parent / experiment.recipe)
    base, columns = read_recipe(recipe) if recipe else Recipe(), arguments.data or experiment.data
    lines = [
        f"\n{experiment.title}\n",
        f"| | Parameters | {' | '.join(columns)} |",
        "| --- " * (len(columns) + 2) + "|",
    ]
    for row in experiment.rows:
        if not arguments.rows or row.name in arguments.rows:
            cells = {data: cell(experiment, base, row, data, arguments) for data in columns}
            paper = dict(zip(experiment.data, row.paper, strict=True)) if row.paper else {}
            parameters = next((f"{runs[0]['parameters']:,}" for runs in cells.values() if runs), "")
            words = (in_words(runs, paper.get(data)) for data, runs in cells.items())
            lines.append(f"| {' | '.join([row.name, parameters, *words])} |")
    print(*lines, sep="\n", flush=True)


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("experiments", nargs="+", type=Path)
    parser.add_argument("--root", type=Path, required=True, help="the folder that holds the data sets")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--data", nargs="+", help="other data sets than the experiment's")
    parser.add_argument("--rows", nargs="+", help="only the rows with these names")
    parser.add_argument("--recipe", type=Path, help="another recipe than the experiment's")
    parser.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE", help="recipe settings, in TOML")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--weights", type=Path)
    parser.add_argument("--device", default="auto", type=select_device)
    arguments = parser.parse_args(words)
    arguments.set = tomli.loads("\n".join(arguments.set))
    arguments.work.mkdir(parents=True, exist_ok=True)
    for file in arguments.experiments:
        reproduce(file, arguments)


if __name__ == "__main__":
    show_progress()
    try:
        main()
    except SnfError as error:
        sys.exit(f"Error: {error}")
