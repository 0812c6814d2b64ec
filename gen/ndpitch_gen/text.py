"""Lays out C the way a person would."""

from collections.abc import Iterable

COLUMNS = 100


def commas(items: Iterable[str]) -> str:
    """Joins arguments."""
    return ", ".join(items)


def typed(c_type: str, names: Iterable[str]) -> list[str]:
    """Parameters of one type."""
    return [f"{c_type} {name}" for name in names]


def wrap(line: str, columns: int = COLUMNS) -> list[str]:
    """Breaks a long line of code after commas and operators, as near the top level as it can."""
    lines: list[str] = []
    indent = " " * (len(line) - len(line.lstrip()) + 4)
    while len(line) > columns:
        breaks = [at for at in range(len(indent) + 1, columns + 1) if _can_break(line, at)]
        if not breaks:
            break
        late = [at for at in breaks if at > columns // 2] or breaks
        _, cut = max((line.count(")", 0, at) - line.count("(", 0, at), at) for at in late)
        lines.append(line[:cut])
        line = indent + line[cut + 1 :]
    return [*lines, line]


def _can_break(line: str, at: int) -> bool:
    return line[at] == " " and line[at - 1] in ",+|*"


def code(*lines: str) -> str:
    """Lines of code, each wrapped."""
    return "\n".join(piece for line in lines for piece in wrap(line))


def function(head: str, parameters: Iterable[str], *body: str) -> str:
    """A function definition; `head` ends with its name."""
    return code(f"{head}({commas(parameters)}) {{", *(f"  {line}" for line in body), "}")


def struct(name: str, *members: str) -> str:
    """A struct and its typedef."""
    return "\n".join([f"typedef struct {name} {{", *(f"  {m}" for m in members), f"}} {name};"])


def macro(name: str, parameters: Iterable[str], *body: str) -> str:
    """A function-like macro, on one line where that fits."""
    head = f"#define {name}({commas(parameters)})"
    if len(body) == 1 and len(head) + 1 + len(body[0]) <= COLUMNS:
        return f"{head} {body[0]}"
    lines = [head, *(f"  {line}" for line in body)]
    *continued, last = [piece for line in lines for piece in wrap(line, COLUMNS - 2)]
    return "\n".join([*(line.ljust(COLUMNS - 1) + "\\" for line in continued), last])


def documented(comment: str, definition: str) -> str:
    """A definition under its documentation comment."""
    return f"/** {comment} */\n{definition}"


def conditional(directive: str, *parts: str) -> str:
    """Parts between a preprocessor test and its #endif."""
    return f"{directive}\n" + "\n\n".join(parts) + "\n#endif"


def header(name: str, summary: str, includes: Iterable[str], parts: Iterable[str]) -> str:
    """A whole header, `ndpitch/<name>.h`."""
    guard = f"NDPITCH_{name.upper()}_H"
    top = (
        f"/** @file\n *  {summary}\n *  Written by ndpitch-gen. Do not edit. */\n"
        f"#ifndef {guard}\n#define {guard}"
    )
    included = "\n".join(f"#include <ndpitch/{path}>" for path in includes)
    return "\n\n".join([top, included, *parts, "#endif\n"])
