"""The files that the commands' output folders have in common, and keeping one command out of another's folder."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from fleshfit.core.errors import FileError

REPORT, TABLE = "report.json", "measurements.csv"
# Each kind of report is known by a key that only it has.
_KEYS = {"fit": "method", "simulation": "simulated_seconds", "estimation": "subject"}


def report_in(folder: Path, kind: str | None = None) -> dict[str, Any]:
    """The folder's report; empty if it has none, or none of that kind."""
    try:
        report = json.loads((folder / REPORT).read_bytes())
    except (OSError, ValueError):
        return {}
    return report if isinstance(report, dict) and (kind is None or _KEYS[kind] in report) else {}


def check_not_anothers(folder: Path, kind: str) -> None:
    """Refuse a folder whose report is of another kind: it may be the only record of a person's results."""
    if (folder / REPORT).is_file() and not report_in(folder, kind):
        article = "an" if kind[0] in "aeiou" else "a"
        raise FileError(folder / REPORT, f"is not {article} {kind}'s report; to keep it, write to {folder / kind}")
