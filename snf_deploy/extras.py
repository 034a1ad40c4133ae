"""Optional dependencies, imported when first needed."""

import importlib
from importlib.util import find_spec
from types import ModuleType

from snf_deploy.errors import UnavailableError


def missing(package: str, extra: str) -> UnavailableError:
    return UnavailableError(f"{package} is not installed. Add it with: pip install 'snf-deploy[{extra}]'")


def is_installed(package: str) -> bool:
    """A mere folder of that name, which Python takes for a namespace package, does not count."""
    try:
        spec = find_spec(package)
    except ModuleNotFoundError:  # Its parent package is absent.
        return False
    return spec is not None and spec.origin is not None


def require(package: str, extra: str) -> ModuleType:
    """Import `package`, or say which extra of snf-deploy brings it."""
    if not is_installed(package):
        raise missing(package, extra)
    try:
        return importlib.import_module(package)
    except (ImportError, OSError) as error:
        raise UnavailableError(f"{package} is installed but does not load ({error}). Reinstall it.") from error


def require_training() -> None:
    """Refuse early, and without the cost of importing them, if the training packages are absent."""
    for package in ("torch", "timm", "sklearn", "scipy", "onnxscript", "tomli", "tensorboardX"):
        if not is_installed(package):
            raise missing(package, "train")
