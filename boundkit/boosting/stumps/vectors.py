"""Vectors of numbers for Numba, which LLVM turns into the SIMD instructions of whatever CPU runs them.

Arithmetic and comparisons work lane by lane, and a scalar on the right stands for itself in each lane.
The number of lanes is part of the type; `lanes`, where it is an argument, is a tuple of that length.
"""

import operator
from collections.abc import Callable
from math import prod
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, overload, register_model
from numpy.typing import DTypeLike, NDArray

Lanes = tuple[int, ...]
Emit = Callable[[Any, Any, Any], Any]  # Writes an instruction, given a builder and two operands.
_ALIGNMENT = 128  # Bytes in the widest vector.
_HUGE_PAGE = 2**21  # NumPy asks for these, and gets them only for the whole ones within an array.


def _intrinsic(typer: Callable[..., Any]) -> Any:
    return numba.extending.intrinsic(typer)


def aligned(dtype: DTypeLike, *shape: int) -> NDArray[Any]:
    """An unfilled array that `vectors` can view."""
    size = prod(shape) * np.dtype(dtype).itemsize
    boundary = _HUGE_PAGE if size > _HUGE_PAGE // 2 else _ALIGNMENT
    memory = np.empty(size + 2 * boundary, np.uint8)
    start = -memory.ctypes.data % boundary
    return memory[start : start + size].view(dtype).reshape(shape)


class Vector(types.Type):  # type: ignore[misc]
    def __init__(self, element: Any, count: int) -> None:
        self.element, self.count = element, count
        super().__init__(f"Vector({element}, {count})")


class _Register(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Vector) -> None:
        element = manager.lookup(kind.element).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, kind.count))


register_model(Vector)(_Register)


def _as(context: Any, builder: Any, value: Any, given: Any, wanted: Vector) -> Any:
    """A vector as it is, and a scalar in every lane."""
    if isinstance(given, Vector):
        return value
    empty = context.get_value_type(wanted)(ir.Undefined)
    first = builder.insert_element(
        empty, context.cast(builder, value, given, wanted.element), ir.IntType(32)(0)
    )
    return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), wanted.count)(None))


def _call(builder: Any, name: str, args: Any, result: Any = None) -> Any:
    signature = ir.FunctionType(result or args[0].type, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), args)


def _lanewise(on_floats: Emit, on_integers: Emit | None = None, *, is_test: bool = False) -> Any:
    def typer(_: Any, left: Vector, right: Any) -> Any:
        emit = on_floats if isinstance(left.element, types.Float) else on_integers or on_floats

        def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
            return emit(builder, args[0], _as(context, builder, args[1], right, left))

        return (Vector(types.boolean, left.count) if is_test else left)(left, right), build

    return _intrinsic(typer)


def _comparison(sign: str) -> tuple[Emit, Emit]:
    return (
        lambda builder, a, b: builder.fcmp_ordered(sign, a, b),
        lambda builder, a, b: builder.icmp_signed(sign, a, b),
    )


def _choice(test: Emit) -> Emit:
    return lambda builder, a, b: builder.select(test(builder, a, b), a, b)


def _define(operation: Any, *operators: Callable[..., Any]) -> None:
    for each in operators:
        overload(each)(lambda a, b: (lambda a, b: operation(a, b)) if isinstance(a, Vector) else None)


_define(_lanewise(ir.IRBuilder.fadd, ir.IRBuilder.add), operator.add, operator.iadd)
_define(_lanewise(ir.IRBuilder.fsub, ir.IRBuilder.sub), operator.sub)
_define(_lanewise(ir.IRBuilder.fmul, ir.IRBuilder.mul), operator.mul)
_define(_lanewise(ir.IRBuilder.fdiv), operator.truediv)
_define(_lanewise(ir.IRBuilder.and_), operator.and_)
_define(_lanewise(ir.IRBuilder.xor), operator.xor)
_define(_lanewise(*_comparison(">"), is_test=True), operator.gt)
_define(_lanewise(*_comparison("<"), is_test=True), operator.lt)
_define(_lanewise(*_comparison("=="), is_test=True), operator.eq)
larger = _lanewise(*map(_choice, _comparison(">")))
smaller = _lanewise(*map(_choice, _comparison("<")))


