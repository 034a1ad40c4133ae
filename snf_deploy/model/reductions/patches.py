"""Larger patches of the same image, for a ViT. The patch embedding and the positions are resampled."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from snf_deploy.model.adapted import Adapted


class LargerPatches(Struct, frozen=True, tag="patches"):
    side: Annotated[int, Meta(ge=1)]

    def apply(self, model: Adapted) -> None:
        backbone: Any = model.backbone
        backbone.set_input_size(patch_size=(self.side, self.side))

    def __str__(self) -> str:
        return f"{self.side} px patches"
