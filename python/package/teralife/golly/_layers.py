"""Layers, which in the window are its tabs."""

from __future__ import annotations

from ._control import setrule
from ._script import Layer, script

__all__ = [
    "addlayer", "clone", "dellayer", "duplicate", "getlayer", "getname", "maxlayers", "movelayer", "numlayers",
    "setlayer", "setname",
]  # fmt: skip


def numlayers() -> int:
    """Gives the number of layers."""
    return len(script().layers)


def maxlayers() -> int:
    """A script may add nine layers to those that it finds."""
    return script().most_layers


def getlayer() -> int:
    """Gives the index of the present layer."""
    return script().current


def _checked(index: int | None) -> int:
    if index is not None and not 0 <= index < numlayers():
        raise RuntimeError(f"there is no layer {index}; the last is {numlayers() - 1}")
    return getlayer() if index is None else int(index)


def setlayer(index: int) -> None:
    """Goes to a layer."""
    script().go_to(_checked(index))


def getname(index: int | None = None) -> str:
    """Gives a layer's name."""
    return script().layers[_checked(index)].name


def setname(string: str, index: int | None = None) -> None:
    """Names a layer. A tab that has a file goes on showing the name of that."""
    running, before = script(), getlayer()
    running.go_to(_checked(index))
    running.layers[running.current].name = string
    running.world.read({"set_name": string})
    running.go_to(before)


def _add(kind: str, layer: Layer) -> int:
    running = script()
    if numlayers() >= maxlayers():
        raise RuntimeError(f"there can be no more than {maxlayers()} layers")
    running.change_view("add", kind)
    running.shown_layer += 1
    running.layers.insert(running.shown_layer, layer)
    running.go_to(running.shown_layer)
    return running.current


def addlayer() -> int:
    """Adds an empty layer with the same rule and view after the present one, goes to it, and gives its index."""
    old = script().world
    place = _add("empty", Layer("untitled"))
    setrule(old.rule)
    script().world.algorithm = old.algorithm
    script().world.restore_step()
    return place


def duplicate() -> int:
    """The same with a copy of the world."""
    running = script()
    old, file = running.world, {"path": running.temporary_file("duplicate.tlife"), "is_own": False}
    old.read({"save": file})
    place = _add("empty", Layer(getname()))
    running.change({"open": file})
    new = running.world
    new.describe()
    new.algorithm, new.base, new.exponent, new.selection = old.algorithm, old.base, old.exponent, list(old.selection)
    return place


def clone() -> int:
    """The same with another view of the very same world."""
    return _add("clone", Layer(getname(), script().world))


def dellayer() -> None:
    """Closes the present layer, and goes to the one before it."""
    running = script()
    if numlayers() == 1:
        raise RuntimeError("the only layer cannot be deleted")
    running.world.flush()
    running.change_view("close", None)
    del running.layers[running.current]
    running.shown_layer = max(running.current - 1, 0)
    running.go_to(running.shown_layer)


def movelayer(fromindex: int, toindex: int) -> None:
    """Moves a layer to another place, and goes to it."""
    running, place = script(), _checked(toindex)
    setlayer(fromindex)
    running.change_view("move", place)
    running.layers.insert(place, running.layers.pop(fromindex))
    running.shown_layer = place
    running.go_to(place)
