"""The default fit on the public scans, with no hints. Distances are libigl's, not the fit's own."""

import igl
import numpy as np
import trimesh

from fleshfit.core.public import public_file
from fleshfit.fit.result import ScanFit
from fleshfit.fit.scan_fit import fit_scan
from fleshfit.scan.reading import read_scan
from fleshfit.scan.sampling import surface_points

# Targets for the median distance without offsets, in mm, and the scan's extent along its up axis, in cm.
SCANS = {"kinect_tpose.ply": (2.5, 173.4), "VH_F_Skin.glb": (1.5, 166.7), "male_base.glb": (None, 180.3)}
POINTS = 30_000


def median_distance(fit: ScanFit, points: np.ndarray, with_offsets: bool) -> float:
    """From points in the file's frame to the fitted skin, in mm."""
    vertices = trimesh.transform_points(fit.body.posed(with_offsets).vertices, fit.body.to_scan)
    squared = igl.point_mesh_squared_distance(points, vertices, fit.body.model.faces.astype(np.int64))[0]
    return float(1000 * fit.scale.metres * np.median(np.sqrt(squared)))


def main() -> None:
    for name, (target, height) in SCANS.items():
        scan = read_scan(public_file(f"scans/{name}"))
        fit = fit_scan(scan)
        # Other points than the fit's own; a point is inner if another closed part lies right against it.
        points, normals = surface_points(scan, POINTS, seed=1)
        probes = points + normals * 0.002 / fit.scale.metres
        outer = points[np.abs(igl.fast_winding_number(scan.points, scan.faces.astype(np.int64), probes)) < 0.5]
        report = fit.report()
        print(
            f"{name}: {fit.status}; {report['unit']}, up {report['up']}, facing {report['facing']}; "
            f"height {100 * fit.measurements['height']:.1f} cm (the file: {height})\n"
            f"  outer surface ({len(outer) / POINTS:.0%} of the area): {median_distance(fit, outer, False):.2f} mm "
            f"(target {target}), with offsets {median_distance(fit, outer, True):.2f} mm (target {target and 0.5})\n"
            f"  every face: {median_distance(fit, points, False):.2f} mm; "
            f"volume {1000 * fit.measurements['volume']:.1f} l"
        )


if __name__ == "__main__":
    main()
