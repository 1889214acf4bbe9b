"""A program that follows the last release's manual. It must keep working, but for the steps in CHANGELOG.md."""

import numpy as np

from teralife import World


def test_a_program_of_the_last_release_works():
    assert World.open("lwss").identify().speed == "c/2 orthogonal"
    cells = np.zeros((64, 64), dtype=bool)
    cells[10, 20:23] = True
    world = World.from_numpy(cells, topology="wrap", rule="B3/S23")
    world.step(1)
    assert np.argwhere(world.to_numpy()).tolist() == [[9, 21], [10, 21], [11, 21]]
    assert world.census() == {"xp2_7": 1}
    soup = World.soup((150, 131), density=0.5, seed=5, scheme="hybrid")
    soup.step(37)
    assert (soup.generation, soup.copy().digest()) == (37, "0ef9be69be1d0a2d")
    empty = World.empty()
    empty[3, 4] = 1
    empty.paste(World.parse("bo$2bo$3o!"), 20, 20)
    assert World.parse(empty.to_rle()).population == 6
