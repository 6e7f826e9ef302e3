"""Folder names made from users' text."""

from __future__ import annotations

import re
import unicodedata

_MAX_NAME_BYTES = 200
_WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def folder_name(text: str, fallback: str) -> str:
    """The text, less what some file system would refuse or take for a path."""
    name = unicodedata.normalize("NFC", text).encode(errors="replace")[:_MAX_NAME_BYTES].decode(errors="ignore")
    name = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name).strip(". ") or fallback
    return f"_{name}" if _WINDOWS_DEVICES.match(name) else name
