"""A picture's camera, from what the user states or from the file's own metadata."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from blender_gen.calibration import is_lens, likely_mix_up, require_lens
from blender_gen.errors import Refusal
from pipeline.data.calibration import Calibration
from pipeline.data.calibration_files import read_calibration
from pipeline.data.exif_focal import read_focal_35mm
from pipeline.data.images import read_quarter_turns
from pipeline.geometry.camera import Camera

FOV_RANGE = (3, 145)  # degrees


@dataclass
class CameraChoice:
    """At most one of the first four is given."""

    focal_px: float | None = None
    focal_35mm: float | None = None
    fov: float | None = None
    file: Path | None = None
    place: str = ""  # the section of params.yaml that holds them; none for the command line
    from_file: Calibration | None = field(init=False)  # read at once, so a fault is told early

    def __post_init__(self) -> None:
        stated = (self.focal_px, self.focal_35mm, self.fov, self.file)
        if sum(value is not None for value in stated) > 1:
            names = ", ".join(map(self._name, ("focal_px", "focal_35mm", "fov", "camera")))
            raise Refusal(f"camera: give only one of {names}")
        if self.fov is not None and not FOV_RANGE[0] < self.fov < FOV_RANGE[1]:
            remedy = "give degrees across the longer side"
            raise Refusal(f"{self._name('fov')}: {self.fov:g} is no lens's; {remedy}")
        self.from_file = read_calibration(self.file) if self.file else None

    def calibration(self, width: int, height: int, quarter_turns: int = 0) -> Calibration | None:
        """What the user stated, for upright frames of this size.

        `quarter_turns` counter-clockwise made them upright. A file for the frames as they are
        stored, which its shape gives away, is turned with them.
        """
        calibration = self.from_file
        if calibration is None:
            lens = self._centred_lens(width, height)
            return Calibration(lens) if lens else None
        if (calibration.lens.width - calibration.lens.height) * (width - height) < 0:
            calibration = calibration.rotated(quarter_turns)
        return calibration.fitted(width, height)

    def of_picture(self, picture: Path, width: int, height: int) -> Calibration | None:
        """For the upright picture. None if nothing tells its focal length."""
        quarter_turns = read_quarter_turns(picture) if self.file else 0
        if stated := self.calibration(width, height, quarter_turns):
            return stated
        recorded = Camera.from_focal_35mm(read_focal_35mm(picture), width, height)
        return Calibration(recorded) if is_lens(recorded.fx, width, height) else None

    def camera(self, picture: Path, width: int, height: int) -> Camera | None:
        """As `of_picture`, for a picture that is not undistorted."""
        calibration = self.of_picture(picture, width, height)
        return calibration.lens if calibration else None

    def _centred_lens(self, width: int, height: int) -> Camera | None:
        if self.focal_px is not None:
            lens = Camera.from_focal_px(self.focal_px, width, height)
            instead = f"use {self._name('focal_35mm')} with the 35 mm equivalent"
            return require_lens(lens, self._name("focal_px"), likely_mix_up(lens, instead))
        if self.focal_35mm is not None:
            lens = Camera.from_focal_35mm(self.focal_35mm, width, height)
            remedy = "give the equivalent in millimetres, not the lens's own or pixels"
            return require_lens(lens, self._name("focal_35mm"), remedy)
        return None if self.fov is None else Camera.from_fov(self.fov, width, height)

    def _name(self, key: str) -> str:
        return f"{self.place}.{key}" if self.place else f"--{key.replace('_', '-')}"
