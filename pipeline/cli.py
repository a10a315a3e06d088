"""The `fathom` command. Each subcommand imports what it needs, so that --help is instant."""

import gc
import re
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from blender_gen.errors import Refusal

FocalPx = Annotated[float | None, Option(help="Focal length in pixels.")]
Focal35mm = Annotated[float | None, Option(help="35 mm equivalent focal length.")]
Fov = Annotated[float | None, Option(help="Degrees across the longer side.")]
CameraFile = Annotated[Path | None, Option(help="A calibration: JSON, OpenCV YAML or COLMAP.")]
Model = Annotated[
    Path | None,
    Option(help="A model's folder. By default models/metric, or else the bundled `portrait`."),
]


class Format(StrEnum):
    EXR = "exr"
    PNG = "png"
    NPY = "npy"


app = typer.Typer(
    help="Sharp metric depth from one camera.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


@app.command()
def init(folder: Path) -> None:
    """Start a project in FOLDER, or renew one after upgrading Fathom."""
    from pipeline.project import init_project

    init_project(folder)
    print(f"Ready: run `dvc repro` in {folder}")


@app.command()
def setup() -> None:
    """Fetch the pretrained weights and bake the body kit, ahead of their first use."""
    from pipeline.data.body_kit import ensure_body_kit
    from pipeline.models.pretrained import PUBLISHED, fetch_weights

    ensure_body_kit()
    for repository, _ in PUBLISHED.values():
        fetch_weights(repository)


@app.command()
def doctor() -> None:
    """Check Blender, the device, weights and disk, and estimate the run's time."""
    from pipeline.doctor import examine

    raise typer.Exit(0 if examine() else 1)


@app.command()
def clean(
    dry_run: Annotated[bool, Option("--dry-run", help="Only list what would go.")] = False,
    renders: Annotated[
        bool, Option("--renders", help="Also remove rendered sets that nothing uses.")
    ] = False,
) -> None:
    """Remove stale files from the work folder."""
    from pipeline.clean import clean_work

    _require_project()
    clean_work(dry_run, renders)


@app.command()
def profile(
    name: Annotated[
        str, Argument(help="demo, smoke, portrait, street, probe, kitti, nyu or scannet.")
    ],
    assignments: Annotated[list[str] | None, Argument(metavar="[KEY=VALUE]...")] = None,
    force: Annotated[bool, Option("--force", help="Discard your edits to params.yaml.")] = False,
) -> None:
    """Rewrite params.yaml from a named profile."""
    from pipeline.profiles import build_profile
    from pipeline.profiles.params_file import write_params

    _require_project()
    write_params(Path("params.yaml"), name, build_profile(name, assignments or ()), force)
    print(f"params.yaml now holds the {name} profile: run `dvc repro`")


@app.command(
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
    add_help_option=False,
)
def render(context: typer.Context) -> None:
    """Render labelled scenes with Blender."""
    from blender_gen.cli import main as generate
    from pipeline.data.body_kit import ensure_body_kit

    if not {"-h", "--help"} & set(context.args):
        ensure_body_kit()
    raise typer.Exit(generate(context.args))


@app.command()
def check(
    video: Annotated[Path, Argument(help="A video file, or a folder of frames.")],
    focal_px: FocalPx = None,
    focal_35mm: Focal35mm = None,
    fov: Fov = None,
    camera: CameraFile = None,
) -> None:
    """Say whether a clip is usable for training, and if not, why."""
    from pipeline.data.cameras import CameraChoice
    from pipeline.data.video.check import check_clip

    print(check_clip(video, CameraChoice(focal_px, focal_35mm, fov, camera)))


@app.command()
def ablate(
    rows: Annotated[
        list[str] | None, Argument(metavar="[ROW]...", help="Rows to run, by name. By default all.")
    ] = None,
    seeds: Annotated[int, Option(min=1, max=20, help="Run each of them with this many seeds.")] = 1,
    commands: Annotated[
        bool, Option("--commands", help="Only print each row's `dvc exp run` command.")
    ] = False,
) -> None:
    """Run the paper's ablation as DVC experiments, and print the table."""
    from pipeline.ablation.command import ablate as run

    _require_project()
    run(rows or [], seeds, commands)


@app.command()
def predict(
    inputs: Annotated[list[Path], Argument(help="Pictures, videos, or folders of them.")],
    out: Annotated[Path, Option(help="The folder for NAME.exr, NAME.png and NAME.json.")],
    formats: Annotated[
        list[Format] | None,
        Option("--format", help="Of the depth: exr by default, png for 16 bits. May be repeated."),
    ] = None,
    model: Model = None,
    focal_px: FocalPx = None,
    focal_35mm: Focal35mm = None,
    fov: Fov = None,
    camera: CameraFile = None,
) -> None:
    """Write depth for pictures and videos. The camera comes from each file unless you state it."""
    from pipeline.data.cameras import CameraChoice
    from pipeline.inference.predict_files import predict_files

    choice = CameraChoice(focal_px, focal_35mm, fov, camera)
    predict_files(inputs, out, _chosen(model), choice, formats or [Format.EXR])


@app.command()
def cloud(
    image: Annotated[Path, Argument(help="A picture.")],
    out: Annotated[Path, Option(help="The PLY file.")],
    points: Annotated[int, Option(min=100, help="The most points to write.")] = 2_100_000,
    model: Model = None,
    focal_px: FocalPx = None,
    focal_35mm: Focal35mm = None,
    fov: Fov = None,
    camera: CameraFile = None,
) -> None:
    """Write a picture as a coloured point cloud, in metres."""
    from pipeline.data.cameras import CameraChoice
    from pipeline.inference.picture_commands import cloud_file

    cloud_file(image, out, _chosen(model), CameraChoice(focal_px, focal_35mm, fov, camera), points)


@app.command()
def bokeh(
    image: Annotated[Path, Argument(help="A picture.")],
    out: Annotated[Path, Option(help="The blurred picture.")],
    focus: Annotated[
        str | None,
        Option(metavar="X,Y", help="In pixels, or shares such as 0.5,0.4. By default the subject."),
    ] = None,
    f_number: Annotated[
        float | None, Option(help="On full frame; smaller blurs more. By default chosen to suit.")
    ] = None,
    model: Model = None,
    focal_px: FocalPx = None,
    focal_35mm: Focal35mm = None,
    fov: Fov = None,
    camera: CameraFile = None,
) -> None:
    """Blur a photograph as a lens with a wide aperture would."""
    from pipeline.data.cameras import CameraChoice
    from pipeline.inference.picture_commands import bokeh_file

    choice = CameraChoice(focal_px, focal_35mm, fov, camera)
    point = _pair("--focus", focus, r"(\d*\.?\d+)[, ]+(\d*\.?\d+)", "X,Y, such as 1500,900")
    lens = bokeh_file(image, out, _chosen(model), choice, point, f_number)
    print(f"{out}: f/{lens.f_number:g}, focused at {lens.focus:.2f} m")


@app.command()
def export(
    out: Annotated[Path, Option(help="The ONNX file.")],
    size: Annotated[
        str | None,
        Option(metavar="WxH", help="Of the pictures that it takes. By default the training size."),
    ] = None,
    int8: Annotated[bool, Option("--int8", help="In 8-bit integers: a smaller file.")] = False,
    calibration: Annotated[
        Path | None, Option(help="For --int8: a folder of pictures like those it will see.")
    ] = None,
    model: Model = None,
) -> None:
    """Write a model as one ONNX file, for phones and other programs."""
    from pipeline.inference.export import calibration_pictures, export_model

    if calibration and not int8:
        raise Refusal("--calibration: serves only --int8; add that, or leave both out")
    sides = _pair("--size", size, r"(\d+) *[xX×] *(\d+)", "WIDTHxHEIGHT, such as 640x192")
    pictures = calibration_pictures(calibration) if calibration else ()
    export_model(_chosen(model), out, sides and (int(sides[0]), int(sides[1])), int8, pictures)


def _require_project() -> None:
    if not Path("dvc.yaml").exists():
        raise Refusal(f"{Path.cwd()}: is not a project; go to one, or start one with `fathom init`")


def _pair(option: str, text: str | None, pattern: str, form: str) -> tuple[float, float] | None:
    if text is None:
        return None
    if not (match := re.fullmatch(pattern, text.strip())):
        raise Refusal(f"{option}: cannot read '{text}'; give {form}")
    return float(match[1]), float(match[2])


def _chosen(model: Path | None) -> Path:
    trained = Path("models/metric")
    if model or trained.exists():
        return model or trained
    print(f"There is no {trained} here, so the bundled `portrait` model is used", file=sys.stderr)
    return Path("portrait")


def main() -> None:
    try:
        app()
    except (Refusal, OSError) as error:
        sys.exit(f"error: {error}")
    finally:
        gc.freeze()  # spares the exit a search through all of torch's objects
