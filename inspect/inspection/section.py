"""The base of this part's settings models."""

from typing import Literal

from pydantic import BaseModel

Face = Literal["front", "back", "top", "left", "right"]


class Section(BaseModel, extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True):
    """A block of settings that refuses unknown keys and numbers that are not finite."""
