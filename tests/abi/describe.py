"""A gdb script: prints the types, constants and functions in an object file from check.py."""

import re

import gdb

# The library never sees these, which are stamped out for each dtype and up to -Dmax_rank.
STAMPED_OUT = re.compile(r"pit_((const_)?(bool|[iufc]\d+|bf16)_|(pitched|strided|loop|radix)\d+$)")


def is_shared_type(symbol):
    is_own = symbol.name.startswith("pit_") and not STAMPED_OUT.match(symbol.name)
    return is_own and symbol.type.code == gdb.TYPE_CODE_TYPEDEF


def describe_type(name, named_type):
    whole = named_type.strip_typedefs()
    if whole.code not in (gdb.TYPE_CODE_STRUCT, gdb.TYPE_CODE_UNION) or not whole.fields():
        target = "enum" if whole.code == gdb.TYPE_CODE_ENUM else named_type.target()
        yield f"type {name}: {target}"
        return
    # MPI chooses the size of its handles, and so what follows one in a struct.
    is_fixed = not any(str(member.type).startswith("MPI_") for member in whole.fields())
    yield f"type {name}: " + (f"{whole.sizeof} bytes" if is_fixed else "as MPI's handles need")
    for number, member in enumerate(whole.fields()):
        place = f"byte {member.bitpos // 8:04}" if is_fixed else f"place {number:02}"
        yield f"type {name}: {place}: {member.type} {member.name}"


def describe(symbol):
    if symbol.name.startswith("exported_"):
        yield f"function {symbol.name.removeprefix('exported_')}: {symbol.type.target()}"
    elif symbol.name.startswith("PIT_") and symbol.is_constant:
        yield f"constant {symbol.name}: {int(symbol.value())}"
    elif is_shared_type(symbol):
        yield from describe_type(symbol.name, symbol.type)


unit = gdb.lookup_global_symbol("exported_pit_copy").symtab
for symbol in [*unit.global_block(), *unit.static_block()]:
    for line in describe(symbol):
        print(line)