@_intrinsic
def size(_: Any, vector: Vector) -> Any:
    name = f"llvm.fabs.v{vector.count}f{vector.element.bitwidth}"
    return vector(vector), lambda context, builder, _, args: _call(builder, name, args)


@_intrinsic
def where(_: Any, mask: Vector, yes: Any, no: Vector) -> Any:
    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.select(args[0], _as(context, builder, args[1], yes, no), args[2])

    return no(mask, yes, no), build


@_intrinsic
def anywhere(_: Any, mask: Vector) -> Any:
    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        bits = ir.IntType(mask.count)
        return builder.icmp_unsigned("!=", builder.bitcast(args[0], bits), bits(0))

    return types.boolean(mask), build


@_intrinsic
def spread(_: Any, number: Any, lanes: Any) -> Any:
    kind = Vector(number, len(lanes))
    return kind(number, lanes), lambda context, builder, _, args: _as(context, builder, args[0], number, kind)


def _conversion(element: Any, emit: Callable[..., Any]) -> Any:
    def typer(_: Any, vector: Vector) -> Any:
        kind = Vector(element, vector.count)
        return kind(vector), lambda context, builder, _, args: emit(
            builder, args[0], context.get_value_type(kind)
        )

    return _intrinsic(typer)


floats = _conversion(types.float64, ir.IRBuilder.sitofp)
integers = _conversion(types.int32, ir.IRBuilder.fptosi)


@_intrinsic
def shuffle(_: Any, vector: Vector, indices: Vector) -> Any:
    """In each lane, the element of `vector` that its index names."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        _, _, features = context.codegen().magic_tuple()
        if vector == Vector(types.int32, 16) and "+avx512f" in features.split(","):
            return _call(builder, "llvm.x86.avx512.permvar.si.512", args)  # LLVM does not find it unaided.
        result = args[0]
        for lane in map(ir.IntType(32), range(vector.count)):
            element = builder.extract_element(args[0], builder.extract_element(args[1], lane))
            result = builder.insert_element(result, element, lane)
        return result

    return vector(vector, indices), build


@_intrinsic
def gather(_: Any, array: Any, rows: Vector, columns: Vector) -> Any:
    """In each lane, array[row, column] of a contiguous array."""
    assert array.layout == "C"
    kind = Vector(array.dtype, rows.count)

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        table = context.make_array(array)(context, builder, args[0])
        wide, result = Vector(types.intp, kind.count), context.get_value_type(kind)(ir.Undefined)
        stride = _as(context, builder, builder.extract_value(table.shape, 1), types.intp, wide)
        row, column = (builder.zext(arg, stride.type) for arg in args[1:])
        places = builder.add(builder.mul(row, stride), column)
        for lane in map(ir.IntType(32), range(kind.count)):
            address = builder.gep(table.data, [builder.extract_element(places, lane)])
            result = builder.insert_element(result, builder.load(address), lane)
        return result

    return kind(array, rows, columns), build


def _pointer(kind: Any, array: Any, *others: Any) -> Any:
    assert array.layout == "C"

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        data = context.make_array(array)(context, builder, args[0]).data
        return builder.bitcast(data, context.get_value_type(types.CPointer(kind)))

    return types.CPointer(kind)(array, *others), build


@_intrinsic
def vectors(_: Any, array: Any, lanes: Any) -> Any:
    """An aligned array, flat and indexed by the vector. The caller keeps it alive and stays inside it."""
    return _pointer(Vector(array.dtype, len(lanes)), array, lanes)


@_intrinsic
def masks(_: Any, array: Any, lanes: Any) -> Any:
    """The same for results of comparisons, each in at most two bytes."""
    return _pointer(Vector(types.boolean, len(lanes)), array, lanes)


@_intrinsic
def scalars(_: Any, array: Any) -> Any:
    """The same for its elements. Unlike the array's, this indexing spends no time on negative numbers."""
    return _pointer(array.dtype, array)


@_intrinsic
def prefetch(_: Any, pointer: Any, index: Any) -> Any:
    """Asks for pointer[index] to be in the second-level cache soon. Any index is harmless."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        address = builder.bitcast(builder.gep(args[0], [args[1]]), cgutils.voidptr_t)
        _call(builder, "llvm.prefetch.p0", [address, *map(ir.IntType(32), (0, 2, 1))], ir.VoidType())

    return types.void(pointer, types.intp), build
