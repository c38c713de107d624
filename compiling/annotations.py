"""Keeps the types of a class's fields, by which msgspec saves and loads it.

mypyc reduces `dict[str, Wearer]` to `dict` and `float | None` to `type`. State would then fail to load, or
load as plain dicts. So mypyc is given each source with some lines at its end that put the types back.
"""

import ast


def with_annotations_kept(source: str) -> str:
    lines = [source]
    for node in ast.parse(source).body:
        if isinstance(node, ast.ClassDef) and (fields := _fields(node)):
            lines.append(f"setattr({node.name}, '__annotations__', {fields!r})\n")
    return "".join(lines)


def _fields(definition: ast.ClassDef) -> dict[str, str]:
    return {
        ast.unparse(node.target): ast.unparse(node.annotation)
        for node in definition.body
        if isinstance(node, ast.AnnAssign)
    }
