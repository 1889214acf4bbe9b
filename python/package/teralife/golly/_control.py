"""Running a world, and its rule."""

from __future__ import annotations

from ._script import script
from ._world import ALGORITHMS, World

__all__ = [
    "empty", "getalgo", "getbase", "getgen", "getheight", "getpop", "getrule", "getstep", "getwidth", "numalgos",
    "numstates", "reset", "run", "setalgo", "setbase", "setgen", "setrule", "setstep", "step",
]  # fmt: skip

LARGEST_BASE = 2_000_000_000


def number_in(text: str) -> int:
    """Reads "-1,000" and the like."""
    digits = "".join(sign for sign in text if sign.isdigit())
    if not digits or any(sign.isalpha() for sign in text):
        raise RuntimeError(f"{text!r} is not a whole number")
    return -int(digits) if text.lstrip().startswith("-") else int(digits)


def spelled(number: int, sepchar: str) -> str:
    return str(number) if sepchar == "\0" else f"{number:,}".replace(",", sepchar)


def _flushed() -> World:
    world = script().world
    world.flush()
    return world


def run(numgens: int) -> None:
    """Advances by so many generations. As in Golly, an empty world stays at its generation."""
    running = script()
    world = running.world
    if numgens > 0:
        if world.start is None or world.start[0] >= world.generation:
            world.start = world.generation, world.selection, world.base, world.exponent
        running.change({"run": int(numgens)})


def step() -> None:
    """Advances by the base to the power of the step."""
    run(script().world.stride())


def setstep(exp: int) -> None:
    """Sets the exponent of the step."""
    script().world.exponent = int(exp)


def getstep() -> int:
    """Gives the exponent of the step."""
    return script().world.exponent


def setbase(base: int) -> None:
    """Sets the base of the step."""
    script().world.base = min(max(int(base), 2), LARGEST_BASE)


def getbase() -> int:
    """Gives the base of the step."""
    return script().world.base


def reset() -> None:
    """Goes back to the world as it was before it first ran, with its selection and its step."""
    world = script().world
    before = world.generation
    script().change("reset")
    world.describe()
    if world.start and world.start[0] == world.generation < before:
        _, world.selection, world.base, world.exponent = world.start


def setgen(gen: str) -> None:
    """Gives the world another generation's number. With a sign, that counts from the present one."""
    world = script().world
    before = world.generation
    generation = number_in(gen) + (before if gen.lstrip()[:1] in ("+", "-") else 0)
    if generation >= 2**64:
        raise RuntimeError(f"generations end at 2^64 − 1, before {generation}")
    script().change({"set_generation": max(generation, 0)})
    if world.start and world.start[0] >= min(before, world.generation):
        world.start = None


def getgen(sepchar: str = "\0") -> str:
    """Gives the generation, as text."""
    return spelled(script().world.generation, sepchar)


def getpop(sepchar: str = "\0") -> str:
    """Gives the number of cells that are not in state 0, as text."""
    return spelled(_flushed().population, sepchar)


def empty() -> bool:
    """Says whether all cells are in state 0."""
    return _flushed().population == 0


def numstates() -> int:
    """Gives the number of the rule's states."""
    return script().world.states


def setrule(string: str) -> None:
    """Sets the rule, and the grid that it ends in. Without one the world is open."""
    script().change({"set_rule": string or "B3/S23"})
    script().take_new_rule()


def getrule() -> str:
    """Gives the rule, with any grid."""
    return script().world.rule


def getwidth() -> int:
    """Gives the grid's width, or 0 if that is endless."""
    return script().world.width


def getheight() -> int:
    """Gives the grid's height, or 0 if that is endless."""
    return script().world.height


def numalgos() -> int:
    """Gives the number of Golly's algorithms."""
    return len(ALGORITHMS)


def setalgo(string: str) -> None:
    """Takes note of an algorithm, and restores its step. Teralife goes on choosing the engine itself."""
    name = "RuleLoader" if string in ("RuleTable", "RuleTree") else string
    if name not in ALGORITHMS:
        raise RuntimeError(f"there is no algorithm {string!r}; there are {', '.join(ALGORITHMS)}")
    world = script().world
    if name in ("QuickLife", "HashLife") and world.states > 2:
        setrule("B3/S23" + "".join(world.rule.partition(":")[1:]))
        world.restore_step()
    if name != world.algorithm:
        world.algorithm = name
        world.restore_step()


def getalgo(index: int | None = None) -> str:
    """Gives the algorithm at an index, or else the one that Golly would use."""
    return script().world.algorithm if index is None else ALGORITHMS[index]
