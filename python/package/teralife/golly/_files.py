"""New worlds, files and folders."""

from __future__ import annotations

import os
import runpy
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from ._control import setrule
from ._lists import bounds_of, to_rle
from ._script import script
from ._view import LARGEST_MAG, fit, setmag, setpos

__all__ = ["getdir", "getinfo", "getpath", "load", "new", "open", "save", "store"]

FORMATS = ("rle", "rle.gz", "mc", "mc.gz")


def _take_new_world(name: str) -> None:
    running = script()
    running.take_new_rule()
    running.world.restore_step()
    running.world.selection, running.world.start = [], None
    running.layers[running.current].name = name


def new(title: str) -> None:
    """Starts an empty world under the same rule. An empty title keeps the name."""
    running = script()
    name = title or running.layers[running.current].name
    running.world.written.clear()
    running.change({"new": name})
    _take_new_world(name)
    setpos("0", "0")
    setmag(LARGEST_MAG)


def run_in_its_folder(path: str) -> None:
    before, folder = os.getcwd(), os.path.dirname(path)
    os.chdir(folder)
    sys.path.insert(0, folder)
    try:
        runpy.run_path(path, run_name="__main__")
    finally:
        os.chdir(before)


def open(filename: str, remember: bool = False) -> None:
    """Replaces the world with a file's, or runs another script."""
    running, path = script(), Path(filename).absolute()
    if path.suffix.lower() == ".py":
        run_in_its_folder(str(path))
    elif path.suffix.lower() == ".rule":
        running.world.read({"open": {"path": str(path), "is_own": True}})
        setrule(path.stem)
    else:
        # A temporary file is gone after the script, so its world must not count as saved.
        running.change({"open": {"path": str(path), "is_own": not running.is_temporary(filename)}})
        _take_new_world(path.name)
        fit()


def save(filename: str, format: str, remember: bool = False) -> None:
    """Saves the world as "rle", "rle.gz", "mc" or "mc.gz", whatever the name ends in."""
    if format not in FORMATS:
        raise RuntimeError(f"there is no format {format!r}; there are {', '.join(FORMATS)}")
    running, has_its_ending = script(), filename.lower().endswith(f".{format}")
    path = os.path.abspath(filename) if has_its_ending else running.temporary_file(f"to-copy.{format}")
    running.world.read({"save": {"path": path, "is_own": not running.is_temporary(path)}})
    if not has_its_ending:
        shutil.copyfile(path, filename)
    running.layers[running.current].name = os.path.basename(filename)


def load(filename: str) -> list[int]:
    """Gives a file's cells, with the corner of their box at 0, 0."""
    return list(script().world.read({"load": os.path.abspath(filename)}))


def store(cell_list: Sequence[int], filename: str, description: str | None = None) -> None:
    """Writes cells as RLE."""
    bounds = bounds_of(cell_list)
    place = f"#CXRLE Pos={bounds[0]},{bounds[1]}\n" if bounds else ""
    Path(filename).write_text(place + to_rle(cell_list, bounds), encoding="utf-8")


def getdir(dirname: str) -> str:
    """Gives the folder "app", "data", "temp", "rules", "files" or "download", with a separator at its end."""
    running = script()
    folders = {**running.folders, "temp": running.temporary.name}
    if dirname not in ("app", "data", "temp", "rules", "files", "download"):
        raise RuntimeError(f"there is no folder called {dirname!r}")
    folder = folders.get(dirname) or folders["temp"]
    os.makedirs(folder, exist_ok=True)
    return os.path.join(folder, "")


def getinfo() -> str:
    """Gives the world's comments, as an RLE has them."""
    notes = script().world.read("describe")["notes"]
    named = [f"#{tag} {text}\n" for tag, text in [("N", notes["name"]), ("O", notes["author"])] if text]
    return "".join(named + [f"#C {line}\n" for line in notes["comments"]])


def getpath() -> str:
    """Gives the world's file, or ""."""
    return str(script().world.read("describe")["path"] or "")
