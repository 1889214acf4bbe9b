"""Handing a world to the program's window."""

import contextlib
import os
import shutil
import subprocess
import sys
import threading

INSTALLING = "install it with `cargo install --path .` in Teralife's folder, or set TERALIFE_PROGRAM to its path"


def show(tlife: bytes) -> None:
    program = shutil.which(os.environ.get("TERALIFE_PROGRAM", "teralife"))
    if program is None:
        raise FileNotFoundError(f"the window is in the program `teralife`, which was not found; {INSTALLING}")
    if sys.platform == "linux" and not os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}:
        raise RuntimeError("cannot open a window: there is no display")
    # Ctrl-C at Python's prompt must not close the window.
    window = subprocess.Popen([program, "-", "--paused", "-r", "window"], stdin=subprocess.PIPE, start_new_session=True)
    threading.Thread(target=window.wait, daemon=True).start()
    assert window.stdin
    # A program that ends at once has said why.
    with contextlib.suppress(BrokenPipeError), window.stdin as pipe:
        pipe.write(tlife)
