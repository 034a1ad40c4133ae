"""Fewer blocks, with a new head on the pooled output of the last one."""

from typing import Annotated

import torch
from msgspec import Meta, Struct

from snf_deploy.model.adapted import Adapted
from snf_deploy.model.folds import linear


class FewerBlocks(Struct, frozen=True, tag="blocks"):
    blocks: Annotated[int, Meta(ge=1)]

    def apply(self, model: Adapted) -> None:
        features, classes = model.family.truncate(model.backbone, self.blocks), model.head.out_features
        model.head = linear(torch.zeros(classes, features), torch.zeros(classes))

    def __str__(self) -> str:
        return f"{self.blocks} block{'s' * (self.blocks > 1)}"
