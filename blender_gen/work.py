"""The ignored folder where finished renders and checkpoints outlive DVC's outputs."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from blender_gen.errors import Refusal


def project_root() -> Path:
    """The original project, even when DVC or `fathom ablate` runs a temporary copy of it."""
    return Path(os.environ.get("FATHOM_PROJECT") or os.environ.get("DVC_ROOT", ".")).resolve()


def work_folder() -> Path:
    return project_root() / Path(os.environ.get("FATHOM_WORK", "work")).expanduser()


def work_lock(shared: bool) -> AbstractContextManager:
    """Running stages share it, and `fathom clean` needs it alone."""
    holder = "`fathom clean`" if shared else "a stage"
    busy = f"{work_folder()}: {holder} is running; try again when it has finished"
    return file_lock(work_folder() / "running.lock", shared, busy, 600 if shared else 0.5)


@contextmanager
def file_lock(path: Path, shared: bool, busy: str, seconds: float = 0.5) -> Iterator[None]:
    """SQLite's file locks work on every system and end with their process."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(path, timeout=seconds)
    except (OSError, sqlite3.OperationalError) as error:
        raise Refusal(f"{path.parent}: cannot write here; choose another folder") from error
    with closing(database):
        try:
            database.execute("PRAGMA journal_mode = OFF")
            database.execute("BEGIN" if shared else "BEGIN EXCLUSIVE")
            database.execute("SELECT * FROM sqlite_master").fetchall()
        except sqlite3.OperationalError as error:
            raise Refusal(busy) from error
        yield
