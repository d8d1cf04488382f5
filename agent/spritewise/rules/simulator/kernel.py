"""Compiles the functions that run on a machine, and caches them outside the package.

Left to itself, numba optimises every small function and makes machine code of it, does both again
in each of its callers, and repeats all that for each width of integer argument. That makes a
cold start slow. Here a *kernel* is only translated, once, and an *entry* is optimised, once, together
with the kernels that it uses. This leans on numba's internals, which is why its version is pinned.
"""

import functools
import inspect
import operator
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import codegen, compiler, registry, types
from numba.core.types.misc import VarArg, unliteral
from numba.core.typing import templates
from numba.extending import intrinsic, lower_builtin

from spritewise.rules.simulator.cache import cache_folder

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Let compiled functions call this one, with positional arguments. Python cannot."""

    @functools.cache
    def translate(arguments: tuple[Any, ...]) -> Any:
        flags = compiler.Flags()
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        flags.nrt, flags.error_model = False, "numpy"
        typing, target = registry.cpu_target.typing_context, registry.cpu_target.target_context
        library = _KernelCode(target.codegen(), function.__name__)
        return compiler.compile_extra(
            typing, target, function, arguments, None, flags, {}, library, _Pipeline
        )

    class _Typing(templates.AbstractTemplate):
        key = staticmethod(function)

        def generic(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
            return None if keywords else translate(tuple(map(_widened, arguments))).signature

    templates.infer_global(function, types.Function(_Typing))

    @lower_builtin(function, VarArg(types.Any))
    def _call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        result = translate(tuple(signature.args))
        # LLVM links in only what is already called, so a kernel goes before those that it calls.
        context.add_linking_libs(dict.fromkeys([result.library, *result.library._linking_libraries]))
        return context.call_internal(builder, result.fndesc, result.signature, arguments)

    return function


def entry(function: _Function) -> _Function:
    """Compile a function that Python may call as well. It cannot allocate: reference counting is off."""
    usual = numba.config.CACHE_DIR
    folder = numba.config.CACHE_DIR = cache_folder(Path(inspect.getfile(function)))
    try:
        options = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
        compiled = numba.njit(cache=bool(folder), pipeline_class=_Pipeline, **options)(function)
    finally:
        numba.config.CACHE_DIR = usual
    template = compiled.get_call_template
    compiled.get_call_template = lambda arguments, keywords: template(
        tuple(map(_widened, arguments)), keywords
    )
    return cast(_Function, compiled)


def address_of(function: Any, *examples: object) -> int:
    """Where an entry that returns nothing lies in this process, compiled for arguments like ``examples``."""
    arguments = tuple(map(numba.typeof, examples))
    function.compile(arguments)
    result = function.overloads[arguments]
    return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))


@intrinsic
def call_at(typing: Any, address: Any, machine: Any, number: Any) -> Any:
    """Call what ``address_of`` found, with a machine and a number. The caller needs no copy of its code."""
    kinds = (machine, types.int64)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        shape = context.call_conv.get_function_type(types.none, kinds)
        target = builder.inttoptr(arguments[0], shape.as_pointer())
        return context.call_conv.call_function(builder, target, types.none, kinds, arguments[1:])[1]

    return types.none(types.int64, *kinds), emit


def index_directly(record: np.dtype[Any]) -> None:
    """Compile ``record.table[i]`` to one addition. Such an index must not be negative."""

    def element(context: Any, builder: Any, table: Any, index: Any, values: Any) -> Any:
        data = context.make_array(table)(context, builder, values[0]).data
        return builder.gep(data, [context.cast(builder, values[1], index, types.intp)], inbounds=True)

    def get(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        table, index = signature.args
        return context.unpack_value(builder, table.dtype, element(context, builder, table, index, values))

    def put(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        table, index, kind = signature.args
        value = context.cast(builder, values[2], kind, table.dtype)
        context.pack_value(builder, table.dtype, value, element(context, builder, table, index, values))

    for table in {kind for _, kind in numba.from_dtype(record).members if getattr(kind, "ndim", 0) == 1}:
        lower_builtin(operator.getitem, table, types.Integer)(get)
        lower_builtin(operator.setitem, table, types.Integer, types.Any)(put)


def _widened(kind: Any) -> Any:
    kind = unliteral(kind)
    return types.int64 if isinstance(kind, types.Integer) and kind != types.uint64 else kind


class _KernelCode(codegen.JITCodeLibrary):
    """LLVM code that is kept as it is, to be linked into entries."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True


class _EntryCode(codegen.JITCodeLibrary):
    _optimize_functions = _KernelCode._optimize_functions

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage.name == "linkonce_odr":
                function.linkage = "internal"
        passes, builder = self._codegen._module_pass_manager(opt=2, loop_vectorize=False, slp_vectorize=False)
        passes.run(self._final_module, builder)


class _Pipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        state = self.state
        if state.library is None:
            state.library = _EntryCode(state.targetctx.codegen(), state.func_id.func_qualname)
            state.library.enable_object_caching()
        return [compiler.DefaultPassBuilder.define_nopython_pipeline(state)]
