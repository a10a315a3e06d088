"""Arrays in MATLAB's files from before version 7.3."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from blender_gen.errors import Refusal


def read_mat(path: Path, key: str) -> np.ndarray:
    from scipy.io import loadmat  # late, so that settings load quickly

    try:
        with path.open("rb") as file:
            return np.asarray(loadmat(file, variable_names=[key])[key], float)
    except Exception:  # on a damaged file, SciPy raises errors of many unrelated kinds
        raise Refusal(f"{path}: is missing or has no readable {key}; download it again") from None
