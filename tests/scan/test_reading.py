import io
import json
import struct
import subprocess
import sys

import meshio
import numpy as np
import pandas as pd
import pytest
import trimesh
from scipy.spatial import cKDTree

from fleshfit.core.errors import FileError
from fleshfit.scan.formats import text
from fleshfit.scan.reading import SCAN_SUFFIXES, read_scan

BALL = trimesh.creation.icosphere(2).apply_scale([0.3, 0.8, 0.2]).apply_translation([0.1, 0.9, -0.3])
POINTS, NORMALS, COUNT = np.array(BALL.vertices), np.array(BALL.vertex_normals), len(BALL.vertices)
BOTH = np.hstack([POINTS, NORMALS])


def rows(values, delimiter=" "):
    return "".join(delimiter.join(f"{value:.6f}" for value in row) + "\n" for row in values)


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def ply(kind, body, vertices=COUNT, faces=0):
    properties = "".join(f"property float {axis}\n" for axis in "xyz")
    face = f"element face {faces}\nproperty list uchar int vertex_indices\n"
    return f"ply\nformat {kind} 1.0\nelement vertex {vertices}\n{properties}{face}end_header\n".encode() + body


def pcd(kind, body, count=COUNT):
    fields = "FIELDS rgb x y z\nSIZE 1 4 4 4\nTYPE U F F F\nCOUNT 4 1 1 1"
    return f"# .PCD v0.7\nVERSION 0.7\n{fields}\nWIDTH {count}\nHEIGHT 1\nPOINTS {count}\nDATA {kind}\n".encode() + body


def compressed_pcd():
    """LZF by hand: the colours are one zero and then overlapping copies of it, the positions plain runs."""
    copies = b"\x00\x00" + b"\xe0\xff\x00" * 2 + bytes([0xE0, 4 * COUNT - 1 - 2 * 264 - 8 - 9, 0]) + b"\xc0\x00"
    data = POINTS.T.astype("<f4").tobytes()
    packed = copies + b"".join(bytes([len(data[i : i + 32]) - 1]) + data[i : i + 32] for i in range(0, len(data), 32))
    return pcd("binary_compressed", struct.pack("<II", len(packed), 16 * COUNT) + packed)


def edited_glb(edit):
    data = BALL.export(file_type="glb")
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    edit(gltf := json.loads(data[20:end]))
    chunk = json.dumps(gltf).encode()
    return data[:12] + struct.pack("<I", len(chunk)) + b"JSON" + chunk + data[end:]


