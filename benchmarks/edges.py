"""What following the picture's edges gains: python -m benchmarks.edges MODEL RENDERED_PAIRS"""

from __future__ import annotations

import sys
from collections import defaultdict
from pathlib import Path

import pipeline
from pipeline.data.depth_files import read_depth
from pipeline.data.images import read_image
from pipeline.evaluation.protocols import PROTOCOLS, mean_scores, score
from pipeline.geometry.resize import resize_bilinear
from pipeline.inference.upsample import upsample

PAIRS = 40


def compare(model: Path, folder: Path) -> None:
    predictor, scores = pipeline.load(model), defaultdict(list)
    for label in sorted(folder.glob("*.exr"))[-PAIRS:]:
        image, truth = read_image(label.with_suffix(".png")), read_depth(label)
        coarse = predictor.predict_coarse(image, None).depth
        bilinear = resize_bilinear(coarse, (image.shape[1], image.shape[0]))
        for name, depth in (("bilinear", bilinear), ("guided", upsample(coarse, image))):
            scores[name].append(score(depth, truth, PROTOCOLS["dense"], metres=False))
    for name, images in scores.items():
        means = mean_scores(images)["median_scaled"]
        print(f"{name}: AbsRel {means['abs_rel']:.4f}, boundary F1 {means['boundary_f1']:.3f}")


if __name__ == "__main__":
    compare(*map(Path, sys.argv[1:]))
