"""A module's code as text, without what cannot change its results.

That is comments, docstrings, formatting, annotations, and imports that only annotations use.
`ast.dump` would not do: it differs between versions of Python.
"""

import ast
import re
from typing import Any

_NOT_CODE = ("annotation", "returns", "ctx", "kind", "simple")


def behaviour(source: str) -> str:
    imports: set[str] = set()
    code = _spelled(ast.parse(source).body, imports)
    names = set(re.findall(r"\w+", code))
    return " ".join([code, *sorted(one for one in imports if re.split(r"\W", one)[0] in names)])


def _spelled(node: Any, imports: set[str], in_class: ast.ClassDef | None = None) -> str:
    """Imports are put aside, since their order does not matter."""
    match node:
        case list():
            return ",".join(filter(None, (_spelled(item, imports, in_class) for item in node)))
        case ast.Import() | ast.ImportFrom():
            origin = getattr(node, "module", "")
            imports.update(f"{one.asname or one.name}={origin}:{one.name}" for one in node.names)
            return ""
        case ast.Expr(ast.Constant()) | ast.Pass() | ast.If(ast.Name("TYPE_CHECKING"), _, []):
            return ""
        case ast.AnnAssign(target, _, value) if in_class is None:
            return _spelled(ast.Assign([target], value), imports) if value else ""
        case ast.Constant(value):
            return f"({value!a})"
        case ast.JoinedStr(values):  # Some versions of Python put empty strings among these.
            parts = [part for part in values if getattr(part, "value", None) != ""]
            return f"f({_spelled(parts, imports)})"
        case ast.AST():
            inner = node if isinstance(node, ast.ClassDef) else None
            kept = [name for name in node._fields if name not in _NOT_CODE]
            if isinstance(node, ast.AnnAssign) and in_class and _type_matters(node, in_class):
                kept.append("annotation")
            given = ((name, getattr(node, name, None)) for name in kept)
            fields = ((n, _spelled(one, imports, inner)) for n, one in given if one is not None)
            return f"{type(node).__name__}({','.join(f'{n}={text}' for n, text in fields if text)})"
    return ascii(node)


def _type_matters(field: ast.AnnAssign, owner: ast.ClassDef) -> bool:
    """msgspec decodes by a field's type, and some types tell a dataclass that it has no field."""
    is_struct = any(ast.unparse(base).endswith("Struct") for base in owner.bases)
    return is_struct or bool(re.search("ClassVar|InitVar|KW_ONLY", ast.unparse(field.annotation)))
