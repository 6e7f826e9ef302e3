"""The table of measurements in docs/measurements.md: `python -m fleshfit.measure.reference` prints it."""

from __future__ import annotations

from fleshfit.measure.definitions import Definitions, load_definitions
from fleshfit.measure.quantities import column_name


def reference_table(definitions: Definitions) -> str:
    lines = ["| Column | Also named | What is read | In ANSUR II | How ANSUR's differs |", "|---|---|---|---|---|"]
    for each in definitions.measurements.values():
        columns = " + ".join(each.ansur).replace("+ -", "− ")
        density = f" ({each.density:g} kg/m³)" if each.density else ""
        cells = [
            f"`{column_name(each)}`",
            ", ".join(each.aliases),
            each.description + density,
            columns,
            each.ansur_differs,
        ]
        lines.append(f"| {' | '.join(cell or '' for cell in cells)} |")
    return "\n".join(lines)


if __name__ == "__main__":
    print(reference_table(load_definitions()))
