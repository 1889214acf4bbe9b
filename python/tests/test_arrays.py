import numpy as np
import pytest

from teralife import World


def random_cells(height, width, seed=1):
    return np.random.default_rng(seed).random((height, width)) < 0.4


def neighbours(values, topology):
    height, width = values.shape[:2]
    margins = [(1, 1), (1, 1)] + [(0, 0)] * (values.ndim - 2)
    padded = np.pad(values.astype(int), margins, "wrap" if topology == "wrap" else "constant")
    return sum(padded[y : y + height, x : x + width] for y in range(3) for x in range(3)) - values


def step(cells, topology, birth=(3,), survival=(2, 3)):
    counts = neighbours(cells, topology)
    return np.where(cells, np.isin(counts, survival), np.isin(counts, birth))


@pytest.mark.parametrize("engine", ["auto", "cpu", "gpu", "reference"])
@pytest.mark.parametrize("topology", ["wrap", "closed"])
@pytest.mark.parametrize("shape", [(3, 3), (37, 301), (256, 256), (259, 130)])
def test_a_step_equals_one_in_numpy(engine, topology, shape):
    cells = random_cells(*shape)
    world = World.from_numpy(cells, topology, "B36/S23", engine=engine)
    for _ in range(21):
        cells = step(cells, topology, birth=(3, 6))
    world.step(21)
    assert world.to_numpy().dtype == np.uint8
    assert np.array_equal(world.to_numpy(), cells)
    assert (world.generation, world.population) == (21, cells.sum())


@pytest.mark.parametrize("engine", ["cpu", "hashlife"])
def test_an_open_world_gives_its_bounds_or_a_region(engine):
    cells = random_cells(20, 30)
    world = World.from_numpy(cells, "open", engine=engine)
    cells = np.pad(cells, 10)
    for _ in range(9):
        cells = step(cells, "closed")
    world.step(9)
    assert np.array_equal(world.to_numpy((-10, -10, 50, 40)), cells)
    x, y, width, height = world.bounds
    assert np.array_equal(world.to_numpy(), cells[y + 10 :, x + 10 :][:height, :width])
    assert world.grid is None
    assert World.empty().to_numpy().shape == (0, 0)


def test_row_0_is_the_top_of_a_centred_grid():
    world = World.from_numpy([[0, 0, 0, 0, 1], [0, 0, 0, 0, 0], [1, 1, 0, 0, 0]])
    assert world.grid == (-2, -1, 5, 3)
    assert (world[2, -1], world[-2, -1]) == (1, 0)
    assert world.to_rle().endswith("B3/S23:T5,3\n4bo2$2o!\n")


def test_a_born_cell_has_the_mean_colour_of_its_parents():
    cells = random_cells(70, 150)
    colours = np.random.default_rng(2).integers(0, 256, (70, 150, 3)) * cells[:, :, None]
    world = World.from_numpy(cells, colours=colours)
    assert np.array_equal(world.colours(), colours)
    world.step()
    expected = np.where(cells[:, :, None], colours, np.rint(neighbours(colours, "wrap") / 3))
    assert np.array_equal(world.colours(), expected * step(cells, "wrap")[:, :, None])


def test_values_are_states_under_a_rule_that_has_more():
    states = np.random.default_rng(3).integers(0, 3, (40, 140))
    world = World.from_numpy(states, rule="Brian's Brain")
    world.step()
    is_born = (states == 0) & (neighbours(states == 1, "wrap") == 2)
    assert np.array_equal(world.to_numpy(), is_born + 2 * (states == 1))


def test_an_open_world_gives_its_marks_too():
    assert World.parse("x = 9, y = 1, rule = LifeHistory\nF2.3A2.D!").to_numpy().tolist() == [
        [6, 0, 0, 1, 1, 1, 0, 0, 4]
    ]


def test_any_layout_and_type_of_whole_numbers_gives_the_same_world():
    cells = random_cells(140, 150)
    forms = [cells.astype(dtype) for dtype in ["u1", "i1", ">i4", "i8", "f4", "f8"]]
    forms += [cells.tolist(), np.asfortranarray(cells), cells.repeat(2, axis=1)[:, ::2], cells * np.uint8(255)]
    forms += [np.frombuffer(cells.tobytes(), np.uint8).reshape(cells.shape)]
    assert {World.from_numpy(form).digest() for form in forms} == {World.from_numpy(cells).digest()}
    assert World.from_numpy(np.zeros((5, 5))).population == 0


@pytest.mark.parametrize(
    ("cells", "options", "kind", "message"),
    [
        (np.ones(9), {}, ValueError, r"shape \(height, width\), not \(9,\)"),
        (np.ones((4, 4, 3)), {}, ValueError, r"not \(4, 4, 3\)"),
        (np.ones((2, 9)), {}, ValueError, "a 9×2 grid is too small"),
        (np.ones((0, 0)), {}, ValueError, "too small"),
        (np.full((4, 4), "x"), {}, TypeError, "dtype of booleans or whole numbers, not <U1"),
        (np.ones((4, 4), complex), {}, TypeError, "complex128"),
        (np.full((4, 4), 0.5), {}, ValueError, r"float64 has 0.5 at \(0, 0\)"),
        (np.full((4, 4), np.nan), {}, ValueError, "nan"),
        (np.full((4, 4), 256), {}, ValueError, "256"),
        (-np.eye(4, dtype="i1"), {}, ValueError, "-1"),
        (np.eye(4)[::-1] * 4, {"rule": "WireWorld"}, ValueError, "row 0, column 3"),
        (np.eye(4), {"colours": np.ones((4, 5, 3), int)}, ValueError, r"shape \(4, 4, 3\)"),
        (np.eye(4), {"colours": np.ones((4, 4, 3))}, TypeError, "such as uint8, not float64"),
        (np.eye(4), {"colours": np.ones((4, 4, 3), int), "rule": "WireWorld"}, ValueError, "no colours"),
        (np.eye(4) * 2, {"rule": "LifeHistory", "scheme": "hybrid"}, ValueError, "marks of LifeHistory"),
        (np.eye(9), {"size": 4}, ValueError, "do not all lie on the grid"),
    ],
)
def test_a_wrong_array_is_refused_with_the_cause(cells, options, kind, message):
    with pytest.raises(kind, match=message):
        World.from_numpy(cells, **options)


@pytest.mark.parametrize("engine", ["cpu", "gpu", "hashlife"])
@pytest.mark.parametrize("seed", range(4))
def test_a_difference_is_the_count_of_numpy(engine, seed):
    # The margin is wider than the cells can spread, so that an open world equals a closed one.
    first = np.pad(random_cells(70, 150, seed), 40)
    second = first.copy()
    second[60 + seed, 100] ^= True
    worlds = [World.from_numpy(cells, "open", engine=engine) for cells in (first, second)]
    for _ in range(4):
        assert worlds[0].difference(worlds[1]) == np.count_nonzero(first != second)
        for world in worlds:
            world.step(10)
        for _ in range(10):
            first, second = step(first, "closed"), step(second, "closed")
    assert worlds[0].difference(worlds[0]) == 0


def test_a_traced_reaction_makes_its_object():
    acorn = World.open("acorn")
    reaction = acorn.trace("xs6_356", back=20)
    assert (acorn.generation, reaction.formed - reaction.generation) == (0, 20)
    reaction.world.step(10_000)
    assert "xs6_356" in reaction.world.census()
