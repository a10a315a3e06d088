"""The rows of the paper's Tables 4 and 5, as choices for each of the three stages."""

from __future__ import annotations

import difflib
from collections.abc import Sequence
from dataclasses import dataclass

from blender_gen.errors import Refusal
from pipeline.models.card import HeadName

OWN_LOSS = "own"  # this project's mix of terms; any other name is one term of `synthetic_loss`


@dataclass(frozen=True)
class Lesson:
    """What one training stage learns from."""

    video: bool
    loss: str | None = None  # None: no synthetic data


@dataclass(frozen=True)
class Row:
    name: str
    title: str
    stage1: Lesson
    stage2: Lesson | None
    head: HeadName = "none"
    real_labels: bool = False  # for the head
    # The paper's AbsRel on KITTI's Eigen split: median-scaled, and in metres.
    scaled: float | None = None
    metres: float | None = None

    @property
    def in_paper(self) -> bool:
        return bool(self.scaled or self.metres)


_VIDEO = Lesson(True)
_SYN_L1, _SYN_SILOG = Lesson(False, "l1"), Lesson(False, "silog")
_JOINT_L1, _JOINT_SILOG = Lesson(True, "l1"), Lesson(True, "silog")
_GRAD = Lesson(True, "gradient")

# All but the first train for both stages' steps, so that none gains from a longer run.
ROWS = (
    Row("ss", "Baseline SS", _VIDEO, None, scaled=0.115),
    Row("ss-continued", "Baseline SS continued", _VIDEO, _VIDEO),
    Row("syn-l1", "Baseline Syn, L1", _SYN_L1, _SYN_L1, metres=0.209),
    Row("syn-silog", "Baseline Syn, SiLog", _SYN_SILOG, _SYN_SILOG, metres=0.200),
    Row("naive-l1", "Joint (naive), L1", _JOINT_L1, _JOINT_L1, metres=0.775),
    Row("naive-silog", "Joint (naive), SiLog", _JOINT_SILOG, _JOINT_SILOG, metres=0.548),
    Row("pt-syn-l1", "Joint (PT Syn), L1", _SYN_L1, _JOINT_L1, metres=0.900),
    Row("pt-syn-silog", "Joint (PT Syn), SiLog", _SYN_SILOG, _JOINT_SILOG, metres=0.588),
    Row("pt-ss-l1", "Joint (PT SS), L1", _VIDEO, _JOINT_L1, scaled=0.430, metres=0.941),
    Row("pt-ss-silog", "Joint (PT SS), SiLog", _VIDEO, _JOINT_SILOG, scaled=0.109, metres=0.183),
    Row("ours-l1", "Ours (L1)", _VIDEO, Lesson(True, "aligned_l1"), scaled=0.106),
    Row("ours-grad", "Ours (Grad)", _VIDEO, _GRAD, scaled=0.103),
    Row("own-mix", "Fathom's own loss", _VIDEO, Lesson(True, OWN_LOSS)),
    Row("ours", "Ours (ScaleNet)", _VIDEO, _GRAD, "scalenet", metres=0.109),
    Row("fixsyn", "FixSyn", _VIDEO, _GRAD, "mean_ratio", metres=0.164),
    Row("delta-real", "δ-Real", _VIDEO, _GRAD, "scalenet", real_labels=True, metres=0.104),
)


Run = tuple[Row, int]  # a row and a seed


def choose_rows(names: Sequence[str]) -> list[Row]:
    """In the table's order; all of them if none is named."""
    known, wanted = [row.name for row in ROWS], [name.lower() for name in names]
    for name in wanted:
        if name not in known:
            nearest = difflib.get_close_matches(name, known, 1, cutoff=0)[0]
            raise Refusal(f"'{name}' is not a row; use '{nearest}' or one of: {', '.join(known)}")
    return [row for row in ROWS if row.name in wanted or not wanted]
