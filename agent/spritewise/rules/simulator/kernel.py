"""Compiles the functions that run on a machine, and caches them outside the package.

Left to itself, numba optimises every small function and makes machine code of it, does both again
in each of its callers, and repeats all that for each width of integer argument. That makes a
cold start slow. Here a *kernel* is only translated, once, and an *entry* is optimised, once, together
with the kernels that it uses. This is the one module that leans on numba's internals, and the reason
why its version is pinned.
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
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic, lower_builtin, typeof_impl

from spritewise.rules.simulator.cache import cache_folder

lowest_bit = trailing_zeros
"""In compiled code, the number of a mask's lowest set bit."""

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
    """Where an entry lies in this process, compiled for arguments like ``examples``."""
    arguments = tuple(map(numba.typeof, examples))
    function.compile(arguments)
    result = function.overloads[arguments]
    return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))


@intrinsic
def call_at(typing: Any, address: Any, first: Any, second: Any) -> Any:
    """Call an entry of two arguments that gives a float, by its address. Its code is not copied."""
    kinds = (first, _widened(second))

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        shape = context.call_conv.get_function_type(types.float64, kinds)
        target = builder.inttoptr(arguments[0], shape.as_pointer())
        return context.call_conv.call_function(builder, target, types.float64, kinds, arguments[1:])[1]

    return types.float64(types.int64, *kinds), emit


class _Record(np.ndarray):
    """A record's bytes, with its fields by name. Handing numba the record itself costs 40 µs a call."""

    _numba_type_: Any
    fields: np.void

    def __getitem__(self, field: Any) -> Any:
        return self.fields[field]

    def __setitem__(self, field: Any, value: Any) -> None:
        self.fields[field] = value

    def __deepcopy__(self, _: object) -> Any:
        twin = new_record(self.fields.dtype)
        np.copyto(twin.view(np.ndarray), self.view(np.ndarray))
        return twin

    def __repr__(self) -> str:
        return "<record>"

    __str__ = __repr__


typeof_impl.register(_Record)(lambda record, _: record._numba_type_)
_numba_type = functools.cache(numba.from_dtype)


def new_record(dtype: np.dtype[Any]) -> Any:
    """An empty record, which kernels take as one pointer. Its pages take memory only once used."""
    records = np.zeros(1, dtype)
    # numba remembers an array's type by its dtype and dimensions, so take some that no real array has.
    record = records.view(np.uint8).reshape((1,) * 10 + (-1,)).view(_Record)
    record.fields, record._numba_type_ = records[0], _numba_type(dtype)
    return record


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

    for table in {kind for _, kind in _numba_type(record).members if getattr(kind, "ndim", 0) == 1}:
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
