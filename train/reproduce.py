"""Run experiments, and print a table for each beside the paper's figures.

    python train/reproduce.py train/experiments/vtab.toml --root DATA --work runs

Each data set is the folder of its name under the root. One that is absent is marked as not run. Finished runs are kept
in the work folder, so an interruption loses only the run that was under way.
"""

import argparse
import statistics
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

import msgspec
import tomli
from methods import METHODS
from runs import Run

from snf_deploy.errors import InputError, SnfError, listed
from snf_deploy.model.device import select_device
from snf_deploy.model.recipe import Recipe, read_recipe
from snf_deploy.progress import show_progress
from snf_deploy.settings import convert_settings, read_settings

Method = Literal[tuple(METHODS)]


class Row(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    method: Method = "snf"
    recipe: dict[str, Any] = msgspec.field(default_factory=dict)  # Overrides the experiment's.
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
    choice = run.choice(None if arguments.weights else experiment.choose_with, given=row.recipe | arguments.set)
    seeds = range(recipe.seed, recipe.seed + arguments.seeds)
    return [run.changed(**choice, seed=seed).facts(*other) | {"choice": choice} for seed in seeds]


def in_words(runs: list[dict], paper: float | None) -> str:
    words = "not run"
    if accuracies := [run["accuracy"] for run in runs]:
        words = f"{statistics.mean(accuracies):.2f}" + (f" ± {statistics.stdev(accuracies):.2f}" if runs[1:] else "")
        words += f", {statistics.mean(run['s'] for run in runs):.0f} s"
        words += "".join(f", {key} {value:g}" for key, value in runs[0]["choice"].items() if value)
    return words if paper is None else f"{words} (paper {paper})"


def mean_in_words(cells: dict[str, list[dict]], paper: dict[str, float]) -> str:
    words = ""
    if all(cells.values()):
        words = f"{statistics.mean(run['accuracy'] for runs in cells.values() for run in runs):.2f}"
    if cells.keys() <= paper.keys():
        words += f" (paper {statistics.mean(paper[data] for data in cells):.2f})"
    return words.strip()


def reproduce(file: Path, experiment: Experiment, arguments: argparse.Namespace) -> None:
    recipe = arguments.recipe or (experiment.recipe and file.parent / experiment.recipe)
    base, columns = read_recipe(recipe) if recipe else Recipe(), arguments.data or experiment.data
    rows = [row for row in experiment.rows if not arguments.rows or row.name in arguments.rows]
    for row in rows:  # A mistake in the last should not wait for the first.
        recipe_for(row, base, arguments.set)
    lines = [
        f"\n{experiment.title}\n",
        f"| | Parameters | {' | '.join(columns)} | Mean |",
        "| --- " * (len(columns) + 3) + "|",
    ]
    try:
        for row in rows:
            cells = {data: cell(experiment, base, row, data, arguments) for data in columns}
            paper = dict(zip(experiment.data, row.paper, strict=True)) if row.paper else {}
            parameters = next((f"{runs[0]['parameters']:,}" for runs in cells.values() if runs), "")
            words = (in_words(runs, paper.get(data)) for data, runs in cells.items())
            lines.append(f"| {' | '.join([row.name, parameters, *words, mean_in_words(cells, paper)])} |")
    finally:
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
    try:
        arguments.set = tomli.loads("\n".join(arguments.set))
    except tomli.TOMLDecodeError as error:
        raise InputError(f"--set takes TOML, as in epochs=1 or 'flips=\"all\"': {error}.") from error
    experiments = {file: read_settings(file, Experiment) for file in arguments.experiments}
    names = [row.name for experiment in experiments.values() for row in experiment.rows]
    if unknown := [name for name in arguments.rows or () if name not in names]:
        raise InputError(f"No row is named {listed(unknown)}. The rows are {' / '.join(names)}.")
    arguments.work.mkdir(parents=True, exist_ok=True)
    for file, experiment in experiments.items():
        reproduce(file, experiment, arguments)


if __name__ == "__main__":
    show_progress()
    try:
        main()
    except SnfError as error:
        sys.exit(f"Error: {error}")
