"""The checkpoint: flows, head and provenance. It holds no frozen weights and no images."""

import io
import os
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import msgspec
import torch
from torch import Tensor

from snf_deploy.data.images import Preprocessing
from snf_deploy.data.labelled import read_labelled
from snf_deploy.data.metrics import Answers, Score, answer
from snf_deploy.data.split import ImageRecord
from snf_deploy.errors import InputError
from snf_deploy.model.adapted import Adapted
from snf_deploy.model.device import explain_memory_errors, select_device
from snf_deploy.model.pretrained import Backbone, load_backbone
from snf_deploy.model.recipe import Recipe
from snf_deploy.model.reductions import MergedTokens, Reduction, SmallerImages, reduce

FORMAT = "snf-deploy checkpoint"
# An optimized checkpoint has version 2, which a reader that would pass over its reductions refuses.
TRAINED, OPTIMIZED = FORMAT_VERSIONS = 1, 2


@dataclass(frozen=True)
class Epoch:
    """In the precision of training. The first two are means over its batches, as they were learnt."""

    loss: float
    accuracy: float
    held_out_loss: float | None = None
    held_out_accuracy: float | None = None


@dataclass(frozen=True)
class Metadata:
    recipe: Recipe  # Its backbone carries timm's tag.
    backbone_sha256: str
    labels: tuple[str, ...]
    preprocessing: Preprocessing
    # Locations are relative to the checkpoint's folder.
    data: tuple[str, ...]
    weights: str | None
    images: tuple[ImageRecord, ...]
    validation: Score | None
    history: tuple[Epoch, ...] = ()


@dataclass(frozen=True)
class Optimization:
    """How `snf optimize` changed the model."""

    reductions: tuple[Reduction, ...]
    max_drop: float
    smoothing: Annotated[float, msgspec.Meta(ge=0, le=1)]  # The INT8 setting that suited it.

    @property
    def merges_tokens(self) -> bool:
        return any(isinstance(reduction, MergedTokens) for reduction in self.reductions)


@dataclass(frozen=True)
class Checkpoint:
    """`state` and `metadata.preprocessing` are those of the original model, even if it was then optimized."""

    path: Path
    metadata: Metadata
    state: dict[str, Tensor]
    optimization: Optimization | None = None
    # The optimized model's tensors, where they are not what its reductions start from.
    changed: dict[str, Tensor] = field(default_factory=dict)
    # The original model's logits for held-out images, by the hash of their files.
    original_logits: dict[str, Tensor] = field(default_factory=dict)
    progress: dict[str, Any] = field(default_factory=dict)  # If its training has not ended, what that needs.

    @property
    def format_version(self) -> int:
        return TRAINED if self.optimization is None else OPTIMIZED

    @property
    def is_reduced(self) -> bool:
        """Whether its model is another than the original."""
        return bool(self.changed or self.reductions)

    @property
    def reductions(self) -> tuple[str, ...]:
        """In words."""
        return () if self.optimization is None else tuple(map(str, self.optimization.reductions))

    def locate(self, relative: str) -> Path:
        return Path(os.path.normpath(self.path.resolve().parent / relative))

    def model(self, weights: Path | None = None) -> Adapted:
        """The model that this checkpoint exports."""
        return self.optimized(self.original(weights))

    def optimized(self, original: Adapted) -> Adapted:
        if self.optimization is None:
            return original
        try:
            model = reduce(original, self.optimization.reductions)
            # Assigning leaves the weights that it shares with the original alone.
            model.load_state_dict(model.state_dict() | self.changed, assign=True)
        except (RuntimeError, LookupError, AttributeError) as error:
            raise InputError(f"{self.path} is damaged: its reductions do not fit. Optimize it again.") from error
        return model.to(original.mean)

    def original(self, weights: Path | None = None) -> Adapted:
        """Rebuild the trained model."""
        return self.original_on(self.backbone(weights))

    def backbone(self, weights: Path | None = None) -> Backbone:
        """With the same weights that it was trained on."""
        metadata, name = self.metadata, self.metadata.recipe.backbone
        if weights is None and metadata.weights is not None:
            weights = self.locate(metadata.weights)
        backbone = load_backbone(name, weights, metadata.recipe.image_size)
        if backbone.sha256 != metadata.backbone_sha256:
            raise InputError(
                f"{self.path} was trained on other weights of {name} (sha256 {metadata.backbone_sha256[:8]}…, "
                f"found {backbone.sha256[:8]}…). Pass the original file with --weights."
            )
        return backbone

    def original_on(self, backbone: Backbone) -> Adapted:
        metadata, name = self.metadata, backbone.name
        model = Adapted(backbone, metadata.recipe.flow_layers, len(metadata.labels))
        model.preprocessing = metadata.preprocessing
        try:
            model.trainable().load_state_dict(self.state)
        except RuntimeError as error:
            raise InputError(f"{self.path} is damaged: its flows do not fit {name}. Train it again.") from error
        return model

    def evaluate(
        self,
        data: str | os.PathLike[str],
        weights: Path | None = None,
        device: str = "auto",
        threads: int | None = None,
    ) -> Score:
        """The eager model's accuracy, in fp32, on labelled images."""
        return self.answers(data, weights, device, threads).score()

    @explain_memory_errors("Use --device cpu.")
    def answers(
        self,
        data: str | os.PathLike[str],
        weights: Path | None = None,
        device: str = "auto",
        threads: int | None = None,
    ) -> Answers:
        samples, torch_device = read_labelled(Path(data)), select_device(device, threads)
        model = self.model(weights).to(torch_device)
        return answer(model.logits, samples, model.preprocessing, self.metadata.labels)

    def describe(self) -> dict[str, Any]:
        metadata = self.metadata
        roles = [image.role for image in metadata.images]
        return {
            "kind": "checkpoint",
            "format_version": self.format_version,
            "backbone": metadata.recipe.backbone,
            "backbone_sha256": metadata.backbone_sha256,
            "flow_layers": metadata.recipe.flow_layers,
            "adapter_parameters": sum(t.numel() for key, t in self.state.items() if key.startswith("flows.")),
            "head_parameters": sum(t.numel() for key, t in self.state.items() if key.startswith("head.")),
            "labels": metadata.labels,
            "preprocessing": self.preprocessing,
            "training_images": roles.count("train"),
            "held_out_images": roles.count("held-out"),
            "validation": metadata.validation,
            "data": [str(self.locate(folder)) for folder in metadata.data],
            "recipe": metadata.recipe,
            **({"unfinished_after_steps": self.progress["step"]} if self.progress else {}),
            **({} if self.optimization is None else self._describe(self.optimization)),
        }

    @property
    def preprocessing(self) -> Preprocessing:
        """That of the model that it exports."""
        preprocessing = self.metadata.preprocessing
        for reduction in self.optimization.reductions if self.optimization else ():
            if isinstance(reduction, SmallerImages):
                preprocessing = reduction.resized(preprocessing)
        return preprocessing

    def _describe(self, optimization: Optimization) -> dict[str, Any]:
        return {
            "validation": None,
            "original_validation": self.metadata.validation,
            "reductions": self.reductions,
            "max_drop": optimization.max_drop,
            "moved_weights": self.moved_weights,
        }

    @property
    def moved(self) -> dict[str, Tensor]:
        """The backbone's own tensors that the optimized model has changed."""
        return {key: t for key, t in self.changed.items() if not key.startswith("head.") and "flow." not in key}

    @property
    def moved_weights(self) -> int:
        return sum(tensor.numel() for tensor in self.moved.values())


