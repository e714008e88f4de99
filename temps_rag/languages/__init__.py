"""Each language's words, as a folder of TOML tables that is named by its code."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

_ROOT = Path(__file__).parent


@cache
def table(code: str, name: str) -> dict[str, Any]:
    """What `<code>/<name>.toml` holds. Empty where the language has no such table. Do not change it."""
    path = _ROOT / code / f"{name}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}


@cache
def codes_with(name: str) -> tuple[str, ...]:
    """The languages that have the table `name`."""
    return tuple(sorted(path.parent.name for path in _ROOT.glob(f"*/{name}.toml")))


@cache
def word_set(code: str, name: str, *keys: str) -> frozenset[str]:
    """The words of the string that `keys` lead to in a table. Empty where the table lacks it."""
    entry: Any = table(code, name)
    for key in keys:
        entry = entry.get(key, {})
    return frozenset(entry.split() if entry else ())
