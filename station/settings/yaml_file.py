"""Read a YAML file into a settings model, or say the file, line, key and what is allowed.

Every scalar reaches the model as text, so the field's type decides what it means.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from station.settings.yaml_text import Node, YamlText

Settings = TypeVar("Settings", bound=BaseModel)

_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}
_KINDS = {float: "a number", int: "a whole number", bool: "true or false"}
_SHAPES = {
    "model_type": "a section of `key: value` lines",
    "model_attributes_type": "a section of `key: value` lines",
    "dict_type": "a section of `key: value` lines",
    "list_type": "a list, such as [a, b]",
    "tuple_type": "a list, such as [a, b]",
    "string_type": "text",
    "path_type": "a path",
}


def read_yaml(path: Path, model: type[Settings]) -> Settings:
    """Relative paths, default ones too, are joined to the file's folder. Raises StationError."""
    text = YamlText(path)
    root = _Place(text.root, "", model)
    try:
        settings = model.model_validate(root.plain())
    except ValidationError as failure:
        # A newer format explains unknown keys, and a misspelt key explains a missing one.
        errors = sorted(
            failure.errors(), key=lambda e: (e["loc"] != ("format",), e["type"] == "missing")
        )
        raise text.error(*root.explain(errors[0])) from None
    anchored: Settings = _anchor_paths(settings, path.absolute().parent)
    return anchored


@dataclass
class _Place:
    """A value in the file, beside what the model expects there."""

    node: Node
    key: str
    expected: Any
    constraints: list[Any] = field(default_factory=list)
    children: dict[str | int, "_Place"] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.expected = self._narrow(self.expected)

    def _narrow(self, annotation: Any) -> Any:
        """Unwrap annotations, and choose among a union's members by `kind`."""
        if get_origin(annotation) is Annotated:
            inner, *extras = get_args(annotation)
            for extra in extras:
                self.constraints += extra.metadata if isinstance(extra, FieldInfo) else [extra]
            return self._narrow(inner)
        if get_origin(annotation) not in (Union, UnionType):
            return annotation
        members = [member for member in get_args(annotation) if member is not NoneType]
        if len(members) == 1:
            return self._narrow(members[0])
        chosen = [member for member in members if self._kind in self._kinds_of(member)]
        return self._narrow(chosen[0]) if chosen else annotation

    def _kinds_of(self, member: Any) -> tuple[str, ...]:
        kind = _fields(self._narrow(member)).get("kind")
        return get_args(kind.annotation) if kind else ()

    @property
    def _kind(self) -> object:
        kind = self.node.value.get("kind") if isinstance(self.node.value, dict) else None
        return kind and kind.value

    def plain(self) -> object:
        value, origin = self.node.value, get_origin(self.expected)
        if isinstance(value, dict):
            return {key: self._child(key, node).plain() for key, node in value.items()}
        if isinstance(value, list):
            return [self._child(index, node).plain() for index, node in enumerate(value)]
        if self.node.blank:
            # A section whose lines are all commented out is empty. For a scalar, {} is an error.
            return [] if origin in (list, tuple) else {}
        if origin is Literal:
            return {str(choice): choice for choice in get_args(self.expected)}.get(
                str(value), value
            )
        return value

    def _child(self, part: str | int, node: Node) -> "_Place":
        key = f"{self.key}[{part + 1}]" if isinstance(part, int) else f"{self.key}.{part}"
        info = _fields(self.expected).get(str(part))
        members = [member for member in get_args(self.expected) if member is not ...] or [None]
        index = min(part, len(members) - 1) if isinstance(part, int) else -1
        self.children[part] = child = _Place(
            node,
            key.removeprefix("."),
            info.annotation if info else members[index],
            list(info.metadata) if info else [],
        )
        return child

    def explain(self, error: ErrorDetails) -> tuple[int, str]:
        """The line, and what is wrong on it."""
        parent = place = self
        tagged = None
        for part in error["loc"]:
            # After a union's key, pydantic names the member, which is no key of the file.
            if part == place._kind and tagged is not place:
                tagged = place
            elif part in place.children:
                parent, place = place, place.children[part]
        if error["type"] == "extra_forbidden":
            name = re.split(r"[^\w -]", str(error["loc"][-1]))[0][:40]
            key = f"{parent.key}.{name}".removeprefix(".")
            return (
                place.node.line,
                f"{key} is no setting. {_choices(name, _fields(parent.expected))}",
            )
        if error["type"] == "union_tag_invalid":
            place = place.children.get("kind", place)
            kinds = re.findall(r"'(.*?)'", error["ctx"]["expected_tags"])
            return place.node.line, f"{place.key}: {_choices(str(place.node.value), kinds)}"
        return place.node.line, f"{place.key}: {place._problem(error)}".removeprefix(": ")

    def _problem(self, error: ErrorDetails) -> str:
        value, kind = self.node.value, error["type"]
        if kind in ("value_error", "assertion_error"):
            return str(error["ctx"]["error"])
        if kind == "union_tag_not_found":
            kinds = (name for member in get_args(self.expected) for name in self._kinds_of(member))
            return f"kind is missing. Allowed: {', '.join(kinds)}"
        if kind == "missing" and isinstance(missing := error["loc"][-1], str):
            info = _fields(self.expected).get(missing)
            return f"{missing} is missing. {(info and info.description) or ''}".rstrip(". ")
        if kind == "missing":
            return f"expected a list of {len(get_args(self.expected))} values"
        if get_origin(self.expected) is Literal:
            return _choices(str(value), map(str, get_args(self.expected)))
        if self.expected in _KINDS:
            return self._number_problem(error)
        if self.node.blank:
            return "has no value"
        return f"expected {_SHAPES[kind]}" if kind in _SHAPES else error["msg"]

    def _number_problem(self, error: ErrorDetails) -> str:
        bounds = " and ".join(
            f"{words} {bound:.10g}"
            for name, words in _BOUNDS.items()
            for constraint in self.constraints
            if (bound := getattr(constraint, name, None)) is not None
        )
        allowed = ", ".join(filter(None, [_KINDS[self.expected], bounds]))
        if error["type"] == "multiple_of":
            allowed += f", a multiple of {error['ctx']['multiple_of']}"
        value = self.node.value
        if self.node.blank or not isinstance(value, str):
            return f"expected {allowed}"
        comma = ". Decimals take a point, and thousands no comma" if "," in value else ""
        return f"expected {allowed}, not {value[:24]!r}{comma}"


def _choices(given: str, allowed: Iterable[str]) -> str:
    """What is allowed, beginning with the nearest to what was typed."""
    names = list(allowed)
    near = get_close_matches(given.lower(), names, n=1, cutoff=0.5)
    return (f"Did you mean {near[0]}? " if near else "") + f"Allowed: {', '.join(names)}"


def _fields(annotation: Any) -> Mapping[str, FieldInfo]:
    is_model = not get_origin(annotation) and isinstance(annotation, type)
    if not (is_model and issubclass(annotation, BaseModel)):
        return {}
    return {info.alias or name: info for name, info in annotation.model_fields.items()}


def _anchor_paths(value: Any, folder: Path) -> Any:
    if isinstance(value, Path):
        # These files are edited from Windows too.
        return folder / Path(str(value).replace("\\", "/")).expanduser()
    if isinstance(value, BaseModel):
        anchored = {name: _anchor_paths(old, folder) for name, old in value}
        changed = {name: new for name, new in anchored.items() if new != getattr(value, name)}
        return value.model_copy(update=changed)
    if isinstance(value, dict):
        return {key: _anchor_paths(child, folder) for key, child in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_anchor_paths(child, folder) for child in value)
    return value
