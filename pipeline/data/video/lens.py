"""A clip's camera: what is known beforehand, held against what its motion shows."""

from __future__ import annotations

from dataclasses import dataclass

from blender_gen.calibration import is_lens
from blender_gen.errors import Refusal
from pipeline.data.calibration import Calibration
from pipeline.data.cameras import CameraChoice
from pipeline.data.video.footage import Footage
from pipeline.geometry.camera import Camera
from pipeline.geometry.focal import FocalEstimate, contradicts

MAX_PHONE_CROP = 1.5  # stabilisation and 16:9 framing, with room for the estimate's error


@dataclass(frozen=True)
class Lens:
    calibration: Calibration  # of the upright clip at its own size
    origin: str

    def __str__(self) -> str:
        return f"{_describe(self.calibration.camera)}, {self.origin}"


def known_lens(footage: Footage, choice: CameraChoice) -> Lens | None:
    """From the clip's own calibration file, else the user's choice, else its metadata."""
    own = footage.clip.calibration
    choice = CameraChoice(file=own) if own else choice
    if calibration := choice.calibration(*footage.size, footage.quarter_turns):
        return Lens(calibration, f"from {choice.file.name}" if choice.file else "as stated")
    recorded = Camera.from_focal_35mm(footage.focal_35mm, *footage.size)
    if is_lens(recorded.fx, *footage.size):
        return Lens(Calibration(recorded), "from its metadata")
    return None


def estimated_lens(footage: Footage, estimate: FocalEstimate | None) -> Lens:
    if estimate is None:
        cause = "has no recorded focal length, and its motion does not determine one"
        remedy = "state its field of view (--fov, or video.fov), or put a calibration beside it"
        raise Refusal(f"{footage.clip.path}: {cause}; {remedy}")
    camera = Camera.from_focal_px(estimate.focal, *footage.size)
    return Lens(Calibration(camera), f"estimated from its motion (±{estimate.uncertainty:.0%})")


def require_agreement(footage: Footage, lens: Lens, estimate: FocalEstimate | None) -> None:
    focal = lens.calibration.camera.focal
    if estimate and contradicts(estimate, focal):
        seen = _describe(Camera.from_focal_px(estimate.focal, *footage.size))
        raise Refusal(
            f"{footage.clip.path}: its motion shows {seen}, not {lens}; "
            f"{_likely_cause(estimate.focal / focal)}; "
            "state the right one, or set check_focal to false if you are sure"
        )


def _likely_cause(ratio: float) -> str:
    """`ratio` is the estimated focal length over the stated one."""
    if ratio < 1:
        return "the figure may be for another lens, a larger picture or the shorter side"
    if ratio < MAX_PHONE_CROP:
        return "phones crop video to stabilise it, so the lens's own figure is too wide"
    return "the clip may be zoomed in, or the figure be for another lens or a smaller picture"


def _describe(camera: Camera) -> str:
    return f"a focal length of {camera.focal:.0f} px (fov {camera.fov:.1f})"
