"""The pipeline's stage for a lab's own scans: `python -m fleshfit.pipeline.lab`."""

import sys

from fleshfit.core.errors import FleshfitError
from fleshfit.pipeline.lab.run import run_lab
from fleshfit.pipeline.notebooks import NOTEBOOKS, project_parameters

if __name__ == "__main__":
    try:
        results = run_lab(project_parameters(), NOTEBOOKS / "10_your_scan.ipynb")
    except FleshfitError as error:
        sys.exit(f"error: {error}")
    if not results:
        print("No scans yet: docs/your-scans.md says where to put them.")
    # A bad scan is a result like any other. Work that could not be finished is a failure of the stage.
    sys.exit(not all(result.finished for result in results))
