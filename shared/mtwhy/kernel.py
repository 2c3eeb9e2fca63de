"""The decorator for hot loops: Numba, without the GIL, behind a cache that cannot go stale."""

import hashlib
import logging
import re
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from mtwhy.folders import cache_folder
from mtwhy.numba_extensions import QuickCache, SubroutineCompiler, ignoring_constants

Function = TypeVar("Function", bound=Callable[..., Any])

REORDER_SUMS = {"reassoc", "contract"}
"""For the option `fastmath`: sums vectorise only if they may be reordered."""

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_ROOT = Path(__file__).parent.parent
_OWN_IMPORT = re.compile(rb"^from (mtwhy\.[\w.]+) import", re.MULTILINE)
_numba_config = threading.Lock()


def kernel(function: Function) -> Function:
    """Compile on first call. Kernels check no bounds, so their typed wrappers must.

    They allocate no array either, which spares them counting references, and much time to compile.
    """
    return _compile(function, _nrt=False)


def kernel_with(allocates: bool = False, **options: Any) -> Callable[[Function], Function]:
    """`kernel` with further Numba options, such as `inline="always"`."""
    return lambda function: _compile(function, _nrt=allocates, **options)


def subroutine(function: Function) -> Function:
    """A part of kernels. It has no machine code of its own, so Python must never call it."""
    return subroutine_with()(function)


def subroutine_with(**options: Any) -> Callable[[Function], Function]:
    """`subroutine` with further Numba options. Its callers' caches hold its code, so it has none."""
    decorator = _njit(**options, _nrt=False, no_cpython_wrapper=True, pipeline_class=SubroutineCompiler)
    return lambda function: ignoring_constants(decorator(function))


def has_kernels(module: str) -> bool:
    """Whether the cache holds machine code for this module."""
    return any(_folder(module).glob("*/*.nbc"))


def _folder(module: str) -> Path:
    # Numba's own cache overlooks a change to a callee in another file, and to NUMBA_BOUNDSCHECK.
    return cache_folder("kernels") / (_fingerprint(module) + ("-checked" if numba.config.BOUNDSCHECK else ""))


def _njit(**options: Any) -> Any:
    # A callee is optimised anew within each caller. A process uses the copy that it met first, so with
    # reordered sums a first run would differ from later ones. Inlined, it has no other copy.
    inlining = {"forceinline": True} if "fastmath" in options else {}
    return numba.njit(**_OPTIONS, **options, **inlining)


def _compile(function: Function, **options: Any) -> Function:
    with _numba_config:
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_folder(function.__module__))
        try:
            compiled = _njit(**options)(function)
            compiled._cache = QuickCache(function)
            # It would read the metadata of every installed package, for extensions that no kernel uses.
            compiled._compilation_chain_init_hook = lambda: None
            return cast(Function, compiled)
        finally:
            numba.config.CACHE_DIR = usual


@cache
def _fingerprint(module: str) -> str:
    """A hash of the module's source and that of the mtwhy modules it imports from."""
    path = _ROOT.joinpath(*module.split(".")).with_suffix(".py")
    source = path.read_bytes() if path.is_file() else b""
    imported = "".join(_fingerprint(name.decode()) for name in _OWN_IMPORT.findall(source))
    return hashlib.sha256(source + imported.encode()).hexdigest()[:16]


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Says once why a first run is slow."""

    said = False

    def on_start(self, compilation: Any) -> None:
        if not self.said and compilation.data["dispatcher"].py_func.__module__.startswith("mtwhy."):
            self.said = True
            logging.getLogger("mtwhy").warning(
                "Compiling for this machine. This takes up to a minute, on the first run only."
            )

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
