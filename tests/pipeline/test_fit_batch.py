from fleshfit.fit.known import Known
from fleshfit.fit.result import ScanFit
from fleshfit.pipeline.fit_batch import FitJob, folders_for, with_table
from fleshfit.pipeline.fit_output import write_fit


def test_a_scan_keeps_its_folder_when_its_namesake_is_removed(tmp_path):
    scans = [tmp_path / "x.obj", tmp_path / "x.ply"]
    for scan, folder in zip(scans, folders_for(scans, tmp_path / "out"), strict=True):
        write_fit(folder, ScanFit("failed", "empty"), scan)
    assert folders_for(scans[1:], tmp_path / "out") == [tmp_path / "out/x-2"]


def test_nobody_gets_another_persons_row(tmp_path):
    scans = [tmp_path / name for name in ("ann/scan.ply", "bob/scan.ply", "cy.obj", "cy.ply", "Zoe\u0308.ply")]
    folders = folders_for(scans, tmp_path / "out", tmp_path)
    jobs = [FitJob(scan, folder, Known()) for scan, folder in zip(scans, folders, strict=True)]

    def waists(rows):
        (tmp_path / "known.csv").write_text(f"id,waist_cm\n{rows}", "utf-8")
        matched = with_table(jobs, tmp_path / "known.csv")
        return ["refused" if job.problem else job.known.measurements.get("waist") for job in matched]

    assert waists("bob_scan,80\ncy.ply,90\nZoë.ply,100") == [None, 0.8, None, 0.9, 1.0]
    assert waists("scan.ply,80\ncy,90") == ["refused"] * 4 + [None]
