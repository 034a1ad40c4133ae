"""The entry points, and the one place where errors become messages and exit codes."""

import io
import sys
import warnings
from collections.abc import Callable

from typer import Typer

from snf_deploy.cli import making, predicting, tasks, using
from snf_deploy.errors import InputError, SnfError
from snf_deploy.progress import show_progress

COMMANDS: dict[str, Callable[..., None]] = {
    "demo": making.demo,
    "backbones": making.backbones,
    "train": making.train,
    "export": making.export,
    "optimize": making.optimize,
    "add-task": tasks.add_task,
    "remove-task": tasks.remove_task,
    "eval": using.evaluate,
    "predict": predicting.predict,
    "verify": using.verify,
    "bench": using.bench,
    "inspect": using.inspect,
    "doctor": using.doctor,
}


def _run(*names: str) -> None:
    app = Typer(
        help="Fine-tune an image classifier and export engines that are checked against it.",
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for name in names:
        app.command(name)(COMMANDS[name])
    show_progress()
    warnings.filterwarnings("ignore", module="PIL")  # They name no file, and what matters becomes an error.
    if isinstance(sys.stdout, io.TextIOWrapper):  # A name that it cannot encode should not end the run.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except (SnfError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(getattr(error, "exit_code", InputError.exit_code))


def main() -> None:
    _run(*COMMANDS)


def train_main() -> None:
    _run("train")


def export_main() -> None:
    _run("export")
