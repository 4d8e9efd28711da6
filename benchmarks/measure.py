"""Times a command, and writes the command for one step of the workflow."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any


def measured(command: list[str], folder: Path) -> tuple[float, float]:
    """Seconds, and the peak memory of the largest process in MB."""
    started = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[:3]} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def job(step: str, inputs: dict[str, list[str]], outputs: dict[str, str], threads: int = 1, **values: Any) -> list[str]:
    files = {"input": inputs, "output": {name: [path] for name, path in outputs.items()}, "threads": threads}
    given = json.dumps([files | {"values": {}}, values])
    return ["bash", "-c", 'exec "$0" -m entailbench job "$1" job.log <<< "$2"', sys.executable, f"steps.{step}", given]
