"""The data sheet: what one source holds, judged from a bounded sample of its frames."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from pipeline.data.packed import PackedSet
from pipeline.geometry.camera import Camera
from pipeline.report.charts import depth_histogram
from pipeline.report.pictures import Scene, evenly

MEASURED_FRAMES, SHOWN_FRAMES = 48, 4
_LABELS_PER_FRAME = 5000


class Sheet:
    def __init__(self, source: PackedSet, uses: list[str]) -> None:
        self.source, self.name, self.uses = source, source.folder.name, uses
        self.scenes = [Scene(source, i) for i in evenly(range(source.count), SHOWN_FRAMES)]
        self.cameras: list[Camera] = []
        labels, rng = [np.empty(0)], np.random.default_rng(0)
        for frame in map(source.frame, evenly(range(source.count), MEASURED_FRAMES)):
            self.cameras.append(frame.camera)
            if frame.depth is not None:
                labels.append(rng.choice(frame.depth.ravel(), _LABELS_PER_FRAME))
        self.labels = np.concatenate(labels)
        self.surfaces = self.labels[np.isfinite(self.labels) & (self.labels > 0)]

    def facts(self) -> dict[str, str]:
        source = self.source
        sizes = sorted({f"{camera.width}×{camera.height}" for camera in self.cameras})
        facts = {
            "Frames": f"{source.count:,}",
            "Size": ", ".join(sizes[:3]) + (" and others" if sizes[3:] else ""),
            "Field of view": _span(f"{fov:.0f}°" for fov in sorted(c.fov for c in self.cameras)),
        }
        if source.triplets:
            facts["Triplets"] = f"{len(source.triplets):,} ({len(source.moving):,} with parallax)"
        if self.surfaces.size:
            near, median, far = np.quantile(self.surfaces, [0.01, 0.5, 0.99])
            facts["Depth"] = f"{near:.3g} to {far:.3g} m, median {median:.3g} m"
            sky, unknown = np.isinf(self.labels).mean(), (self.labels == 0).mean()
            facts["Pixels"] = f"{sky:.0%} sky, {unknown:.0%} unknown"
        return {**facts, "Licence": source.licence}

    def histogram(self) -> str | None:
        return depth_histogram(self.surfaces) if self.surfaces.size else None


def _span(ordered: Iterable[str]) -> str:
    first, *rest = dict.fromkeys(ordered)
    return f"{first} to {rest[-1]}" if rest else first
