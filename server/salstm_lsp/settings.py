"""The settings, as docs/usage.md describes them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any


@dataclass(frozen=True)
class Settings:
    model: str = ""
    max_items: int = 25
    snippets: bool = True
    companion: bool = False
    ghost_text: bool = True
    ghost_confidence: float = 0.53
    index: bool = True
    exclude: tuple[str, ...] = ()
    python_environment: str = ""

    def updated(self, given: object) -> tuple["Settings", list[str]]:
        """These settings with those that a client gave, and what was wrong with any of them."""
        if not isinstance(given, Mapping):
            return self, [] if given in (None, []) else ["The settings must be an object."]
        changes: dict[str, Any] = {}
        problems = []
        for key, value in given.items():
            if key not in _RULES:
                problems.append(f"There is no setting `{key}`; there are {', '.join(_RULES)}.")
            elif value is not None:
                field, wanted, valid = _RULES[key]
                if valid(value):
                    changes[field] = tuple(value) if field == "exclude" else value
                else:
                    problems.append(f"The setting `{key}` must be {wanted}.")
        return replace(self, **changes), problems


def _is_patterns(value: object) -> bool:
    return value == {} or (isinstance(value, list) and all(isinstance(item, str) for item in value))  # Lua's {}


_PATH = "a path", lambda value: isinstance(value, str) and "\0" not in value
_SWITCH = "true or false", lambda value: isinstance(value, bool)
_RULES: dict[str, tuple[str, str, Callable[[Any], bool]]] = {
    "model": ("model", *_PATH),
    "maxItems": ("max_items", "a whole number from 1 to 1000", lambda value: type(value) is int and 1 <= value <= 1000),
    "snippets": ("snippets", *_SWITCH),
    "companion": ("companion", *_SWITCH),
    "ghostText": ("ghost_text", *_SWITCH),
    "ghostConfidence": (
        "ghost_confidence",
        "a number from 0.05 to 1",
        lambda value: type(value) in (int, float) and 0.05 <= value <= 1,
    ),
    "index": ("index", *_SWITCH),
    "exclude": ("exclude", "a list of patterns", _is_patterns),
    "pythonEnvironment": ("python_environment", *_PATH),
}
