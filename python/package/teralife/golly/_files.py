"""New worlds, files and folders."""

from __future__ import annotations

import os
import runpy
import shutil
from collections.abc import Sequence
from pathlib import Path

from ._lists import bounds_of, to_rle
from ._script import script
from ._view import LARGEST_MAG, fit, setmag, setpos

__all__ = ["getdir", "getinfo", "getpath", "load", "new", "open", "save", "store"]

FORMATS = ("rle", "rle.gz", "mc", "mc.gz")


def _take_new_world(name: str) -> None:
    running = script()
    running.world.describe()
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


def open(filename: str, remember: bool = False) -> None:
    """Replaces the world with a file's, or runs another script."""
    if filename.lower().endswith(".py"):
        runpy.run_path(filename, run_name="__main__")
        return
    script().change({"open": {"path": os.path.abspath(filename), "is_own": True}})
    _take_new_world(os.path.basename(filename))
    fit()


def save(filename: str, format: str, remember: bool = False) -> None:
    """Saves the world as "rle", "rle.gz", "mc" or "mc.gz", whatever the name ends in."""
    if format not in FORMATS:
        raise RuntimeError(f"there is no format {format!r}; there are {', '.join(FORMATS)}")
    running, is_own = script(), filename.lower().endswith(f".{format}")
    path = os.path.abspath(filename) if is_own else running.temporary_file(f"saved.{format}")
    running.world.read({"save": {"path": path, "is_own": is_own}})
    if not is_own:
        shutil.copyfile(path, filename)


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
    return "".join(f"#C {line}\n" for line in script().world.read("describe")["comments"])


def getpath() -> str:
    """Gives the world's file, or ""."""
    return str(script().world.read("describe")["path"] or "")
