"""ANSUR II (US Army, 2012): 1,986 women and 4,082 men measured by hand, in metres and kilograms."""

from __future__ import annotations

import csv
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fleshfit.core.public import public_file

HELD_OUT_EVERY = 5
_FILES = {"female": "ansur2/ANSUR_II_FEMALE_Public.csv", "male": "ansur2/ANSUR_II_MALE_Public.csv"}


@dataclass(frozen=True, eq=False)
class Survey:
    ids: np.ndarray  # (people,) text
    sex: np.ndarray  # (people,) "female" or "male"
    held_out: np.ndarray  # (people,) rows 0, 5, ... of each file: for testing, never for statistics
    columns: Mapping[str, np.ndarray]  # ANSUR's own column names

    def total(self, columns: Sequence[str]) -> np.ndarray:
        """The sum of columns, as a definition lists them; a leading minus subtracts."""
        return np.sum([-self.columns[name[1:]] if name[0] == "-" else self.columns[name] for name in columns], axis=0)

    def training(self, sex: str) -> np.ndarray:
        """A mask of the people of one sex from whom statistics may be taken."""
        return (self.sex == sex) & ~self.held_out


def load_ansur() -> Survey:
    """Both files from the public folder, women first."""
    rows, sexes, held_out = [], [], []
    for sex, name in _FILES.items():
        header, *people = csv.reader(public_file(name).read_text(encoding="latin-1").splitlines())
        rows += people
        sexes += [sex] * len(people)
        held_out += [row % HELD_OUT_EVERY == 0 for row in range(len(people))]
    names = header[1 : header.index("Gender")]
    millimetres = np.array([row[1 : 1 + len(names)] for row in rows], dtype=float)
    columns = {name: millimetres[:, index] / 1000 for index, name in enumerate(names)}
    columns["weightkg"] = columns["weightkg"] * 100  # recorded in tenths of a kilogram
    return Survey(np.array([row[0] for row in rows]), np.array(sexes), np.array(held_out), columns)
