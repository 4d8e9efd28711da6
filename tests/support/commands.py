"""Runs the `entailbench` command, in this process unless Python itself must start differently."""

import contextlib
import io
import logging
import os
import subprocess
import sys
from unittest.mock import patch

from entailbench.cli.main import main


def entailbench(*words, cwd, fails=False, **environment):
    words = list(map(str, words))
    if any(name.startswith("PYTHON") for name in environment):
        command = [sys.executable, "-m", "entailbench", *words]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        done = subprocess.run(command, cwd=cwd, env=os.environ | environment, text=True, **pipes)
        status, output = done.returncode, done.stdout
    else:
        with (
            contextlib.chdir(cwd),
            patch.dict(os.environ, environment),
            patch.object(logging.getLogger(), "handlers", []),
            contextlib.redirect_stdout(io.StringIO()) as stream,
            contextlib.redirect_stderr(stream),
        ):
            status, output = main(words), stream.getvalue()
    assert bool(status) == fails and "Traceback" not in output, output
    return output
