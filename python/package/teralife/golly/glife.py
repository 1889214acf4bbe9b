"""The part of Golly's `glife` that most scripts use. Its other modules come from an installed Golly."""

from __future__ import annotations

# Scripts get `sys`, `time` and `golly` by `from glife import *`.
import sys
import time  # noqa: F401
from collections.abc import Sequence

from . import _control, _editing, _files, _lists, _view

golly = sys.modules[__name__.rpartition(".")[0]]

_Matrix = Sequence[int]

inside, outside = 0, 1
left_right, top_bottom, up_down = 0, 1, 1
clockwise, anticlockwise = 0, 1
draw, pick, select, move, zoomin, zoomout = _view.CURSORS

identity, flip, flip_x, flip_y = (1, 0, 0, 1), (-1, 0, 0, -1), (-1, 0, 0, 1), (1, 0, 0, -1)
swap_xy, swap_xy_flip, rcw, rccw = (0, 1, 1, 0), (0, -1, -1, 0), (0, -1, 1, 0), (0, 1, -1, 0)


class rect(list[int]):
    """[x, y, width, height] with names for its sides, or [], which is `empty`."""

    def __init__(self, R: Sequence[int] = ()) -> None:
        super().__init__(R)
        self.empty = not self
        if len(self) not in (0, 4):
            raise TypeError(f"a rectangle is [] or [x, y, width, height], not {self}")
        if self:
            self.x, self.y, self.wd, self.ht = self.left, self.top, self.width, self.height = self
            self.right, self.bottom = self.x + self.wd - 1, self.y + self.ht - 1
            if min(self.wd, self.ht) < 1:
                raise ValueError(f"a rectangle has sides of at least 1, unlike {self}")

    def visible(self) -> bool:
        return _view.visrect([self.x, self.y, self.wd, self.ht])


class pattern(list[int]):
    """A list of cells. `a + b` joins two, `a(x, y, A)` moves and turns one, and `a[n]` is its generation n."""

    def __init__(self, P: str | Sequence[int] = (), x0: int = 0, y0: int = 0, A: _Matrix = identity) -> None:
        super().__init__(_lists.parse(P, x0, y0, *A) if isinstance(P, str) else P)
        self._later: dict[int, pattern] = {}

    def __add__(self, other: Sequence[int]) -> pattern:  # type: ignore[override]
        return pattern(_lists.join(self, other))

    def __call__(self, x: int, y: int, A: _Matrix = identity) -> pattern:
        return pattern(_lists.transform(self, x, y, *A))

    def translate(self, x: int, y: int) -> pattern:
        return self(x, y)

    def apply(self, A: _Matrix) -> pattern:
        return self(0, 0, A)

    def evolve(self, N: int) -> pattern:
        if N < 0:
            raise ValueError("a pattern cannot evolve backwards")
        known = max((generation for generation in self._later if generation <= N), default=0)
        if known < N:
            self._later[N] = pattern(_lists.evolve(self._later.get(known, self), N - known))
        return self._later.get(N, self)

    __getitem__ = evolve  # type: ignore[assignment]

    def put(self, x: int = 0, y: int = 0, A: _Matrix = identity) -> None:
        axx, axy, ayx, ayy = A
        _editing.putcells(self, x, y, axx, axy, ayx, ayy)

    def display(self, title: str = "untitled", x: int = 0, y: int = 0, A: _Matrix = identity) -> None:
        _files.new(title)
        self.put(x, y, A)
        _view.fit()
        _view.setcursor(zoomin)

    def save(self, fn: str, desc: str | None = None) -> None:
        _files.store(self, fn, desc)


def rule(s: str = "B3/S23") -> None:
    _control.setrule(s)


def description(s: str) -> None:
    """Prints a text as the comments of a Life 1.05 file."""
    print("#D " + s.replace("\n", "\n#D "))


def compose(S: tuple[int, int, _Matrix], T: tuple[int, int, _Matrix]) -> tuple[int, int, _Matrix]:
    """Gives the (x, y, A) that does S and then T."""
    axx, axy, ayx, ayy = S[2]
    x, y = _lists.transform(S[:2], T[0], T[1], *T[2])
    xx, yx, xy, yy = _lists.transform([axx, ayx, axy, ayy], 0, 0, *T[2])
    return x, y, (xx, xy, yx, yy)


def load(fn: str) -> pattern:
    return pattern(_files.load(fn))


def getminbox(patt: Sequence[int]) -> rect:
    return rect(_lists.bounds_of(patt))


def validint(s: str) -> bool:
    digits = s.replace(",", "")
    return digits[digits.startswith(("+", "-")) :].isdigit()


def getposint() -> tuple[int, int]:
    x, y = _view.getpos()
    return int(x), int(y)


def setposint(x: int, y: int) -> None:
    _view.setpos(str(x), str(y))