MESHES = {
    "binary.ply": BALL.export(file_type="ply"),
    "text.ply": BALL.export(file_type="ply", encoding="ascii"),
    "normals.obj": BALL.export(file_type="obj", include_normals=True).encode(),
    "binary.stl": BALL.export(file_type="stl"),
    "solid.STL": b"solid" + BALL.export(file_type="stl")[5:],
    "text.stl": BALL.export(file_type="stl_ascii").encode(),
    "plain.off": BALL.export(file_type="off").encode(),
    "plain.glb": BALL.export(file_type="glb"),
}
CLOUDS = {
    "big_endian.ply": ply("binary_big_endian", POINTS.astype(">f4").tobytes()),
    "windows.ply": ply("ascii", rows(POINTS).encode()).replace(b"\n", b"\r\n"),
    "text.pcd": pcd("ascii", "".join(f"1 2 3 4 {line}" for line in rows(POINTS).splitlines(True)).encode()),
    "binary.pcd": pcd("binary", np.pad(POINTS, ((0, 0), (1, 0))).astype("<f4").tobytes()),
    "compressed.pcd": compressed_pcd(),
    "plain.npy": npy(POINTS),
    "columns.npy": npy(POINTS.T),
    "image.npy": npy(POINTS.reshape(9, -1, 3).astype(">f4")),
    "points.glb": trimesh.PointCloud(POINTS).export(file_type="glb"),
    **{
        name: content.encode()
        for name, content in {
            "plain.xyz": rows(POINTS),
            "counted.pts": f"{COUNT}\n" + rows(np.hstack([POINTS, 0 * POINTS + 255])),
            "cloudcompare.asc": "//X,Y,Z\n" + rows(POINTS, ", "),
            "pandas.csv": pd.DataFrame(POINTS[:, ::-1], columns=list("zyx")).to_csv(),
            "holes.csv": pd.DataFrame(np.insert(POINTS, 5, np.nan, axis=0), columns=list("xyz")).to_csv(),
            "numbered.csv": pd.DataFrame(POINTS).to_csv(header=False),
            "excel.csv": "\ufeffScan 3;;\r\n;;\r\nX (m);Y (m);Z (m)\r\n" + rows(POINTS, ";").replace(".", ","),
            "decimal_commas.txt": "Taken 12 3 2024\n" + rows(POINTS).replace(".", ","),
            "paraview.csv": '"Point X","Point Y","Point Z"\n' + rows(POINTS, ",").replace("-", "−"),
            "tabs.tsv": pd.DataFrame(POINTS, columns=list("xyz")).to_csv(sep="\t"),
            "points.obj": "".join(f"v {line}" for line in rows(POINTS).splitlines(True)),
        }.items()
    },
}
WITH_NORMALS = {
    "normals.ply": BALL.export(file_type="ply", vertex_normal=True),
    "normals.npy": npy(BOTH),
    "colours_first.xyz": rows(np.hstack([POINTS, 0 * POINTS + 200, NORMALS])).encode(),
    "named.csv": ("nx,ny,nz,x,y,z\n" + rows(np.hstack([3 * NORMALS, POINTS]), ",")).encode(),
    "normals.off": f"NOFF {COUNT} 0 0\n{rows(BOTH)}".encode(),
}


@pytest.fixture
def read(tmp_path):
    def write_and_read(name, content):
        (tmp_path / name).write_bytes(content)
        return read_scan(tmp_path / name)

    return write_and_read


@pytest.mark.parametrize("name", MESHES)
def test_meshes_written_by_trimesh_come_back(read, name, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 1000)
    scan = read(name, MESHES[name])
    assert len(scan.points) == COUNT
    np.testing.assert_allclose(scan.points[scan.faces], BALL.triangles, atol=1e-6)


@pytest.mark.parametrize("name", CLOUDS)
def test_clouds_come_back(read, name):
    scan = read(name, CLOUDS[name])
    np.testing.assert_allclose(scan.points, POINTS, atol=1e-6)
    assert scan.faces is None and scan.normals is None


@pytest.mark.parametrize("name", WITH_NORMALS)
def test_normals_come_back_with_unit_length(read, name):
    scan = read(name, WITH_NORMALS[name])
    np.testing.assert_allclose(np.hstack([scan.points, scan.normals]), BOTH, atol=2e-6)


@pytest.mark.parametrize(
    ("name", "options"), [("a.ply", {"binary": True}), ("a.ply", {"binary": False}), ("a.obj", {})]
)
@pytest.mark.parametrize("order", [1, -1])
def test_mixed_polygons_written_by_meshio_are_split(tmp_path, name, options, order):
    cells = [("triangle", np.array([[0, 1, 2]], "i4")), ("quad", np.array([[3, 4, 5, 6], [7, 8, 9, 10]], "i4"))]
    meshio.write_points_cells(tmp_path / name, POINTS, cells[::order], **options)
    assert sorted(read_scan(tmp_path / name).faces.tolist()) == [[0, 1, 2], [3, 4, 5], [3, 5, 6], [7, 8, 9], [7, 9, 10]]


def test_negative_obj_corners_count_back_from_the_latest_point(read):
    content = CLOUDS["points.obj"] + b"f -1 -2/1 -3//2\nv 1 2 3\n  f -1 1 2 # last\n"
    assert read("a.obj", content).faces.tolist() == [[COUNT - 1, COUNT - 2, COUNT - 3], [COUNT, 0, 1]]


