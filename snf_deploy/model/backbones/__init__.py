"""The supported backbone families. Each is one file and one row here."""

from torch import nn

from snf_deploy.errors import InputError
from snf_deploy.model.backbones import convnext, eva, mobile, resnet, swin, vit
from snf_deploy.model.backbones.family import Family

FAMILIES = (vit.FAMILY, swin.FAMILY, resnet.FAMILY, eva.FAMILY, convnext.FAMILY, mobile.FAMILY)


def family_of(backbone: nn.Module, name: str) -> Family:
    """Match exact types: a subclass may add its shortcuts in another way."""
    family = next((family for family in FAMILIES if type(backbone) in family.model_types), None)
    obstacle = f"it is a {type(backbone).__name__}" if family is None else family.obstacle(backbone)
    if family is None or obstacle:
        raise InputError(f"The backbone {name} is not supported: {obstacle}. `snf backbones` lists those that are.")
    return family
