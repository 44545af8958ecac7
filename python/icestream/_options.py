"""Python's values as the text of the command's --set."""

import math
import os
from collections.abc import Mapping
from numbers import Integral, Real

import numpy as np

from .errors import BadInput


def option_text(key: str, value: object) -> str:
    if isinstance(value, os.PathLike):
        value = os.fsdecode(value)
    # Such text is taken as it stands, which also serves file names that YAML cannot hold.
    if isinstance(value, str) and value == value.strip() and not value.startswith(tuple("[{\"'")):
        return value
    return as_yaml(key, value)


def as_yaml(key: str, value: object) -> str:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    match value:
        case bool():
            return str(value).lower()
        case Integral():
            return str(int(value))
        case Real():
            number = float(value)
            return repr(number) if math.isfinite(number) else str(number).replace("inf", ".inf")
        case str() | os.PathLike():
            return quoted(os.fsdecode(value))
        case Mapping():
            pairs = (f"{quoted(str(k))}: {as_yaml(f'{key}.{k}', v)}" for k, v in value.items())
            return "{" + ", ".join(pairs) + "}"
        case list() | tuple() | range():
            return "[" + ", ".join(as_yaml(key, item) for item in value) + "]"
    raise BadInput(
        f"{key}: a deck cannot hold {value!r:.60}; give a number, text, a path, a list or a dict, "
        "or leave the key out"
    )


def quoted(text: str) -> str:
    letters = (c if c.isprintable() and c not in '"\\' else f"\\U{ord(c):08x}" for c in text)
    return '"' + "".join(letters) + '"'
