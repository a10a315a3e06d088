"""What dvc.yaml runs: `python -m pipeline.stages KIND [NAME]`."""

import os
import subprocess
import sys

from blender_gen.errors import Refusal
from blender_gen.work import project_root

if __name__ == "__main__":
    program = "Scripts/python.exe" if os.name == "nt" else "bin/python"
    own_python = project_root() / ".venv" / program
    if sys.prefix == sys.base_prefix and own_python.exists():
        # `.venv/bin/dvc repro`, typed without activating, starts the system's Python.
        sys.exit(subprocess.call([own_python, "-m", "pipeline.stages", *sys.argv[1:]]))

    from pipeline.runtime.orphans import exit_with_launchers
    from pipeline.stages.launch import launch

    exit_with_launchers("pipeline.stages")
    try:
        launch(*sys.argv[1:])
    except (Refusal, OSError) as error:
        sys.exit(f"error: {error}")
