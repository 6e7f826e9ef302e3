"""Hold rebuilt reports to the committed ones: python .ci/compare_reports.py COMMITTED REBUILT.

Both must have the same files. Numbers in metrics and tables must agree, timings apart; pictures are not compared.
"""

import csv
import json
import math
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# (Relative, absolute). Fits and float32 simulations stop at slightly different points on different processors.
TOLERANCE = 0.05, 0.02
# Searches that stop unconverged magnify rounding. Each comment gives the largest change seen between instruction sets.
UNCONVERGED = {
    "04_chamfer_fit/metrics.json/patent": (0.3, 0.2),
    "04_chamfer_fit/table_4.csv/2/": (0.05, 0.04),  # the recipe's row: 0.015 cm
    "04_chamfer_fit/terms.csv": (0.3, 0.3),  # 0.17 mm
    "07_motion_variance/time_step.csv": (0.05, 0.15),  # errors as small as the solver's own: 0.1 points
    "08_shape_dependent_tissue/metrics.json/blend_residual": (0.05, 0.15),  # the same: 0.05 points
    "09_tissue_estimation/identifiability.csv": (0.3, 0.2),  # parameters that the data hardly show: 23%
    "09_tissue_estimation/parameter_errors.csv": (0.3, 0.2),
    "09_tissue_estimation/search.csv": (0.3, 0.2),
}
TIMINGS = ("seconds", "speed")


def leaves(value: Any, where: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict | list):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            if not any(word in str(key) for word in TIMINGS):
                yield from leaves(part, f"{where}/{key}")
    else:
        yield where, value


def entries(folder: Path) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for path in sorted(folder.rglob("*.*")):
        name = path.relative_to(folder).as_posix()
        if path.suffix == ".json":
            found.update(leaves(json.loads(path.read_bytes()), name))
        elif path.suffix == ".csv":
            found.update(leaves(list(csv.DictReader(path.read_text("utf-8-sig").splitlines())), name))
        else:
            found[name] = "a file"
    return found


def agree(key: str, committed: Any, rebuilt: Any) -> bool:
    relative, absolute = next((wider for start, wider in UNCONVERGED.items() if key.startswith(start)), TOLERANCE)
    try:
        return committed == rebuilt or math.isclose(
            float(committed), float(rebuilt), rel_tol=relative, abs_tol=absolute
        )
    except TypeError, ValueError:
        return False


def main() -> None:
    committed, rebuilt = (entries(Path(folder)) for folder in sys.argv[1:])
    pairs = {key: (committed.get(key, "nothing"), rebuilt.get(key, "nothing")) for key in committed | rebuilt}
    differences = [f"{key}: was {old}, is {new}" for key, (old, new) in pairs.items() if not agree(key, old, new)]
    print(*differences, f"{len(pairs)} entries of the reports compared, {len(differences)} differ", sep="\n")
    sys.exit(bool(differences))


if __name__ == "__main__":
    main()
