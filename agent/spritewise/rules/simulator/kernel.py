"""Compiles the functions that run on a machine.

Left to itself, numba optimises every small function and makes machine code of it, does both again
in each of its callers, and repeats all that for each width of integer argument. That makes a
cold start slow. Here a *kernel* is only translated, once, and an *entry* is optimised, once, together
with the kernels that it uses. Only this module and ``spritewise.jit`` lean on numba's internals, and they
are why its version is pinned.
"""

import functools
import hashlib
import operator
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import cgutils, codegen, compiler, registry, types
from numba.core.types.misc import VarArg, unliteral
from numba.core.typing import templates
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import (
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    type_callable,
    typeof_impl,
)
from numba.np.arrayobj import record_getattr

from spritewise.jit import jit
from spritewise.rules.simulator.memory import lazy_zeros

OVERLAY = "values"
"""The one field of a record that may share its bytes with others."""

lowest_bit = trailing_zeros
"""In compiled code, the number of a mask's lowest set bit."""

_PASSES = {
    *("TranslateByteCode", "FixupArgs", "IRProcessing", "ReconstructSSA", "NopythonTypeInference"),
    *("PreLowerStripPhis", "IRLegalization", "NativeLowering", "NoPythonBackend"),
}
"""All that plain loops need. numba's other passes, for closures and the like, take a fifth of its time."""

_RARE = "_rare"
_DIMENSIONS: dict[np.dtype[Any], int] = {}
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


def rare(function: _Function) -> _Function:
    """A kernel that is never copied into its callers, so that their usual path stays short."""
    function.__qualname__ += _RARE
    return kernel(function)


def entry(function: _Function, nogil: bool = False) -> _Function:
    """Compile a function that Python may call as well. It cannot allocate: reference counting is off."""
    compiled = jit(
        pipeline_class=_Pipeline, error_model="numpy", _nrt=False, no_cfunc_wrapper=True, nogil=nogil
    )(function)
    template = compiled.get_call_template
    compiled.get_call_template = lambda arguments, keywords: template(
        tuple(map(_widened, arguments)), keywords
    )
    return cast(_Function, compiled)


def threaded(function: _Function) -> _Function:
    """An entry during which other threads run."""
    return entry(function, nogil=True)


def direct(function: Any, *examples: object) -> Any:
    """An entry, for arguments of just the types of ``examples``. It skips the search for their types."""
    return function.compile(tuple(map(numba.typeof, examples)))


