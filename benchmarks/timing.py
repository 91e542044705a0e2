"""Timing whole processes."""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter, sleep

import psutil

BIN = Path(sys.executable).parent
ENVIRONMENT = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "DVC_NO_ANALYTICS": "1"}


@dataclass(frozen=True)
class Timed:
    seconds: float
    megabytes: float  # The peak of the process and its children together
    output: str


def timed(folder: Path, *command: object, memory: bool = False) -> Timed:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        began, peak = perf_counter(), 0
        process = subprocess.Popen(list(map(str, command)), cwd=folder, env=ENVIRONMENT, stdout=output, stderr=errors)
        while memory and process.poll() is None:
            with suppress(psutil.Error):
                parent = psutil.Process(process.pid)
                peak = max(peak, sum(each.memory_info().rss for each in (parent, *parent.children(recursive=True))))
            sleep(0.05)
        status, seconds = process.wait(), perf_counter() - began
        for file in (output, errors):
            file.seek(0)
        if status:
            sys.exit(f"{command} failed:\n{errors.read()}")
        return Timed(seconds, peak / 1e6, output.read())
