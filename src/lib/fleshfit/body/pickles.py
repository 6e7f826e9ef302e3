"""Arrays out of SMPL's Python 2 pickles, without running anything that the file names.

Every class or function a pickle may ask for is replaced by an inert record of its arguments and state, NumPy's own
included. Arrays are then rebuilt from those records with their sizes checked against the bytes present.
"""

from __future__ import annotations

import io
import pickle
from collections.abc import Collection
from typing import Any

import numpy as np

from fleshfit.core.errors import FileError
from fleshfit.core.files import PathLike, checked_file

_MAX_DENSE_ENTRIES = 20_000_000
_ALLOWED = {
    "numpy": {"_reconstruct", "_frombuffer", "ndarray", "dtype", "scalar"},
    "scipy": {"csc_matrix", "csr_matrix", "csc_array", "csr_array"},
    "chumpy": {"Ch", "Select"},
    "copy_reg": {"_reconstructor"},
    "copyreg": {"_reconstructor"},
    "__builtin__": {"object", "set", "bytes"},
    "builtins": {"object", "set", "bytes"},
    "_codecs": {"encode"},
}


class _Record:
    kind = ""
    arguments: tuple[Any, ...] = ()
    state: Any = None

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


# The C unpickler sizes its memo by an index in the file; the Python one keeps a dict.
class _InertUnpickler(pickle._Unpickler):
    # A bytearray would be allocated at the size the file claims; bytes take only what is there.
    dispatch = pickle._Unpickler.dispatch | {pickle.BYTEARRAY8[0]: pickle._Unpickler.dispatch[pickle.BINBYTES8[0]]}

    def find_class(self, module: str, name: str) -> type:
        if name not in _ALLOWED.get(module.split(".")[0], ()):
            raise pickle.UnpicklingError(f"it asks for {module}.{name}, which no body model needs")
        return type(name, (_Record,), {"kind": name})


def read_pickled_arrays(path: PathLike, keys: Collection[str], max_bytes: int) -> dict[str, np.ndarray]:
    """Those of `keys` that the pickled dict has, as dense arrays."""
    data = checked_file(path, max_bytes).read_bytes()
    try:
        content = _InertUnpickler(io.BytesIO(data), encoding="latin1").load()
        return {key: _array(content[key]) for key in keys if key in content}
    except Exception as error:  # a damaged pickle can raise nearly anything
        raise FileError(path, f"not a body-model pickle, or cut off or damaged ({error!s:.200})") from error


def _array(record: _Record) -> np.ndarray:
    kind = record.arguments[0].kind if record.kind == "_reconstructor" else record.kind
    state = record.state
    if kind == "_reconstruct":
        _, shape, dtype, fortran, raw = state
        return _from_bytes(raw, dtype, shape, "F" if fortran else "C")
    if kind == "_frombuffer":
        return _from_bytes(*record.arguments[:4])
    if kind == "Ch":
        return _array(state["x"])
    if kind == "Select":
        return _array(state["a"]).ravel()[_array(state["idxs"])].reshape(state.get("preferred_shape") or -1)
    if kind.startswith(("csc", "csr")):
        return _dense(state, by_columns=kind.startswith("csc"))
    raise ValueError(f"{kind} is not an array")


def _from_bytes(raw: Any, dtype: _Record, shape: tuple[int, ...], order: Any) -> np.ndarray:
    if isinstance(raw, _Record):  # Python 3 writes bytes in old protocols as a call to encode
        raw = raw.arguments[0] if raw.arguments else b""
    number_type = np.dtype(dtype.state[1] + dtype.arguments[0])
    if number_type.kind not in "fiu":
        raise ValueError("an array does not hold numbers")
    return np.frombuffer(raw.encode("latin1") if isinstance(raw, str) else raw, number_type).reshape(shape, order=order)


def _dense(state: dict[str, Any], by_columns: bool) -> np.ndarray:
    from scipy.sparse import csc_matrix, csr_matrix

    rows, columns = (int(size) for size in state.get("_shape") or state["shape"])
    if max(rows, 1) * max(columns, 1) > _MAX_DENSE_ENTRIES:
        raise ValueError(f"a sparse matrix claims {rows} x {columns} entries")
    parts = tuple(_array(state[name]).copy() for name in ("data", "indices", "indptr"))
    matrix = (csc_matrix if by_columns else csr_matrix)(parts, shape=(rows, columns))
    matrix.check_format(full_check=True)
    return matrix.toarray()
