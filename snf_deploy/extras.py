"""Optional dependencies, imported when first needed."""

import importlib
from importlib.util import find_spec
from types import ModuleType

from snf_deploy.errors import UnavailableError


def missing(package: str, extra: str) -> UnavailableError:
    return UnavailableError(f"{package} is not installed. Add it with: pip install 'snf-deploy[{extra}]'")


def require(package: str, extra: str) -> ModuleType:
    """Import `package`, or say which extra of snf-deploy brings it."""
    if find_spec(package.partition(".")[0]) is None:
        raise missing(package, extra)
    return importlib.import_module(package)


def require_training() -> None:
    """Refuse early, and without the cost of importing them, if the training packages are absent."""
    for package in ("torch", "timm", "sklearn", "scipy", "onnxscript", "tomli"):
        if find_spec(package) is None:
            raise missing(package, "train")
