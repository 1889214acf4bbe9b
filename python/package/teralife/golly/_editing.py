"""Reading and changing cells, the selection, and the clipboard."""

from __future__ import annotations

from collections.abc import Sequence

from ._lists import cells_of, checked_rect, list_of, to_rle, transform, whole
from ._script import script

__all__ = [
    "advance", "clear", "copy", "cut", "flip", "getcell", "getcells", "getclip", "getclipstr", "getrect", "getselrect",
    "hash", "paste", "putcells", "randfill", "rotate", "select", "setcell", "setclipstr", "shrink",
]  # fmt: skip


def getcell(x: int, y: int) -> int:
    """Gives a cell's state."""
    return script().world.get(x, y)


def setcell(x: int, y: int, state: int) -> None:
    """Puts a cell in a state."""
    running = script()
    running.world.set(x, y, state)
    running.idle_polls = 0
    if running.updates_always:
        running.update()


def getcells(rect_list: Sequence[int]) -> list[int]:
    """Gives the cells in a rectangle, in reading order."""
    return list(script().world.read({"cells": checked_rect(rect_list)})) if len(rect_list) else []


def putcells(
    cell_list: Sequence[int],
    x0: int = 0,
    y0: int = 0,
    axx: int = 1,
    axy: int = 0,
    ayx: int = 0,
    ayy: int = 1,
    mode: str = "or",
) -> None:
    """Puts cells into the world, as `transform` moves them, by "and", "copy", "not", "or" or "xor"."""
    rows = whole([x0, axx, axy]), whole([y0, ayx, ayy])
    script().change({"put": {"cells": whole(cell_list), "mode": mode.lower(), "transform": rows}})


def getrect() -> list[int]:
    """Gives the box around the cells, or []."""
    return list(script().world.read({"bounds": None}))


def hash(rect_list: Sequence[int]) -> int:
    """Gives the number that Golly does for the cells in a rectangle, wherever that is."""
    return int(script().world.read({"hash": checked_rect(rect_list)}))


def select(rect_list: Sequence[int]) -> None:
    """Selects a rectangle, or with [] nothing."""
    world = script().world
    world.selection = world.clipped(checked_rect(rect_list)) if len(rect_list) else []


def getselrect() -> list[int]:
    """Gives the selection, or []."""
    return list(script().world.selection)


def selected() -> list[int]:
    if not script().world.selection:
        raise RuntimeError("there is no selection")
    return getselrect()


def shrink(remove_if_empty: bool = False) -> None:
    """Shrinks the selection to its cells."""
    bounds = script().world.read({"bounds": selected()})
    if bounds or remove_if_empty:
        select(bounds)


def clear(where: int) -> None:
    """Erases the selection with 0, or all but the selection with 1."""
    script().change({"clear_outside" if where else "clear": selected()})


def randfill(percentage: int) -> None:
    """Fills the selection with a soup."""
    if not 1 <= percentage <= 100:
        raise RuntimeError(f"a percentage is from 1 to 100, not {percentage}")
    script().change({"random_fill": [selected(), percentage / 100]})


def _replace(old: list[int], new: list[int], cells: list[int]) -> None:
    world = script().world
    for x, y in (new[:2], (new[0] + new[2] - 1, new[1] + new[3] - 1)):
        if x not in world.columns or y not in world.rows:
            raise world.outside(x, y)
    script().change({"put": {"cells": cells, "mode": "or", "cleared": [old, new]}})
    select(new)


def flip(direction: int) -> None:
    """Flips the selection left to right with 0, or top to bottom with 1."""
    x, y, width, height = rect = selected()
    way = (0, 2 * y + height - 1, 1, 0, 0, -1) if direction else (2 * x + width - 1, 0, -1, 0, 0, 1)
    _replace(rect, rect, transform(getcells(rect), *way))


def rotate(direction: int) -> None:
    """Turns the selection clockwise with 0, or anticlockwise with 1."""
    x, y, width, height = rect = selected()
    shift = (width - 1) // 2 - (height - 1) // 2
    left, top = x + shift, y - shift
    way = (left - y, top + width - 1 + x, 0, 1, -1, 0) if direction else (left + height - 1 + y, top - x, 0, -1, 1, 0)
    _replace(rect, [left, top, height, width], transform(getcells(rect), *way))


def advance(where: int, numgens: int) -> None:
    """Advances the selection with 0, or all else with 1. Nothing crosses its edge, and the generation stays."""
    rect = selected()
    for _ in range(int(numgens)):
        script().change({"advance_outside" if where else "advance_inside": rect})


def getclipstr() -> str:
    """Gives the clipboard's text."""
    return str(script().host.ask("clipboard"))


def setclipstr(string: str) -> None:
    """Puts text on the clipboard."""
    script().host.tell("clipboard", string)


def getclip() -> list[int]:
    """Gives the width and the height of the clipboard's pattern, and then its cells."""
    return list(script().world.read({"parse": getclipstr()}))


def copy() -> None:
    """Puts the selection on the clipboard."""
    setclipstr(to_rle(getcells(selected()), selected()))


def cut() -> None:
    """Moves the selection to the clipboard."""
    copy()
    clear(0)


def paste(x: int, y: int, mode: str) -> None:
    """Pastes the clipboard with its corner at a cell, by "and", "copy", "or" or "xor"."""
    world, (width, height, *listed), mode = script().world, getclip(), mode.lower()
    rect = world.clipped(checked_rect([x, y, width, height]))
    cells = {
        (column, row, min(state, world.states - 1))
        for column, row, state in cells_of(transform(listed, x, y))
        if column in world.columns and row in world.rows
    }
    if mode == "and":
        cells, mode = cells & set(cells_of(getcells(rect))), "copy"
    cleared = [rect] if mode == "copy" and rect else []
    script().change({"put": {"cells": list_of(cells, has_states=True), "mode": mode, "cleared": cleared}})
