"""The plain values that a world or a search gives."""

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ._native import World


class Rect(NamedTuple):
    """A rectangle of cells, from its top left one. x grows rightwards and y downwards."""

    x: int
    y: int
    width: int
    height: int


class Identity(NamedTuple):
    """What a pattern is. The fields are the keys of `teralife identify --json`."""

    kind: str
    """still life, oscillator, spaceship, dies, settles, grows or unknown."""
    period: int | None
    dx: int | None
    dy: int | None
    speed: str | None
    apgcode: str | None
    name: str | None
    generation: int | None
    """From which that behaviour holds."""
    heat: float | None
    mod: int | None
    volatility: float | None
    min_rule: str | None
    max_rule: str | None


class Census(dict[str, int]):
    """How many objects a world has of each apgcode, the commonest first."""

    names: dict[str, str]
    """By apgcode, for the objects that are in the library."""
    unsettled: int
    """How many islands of cells are still active, and so not counted."""


class Reaction(NamedTuple):
    """Some of a world's cells, which make an object when they are run alone."""

    world: "World"
    """An open world of those cells alone, in their places."""
    generation: int
    """At which the traced world has them."""
    formed: int
    """The generation from which it has the object."""


class Find(NamedTuple):
    """One kind of object that a search has found."""

    apgcode: str
    name: str | None
    number: int
    """How many there have been."""
    seeds: list[str]
    """Of the first soups that have it, ten at most."""


class Haul(NamedTuple):
    """What a search has found in its soups."""

    root: str
    rule: str
    symmetry: str
    soups: int
    finds: list[Find]
    """The commonest first."""

    def pattern(self, seed: str) -> str:
        """The name under which `World.open` finds a seed's soup."""
        return f"soup:{self.symmetry}:{seed}"
