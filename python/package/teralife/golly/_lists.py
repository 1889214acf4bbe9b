"""Lists of cells and rectangles. A list of even length has x and y for each cell, and one of odd length also a state."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from ._script import script
from ._world import padded

__all__ = ["evolve", "join", "parse", "transform"]

Cell = tuple[int, int, int]

RLE_RUN = re.compile(r"(\d*)([p-y][A-X]|\D)")
LONGEST_LINE = 70


def whole(numbers: Iterable[float]) -> list[int]:
    """Many scripts divide with `/`, and count on Golly to drop the fraction."""
    return list(map(int, numbers))


def cells_of(cell_list: Sequence[int]) -> Iterator[Cell]:
    # A pattern of glife takes an index for a generation, so it is only iterated.
    numbers = iter(cell_list)
    if len(cell_list) % 2:
        return zip(numbers, numbers, numbers)
    return ((x, y, 1) for x, y in zip(numbers, numbers))


def list_of(cells: Iterable[Cell], has_states: bool) -> list[int]:
    if has_states:
        return padded([number for cell in cells for number in cell])
    return [number for x, y, _ in cells for number in (x, y)]


def checked_rect(rect_list: Sequence[int]) -> list[int]:
    rect = whole(rect_list)
    if len(rect) != 4 or rect[2] <= 0 or rect[3] <= 0:
        raise RuntimeError(f"a rectangle is [x, y, width, height] with sides of at least 1, not {rect}")
    return rect


def transform(
    cell_list: Sequence[int], x0: int, y0: int, axx: int = 1, axy: int = 0, ayx: int = 0, ayy: int = 1
) -> list[int]:
    """Gives the cells at x0 + x*axx + y*axy, y0 + x*ayx + y*ayy."""
    numbers = whole(cell_list)
    x0, y0, axx, axy, ayx, ayy = whole([x0, y0, axx, axy, ayx, ayy])
    width = 2 + len(numbers) % 2
    del numbers[len(numbers) - len(numbers) % width :]
    places = list(zip(numbers[0::width], numbers[1::width]))
    numbers[0::width] = [x0 + x * axx + y * axy for x, y in places]
    numbers[1::width] = [y0 + x * ayx + y * ayy for x, y in places]
    return padded(numbers) if width == 3 else numbers


def join(cell_list1: Sequence[int], cell_list2: Sequence[int]) -> list[int]:
    """Gives the cells of both, with states if either has them."""
    if len(cell_list1) % 2 or len(cell_list2) % 2:
        return list_of([*cells_of(cell_list1), *cells_of(cell_list2)], has_states=True)
    return [*cell_list1, *cell_list2]


def evolve(cell_list: Sequence[int], numgens: int) -> list[int]:
    """Gives what the cells become under the present rule."""
    return list(script().world.read({"evolve": {"cells": whole(cell_list), "generations": max(int(numgens), 0)}}))


def parse(string: str, x0: int = 0, y0: int = 0, axx: int = 1, axy: int = 0, ayx: int = 0, ayy: int = 1) -> list[int]:
    """Reads the body of an RLE, or rows of `.` and `*`. Other characters are skipped."""
    if "*" in string:
        rows = filter(None, (re.sub(r"[^.*]", "", line) for line in string.split("\n")))
        cells = [number for y, row in enumerate(rows) for x, sign in enumerate(row) if sign == "*" for number in (x, y)]
    else:
        cells = list_of(_cells_of_rle(string), has_states=bool(re.search(r"[.p-yA-X]", string)))
    return transform(cells, x0, y0, axx, axy, ayx, ayy)


def _cells_of_rle(body: str) -> Iterator[Cell]:
    x = y = 0
    for digits, letters in RLE_RUN.findall(body.partition("!")[0]):
        count = int(digits or 0) or 1
        if letters == "$":
            x, y = 0, y + count
        elif letters in "b.":
            x += count
        elif "o" <= letters[0] <= "y" or "A" <= letters <= "X":
            state = 1 if letters.islower() else ord(letters[-1]) - ord("A") + 1
            state += 24 * (ord(letters[0]) - ord("o")) if len(letters) == 2 else 0
            yield from ((column, y, state) for column in range(x, x + count))
            x += count


def bounds_of(cell_list: Sequence[int]) -> list[int]:
    cells = list(cells_of(cell_list))
    if not cells:
        return []
    xs, ys, _ = zip(*cells)
    return [min(xs), min(ys), max(xs) - min(xs) + 1, max(ys) - min(ys) + 1]


def to_rle(cell_list: Sequence[int], rect: Sequence[int]) -> str:
    """Unlike a saved world, this keeps the empty rows and columns of a rectangle. Scripts paste by its corner."""
    world = script().world
    left, top, width, height = rect or (0, 0, 0, 0)

    def letters(state: int) -> str:
        if world.states == 2:
            return "bo"[state > 0]
        high, low = divmod(state - 1, 24)
        return " pqrstuvwxy"[high].strip() + chr(ord("A") + low) if state else "."

    runs, last_y = [], top
    cells = sorted({(y, x): state for x, y, state in cells_of(cell_list) if state}.items())
    for y, row in groupby(cells, lambda cell: cell[0][0]):
        runs.append(("$", y - last_y))
        last_y, next_x = y, left
        for (_, x), state in row:
            runs += [(letters(0), x - next_x), (letters(state), 1)]
            next_x = x + 1
    lines = [f"x = {width}, y = {height}, rule = {world.rule}", ""]
    for sign, equal in groupby([run for run in runs if run[1]] + [("!", 1)], itemgetter(0)):
        count = sum(count for _, count in equal)
        word = f"{count}{sign}" if count > 1 else sign
        if len(lines[-1]) + len(word) > LONGEST_LINE:
            lines.append("")
        lines[-1] += word
    return "\n".join(lines) + "\n"
