"""The view, the tools, options and colours. Without a window they are only remembered."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ._control import number_in, spelled
from ._editing import getrect, selected
from ._lists import checked_rect, whole
from ._script import script
from ._world import FARTHEST

__all__ = [
    "autoupdate", "fit", "fitsel", "getcolor", "getcolors", "getcursor", "getmag", "getoption", "getpos", "getview",
    "setcolor", "setcolors", "setcursor", "setmag", "setoption", "setpos", "update", "visrect",
]  # fmt: skip

LARGEST_MAG = 5
CURSORS = ("Draw", "Pick", "Select", "Move", "Zoom In", "Zoom Out")

# The window's `Look` has these.
WINDOW_OPTIONS = ("autofit", "drawingstate", "showgrid", "showicons", "stacklayers", "syncviews", "tilelayers")
# The window has nothing like these, so they are only remembered.
OTHER_OPTIONS = {
    "boldspacing": 10, "fullscreen": 0, "hashing": 0, "hyperspeed": 0, "maxdelay": 2000, "mindelay": 250,
    "opacity": 80, "restoreview": 1, "savexrle": 1, "showallstates": 0, "showboldlines": 1, "showbuttons": 0,
    "showcellborders": 1, "showeditbar": 1, "showexact": 0, "showfiles": 1, "showhashinfo": 0, "showlayerbar": 1,
    "showoverlay": 0, "showpatterns": 1, "showpopulation": 1, "showprogress": 1, "showscripts": 1, "showscrollbars": 1,
    "showstatusbar": 1, "showtimeline": 0, "showtoolbar": 1, "smartscale": 0, "swapcolors": 0, "switchlayers": 1,
    "synccursors": 0,
}  # fmt: skip


def setpos(x: str, y: str) -> None:
    """Puts a cell in the middle of the view."""
    script().change_view_later("centre", [min(max(number_in(text), -FARTHEST), FARTHEST) for text in (x, y)])


def getpos(sepchar: str = "\0") -> tuple[str, str]:
    """Gives the cell in the middle of the view, as text."""
    x, y = script().look()["centre"]
    return spelled(x, sepchar), spelled(y, sepchar)


def setmag(mag: int) -> None:
    """Makes a cell 2 ** mag pixels wide."""
    script().change_view_later("scale", 2.0 ** min(int(mag), LARGEST_MAG))


def getmag() -> int:
    """Gives the nearest such magnification."""
    return round(math.log2(script().look()["scale"]))


def getview(index: int = -1) -> tuple[int, int]:
    """Gives the view's size in pixels."""
    width, height = script().host.ask("last_look")["size"]
    return width, height


def _show(rect: list[int]) -> None:
    x, y, width, height = rect
    view_width, view_height = getview()
    setpos(str(x + width // 2), str(y + height // 2))
    setmag(math.floor(math.log2(min(view_width / (width + 2), view_height / (height + 2)))))


def fit() -> None:
    """Shows all the cells."""
    _show(getrect() or [0, 0, 1, 1])


def fitsel() -> None:
    """Shows the whole selection."""
    _show(selected())


def visrect(rect_list: Sequence[int]) -> bool:
    """Says whether all of a rectangle is in view."""
    rect, look = checked_rect(rect_list), script().look()
    for axis in (0, 1):
        start, reach = rect[axis] - look["centre"][axis], look["size"][axis] / look["scale"] / 2
        if start < -reach or start + rect[axis + 2] - 1 > reach:
            return False
    return True


def update() -> None:
    """Shows what the script has done so far."""
    script().update()


def autoupdate(flag: bool) -> None:
    """Shows each change as it is made."""
    script().updates_always = bool(flag)


def getcursor() -> str:
    """Gives the tool, by Golly's name for it."""
    return str(script().look()["cursor"])


def setcursor(string: str) -> str:
    """Takes up a tool, and gives the last one. Golly's two for zooming are Pan here."""
    if string not in CURSORS:
        raise RuntimeError(f"there is no cursor {string!r}; there are {', '.join(CURSORS)}")
    old = getcursor()
    script().change_view("cursor", string)
    return old


def getoption(name: str) -> int:
    """Gives an option's value."""
    if name in WINDOW_OPTIONS:
        return int(script().look()[name])
    if name not in OTHER_OPTIONS:
        raise RuntimeError(f"there is no option {name!r}")
    return script().options.get(name, OTHER_OPTIONS[name])


def setoption(name: str, value: int) -> int:
    """Sets an option, and gives its old value."""
    running, old = script(), getoption(name)
    if name == "drawingstate":
        running.change_view(name, min(max(int(value), 0), running.world.states - 1))
    elif name not in WINDOW_OPTIONS:
        running.options[name] = int(value)
    elif bool(value) != old:
        running.change_view("toggle", name)
    return old


def getcolors(state: int = -1) -> list[int]:
    """Gives a state with its red, green and blue, or with -1 every state."""
    world = script().world
    if not -1 <= state < world.states:
        raise RuntimeError(f"{world.rule} has no state {state}")
    colours = {**dict(enumerate(world.read("colours"))), **world.colours}
    return [number for each, colour in colours.items() if state in (-1, each) for number in (each, *colour)]


def setcolors(color_list: Sequence[int]) -> None:
    """Takes states with their red, green and blue, or two colours for a gradient, or [] for the usual colours."""
    running, numbers = script(), whole(color_list)
    world = running.world
    live = range(1, world.states)
    if not numbers:
        world.colours.clear()
    elif len(numbers) == 6:
        for state in live:
            share = (state - 1) / max(len(live) - 1, 1)
            world.colours[state] = [round(numbers[i] + share * (numbers[i + 3] - numbers[i])) & 255 for i in range(3)]
    elif len(numbers) % 4:
        raise RuntimeError("a list of colours has 6 numbers, or 4 for each state")
    else:
        for state, *colour in (numbers[start : start + 4] for start in range(0, len(numbers), 4)):
            if not -1 <= state < world.states:
                raise RuntimeError(f"{world.rule} has no state {state}")
            for each in live if state == -1 else [state]:
                world.colours[each] = [value & 255 for value in colour]
    running.change_view_later("colours", list(world.colours.items()))


def _state_called(name: str) -> int | None:
    return 0 if name == "deadcells" else 1 if name.startswith("livecells") else None


def getcolor(name: str) -> tuple[int, ...]:
    """Gives the colour of "deadcells" or "livecells". The others are only remembered."""
    state = _state_called(name)
    return script().colours.get(name, (128, 128, 128)) if state is None else tuple(getcolors(state)[1:])


def setcolor(name: str, r: int, g: int, b: int) -> tuple[int, ...]:
    """Sets such a colour, and gives the old one."""
    old, state = getcolor(name), _state_called(name)
    if state is None:
        script().colours[name] = r, g, b
    else:
        setcolors([state, r, g, b])
    return old