def test_glb_nodes_move_and_mirror_their_meshes(read):
    scene = trimesh.Scene()
    scene.add_geometry(
        BALL, node_name="parent", transform=trimesh.transformations.rotation_matrix(1, [1, 2, 3], [1, 0, 0])
    )
    scene.add_geometry(BALL, parent_node_name="parent", transform=np.diag([-2.0, 1, 1, 1]))
    scan = read("a.glb", scene.export(file_type="glb"))
    assert cKDTree(scene.to_mesh().vertices).query(scan.points)[0].max() < 1e-6
    assert trimesh.Trimesh(scan.points, scan.faces).volume == pytest.approx(3 * BALL.volume, rel=1e-5)


@pytest.mark.parametrize(
    "name", ["kinect_tpose.ply", "VH_F_Skin.glb", "male_base.glb", "kinect_tpose_segments/1_Ab.stl"]
)
def test_public_scans_agree_with_trimesh(public, name):
    scan, peer = read_scan(public / "scans" / name), trimesh.load_mesh(public / "scans" / name)
    ours = trimesh.Trimesh(scan.points, scan.faces, process=False)
    np.testing.assert_allclose(
        [*ours.bounds.ravel(), ours.area], [*peer.bounds.ravel(), peer.area], rtol=1e-5, atol=1e-6
    )


def test_unseen_depth_pixels_are_dropped(read):
    image = np.vstack([np.zeros((5, 3)), POINTS, np.full((5, 3), np.nan)])
    np.testing.assert_array_equal(read("a.npy", npy(image)).points, POINTS)


def test_faces_of_a_lost_point_go_with_it(read):
    points = np.vstack([[np.nan] * 3, POINTS[1:]])
    scan = read(
        "a.off",
        f"OFF\n{COUNT} 320 0\n{rows(points)}{''.join(f'3 {a} {b} {c}' + chr(10) for a, b, c in BALL.faces)}".encode(),
    )
    np.testing.assert_allclose(scan.points[scan.faces], BALL.triangles[(BALL.faces != 0).all(axis=1)], atol=1e-6)


@pytest.mark.parametrize("suffix", SCAN_SUFFIXES)
def test_missing_and_empty_files_are_named(read, tmp_path, suffix):
    with pytest.raises(FileError, match=f"gone{suffix}: no such file"):
        read_scan(tmp_path / f"gone{suffix}")
    with pytest.raises(FileError, match=f"a{suffix}: the file is empty"):
        read(f"a{suffix}", b"")


@pytest.mark.parametrize(
    "name", [name for name in {**MESHES, **CLOUDS} if name[-3:].lower() in "ply stl off glb pcd npy"]
)
@pytest.mark.parametrize("share", [0.3, 0.9])
def test_cut_off_files_are_named(read, name, share):
    content = {**MESHES, **CLOUDS}[name]
    with pytest.raises(FileError, match=f"{name}: cut off"):
        read(name, content[: int(share * len(content))])


