"""Choosing torch's device and numerical mode."""

import ctypes
import platform
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from snf_deploy.errors import InputError, UnavailableError


def select_device(name: str = "auto", threads: int | None = None) -> torch.device:
    """`auto` is the GPU when there is one."""
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", name):
        raise InputError(f"Unknown device {name!r}. Use auto, cpu, cuda or cuda:N.")
    if threads is not None:
        torch.set_num_threads(threads)
    gpus = 0 if name == "cpu" or not torch.cuda.is_available() else torch.cuda.device_count()
    device = torch.device(name if name != "auto" else "cuda" if gpus else "cpu")
    if device.type == "cuda" and (device.index or 0) >= gpus:
        raise UnavailableError(f"{name} was asked for, but torch finds {gpus} CUDA devices. Use --device cpu.")
    return device


def has_fast_bf16(device: torch.device) -> bool:
    """True only with bf16 instructions: emulated bf16 is slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    return torch.cpu._is_avx512_bf16_supported()


@contextmanager
def explain_memory_errors(advice: str) -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if not (isinstance(error, MemoryError) or re.search("allocate memory|out of memory|ALLOC_FAILED", str(error))):
            raise
        raise UnavailableError(f"The device ran out of memory. {advice}") from error


@contextmanager
def strict_fp32() -> Iterator[None]:
    """Turn off TF32, which cuDNN uses for fp32 convolutions by default."""
    backends: tuple[Any, ...] = torch.backends.cudnn, torch.backends.cuda.matmul
    before = [backend.allow_tf32 for backend in backends]
    for backend in backends:
        backend.allow_tf32 = False
    try:
        yield
    finally:
        for backend, allowed in zip(backends, before, strict=True):
            backend.allow_tf32 = allowed


@contextmanager
def fastest_precision(device: torch.device) -> Iterator[None]:
    """bf16 has the range of fp32, so it needs no loss scaling and cannot overflow where fp32 would not."""
    with torch.autocast(device.type, torch.bfloat16, enabled=has_fast_bf16(device)):
        yield


def reuse_freed_memory() -> None:
    """glibc hands large blocks back to the kernel, so that every step would fault its activations in anew."""
    if platform.libc_ver()[0] == "glibc":
        mallopt, trim_threshold, mmap_threshold = ctypes.CDLL(None).mallopt, -1, -3
        if mallopt(mmap_threshold, 2**31 - 1):  # Older versions refuse so large a threshold.
            mallopt(trim_threshold, 2**31 - 1)
