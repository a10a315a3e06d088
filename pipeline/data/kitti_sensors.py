"""KITTI's calibration files and lidar scans."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from blender_gen.calibration import is_lens
from blender_gen.errors import Refusal
from pipeline.geometry.camera import Camera

CAMERAS_FILE, LIDAR_FILE = "calib_cam_to_cam.txt", "calib_velo_to_cam.txt"
_POINT_BYTES = 16  # float32 forward, left, up and reflectance
_MAX_POINTS = 2_000_000  # a real scan has about 120,000
_MAX_RANGE = 1000  # metres; the scanner reaches 120


def read_camera(day: Path, camera: str) -> Camera:
    """The rectified camera "02" or "03" of one date's folder."""
    path = day / CAMERAS_FILE
    (fx, _, cx, _), (_, fy, cy, _), _ = _read_matrix(path, f"P_rect_{camera}", (3, 4)).tolist()
    width, height = (int(side) for side in _read_matrix(path, f"S_rect_{camera}", (2,)))
    if min(width, height) < 1 or not is_lens(min(fx, fy), width, height):
        raise _invalid(path, f"camera {camera}")
    return Camera(fx, fy, cx, cy, width, height)


def read_lidar_to_image(day: Path, camera: str) -> np.ndarray:
    """(3, 4), from lidar coordinates to homogeneous pixels."""
    cameras, lidar = day / CAMERAS_FILE, day / LIDAR_FILE
    to_camera = np.hstack([_read_matrix(lidar, "R", (3, 3)), _read_matrix(lidar, "T", (3, 1))])
    to_rectified = np.eye(4)
    to_rectified[:3] = _read_matrix(cameras, "R_rect_00", (3, 3)) @ to_camera
    return _read_matrix(cameras, f"P_rect_{camera}", (3, 4)) @ to_rectified


def read_scan(path: Path) -> np.ndarray:
    """(N, 3) metres forward, left and up."""
    remedy = "unpack its drive again"
    try:
        count, rest = divmod(path.stat().st_size, _POINT_BYTES)
        if rest or not 0 < count <= _MAX_POINTS:
            raise Refusal(f"{path}: is cut short or is no lidar scan; {remedy}")
        points = np.fromfile(path, "<f4").reshape(-1, 4)[:, :3]
    except OSError as error:
        raise Refusal(f"{path}: cannot be read ({error.strerror}); {remedy}") from None
    if not (np.abs(points) < _MAX_RANGE).all():
        raise Refusal(f"{path}: is corrupt, with points that no lidar measures; {remedy}")
    return points


def lidar_depth(points: np.ndarray, lidar_to_image: np.ndarray, camera: Camera) -> np.ndarray:
    """(H, W) truth from (N, 3) points: their forward coordinate, the nearest winning a pixel."""
    points = points[points[:, 0] >= 0]
    projected = points @ lidar_to_image[:, :3].T + lidar_to_image[:, 3]
    with np.errstate(divide="ignore", invalid="ignore"):  # such points fall outside
        pixels = np.round(projected[:, :2] / projected[:, 2:]) - 1  # the devkit counts from 1
    inside = ((pixels >= 0) & (pixels < (camera.width, camera.height))).all(axis=1)
    columns, rows = pixels[inside].astype(int).T
    depth = np.full((camera.height, camera.width), np.inf, np.float32)
    np.minimum.at(depth, (rows, columns), points[inside, 0])
    return np.nan_to_num(depth, posinf=0)


def _read_matrix(path: Path, key: str, shape: tuple[int, ...]) -> np.ndarray:
    try:
        lines = (line.partition(":") for line in path.read_text("utf-8-sig").splitlines())
        values = {name.strip(): numbers for name, _, numbers in lines}
        return np.asarray_chkfinite(values[key].split(), float).reshape(shape)
    except (OSError, KeyError, ValueError):
        raise _invalid(path, key) from None


def _invalid(path: Path, what: str) -> Refusal:
    remedy = f"unpack KITTI's {path.parent.name}_calib.zip into {path.parents[1]}"
    return Refusal(f"{path}: is missing or has no valid {what}; {remedy}")
