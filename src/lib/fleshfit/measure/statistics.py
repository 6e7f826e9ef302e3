"""The statistics of ANSUR II that ship with fleshfit: by sex, the mean and covariance of log measurements.

Every fifth row is left out. `python -m fleshfit.measure.statistics` rebuilds the file from the public data.
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import numpy as np

from fleshfit.body.model import SEXES
from fleshfit.core.files import write_text
from fleshfit.measure.ansur import Survey, load_ansur
from fleshfit.measure.definitions import load_definitions

STATISTICS_FILE = Path(__file__).with_name("ansur_statistics.json")


def derive_statistics(survey: Survey) -> dict[str, Any]:
    surveyed = [definition for definition in load_definitions().measurements.values() if definition.ansur]
    logs = np.log([survey.total(definition.ansur) for definition in surveyed]).T
    statistics: dict[str, Any] = {
        "source": "Derived from ANSUR II (US Army, 2012), without rows 0, 5, 10, ... of each file",
        "names": [definition.name for definition in surveyed],
    }
    for sex in SEXES:
        people = logs[survey.training(sex)]
        statistics[sex] = {
            "people": len(people),
            "log_mean": people.mean(0).round(6).tolist(),
            "log_covariance": np.cov(people.T).round(8).tolist(),
        }
    return statistics


def shipped_statistics() -> dict[str, Any]:
    return json.loads(STATISTICS_FILE.read_text(encoding="utf-8"))


if __name__ == "__main__":
    write_text(STATISTICS_FILE, json.dumps(derive_statistics(load_ansur())) + "\n")
