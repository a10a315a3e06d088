"""What each kind of outside data provides: its settings, its files and its frames."""

from __future__ import annotations

from abc import abstractmethod
from pathlib import Path
from typing import ClassVar

from blender_gen.errors import Refusal
from pipeline.data.cameras import CameraChoice
from pipeline.data.samples import Source
from pipeline.runtime.settings import Settings, user_file


class Dataset(Settings):
    """One entry under `data` in params.yaml."""

    how_to_get: ClassVar[str]  # which files to get, and how they lie under the root

    kind: str
    root: str
    """The folder or file, absolute or relative to the project."""

    @property
    def is_video(self) -> bool:
        """Unlabelled triplets, rather than frames with depth."""
        return False

    def located(self) -> Path:
        path = user_file(self.root)
        if not path.exists():
            raise Refusal(f"{path}: does not exist; {self.how_to_get}")
        return path

    def inputs(self) -> list[Path]:
        """The files and folders whose contents decide the result."""
        return [self.located()]

    @abstractmethod
    def recordings(self) -> set[str]:
        """Names of the drives, clips or scenes, found without decoding. Tests may share none."""

    @abstractmethod
    def read(self) -> Source:
        """The frames are read later, from several threads."""


class FilmedDataset(Dataset):
    """Data from the user's own camera, which they may state in one of four ways."""

    fov: float | None = None
    """Degrees across the longer side. State the camera in at most one of these four ways."""
    focal_px: float | None = None
    """The focal length in the recorded pictures' own pixels."""
    focal_35mm: float | None = None
    """The 35 mm equivalent focal length."""
    camera: str | None = None
    """A calibration file."""

    def camera_choice(self) -> CameraChoice:
        file = user_file(self.camera) if self.camera else None
        return CameraChoice(self.focal_px, self.focal_35mm, self.fov, file, f"data.{self.kind}")

    def camera_files(self) -> list[Path]:
        file = self.camera_choice().file
        return [file] if file else []


def refuse_shared_recordings(name: str, test: Dataset, trained: dict[str, Dataset]) -> None:
    for other, training in trained.items():
        if shared := test.recordings() & training.recordings():
            remedy = "keep it in one of them"
            raise Refusal(f"data.{name}: {min(shared)} is also in training, in {other}; {remedy}")
