"""Starting commands in a project, and killing what they started at a chosen moment."""

import subprocess
import sys
import uuid
from contextlib import suppress

import psutil

from tests.pipeline.projects import environment
from tests.waiting import PATIENCE_SECONDS, wait_for

LOOPBACK = {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}


class Job:
    """A mark in its environment identifies all its processes, even those that DVC detaches."""

    def __init__(self, folder, *command, **variables):
        self.mark = uuid.uuid4().hex
        self.log = folder.parent / f"{self.mark}.log"
        variables = {**environment(), **LOOPBACK, **variables, "FATHOM_TEST_JOB": self.mark}
        with self.log.open("w") as log:
            self.main = subprocess.Popen(command, cwd=folder, env=variables, stdout=log, stderr=log)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.signal_all(psutil.Process.kill)
        self.main.wait()
        wait_for(lambda: not self.processes(), pause=0.1)

    def processes(self):
        found = psutil.process_iter(["environ"])
        return [p for p in found if (p.info["environ"] or {}).get("FATHOM_TEST_JOB") == self.mark]

    def signal_all(self, action):
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                action(process)

    def freeze_when(self, condition):
        """Stops every process as soon as `condition` holds."""
        wait_for(lambda: condition() or self.main.poll() is not None)
        assert self.main.poll() is None, self.log.read_text()
        self.signal_all(psutil.Process.suspend)

    def finish(self, status=0):
        assert self.main.wait(PATIENCE_SECONDS) == status, self.log.read_text()
        return self.log.read_text()
