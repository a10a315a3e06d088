"""`fathom predict`: from pictures and videos to depth files."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial
from pathlib import Path

from blender_gen.errors import Refusal
from pipeline.data.cameras import CameraChoice
from pipeline.data.images import is_photograph, read_image, write_marked_png
from pipeline.data.video.clips import is_video
from pipeline.inference.notes import FOR_METRES, NO_FOCAL, note
from pipeline.inference.predictor import Predictor, in_parallel
from pipeline.inference.preview import depth_limits, with_scale
from pipeline.inference.results import Result, plan_results
from pipeline.runtime.files import atomic
from pipeline.runtime.progress import progress


def predict_files(
    inputs: list[Path],
    out: Path,
    model: Path,
    choice: CameraChoice,
    formats: Collection[str] = ("exr",),
) -> None:
    """A file that fails is named, and the others are still done."""
    if out.exists() and not out.is_dir():
        raise Refusal(f"{out}: is a file; give --out a folder")
    sources = list(dict.fromkeys(source for path in inputs for source in find_sources(path)))
    results = plan_results(sources, out, formats)
    predictor = Predictor.open(model)
    attempt = partial(_attempt, predictor, choice)
    pictures = [result for result in results if not is_video(result.source)]
    done = in_parallel(attempt, pictures) if len(pictures) > 1 else map(attempt, pictures)
    outcomes = list(
        progress("Predicting", done, total=len(pictures), unit="image", disable=len(pictures) < 2)
    )
    outcomes += [attempt(result) for result in results if is_video(result.source)]
    if (count := outcomes.count("relative")) and predictor.model.card.unit == "metres":
        note(f"{count} marked relative, with {NO_FOCAL}; {FOR_METRES}")
    elif count:
        note(f"{count} marked relative, since the model knows no metres")
    if failures := [str(outcome) for outcome in outcomes if isinstance(outcome, Refusal)]:
        raise Refusal("\n".join(dict.fromkeys(failures)))


def find_sources(path: Path) -> list[Path]:
    """A folder's pictures or, if it has none, its videos: a Live Photo comes with a clip."""
    if path.is_file():
        return [path]
    files = sorted(filter(Path.is_file, path.glob("[!.]*")))
    pictures, videos = list(filter(is_photograph, files)), list(filter(is_video, files))
    if not (pictures or videos):
        raise Refusal(f"{path}: is no picture or video, nor a folder with any; check the path")
    if pictures and videos:
        note(f"{path}: its pictures are used; name its videos to have them done too")
    return pictures or videos


def _attempt(predictor: Predictor, choice: CameraChoice, result: Result) -> str | Refusal:
    """The result's unit, or why there is none."""
    try:
        if not is_video(result.source):
            return _predict_picture(predictor, choice, result)
        from pipeline.inference.predict_video import predict_video  # FFmpeg is slow to load

        return predict_video(predictor, choice, result)
    except Refusal as refusal:
        return Refusal(str(refusal))  # without the traceback, which holds the picture


def _predict_picture(predictor: Predictor, choice: CameraChoice, result: Result) -> str:
    image = read_image(result.source)
    camera = choice.camera(result.source, image.shape[1], image.shape[0])
    prediction = predictor.predict(image, camera)
    result.write_record(prediction, sky_from=prediction.sky)
    result.write_depth(prediction.depth)
    preview = with_scale(prediction, depth_limits(prediction.depth, prediction.sky))
    with atomic(result.preview) as scratch:
        write_marked_png(scratch, preview)
    return prediction.unit
