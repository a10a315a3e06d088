"""What training would make of a clip, told before anything is trained."""

from __future__ import annotations

from pathlib import Path
from tempfile import TemporaryDirectory

from pipeline.data.cameras import CameraChoice
from pipeline.data.video.ingest import Ingestion
from pipeline.data.video.sampling import Sampling


def check_clip(path: Path, choice: CameraChoice) -> str:
    """A report on the clip, or on each clip of a folder. Refuses what training would refuse."""
    reports: list[str] = []
    with TemporaryDirectory(prefix="fathom-") as cache:
        Ingestion(choice, Sampling(), Path(cache)).run(path.absolute(), reports.append)
    return "\n".join(reports)
