"""The schema of a bundle's manifest.json."""

import hashlib
from dataclasses import dataclass
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from snf_deploy.data.images import Preprocessing

FORMAT = "snf-deploy bundle"
# A shared engine has version 2, which a reader that would pass it no flows refuses.
FOLDED, SHARED = FORMAT_VERSIONS = 1, 2
FP32_TOLERANCE = 1e-3
# The most that any other self-test allows, as a share of the logits' range, so that a collapsed engine cannot pass.
LOOSEST = 0.25

# A name inside the bundle's folder, never a path.
FileName = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9][A-Za-z0-9._-]*\Z")]


@dataclass(frozen=True)
class SelfTest:
    """Generated images, and the logits to expect for them."""

    images: Annotated[tuple[FileName, ...], Meta(min_length=2)]
    logits: tuple[tuple[float, ...], ...]
    tolerance: float  # On the largest absolute error of any logit.

    def is_too_loose(self) -> bool:
        spread = max((max(row) - min(row) for row in self.logits if row), default=0)
        return self.tolerance > 1.001 * max(FP32_TOLERANCE, LOOSEST * spread)  # Export worked in single precision.


@dataclass(frozen=True)
class Drop:
    """The accuracy that the engine loses against the eager model on the same images, in points."""

    model_accuracy: float
    engine_accuracy: float
    points: float
    interval: tuple[float, float]  # 95%
    budget: float
    images_to_settle: int | None


@dataclass(frozen=True)
class Verification:
    """What the parity gate found, and where."""

    verdict: Literal["proved", "unproved", "failed"]
    reason: str
    runtime: str
    device: str
    engine_ran: bool  # False if another runtime stood in for the engine.
    images: int
    real_images: bool
    max_logit_error: float
    label_agreement: float
    drop: Drop | None


@dataclass(frozen=True)
class Task:
    name: str
    labels: Annotated[tuple[str, ...], Meta(min_length=2)]
    self_test: SelfTest
    # Only the tasks of a shared engine have these.
    weights: Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")] | None = None  # The SHA-256 of its file.
    flow_layers: int | None = None
    verification: Verification | None = None


@dataclass(frozen=True)
class Sharing:
    """What an engine that tasks share takes and gives for each image, and what a new task must match."""

    flow_values: Annotated[int, Meta(ge=1)]
    features: Annotated[int, Meta(ge=1)]
    backbone_sha256: str
    reductions_sha256: str


@dataclass(frozen=True)
class Manifest:
    format: str
    format_version: int
    target: str
    precision: Literal["fp32", "fp16", "bf16", "int8"]
    max_batch: Annotated[int, Meta(ge=1)]
    built_with: str  # The library that wrote the engine, and its version.
    backbone: str
    flow_layers: int
    adapter_parameters: int
    preprocessing: Preprocessing
    tasks: Annotated[tuple[Task, ...], Meta(min_length=1)]
    files: dict[FileName, str]  # SHA-256 of everything but the manifest and the tasks' files.
    verification: Verification | None
    reductions: tuple[str, ...] = ()  # What `snf optimize` did to the model, in words.
    sharing: Sharing | None = None
    bf16_around_int8: bool = False  # Whether OpenVINO computes the float parts in bf16, on a CPU that has it.

    def __post_init__(self) -> None:
        shared = self.format_version == SHARED
        if any((part is not None) != shared for part in (self.sharing, *(task.weights for task in self.tasks))):
            raise ValueError("sharing and the tasks' weights must be in version 2, and only there")
        if len(self.tasks) > (len({task.name for task in self.tasks}) if shared else 1):
            raise ValueError("tasks must have different names, and version 1 has only one")

    def engine_digest(self) -> str:
        """Stands for the engine, whichever tasks it has."""
        facts = self.target, self.precision, self.max_batch, self.built_with, self.preprocessing, self.files
        return hashlib.sha256(msgspec.json.encode(facts, order="sorted")).hexdigest()

    def verification_of(self, task: Task) -> Verification | None:
        return task.verification or self.verification
