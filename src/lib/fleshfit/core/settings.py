"""Turning a section of `params.yaml` into a frozen dataclass of settings."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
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
