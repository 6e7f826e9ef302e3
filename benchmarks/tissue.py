"""Tissue for held-out bodies under two made-up laws: five methods, by the number and choice of references."""

import argparse
from functools import partial

import numpy as np

from fleshfit.core.jobs import map_jobs
from fleshfit.tissue.interpolation import METHODS
from fleshfit.tissue.study import StudySettings, held_out_study, summary

TARGET_RATIO = 0.5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bodies", type=int, default=30)
    parser.add_argument("--counts", type=int, nargs="+", default=[8, 32], help="numbers of references to simulate")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS, help="methods to simulate")
    parser.add_argument("--csv", help="where to save the row of each body and case")
    parser.add_argument("--cluster", help="a Dask scheduler's address")
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()

    settings = StudySettings(
        bodies=options.bodies,
        reference_counts=tuple(sorted({*StudySettings.reference_counts, *options.counts})),
        simulated_bodies=options.bodies,
        simulated_counts=tuple(options.counts),
        simulated_methods=tuple({*options.methods, "mahalanobis", "regression"}),
    )
    study = held_out_study(settings, partial(map_jobs, cluster=options.cluster, workers=options.workers))
    if options.csv:
        study.to_csv(options.csv, index=False)

    print(f"Parameter error (%), mean of {options.bodies} bodies")
    table = summary(study, "parameter_error")
    table["within 2 sd"] = summary(study, "within_two_deviations")["regression"]
    print(table.round(1).to_string())
    print(f"\nColormap error (%). The ratio is the regression's over the paper's weighting; target {TARGET_RATIO}")
    table = summary(study, "colormap_error")
    ratios = table["regression"] / table["mahalanobis"]
    print(table.round(1).assign(ratio=ratios.round(2), met=np.where(ratios <= TARGET_RATIO, "yes", "no")).to_string())


if __name__ == "__main__":
    main()
