"""Makes gdb show ndpitch's arrays, shapes and typed views. In gdb: `source ndpitch_gdb.py`."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import gdb  # type: ignore

SPACES = ["host", "pinned", "device", "managed"]
KINDS = {1: "opaque", 2: "bool", 3: "i", 4: "u", 5: "f", 6: "bf", 7: "c"}
C_TYPES = {
    "bool": "unsigned char",
    "i8": "signed char",
    "i16": "short",
    "i32": "int",
    "i64": "long long",
    "u8": "unsigned char",
    "u16": "unsigned short",
    "u32": "unsigned int",
    "u64": "unsigned long long",
    "f32": "float",
    "f64": "double",
}
FLAGS = {1: "owner", 2: "read-only"}
MAX_RANK = 16
MAX_ELEMENTS = 12


def numbers(array: gdb.Value, count: int) -> list[int]:
    """The first entries of a C array."""
    return [int(array[place]) for place in range(count)]


def as_tuple(values: Sequence[int]) -> str:
    """As the library's own messages write a shape."""
    return f"({', '.join(map(str, values))})"


def dtype_name(dtype: int) -> str:
    """The name of a pit_dtype, which is 256 times its size plus its kind."""
    size_bytes, kind = dtype >> 8, KINDS.get(dtype & 255, "invalid")
    if kind == "opaque":
        return f"opaque[{size_bytes}]"
    return kind if kind in ("bool", "invalid") else f"{kind}{8 * size_bytes}"


@dataclass
class TextPrinter:
    """A value that is one line of text."""

    text: str

    def to_string(self) -> str:
        """What gdb prints."""
        return self.text


@dataclass
class ArrayPrinter:
    """A descriptor or a typed view: a summary, then the first elements if gdb can read them."""

    name: str
    address: int
    shape: list[int]
    halo: list[int]
    stride_bytes: list[int]
    element: gdb.Type | None
    notes: Sequence[str] = ()

    def to_string(self) -> str:
        """The summary."""
        halo = [f"halo {as_tuple(self.halo)}"] if any(self.halo) else []
        start = f"{self.name} {as_tuple(self.shape)} at {self.address:#x}"
        return ", ".join([start, *halo, f"strides {as_tuple(self.stride_bytes)}", *self.notes])

    def children(self) -> Iterator[tuple[str, gdb.Value | str]]:
        """The elements in C order, as far as they can be read."""
        if self.element is None:
            return
        ranges = [range(min(extent, MAX_ELEMENTS + 1)) for extent in self.shape]
        for count, index in enumerate(itertools.product(*ranges)):
            if count == MAX_ELEMENTS:
                yield "more", "..."
                return
            offset = sum(step * stride for step, stride in zip(index, self.stride_bytes))
            try:
                value = gdb.Value(self.address + offset).cast(self.element.pointer()).dereference()
                value.fetch_lazy()
            except (gdb.error, OverflowError):
                return
            yield str(list(index)), value


def for_dims(dims: gdb.Value) -> TextPrinter | None:
    """None leaves a value that makes no sense to gdb's own printing."""
    rank = int(dims["rank"])
    return TextPrinter(as_tuple(numbers(dims["at"], rank))) if 0 <= rank <= MAX_RANK else None


def for_array(array: gdb.Value) -> ArrayPrinter | TextPrinter | None:
    """The printer of a pit_array."""
    rank, space, dtype = int(array["shape"]["rank"]), int(array["space"]), int(array["dtype"])
    if dtype == 0 and int(array["data"]) == 0:
        return TextPrinter("no array (zeroed or freed)")
    if not (0 <= rank <= MAX_RANK and 0 <= space < len(SPACES)):
        return None
    on_gpu = SPACES[space] == "device"
    notes = [f"{SPACES[space]} memory" + (f" of GPU {int(array['device'])}" if on_gpu else "")]
    notes += [word for bit, word in FLAGS.items() if int(array["flags"]) & bit]
    c_type = None if on_gpu else C_TYPES.get(dtype_name(dtype))
    return ArrayPrinter(
        dtype_name(dtype),
        int(array["data"]),
        numbers(array["shape"]["at"], rank),
        numbers(array["halo"], rank),
        numbers(array["stride_bytes"], rank),
        gdb.lookup_type(c_type) if c_type else None,
        notes,
    )


def for_view(view: gdb.Value, name: str, rank: int) -> ArrayPrinter:
    """The printer of a pit_f32_3d, a pit_const_f64_strided_2d and so on."""
    layout, element = view["layout"], view["data"].type.strip_typedefs().target()
    if "stride_bytes" in layout.type.strip_typedefs():
        stride_bytes = numbers(layout["stride_bytes"], rank)
    else:
        rows = numbers(layout["rows"], rank - 2) if rank > 2 else []
        pitches = [*rows, 1] if rank > 1 else []
        stride_bytes = [count * int(layout["pitch_bytes"]) for count in pitches] + [element.sizeof]
    shape, halo = numbers(layout["extent"], rank), numbers(layout["halo"], rank)
    return ArrayPrinter(name, int(view["data"]), shape, halo, stride_bytes, element)


def find_printer(value: gdb.Value) -> ArrayPrinter | TextPrinter | None:
    """Looks through typedefs and C++ references for one of the library's types."""
    if value.type.code == gdb.TYPE_CODE_REF:
        value = value.referenced_value()
    kind = value.type.unqualified()
    while True:
        name = kind.name or ""
        if name == "pit_array":
            return for_array(value)
        if name == "pit_dims":
            return for_dims(value)
        if view := re.fullmatch(r"pit_\w+_(\d+)d", name):
            return for_view(value, name, int(view[1]))
        if kind.code != gdb.TYPE_CODE_TYPEDEF:
            return None
        kind = kind.target().unqualified()


gdb.pretty_printers.append(find_printer)
