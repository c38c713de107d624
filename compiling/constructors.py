"""Compiles the constructor of a dataclass that is marked `@mypyc_attr(serializable=True)`.

mypyc leaves a dataclass's own `__init__` to the interpreter, where it costs many times as much. The mark
keeps the class copyable, which a compiled `__init__` would otherwise prevent.
"""

import ast
import re

MARK = re.compile(r"mypyc_attr\(.*serializable=True")


def with_constructors(source: str) -> str:
    """Each takes the blank line under the last field, so that tracebacks keep their line numbers."""
    lines = [*source.splitlines(), ""]
    for node in ast.parse(source).body:
        if isinstance(node, ast.ClassDef) and _is_marked(node):
            fields = [each for each in node.body if isinstance(each, ast.AnnAssign)]
            below = fields[-1].end_lineno or 0
            if node.bases or lines[below] or any(isinstance(each.value, ast.Call) for each in fields):
                raise ValueError(f"{node.name} needs no base, plain defaults and a blank line under them")
            lines[below] = _constructor(fields)
    return "\n".join(lines)


def _is_marked(definition: ast.ClassDef) -> bool:
    decorators = [ast.unparse(each) for each in definition.decorator_list]
    return any(map(MARK.match, decorators)) and any(each.startswith("dataclass") for each in decorators)


def _constructor(fields: list[ast.AnnAssign]) -> str:
    names = [ast.unparse(field.target) for field in fields]
    body = "; ".join(f"self.{name} = {name}" for name in names)
    return f"    def __init__(self, {', '.join(map(ast.unparse, fields))}) -> None: {body}"
