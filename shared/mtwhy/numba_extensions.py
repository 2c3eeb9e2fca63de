"""Makes Numba compile and load kernels sooner. This rests on Numba's private classes."""

from functools import cache, partial
from typing import Any

import llvmlite.binding
from numba.core import caching, codegen, compiler
from numba.core.runtime import _nrt_python
from numba.core.types.misc import unliteral


class _SubroutineLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Keeps a subroutine as it was lowered, for the kernels that link it in to optimise and assemble.

    Numba would do both for each subroutine, and again within each caller, which doubles LLVM's time.
    """

    def _optimize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()
        # Numba still looks up the variable that holds the function's environment.
        variables = [str(own) for own in self._final_module.global_variables if "NumbaEnv" in own.name]
        self._final_module: Any = llvmlite.binding.parse_assembly("\n".join(variables))


class SubroutineCompiler(compiler.Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        self.state.library = _SubroutineLibrary(self.state.targetctx.codegen(), "subroutine")
        return super().define_pipelines()


def ignoring_constants(function: Any) -> Any:
    """A constant argument, or a counter that starts as one, would have the function compiled once more."""
    typed = function.get_call_template
    function.get_call_template = lambda arguments, named: typed(tuple(map(unliteral, arguments)), named)
    return function


class _CacheEntry(caching.CompileResultCacheImpl):  # type: ignore[misc]
    """Numba would parse all of a kernel's bitcode on loading, which only compiling a caller needs."""

    def reduce(self, compiled: Any) -> Any:
        (name, kind, (machine_code, bitcode)), *fields, _ = super().reduce(compiled)
        entries = compiled.fndesc.llvm_func_name, compiled.fndesc.llvm_cpython_wrapper_name
        symbols = llvmlite.binding.parse_assembly("\n".join(f'@"{own}" = global i8 0' for own in entries))
        # The last field has the callees' environments. They serve only Python objects, and import modules.
        return ((name, kind, (machine_code, symbols.as_bitcode())), *fields, ()), bitcode

    def rebuild(self, context: Any, payload: Any) -> Any:
        fields, bitcode = payload
        compiled = super().rebuild(context, fields)
        compiled.library._get_module_for_linking = partial(llvmlite.binding.parse_bitcode, bitcode)
        return compiled


class QuickCache(caching.FunctionCache):  # type: ignore[misc]
    """Loads machine code without first importing every implementation that only compiling needs.

    That import, which takes in SciPy if it is installed, is a third of a small job's time.
    """

    _impl_class = _CacheEntry

    def load_overload(self, signature: Any, context: Any) -> Any:
        _name_runtime_functions()
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


@cache
def _name_runtime_functions() -> None:
    """Cached code holds the part of Numba's runtime that is compiled, and needs only the part in C."""
    for name, address in _nrt_python.c_helpers.items():
        llvmlite.binding.add_symbol(name if name.startswith("_") else f"NRT_{name}", address)
