"""Timing whole commands, and printing results."""

import json
import os
import platform
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Usage:
    seconds: float
    peak_gb: float
    #: Of the process and its children.
    processor_seconds: float


def timed(*arguments: object, cores: int = 1, cold: bool = False) -> Usage:
    """Run Python on so many cores. `cold` gives it an empty cache of compiled kernels."""
    with tempfile.TemporaryDirectory() as cache, tempfile.TemporaryFile() as log:
        environment = os.environ | ({"NUMBA_CACHE_DIR": cache} if cold else {})
        # A child's peak starts at its parent's size, so a small process in between measures it.
        command = [sys.executable, "-c", _MEASURE, str(cores), sys.executable, *map(str, arguments)]
        started = time.perf_counter()
        ended = subprocess.run(command, env=environment, stdout=subprocess.PIPE, stderr=log)
        seconds = time.perf_counter() - started
        if ended.returncode:
            log.seek(0)
            raise SystemExit(log.read().decode())
    peak, processor_seconds = map(float, ended.stdout.split())
    return Usage(seconds, peak * 1024 / 1e9, processor_seconds)


_MEASURE = """
import os, resource, subprocess, sys
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(sys.argv[1])])
subprocess.run(sys.argv[2:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_maxrss, used.ru_utime + used.ru_stime)
"""


def langvar_run(*arguments: object, cores: int = 1, cold: bool = False) -> Usage:
    return timed("-m", "langvar", "run", *arguments, "--cores", cores, cores=cores, cold=cold)


def summary(out: Path) -> dict:
    return json.loads((out / "summary.json").read_text())


def folder_bytes(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def print_machine() -> None:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    name = next((line.split(": ")[1] for line in lines if line.startswith("model name")), "")
    print(f"{name}, {os.cpu_count()} cores, Python {platform.python_version()}", flush=True)


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
