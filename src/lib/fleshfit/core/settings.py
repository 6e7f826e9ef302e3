"""Turning a section of `params.yaml` into a frozen dataclass of settings."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, TypeVar

from fleshfit.core.errors import FleshfitError

Settings = TypeVar("Settings")


def settings_from(kind: type[Settings], values: Mapping[str, Any] | None) -> Settings:
    """Settings with the given values, and defaults for the rest. A misspelt name is an error."""
    values = values or {}
    known = [field.name for field in dataclasses.fields(kind)]  # type: ignore[arg-type]
    if unknown := sorted(set(values) - set(known)):
        raise FleshfitError(f"unknown setting {', '.join(unknown)}; the choices are {', '.join(known)}")
    return kind(**{name: tuple(value) if isinstance(value, list) else value for name, value in values.items()})


def check_ranges(settings: Any, ranges: Mapping[str, tuple[float, float]]) -> None:
    """Each field that `ranges` names must be a number in its range, and a whole one if its default is."""
    for field in (field for field in dataclasses.fields(settings) if field.name in ranges):
        value, (low, high), whole = getattr(settings, field.name), ranges[field.name], isinstance(field.default, int)
        if not isinstance(value, Integral if whole else Real) or not low <= float(value) <= high:
            kind = "whole number" if whole else "number"
            raise FleshfitError(f"{field.name} is {value!r}, and must be a {kind} from {low:g} to {high:g}")
