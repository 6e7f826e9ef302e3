"""How large a motion file may be."""

from fleshfit.core.errors import FileError
from fleshfit.core.files import PathLike

MAX_FILE_BYTES = 2_000_000_000
MAX_FRAMES = 1_000_000
FRAME_RATES = (1.0, 2000.0)


def check_timing(path: PathLike, frames: float, frame_rate: float) -> None:
    if frames < 1:
        raise FileError(path, "has no frames")
    if frames > MAX_FRAMES:
        raise FileError(path, f"has {frames:,.0f} frames; the limit is {MAX_FRAMES:,}")
    if not FRAME_RATES[0] <= frame_rate <= FRAME_RATES[1]:
        low, high = FRAME_RATES
        raise FileError(path, f"has {frame_rate:g} frames a second; the range is {low:g} to {high:g}")
