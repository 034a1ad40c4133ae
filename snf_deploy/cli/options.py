"""Options that several commands share."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option

if TYPE_CHECKING:
    from snf_deploy.report.page import Page


def _take_defaults(context: Context, profile: Path | None) -> None:
    if profile is not None:
        from snf_deploy.export.profile import read_profile

        context.default_map = asdict(read_profile(profile))


def report_page(out: Path | None, overwrite: bool) -> "AbstractContextManager[Page | None]":
    if out is None:
        return nullcontext()
    from snf_deploy.report.page import reporting

    return reporting(out, overwrite)


BundlePath = Annotated[Path, Argument(metavar="BUNDLE", help="A folder written by snf export.")]
ModelPath = Annotated[Path, Argument(metavar="CHECKPOINT_OR_BUNDLE", help="What snf train or snf export wrote.")]
Device = Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")]
Threads = Annotated[int | None, Option(min=1, help="CPU threads.", show_default="all cores")]
Weights = Annotated[Path | None, Option(help="A local file of the backbone's weights, in place of a download.")]
LabelledData = Annotated[Path, Option("--data", help="One subfolder of images per class, or a CSV of file and label.")]
GateData = Annotated[
    Path | None,
    Option("--data", help="Labelled images for the parity gate.", show_default="the training folder"),
]
CheckpointPath = Annotated[Path, Option("--checkpoint", help="A file written by snf train or snf optimize.")]
Target = Annotated[str, Option(help="onnx, openvino or tensorrt.")]
ProfilePath = Annotated[
    Path | None, Option(callback=_take_defaults, is_eager=True, help="A TOML device profile. Flags override it.")
]
MaxDrop = Annotated[
    float | None, Option(help="Points of accuracy that may be lost.", show_default="1, or as optimized")
]
Task = Annotated[str | None, Option(metavar="NAME", help="Which task, if the bundle has several.")]
MaxBatch = Annotated[int, Option(min=1, help="The most images in one engine call.")]
BuildOnDevice = Annotated[bool, Option(help="Leave the TensorRT engine to be built where the bundle is first loaded.")]
Report = Annotated[Path | None, Option(metavar="FILE.html", help="Also write a report, which shows some images.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an earlier output of this command.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
