"""Our statements and values as PostgreSQL takes them. A batch travels as one array for each column."""

import json
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import count
from typing import Any

_PLACEHOLDER = re.compile(r"'[^']*'|NOT IN \(\?\)|IN \(\?\)|\?")
_FORMS = {"?": "{}", "IN (?)": "= ANY({})", "NOT IN (?)": "<> ALL({})"}
_TYPES = {bool: "bigint", int: "bigint", float: "double precision", bytes: "bytea"}
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


@lru_cache(maxsize=256)
def numbered(sql: str, prefix: str = "$") -> str:
    """With $1, $2... for each `?` outside of quotes."""
    numbers = count(1)

    def replace(found: re.Match[str]) -> str:
        return _FORMS[found[0]].format(f"{prefix}{next(numbers)}") if found[0] in _FORMS else found[0]

    return _PLACEHOLDER.sub(replace, sql)


def unnested(names: Sequence[str], types: Sequence[str]) -> str:
    """A table called `given`, made of one array parameter for each name."""
    arrays = ", ".join(f"${number}::{kind}[]" for number, kind in enumerate(types, 1))
    return f"unnest({arrays}) AS given ({', '.join(names)})"


def type_of(values: Sequence[Any]) -> str:
    return _TYPES.get(next((type(value) for value in values if value is not None), str), "text")


def bound(value: object) -> object:
    if isinstance(value, list):
        return array(value, type_of(value))
    return int(value) if isinstance(value, bool) else value


def array(values: Sequence[Any], kind: str) -> object:
    """Written out here, because the driver's way with lists is slow."""
    if kind == "bytea":
        return [value if value is None else bytes(value) for value in values]
    if kind != "text":
        return "{" + _encode(values)[1:-1].replace("true", "1").replace("false", "0") + "}"
    quoted = [
        "null" if value is None else '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"' for value in values
    ]
    return "{" + ",".join(quoted).replace("\0", "\ufffd") + "}"  # a NUL would abort its batch at every resume
