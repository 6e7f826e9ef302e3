"""Splitting bytes into lines and numbers. Libraries do this only for tables whose rows are all alike, and slower."""

import numba
import numpy as np

# Values that stand for a cell with nothing in it, and for one that is no number.
EMPTY, WORD = -1.1e308, -1.2e308
BLANKS = 0

_TAB, _LF, _CR, _SPACE, _QUOTE, _HASH, _PLUS, _COMMA, _MINUS, _POINT, _SLASH, _ZERO = b'\t\n\r "#+,-./0'
_A, _E, _F, _I, _N = b"aefin"
_LOWER = 32  # the bit that makes a letter small
_POWERS = 10.0 ** np.arange(301)


@numba.njit(cache=True, nogil=True)
def split(data: np.ndarray, delimiter: int) -> tuple[np.ndarray, np.ndarray]:
    """Every cell's value, and for each line: its first byte, its first cell, and its number of cells.

    `data` ends with a line end. Comments from # on, and lines with only empty cells, are passed over.
    A comma that is not the delimiter is a decimal mark.
    """
    values, lines = np.empty(len(data)), np.empty((len(data) // 2 + 1, 3), np.int64)
    at = cells = count = 0
    while at < len(data):
        first_cell, first_byte, is_blank = cells, -1, True
        while True:
            while data[at] != delimiter and (data[at] == _SPACE or data[at] == _TAB):
                at += 1
            first_byte = at if first_byte < 0 else first_byte
            value, at = _cell(data, at, delimiter)
            is_blank &= value == EMPTY
            if value != EMPTY or delimiter != BLANKS:
                values[cells] = value
                cells += 1
            if data[at] == _LF or data[at] == _CR or data[at] == _HASH:
                break
            at += 1
        while data[at] != _LF and data[at] != _CR:
            at += 1
        at += 1
        if is_blank:
            cells = first_cell
        else:
            lines[count, 0], lines[count, 1], lines[count, 2] = first_byte, first_cell, cells - first_cell
            count += 1
    return values[:cells], lines[:count]


@numba.njit(cache=True, inline="always")
def _cell(data: np.ndarray, at: int, delimiter: int) -> tuple[float, int]:
    """The cell's value and where it ends. Between blanks, "7/3/1" is 7, as OBJ needs."""
    is_quoted = data[at] == _QUOTE
    value, at = _number(data, at + is_quoted, delimiter != _COMMA)
    is_tail = delimiter == BLANKS and data[at] == _SLASH and value != EMPTY
    while data[at] != _LF and data[at] != _CR:
        is_space = data[at] == _SPACE or data[at] == _TAB
        if not is_quoted and (data[at] == _HASH or (is_space if delimiter == BLANKS else data[at] == delimiter)):
            break
        if data[at] == _QUOTE:
            is_quoted = False
        elif not (is_space or is_tail):
            value = WORD
        at += 1
    return value, at


@numba.njit(cache=True, inline="always")
def _number(data: np.ndarray, start: int, decimal_comma: bool) -> tuple[float, int]:
    """The number at `start`, to within a few units in the last place, and its end. Infinities count as NaN."""
    at = start + (data[start] == _MINUS or data[start] == _PLUS)
    value, end = _digits(data, at, 0.0)
    digits, exponent = end - at, 0.0
    if data[end] == _POINT or (decimal_comma and data[end] == _COMMA):
        at = end + 1
        value, end = _digits(data, at, value)
        digits, exponent = digits + end - at, float(at - end)
    if digits == 0:
        if at + 3 < len(data):
            word = data[at] | _LOWER, data[at + 1] | _LOWER, data[at + 2] | _LOWER
            if word == (_N, _A, _N) or word == (_I, _N, _F):
                return np.nan, at + 3
        return EMPTY, start
    if data[end] | _LOWER == _E:
        at = end + 1 + (data[end + 1] == _MINUS or data[end + 1] == _PLUS)
        power, after = _digits(data, at, 0.0)
        if after > at:
            exponent, end = exponent + (-power if data[end + 1] == _MINUS else power), after
    scale = _POWERS[int(min(abs(exponent), len(_POWERS) - 1))]
    value = value / scale if exponent < 0 else value * scale
    return (np.nan if value >= _POWERS[-1] else -value if data[start] == _MINUS else value), end


@numba.njit(cache=True, inline="always")
def _digits(data: np.ndarray, at: int, value: float) -> tuple[float, int]:
    while _ZERO <= data[at] < _ZERO + 10:
        value = 10 * value + (data[at] - _ZERO)
        at += 1
    return value, at
