"""Running a script's file as Golly does: in its own folder, with the modules `golly` and `glife`."""

from __future__ import annotations

import importlib.util
import os
import runpy
import sys
import traceback

from . import glife
from ._files import run_in_its_folder
from ._script import Script

PACKAGE_FOLDER = os.path.dirname(os.path.abspath(__file__))
GLIFE_HINT = "The modules of glife come with Golly. Install that, or put its folder Scripts/Python on PYTHONPATH."


def run(script: Script, path: str) -> None:
    sys.argv[:] = [path]
    sys.path[0] = os.path.dirname(path)
    sys.modules["golly"] = glife.golly
    scripts_of_golly = os.path.join(script.folders["app"], "Scripts", "Python")
    # The user's own comes first, because it may have been changed.
    if importlib.util.find_spec("glife") is None:
        glife.__path__ = [os.path.join(scripts_of_golly, "glife")]
        sys.modules["glife"] = glife
    sys.path.append(scripts_of_golly)
    try:
        run_in_its_folder(path)
    finally:
        script.finish()


def explained(error: BaseException) -> str:
    """The traceback, with only the script's own frames."""
    report = traceback.TracebackException.from_exception(error)
    inner = (PACKAGE_FOLDER, "<frozen ", runpy.__file__)
    own = [frame for frame in report.stack if not frame.filename.startswith(inner)]
    report.stack = traceback.StackSummary.from_list(own)
    lacks_glife = isinstance(error, ModuleNotFoundError) and (error.name or "").startswith("glife.")
    return ("".join(report.format()) + (GLIFE_HINT if lacks_glife else "")).rstrip()