def changed_tensors(original: Adapted, reductions: tuple[Reduction, ...], model: Adapted) -> dict[str, Tensor]:
    start = reduce(original, reductions).state_dict()
    return {key: tensor.cpu() for key, tensor in model.state_dict().items() if not torch.equal(tensor, start[key])}


def relative_location(target: Path, checkpoint: Path) -> str:
    # A link to a file keeps its own name, because the suffix tells timm the file's format.
    target = target.resolve() if target.is_dir() else target.parent.resolve() / target.name
    try:
        return Path(os.path.relpath(target, checkpoint.resolve().parent)).as_posix()
    except ValueError:  # Another Windows drive.
        return target.as_posix()


def save_checkpoint(checkpoint: Checkpoint, file: Path) -> None:
    content = {
        "format": FORMAT,
        "format_version": checkpoint.format_version,
        "metadata": msgspec.to_builtins(checkpoint.metadata),
        "state": checkpoint.state,
    }
    if checkpoint.optimization is not None:
        content["optimization"] = msgspec.to_builtins(checkpoint.optimization)
        content |= {"changed": checkpoint.changed, "original_logits": checkpoint.original_logits}
    if checkpoint.progress:
        content["progress"] = checkpoint.progress
    write_tensors(content, file)


def write_tensors(content: object, file: Path) -> None:
    torch.save(content, buffer := io.BytesIO())  # Its own writer would turn a full disk into a RuntimeError.
    file.write_bytes(buffer.getbuffer())


def load_checkpoint(path: str | os.PathLike[str]) -> Checkpoint:
    path = Path(path)
    if not path.is_file():
        found = "is a folder, not a checkpoint" if path.is_dir() else "does not exist"
        raise InputError(f"{path} {found}. Pass the file that `snf train` wrote.")
    foreign = InputError(f"{path} is not a checkpoint of snf-deploy. Pass the file that `snf train` wrote.")
    try:
        with zipfile.ZipFile(path) as archive:  # torch.load does not check the archive's checksums.
            if archive.testzip() is not None:
                raise zipfile.BadZipFile
    except PermissionError:
        raise
    except Exception:  # A damaged archive fails in many ways.
        raise InputError(f"{path} is truncated, damaged or not a checkpoint. Copy or train it again.") from None
    try:
        content = torch.load(path, map_location="cpu", weights_only=True)
    except Exception as error:  # Unpickling raises whatever the bytes lead it to.
        raise foreign from error
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise foreign
    if content.get("format_version") not in FORMAT_VERSIONS:
        raise InputError(
            f"{path} has format version {content.get('format_version')}, and this snf-deploy reads "
            f"versions up to {FORMAT_VERSIONS[-1]}. Upgrade snf-deploy."
        )
    try:
        content["metadata"]["recipe"].setdefault("class_balance", 0.0)  # Version 0.1 had none.
        trained = path, msgspec.convert(content["metadata"], Metadata), content["state"]
        if content["format_version"] == TRAINED:
            return Checkpoint(*trained, progress=content.get("progress", {}))
        optimization = msgspec.convert(content["optimization"], Optimization)
        return Checkpoint(*trained, optimization, content["changed"], content["original_logits"])
    except (KeyError, TypeError, AttributeError, msgspec.ValidationError) as error:
        raise InputError(f"{path} is damaged ({error}). Copy or train it again.") from error
