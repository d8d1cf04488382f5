"""Compiles the functions that run on a machine, and caches them outside the package."""

import hashlib
import inspect
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from platformdirs import user_cache_path

_Function = TypeVar("_Function", bound=Callable[..., Any])


@cache
def _cache_folder(source: Path) -> str:
    # numba notices a change to a function's own file only, not to the files of what it calls.
    digest = hashlib.sha256()
    for path in sorted({*Path(__file__).parent.glob("*.py"), *source.glob("*.py")}):
        code = path.read_bytes()
        if path.parent == Path(__file__).parent or b"@kernel" in code or b"@entry" in code:
            digest.update(code)
    root = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("spritewise") / "numba"
    return str(Path(root, digest.hexdigest()[:16]))


def _compile(function: _Function, **options: bool) -> _Function:
    usual = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = _cache_folder(Path(inspect.getfile(function)).parent)
    try:
        # Without reference counting nothing can be allocated, and calls are far cheaper.
        jit = numba.njit(cache=True, error_model="numpy", _nrt=False, no_cfunc_wrapper=True, **options)
        return cast(_Function, jit(function))
    finally:
        numba.config.CACHE_DIR = usual


def kernel(function: _Function) -> _Function:
    """Compile a function that only other compiled functions call. Calling it from Python crashes."""
    return _compile(function, no_cpython_wrapper=True)


def entry(function: _Function) -> _Function:
    """Compile a function that Python may call as well."""
    return _compile(function)