REFUSALS = {
    "huge.ply": (ply("binary_little_endian", bytes(1200), 10**12), "the limit is 20,000,000"),
    "lying.ply": (ply("binary_little_endian", bytes(1200), 19_000_000), "announces 19,000,000 points, and 100 follow"),
    "lying_faces.ply": (ply("binary_little_endian", bytes(1300), 100, 39_000_000), "cut off"),
    "lying_text.ply": (ply("ascii", b"1 2 3\n", 19_000_000), "announces 19,000,000 points, and 1 follow"),
    "outside.ply": (ply("ascii", rows(POINTS).encode() + b"3 0 1 999\n", faces=1), "a face names a point outside"),
    "huge.stl": (bytes(80) + b"\xff" * 4 + bytes(50), "the limit is 40,000,000"),
    "huge.off": (b"OFF\n99999999999 1 0\n", "the limit is"),
    "huge.pcd": (pcd("binary", b"", 10**10), "the limit is"),
    "bomb.pcd": (pcd("binary_compressed", struct.pack("<II", 2, 304_000_000) + bytes(2), 19_000_000), "do not unpack"),
    "huge.npy": (npy(POINTS).replace(b"(162, 3), }        ", b"(16200000000, 3), }"), "the limit is"),
    "objects.npy": (npy(POINTS.astype(object)), "holds object"),
    "huge.glb": (edited_glb(lambda gltf: [part.update(count=10**9) for part in gltf["accessors"]]), "the limit is"),
    "loop.glb": (edited_glb(lambda gltf: gltf["nodes"][0].update(children=[0])), "do not form a tree"),
    "draco.glb": (
        edited_glb(lambda gltf: gltf.update(extensionsRequired=["KHR_draco_mesh_compression"])),
        "compressed",
    ),
    "elsewhere.glb": (edited_glb(lambda gltf: gltf["buffers"][0].update(uri="other.bin")), "in another file"),
    "cut.xyz": (rows(POINTS).encode() + b"0.5 0.", "in the line '0.5 0.'"),
    "cut.obj": (CLOUDS["points.obj"] + b"f 1 2", "too few corners"),
    "first_row.csv": (b"x,y,z\n1,oops,3\n" + rows(POINTS, ",").encode(), "in the line '1,oops,3'"),
    "commas.csv": (b"x,y,z\n" + rows(POINTS, ",").replace(".", ",").encode(), "both the columns and the decimals"),
    "thousands.tsv": (b"448\t1,006\t151\n" * 200, "1,006 may be a decimal or over a thousand"),
    "wide.txt": (rows(POINTS).encode("utf-16"), "is UTF-16 text"),
    "few.xyz": (rows(POINTS[:9]).encode(), "has 9 usable points"),
    "page.ply": (b"<html>Not found</html>", "not a PLY file"),
    "scan.fbx": (b"FBX", "not a known scan format"),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_refusals_name_the_file_and_the_cause(read, name):
    with pytest.raises(FileError) as refusal:
        read(name, REFUSALS[name][0])
    assert name in str(refusal.value) and REFUSALS[name][1] in refusal.value.cause


FUZZ = """
import pathlib, resource, sys, warnings
import fleshfit.scan.formats.glb, fleshfit.scan.formats.pcd
from fleshfit.core.errors import FileError
from fleshfit.scan.reading import read_scan
folder = pathlib.Path(sys.argv[1])
read_scan(folder / "whole.pcd"), read_scan(folder / "whole.xyz")
in_use = int(pathlib.Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 500_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
warnings.simplefilter("error", RuntimeWarning)
for path in sorted(folder.iterdir()):
    print(path.name, file=sys.stderr)
    try:
        scan = read_scan(path)
        assert abs(scan.points).max() < 1e12 and (scan.faces is None or scan.points[scan.faces].ndim == 3)
        print("read")
    except FileError as error:
        assert "\\n" not in str(error)
        print("refused")
"""


def mutated(content, rng):
    tokens = [
        b"-1",
        b"0",
        b"4294967295",
        b"9" * 30,
        b"1e999",
        b"nan",
        b"\n",
        b" ",
        b"\xff\xff\xff\x7f",
        b"\0",
        b"[",
        b'"',
        b"",
    ]
    for _ in range(rng.integers(1, 4)):
        at = rng.integers(min(len(content), rng.choice([100, 800, 10**6])) + 1)
        piece = tokens[rng.integers(len(tokens))] if rng.random() < 0.7 else rng.bytes(rng.integers(1, 5))
        content = content[:at] + piece + content[at + rng.choice([0, 1, len(piece), len(piece), 40, 10**6]) :]
    return content


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory through Linux's resource limits")
def test_damaged_files_are_read_or_refused_within_a_memory_and_time_cap(tmp_path, rounds=25, seed=0):
    rng = np.random.default_rng(seed)
    (tmp_path / "whole.pcd").write_bytes(CLOUDS["compressed.pcd"])
    (tmp_path / "whole.xyz").write_bytes(CLOUDS["plain.xyz"])
    for name, content in {**MESHES, **CLOUDS, **WITH_NORMALS}.items():
        for number in range(rounds):
            (tmp_path / f"{number}_{name}").write_bytes(mutated(content, rng))
    run = subprocess.run([sys.executable, "-c", FUZZ, tmp_path], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr[-1500:]
    assert run.stdout.count("read") > rounds and run.stdout.count("refused") > rounds
