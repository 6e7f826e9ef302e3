"""Where a notebook puts its tables, figures and metrics."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fleshfit.core.files import atomic_path, write_json

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

_SIGNIFICANT_DIGITS = 5


class Report:
    """The folder `reports/<name>`, seen from a notebook in `notebooks/`."""

    def __init__(self, name: str, reports: Path = Path("../reports")) -> None:
        self.folder = reports / name
        self.folder.mkdir(parents=True, exist_ok=True)
        self._metrics: dict[str, Any] = {}

    def figure(self, name: str, figure: Figure) -> None:
        with atomic_path(self.folder / f"{name}.png") as scratch:
            figure.savefig(scratch, dpi=100, bbox_inches="tight")

    def table(self, name: str, table: DataFrame) -> DataFrame:
        """Save a table, with its index unless that only counts rows, and hand it back for display."""
        has_labels = table.index.name is not None or table.index.dtype.kind != "i"
        with atomic_path(self.folder / f"{name}.csv") as scratch:
            table.to_csv(scratch, index=has_labels, float_format=f"%.{_SIGNIFICANT_DIGITS}g", lineterminator="\n")
        return table

    def metrics(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Add to `metrics.json`, and hand the rounded values back for display."""
        text = json.dumps(dict(values), default=lambda value: value.tolist())
        rounded = json.loads(text, parse_float=lambda number: float(f"{float(number):.{_SIGNIFICANT_DIGITS}g}"))
        self._metrics |= rounded
        write_json(self.folder / "metrics.json", self._metrics)
        return rounded
