"""Conway's Life, in colour, on very large grids, on the GPU or on every core of the CPU.

>>> from teralife import World
>>> world = World.open("acorn")
>>> world.step(5206)
>>> world.population
633
"""

import os

from ._native import World, __version__, search
from ._results import Census, Find, Haul, Identity, Reaction, Rect

__all__ = ["Census", "Find", "Haul", "Identity", "Reaction", "Rect", "World", "__version__", "search"]

# Outside a desktop, Mesa's layer for choosing a GPU prints Wayland errors. We choose our own.
if "XDG_RUNTIME_DIR" not in os.environ:
    os.environ.setdefault("NODEVICE_SELECT", "1")
