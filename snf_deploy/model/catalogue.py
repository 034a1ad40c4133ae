"""Which of timm's pretrained models can be adapted."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby

import timm
import torch

from snf_deploy.errors import InputError
from snf_deploy.model.backbones import FAMILIES, family_of
from snf_deploy.model.flow import Flow
from snf_deploy.model.pretrained import empty_backbone


@dataclass(frozen=True)
class Entry:
    name: str
    family: str
    image_size: int
    backbone_parameters: int
    adapter_parameters: int  # With one layer in each flow.


def list_backbones(pattern: str | None = None) -> Iterator[Entry]:
    """Those whose name matches `pattern`, which may have wildcards, or else a few of each family."""
    names = [name for family in FAMILIES for name in family.examples]
    if pattern is not None:
        modules = {kind.__module__.rpartition(".")[2] for family in FAMILIES for kind in family.model_types}
        wildcard = pattern if any(letter in pattern for letter in "*?[") else f"*{pattern}*"
        names = timm.list_models(wildcard, sorted(modules), pretrained=True)
    for architecture, tagged in groupby(names, lambda name: name.partition(".")[0]):
        with suppress(InputError), torch.device("meta"):
            family = family_of(empty := empty_backbone(architecture), architecture)
            flows = (module for module in family.adapt(empty, 1).modules() if isinstance(module, Flow))
            counts = (sum(p.numel() for part in parts for p in part.parameters()) for parts in ([empty], flows))
            frozen, adapters = counts
            for name in tagged:
                config = timm.models.get_pretrained_cfg(name)
                assert config is not None
                yield Entry(name, family.name, config.input_size[1], frozen, adapters)
