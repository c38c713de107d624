"""Keeps what pydantic needs to save and load a dataclass.

mypyc reduces `dict[str, Wearer]` to `dict` and `float | None` to `type`, and drops `__slots__`. State would
then fail to load, or load as plain dicts. So mypyc gets each source with lines at its end that put them back.
"""

import ast

_RESTORE = """
def _restore_annotations(cls: type, annotations: dict[str, str]) -> None:
    if hasattr(cls, "model_fields"):
        raise TypeError(f"{cls.__name__} has lost its checks: define a pydantic model in an uncompiled file")
    setattr(cls, "__annotations__", annotations)
    if fields := cls.__dict__.get("__dataclass_fields__"):
        for name, annotation in annotations.items():
            fields[name].type = annotation
        if hasattr(cls, "__mypyc_attrs__"):
            setattr(cls, "__slots__", tuple(annotations))
"""


def with_annotations_kept(source: str) -> str:
    calls = [
        f"_restore_annotations({node.name}, {fields!r})"
        for node in ast.parse(source).body
        if isinstance(node, ast.ClassDef) and (fields := _fields(node))
    ]
    return "\n".join([source, _RESTORE, *calls]) if calls else source


def _fields(definition: ast.ClassDef) -> dict[str, str]:
    return {
        ast.unparse(node.target): ast.unparse(node.annotation)
        for node in definition.body
        if isinstance(node, ast.AnnAssign)
    }
