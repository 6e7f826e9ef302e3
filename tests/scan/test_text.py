import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fleshfit.scan.formats.text import Lines
from fleshfit.scan.formats.text_kernel import BLANKS, EMPTY, WORD, split


@pytest.mark.parametrize("form", ["{!r}", "{:.6f}", "{:+.18E}", "{:g}"])
def test_numbers_equal_pythons(form):
    rng = np.random.default_rng(0)
    cells = [form.format(value) for value in (rng.normal(size=2000) * 10.0 ** rng.integers(-20, 20, 2000)).tolist()]
    np.testing.assert_allclose(Lines.of(" ".join(cells).encode()).values, list(map(float, cells)), rtol=2e-15)


@pytest.mark.parametrize(
    ("line", "delimiter", "expected"),
    [
        ("f  7/3/1\t-2//4 .5 5. 1,5 # 9", None, [WORD, 7, -2, 0.5, 5, 1.5]),
        ("1e 1.2.3 - 3x -NaN inf 1e999", None, [WORD] * 4 + [np.nan] * 3),
        ('"a,b", "2" ,,3/4,"1,006",−1,', ",", [WORD, 2, EMPTY, WORD, WORD, -1, EMPTY]),
        ("\t1\t2 2", "\t", [EMPTY, 1, WORD]),
        (";;\r\n# 1;2\r1;2", ";", [1, 2]),
    ],
)
def test_cells_worked_by_hand(line, delimiter, expected):
    lines = Lines.of(line.encode(), delimiter)
    np.testing.assert_array_equal(lines.values, expected)
    assert lines.sizes.tolist() == [len(expected)]


@given(st.text('01.,;e-+/#" \t\r\nnaif\0', max_size=12), st.sampled_from([BLANKS, *b",;\t"]))
@settings(derandomize=True, deadline=None, max_examples=500)
def test_the_kernel_stays_inside_its_arrays(text, delimiter):
    """Compiled code does not check its indices, so the same source is run as Python, which does."""
    from fleshfit.scan.formats import text_kernel

    data = np.frombuffer(text.encode() + b"\n\n", np.uint8)
    compiled = split(data, delimiter)
    with pytest.MonkeyPatch.context() as patch:
        for name in ("_cell", "_number", "_digits"):
            patch.setattr(text_kernel, name, getattr(text_kernel, name).py_func)
        np.testing.assert_equal(split.py_func(data.tolist(), delimiter), compiled)
