"""One small rendered hand-held clip, for the tests that need true motion and a true camera."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from blender_gen.dataset import render_dataset
from blender_gen.options import RenderOptions
from pipeline.data.body_kit import ensure_body_kit
from pipeline.data.calibration_files import read_calibration
from pipeline.data.images import read_image


@cache
def rendered_clip():
    """Twelve (192, 256, 3) frames of a walk round a person, and their camera."""
    ensure_body_kit()
    with TemporaryDirectory() as scratch:
        out = Path(scratch) / "clips"
        options = RenderOptions(out, 1, size=(256, 192), seed=1, frames=12, workers=1, cpu=True)
        clip = render_dataset(options) / "000000"
        images = [read_image(path) for path in sorted(clip.glob("*.png"))]
        return images, read_calibration(clip / "000.json").camera
