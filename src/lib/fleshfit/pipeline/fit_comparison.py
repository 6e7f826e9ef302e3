"""A folder of fits against a lab's table of tape values."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fleshfit.core.errors import FileError
from fleshfit.core.files import atomic_path
from fleshfit.core.tables import write_table
from fleshfit.fit.agreement import Agreement, agreements
from fleshfit.fit.known import Known
from fleshfit.measure.definitions import load_definitions
from fleshfit.measure.quantities import SHOWN_UNITS, column_name, in_shown_unit
from fleshfit.measure.table import read_measurement_table
from fleshfit.pipeline.fit_batch import FitJob, table_ids
from fleshfit.pipeline.fit_output import fitted_reports, reported_values

HEADER = ("measurement", "unit", "people", "inferred", "bias", "bias_margin", "sd", "lower_limit", "upper_limit")


@dataclass(frozen=True, eq=False)
class Comparison:
    agreements: list[Agreement]
    inferred: Counter[str]  # how many of each measurement's values the scans did not show
    left_out: list[str]
    bad_rows: int

    def rows(self) -> list[list[Any]]:
        rows = []
        for each in self.agreements:
            quantity = load_definitions().measurements[each.name].quantity
            figures = (each.bias, each.bias_margin, each.spread, *each.limits)
            shown = [None if math.isnan(value) else round(in_shown_unit(value, quantity), 2) for value in figures]
            rows.append([each.name, SHOWN_UNITS[quantity], len(each.fitted), self.inferred[each.name], *shown])
        return rows


def compared(fits: Path, tape: Path, unit: str | None = None) -> Comparison:
    """Values that a fit was given are left out, since they agree by construction. So are fits that are not `ok`."""
    reports, definitions = dict(fitted_reports(fits)), load_definitions().measurements
    suited = defaultdict(list)
    for folder, each in reports.items():
        for identity in table_ids(FitJob(Path(each.get("source", folder)), fits / folder, Known())):
            suited[identity].append(each)
    table = read_measurement_table(tape, unit)
    left_out = [f"column {label!r} names no measurement" for label in table.ignored]
    fitted: dict[str, dict[str, float]] = {}
    inferred: Counter[str] = Counter()
    for row in table.rows:
        if len(suited[row.id]) > 1:
            left_out.append(f"{row.id} (line {row.line}): the id suits {len(suited[row.id])} fits")
            continue
        report = next(iter(suited[row.id]), None)
        if row.problem or report is None or report["status"] != "ok":
            cause = row.problem or (f"its fit is {report['status']}" if report else f"no fit in {fits}")
            left_out.append(f"{row.id} (line {row.line}): {cause}")
            continue
        for name in row.values:
            column = column_name(definitions[name])
            if (mark := report["marks"].get(column)) in ("observed", "inferred"):
                fitted.setdefault(row.id, {})[name] = reported_values(report)[name]
                inferred[name] += mark == "inferred"
            else:
                left_out.append(f"{row.id}: {name} was {'given to' if mark else 'not measured by'} the fit")
    if not fitted:
        raise FileError(
            tape, f"nothing to compare with the fits in {fits}; {left_out[-1] if left_out else 'no values'}"
        )
    found = agreements(fitted, {row.id: row.values for row in table.rows if not row.problem})
    return Comparison(found, inferred, left_out, sum(row.problem is not None for row in table.rows))


def write_comparison(out: Path, comparison: Comparison) -> None:
    from fleshfit.view.fit_figures import agreement_figure

    write_table(out / "agreement.csv", HEADER, comparison.rows())
    with atomic_path(out / "agreement.png") as scratch:
        agreement_figure(comparison.agreements).savefig(scratch, dpi=100)
