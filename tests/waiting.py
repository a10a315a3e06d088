"""Waiting for what another process does."""

import time

PATIENCE_SECONDS = 300


def wait_for(condition, pause=0.02):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(pause)
