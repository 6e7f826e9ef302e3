"""The default fit against known truth, on synthetic scans from full Anny with no hints about unit or axes."""

from functools import partial

import numpy as np
import pandas as pd
import typer
from fit_cases import REPORTED_SEED, STANCES, adults, mocap_case, stance_case, vertex_error

from fleshfit.body.loading import load_model
from fleshfit.core.jobs import map_jobs
from fleshfit.fit.scan_fit import fit_scan
from fleshfit.measure.tape import Tape
from fleshfit.scan.reading import Scan

POSES = 4
SHOWN = ["chest", "waist", "hip", "thigh", "calf", "upper_arm", "neck", "height", "crotch_height"]
GIRTHS = SHOWN[:7]
# A fit counts only if it calls itself ok and is also this close to the truth.
FITTED_WITHIN_MM = 15


def person_rows(seed: int, standing: int, person: int) -> list[dict[str, object]]:
    """One person in four mocap poses and, for the first `standing` people, in the scanner stances too."""
    rng, model = np.random.default_rng([seed, person]), load_model()
    people = adults(rng)
    adult = [next(people) for _ in range(2)][person % 2]
    cases = [mocap_case(adult, rng) for _ in range(POSES)]
    cases += [stance_case(adult, stance, rng) for stance in STANCES if person < standing]
    true, rows = Tape(model).measure(adult.vertices), []
    for case in cases:
        fit = fit_scan(Scan(case.scan.points, None, None), model)
        row = {"person": person, "pose": case.clip, "status": fit.status, "reason": fit.reason}
        errors = {name: 1000 * (fit.measurements.get(name, np.nan) - true[name]) for name in SHOWN}
        rows.append({**row, "vertex_mm": 1000 * vertex_error(fit, case.scan), **errors})
    return rows


def print_girths(title: str, table: pd.DataFrame) -> None:
    by_person = table.groupby("person")[GIRTHS]
    spans = by_person.max() - by_person.min()
    summary = {
        "bias": table[SHOWN].mean(),
        "mean absolute error": table[SHOWN].abs().mean(),
        "difference between two poses, mean": by_person.apply(_pair_differences).mean(),
        "largest minus smallest, median (target 5)": spans.median(),
        "largest minus smallest, worst": spans.max(),
    }
    print(f"\n{title}: {len(spans)} people, in mm\n{pd.DataFrame(summary).T[SHOWN].round(1).to_string(na_rep='')}")


def _pair_differences(rows: pd.DataFrame) -> pd.Series:
    first, second = np.triu_indices(len(rows), 1)
    return (rows.iloc[first] - rows.iloc[second].to_numpy()).abs().mean()


def main(
    people: int = 25,
    standing: int = 8,
    seed: int = REPORTED_SEED,
    cluster: str | None = None,
    workers: int | None = None,
) -> None:
    results = map_jobs(partial(person_rows, seed, standing), range(people), cluster, workers, "Fitting")
    table = pd.DataFrame([row for rows in results for row in rows])
    is_stance, is_fitted = table.pose.isin(STANCES), (table.status == "ok") & (table.vertex_mm < FITTED_WITHIN_MM)
    mocap, errors = table[~is_stance], table.vertex_mm[~is_stance]
    print(f"fitted: {is_fitted[~is_stance].sum()} of {len(mocap)} (target 98 of 100)")
    print(f"vertex error on trunk and limbs, over every scan: mean {errors.mean():.2f} mm (target 5)")
    print(f"  median {errors.median():.2f} mm, worst {errors.max():.1f} mm, {(errors <= 5).sum()} scans within 5 mm")
    for row in table[~is_fitted].itertuples():
        print(f"  person {row.person}, {row.pose}: {row.status}, {row.vertex_mm:.1f} mm. {row.reason}")
    print_girths("Mocap poses", mocap)
    if is_stance.any():
        print_girths(f"Scanner stances (vertex error {table.vertex_mm[is_stance].mean():.2f} mm)", table[is_stance])


if __name__ == "__main__":
    typer.run(main)
