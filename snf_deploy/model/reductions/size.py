"""Smaller images. The bundle's preprocessing changes with them."""

from dataclasses import replace
from typing import Annotated

from msgspec import Meta, Struct

from snf_deploy.data.images import Preprocessing
from snf_deploy.model.adapted import Adapted


class SmallerImages(Struct, frozen=True, tag="size"):
    height: Annotated[int, Meta(ge=1)]
    width: Annotated[int, Meta(ge=1)]

    def apply(self, model: Adapted) -> None:
        model.family.resize(model.backbone, (self.height, self.width))
        model.preprocessing = self.resized(model.preprocessing)

    def resized(self, preprocessing: Preprocessing) -> Preprocessing:
        return replace(preprocessing, height=self.height, width=self.width)

    def __str__(self) -> str:
        return f"{self.height}×{self.width} px"
