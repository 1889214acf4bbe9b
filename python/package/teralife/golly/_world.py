"""A world as a script knows it.

A call to its session takes some microseconds, and scripts touch cells by the million. So `setcell` collects cells until
the next call, and `getcell` reads a block of them at once.
"""

from __future__ import annotations

from typing import Any

from ._host import Host

# `calls/cells.rs` has the same.
BLOCK_SHIFT = 5
BLOCK_MASK = (1 << BLOCK_SHIFT) - 1
MOST_BLOCKS = 1 << 14
MOST_WRITTEN = 1 << 16
FARTHEST = 1 << 60

ALGORITHMS = ("QuickLife", "HashLife", "Generations", "Larger than Life", "JvN", "Super", "RuleLoader")


class World:
    def __init__(self, host: Host, number: int, selection: list[int], stride: int) -> None:
        self.host, self.number, self.selection = host, number, selection
        self.written: dict[tuple[int, int], int] = {}
        self.blocks: dict[tuple[int, int], bytes] = {}
        self.generation = self.population = 0
        self.algorithm = ""
        self.colours: dict[int, list[int]] = {}
        # The generation that it first ran from, with the selection, the base and the exponent of then.
        self.start: tuple[int, list[int], int, int] | None = None
        self.describe()
        self.restore_step()
        if stride > 1:
            self.base, self.exponent = (2, stride.bit_length() - 1) if stride & (stride - 1) == 0 else (stride, 1)

    def describe(self) -> None:
        """Call when the rule may have changed."""
        facts = self.read("describe")
        self.rule: str = facts["rule"]
        self.states: int = facts["states"]
        self.width: int = facts["sides"][0] or 0
        self.height: int = facts["sides"][1] or 0
        self.columns, self.rows = (
            range(-(side // 2), side - side // 2) if side else range(-FARTHEST, FARTHEST) for side in facts["sides"]
        )
        if (facts["algorithm"], self.algorithm) != ("QuickLife", "HashLife"):
            self.algorithm = facts["algorithm"]

    def restore_step(self) -> None:
        self.base = 10 if self.algorithm in ("QuickLife", "Larger than Life") else 8
        self.exponent = 0

    def stride(self) -> int:
        return int(self.base ** max(self.exponent, 0))

    def read(self, call: object) -> Any:
        if self.written:
            self.flush()
        return self._call(call)

    def _call(self, call: object) -> Any:
        try:
            self.generation, self.population, result = self.host.call(self.number, call)
        except (RuntimeError, KeyboardInterrupt):
            # A run that has failed may have come part of the way.
            self.generation, self.population, _ = self.host.call(self.number, "describe")
            raise
        return result

    def change(self, call: object) -> None:
        self.blocks.clear()
        self.read(call)

    def flush(self) -> None:
        if self.written:
            cells = [number for (x, y), state in self.written.items() for number in (x, y, state)]
            self.blocks.clear()
            try:
                self._call({"put": {"cells": padded(cells), "mode": "copy"}})
            except RuntimeError:
                self.written.clear()
                raise
            # After an interrupt they stay, to be written again.
            self.written.clear()

    def get(self, x: int, y: int) -> int:
        x, y = int(x), int(y)
        state = self.written.get((x, y))
        if state is not None:
            return state
        place = x >> BLOCK_SHIFT, y >> BLOCK_SHIFT
        if x not in self.columns or y not in self.rows:
            raise self.outside(x, y)
        block = self.blocks.get(place)
        if block is None:
            if len(self.blocks) >= MOST_BLOCKS:
                self.blocks.clear()
            # The cells that wait to be written come first anyway, so they can go on waiting.
            block = self.blocks[place] = bytes.fromhex(self.host.call(self.number, {"block": place})[2])
        return block[(y & BLOCK_MASK) << BLOCK_SHIFT | x & BLOCK_MASK] if block else 0

    def set(self, x: int, y: int, state: int) -> None:
        x, y, state = int(x), int(y), int(state)
        if x not in self.columns or y not in self.rows:
            raise self.outside(x, y)
        if not 0 <= state < self.states:
            raise RuntimeError(f"there is no state {state}; the last of {self.rule} is {self.states - 1}")
        self.written[x, y] = state
        if len(self.written) >= MOST_WRITTEN:
            self.flush()

    def clipped(self, rect: list[int]) -> list[int]:
        """The part of a rectangle that lies on the grid, or []."""
        left, top = max(rect[0], self.columns.start), max(rect[1], self.rows.start)
        width, height = min(rect[0] + rect[2], self.columns.stop) - left, min(rect[1] + rect[3], self.rows.stop) - top
        return [left, top, width, height] if width > 0 and height > 0 else []

    def outside(self, x: int, y: int) -> RuntimeError:
        return RuntimeError(f"the cell {x}, {y} is outside the grid of {self.rule}")


def padded(triples: list[int]) -> list[int]:
    """A list of cells with states is known by its odd length."""
    return triples + [0] if triples and len(triples) % 2 == 0 else triples
