"""Where to focus."""

from __future__ import annotations

import numpy as np

from pipeline.geometry.resize import resize_label

_GRID = 96  # cells a side in which the subject is sought
_SUBJECT_DEPTH = 0.15  # in log depth, either side of its middle
_FRAMING = (0.5, 0.45), 0.28  # where people put a subject, and how loosely, in shares of the sides


def subject_distance(depth: np.ndarray) -> float:
    """The depth of the upper part, where a face is, of the large, central thing that stands out."""
    log_depth = np.log(resize_label(depth, (_GRID, _GRID)).clip(max=1e4))
    x, y = np.meshgrid(*[(np.arange(_GRID) + 0.5) / _GRID] * 2)
    (middle_x, middle_y), looseness = _FRAMING
    central = np.exp(-((x - middle_x) ** 2 + (y - middle_y) ** 2) / (2 * looseness**2))
    # Floors and tables are near too, but no nearer than the rest of their row.
    behind = np.quantile(log_depth, 0.9, axis=1, keepdims=True)
    weights = central * (behind - log_depth).clip(0.01, 0.5) * np.exp(-log_depth / 2)
    candidates = np.quantile(log_depth, np.linspace(0, 1, 64))
    members = np.abs(log_depth - candidates[:, None, None]) < _SUBJECT_DEPTH
    subject = members[(members * weights).sum(axis=(1, 2)).argmax()] * weights
    above = subject.sum(axis=1).cumsum() - subject.sum(axis=1)
    upper = subject * (above <= 0.3 * subject.sum())[:, None]
    order = np.argsort(log_depth, axis=None)
    totals = upper.ravel()[order].cumsum()
    return float(np.exp(log_depth.ravel()[order[np.searchsorted(totals, totals[-1] / 2)]]))


def distance_at(depth: np.ndarray, column: int, row: int) -> float:
    """The median of a small square, so that one stray pixel does not decide."""
    reach = max(depth.shape) // 200
    rows, columns = (slice(max(0, middle - reach), middle + reach + 1) for middle in (row, column))
    return float(np.quantile(depth[rows, columns], 0.5, method="lower"))