@intrinsic
def copy_bytes(typing: Any, target: Any, at: Any, source: Any) -> Any:
    """Copy a whole array of bytes into another, from the ``at``-th on. Both must be contiguous."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        into, what = (context.make_array(signature.args[k])(context, builder, arguments[k]) for k in (0, 2))
        cgutils.raw_memcpy(builder, builder.gep(into.data, [arguments[1]]), what.data, what.nitems, 1)

    return types.none(target, types.int64, source), emit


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


def new_record(dtype: np.dtype[Any]) -> Any:
    """An empty record, which kernels take as one pointer. Its pages take memory only once used."""
    records = lazy_zeros(1, dtype)
    # numba remembers an array's type by its dtype and dimensions, so each record type takes dimensions that
    # no other, and no real array, has. Otherwise every call would look its types up again.
    dimensions = _DIMENSIONS.setdefault(dtype, 10 + len(_DIMENSIONS))
    record = records.view(np.uint8).reshape((1,) * dimensions + (-1,)).view(_Record)
    record.fields, record._numba_type_ = records[0], _numba_type(dtype)
    return record


class _Table(types.Type):
    """A record's array of one dimension, as a bare pointer. It takes an index that is not negative.

    numba would build a whole array at each mention of it.
    """

    def __init__(self, element: Any, overlays: bool) -> None:
        self.element, self.overlays = element, overlays
        super().__init__(f"table({element}, {overlays})")


class _Fields(types.Record):
    """A record type with such tables. Its name is short, since numba repeats it in that of every kernel."""

    dtype: Any = None

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        fields: Any = [
            (name, {"type": _numba_type(kind, name == OVERLAY), "offset": at})
            for name, (kind, at, *_) in dtype.fields.items()
        ]
        super().__init__(fields, dtype.itemsize, True)
        self.name: str = f"record{hashlib.sha256(self.name.encode()).hexdigest()[:12]}"

    def __repr__(self) -> str:
        return self.name

    @property
    def mangling_args(self) -> tuple[str, tuple[()]]:
        return self.name, ()


@functools.cache
def _numba_type(dtype: np.dtype[Any], overlays: bool = False) -> Any:
    if dtype.subdtype:
        element = _numba_type(dtype.base)
        return _Table(element, overlays) if len(dtype.shape) == 1 else types.NestedArray(element, dtype.shape)
    return _Fields(dtype) if dtype.fields else numba.from_dtype(dtype)


register_model(_Fields)(models.RecordModel)


@register_model(_Table)
class _TableModel(models.PrimitiveModel):
    def __init__(self, manager: Any, table: _Table) -> None:
        super().__init__(manager, table, manager[table.element].get_data_type().as_pointer())


@type_callable(operator.getitem)
def _type_get(_: Any) -> Any:
    return lambda table, index: table.element if _is_indexed(table, index) else None


@type_callable(operator.setitem)
def _type_put(_: Any) -> Any:
    return lambda table, index, value: types.none if _is_indexed(table, index) else None


def _is_indexed(table: Any, index: Any) -> bool:
    return isinstance(table, _Table) and isinstance(index, types.Integer)


def _access(context: Any, builder: Any, kind: Any, pointer: Any, label: str | None, value: Any = None) -> Any:
    """Read or write a number, or point to a record or table.

    LLVM is told that numbers with different labels never overlap, so it keeps them in registers.
    """
    pointed, lowered = isinstance(kind, _Fields | _Table), context.get_value_type(kind)
    pointer = builder.bitcast(pointer, lowered if pointed else lowered.as_pointer())
    if pointed and value is not None:
        cgutils.raw_memcpy(builder, pointer, value, context.get_constant(types.intp, kind.size), 1, 8)
    if pointed:
        return pointer
    access = builder.load(pointer) if value is None else builder.store(value, pointer)
    if label:
        module, zero = builder.module, context.get_constant(types.int64, 0)
        node = module.add_metadata([label, module.add_metadata(["records"]), zero])
        access.set_metadata("tbaa", module.add_metadata([node, node, zero]))
    return access


@lower_builtin(operator.getitem, _Table, types.Integer)
@lower_builtin(operator.setitem, _Table, types.Integer, types.Any)
def _index(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    table, index, *given = signature.args
    pointer = builder.gep(values[0], [context.cast(builder, values[1], index, types.intp)], inbounds=True)
    value = context.cast(builder, values[2], given[0], table.element) if given else None
    found = _access(context, builder, table.element, pointer, None if table.overlays else table.name, value)
    return None if given else found


@lower_getattr_generic(_Fields)
def _get_field(context: Any, builder: Any, record: Any, pointer: Any, name: str, value: Any = None) -> Any:
    kind = record.typeof(name)
    if isinstance(kind, types.NestedArray):
        return record_getattr(context, builder, record, pointer, name)
    field = cgutils.gep_inbounds(builder, pointer, 0, record.offset(name))
    return _access(context, builder, kind, field, f"{record.name}.{name}", value)


@lower_setattr_generic(_Fields)
def _set_field(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    record, given = signature.args
    _get_field(
        context,
        builder,
        record,
        values[0],
        name,
        context.cast(builder, values[1], given, record.typeof(name)),
    )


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
                if _RARE in function.name:
                    function.add_function_attribute("noinline")
        passes, builder = self._codegen._module_pass_manager(opt=2, loop_vectorize=False, slp_vectorize=False)
        passes.run(self._final_module, builder)


class _Pipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        state = self.state
        if state.library is None:
            state.library = _EntryCode(state.targetctx.codegen(), state.func_id.func_qualname)
            state.library.enable_object_caching()
        manager = compiler.DefaultPassBuilder.define_nopython_pipeline(state)
        manager.passes = [each for each in manager.passes if each[0].__name__ in _PASSES]
        manager.finalize()
        return [manager]
