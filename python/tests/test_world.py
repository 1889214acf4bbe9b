import base64
import copy
import doctest
import io
import multiprocessing
import os
import pickle
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import matplotlib.image
import numpy as np
import pytest

import teralife
from teralife import World

PACKAGE = Path(__file__).parents[1]
FOR_EVER = 2**62


def test_the_examples_in_the_help_and_the_manual_hold(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for failed, tried in [
        doctest.testmod(teralife),
        doctest.testfile(str(PACKAGE.parent / "docs/library.md"), module_relative=False),
    ]:
        assert (failed, tried > 0) == (0, True)


def test_a_seed_gives_the_soup_of_the_program():
    assert World.soup(300, seed=1).digest() == "4d8e56a057ed3bcf"
    assert World.soup((np.int64(300), 300), 0.5, np.int64(1), scheme="hybrid").digest() == "c875d4895ab70f94"
    fresh = World.soup(64)
    assert World.soup(64, seed=fresh.seed).digest() == fresh.digest()


def test_cells_are_set_and_pasted():
    world = World.empty()
    world.paste(World.parse("3o!"), 10, -5)
    world[13, -5] = np.True_
    del world[10, -5]
    assert world.bounds == (11, -5, 3, 1)
    assert world.identify().name == "Blinker"


def test_identify_and_census_leave_the_world_as_it_is():
    world = World.open("glider")
    assert world.identify()[:6] == ("spaceship", 4, 1, 1, "c/4 diagonal", "xq4_153")
    census = world.census()
    assert (census, census.names, census.unsettled) == ({"xq4_153": 1}, {"xq4_153": "Glider"}, 0)
    assert world.generation == 0


def test_a_vast_world_has_its_whole_population():
    world = World.open("breeder")
    world.step(1e12)
    assert world.population > 2**64
    with pytest.raises((MemoryError, ValueError)):
        world.to_numpy()


@pytest.mark.parametrize("name", ["a.tlife", "a.rle", "a.mc.gz", "30%density.png"])
def test_a_saved_world_opens_again(tmp_path, name):
    world = World.soup((70, 50), seed=1, rule="HighLife")
    world.step(5)
    world.save(tmp_path / name)
    again = World.open(tmp_path / name)
    assert (again.digest(), again.generation, again.rule) == (world.digest(), 5, "B36/S23")


def test_a_notebook_gets_a_sharp_picture():
    world = World.open("pulsar")
    picture = matplotlib.image.imread(io.BytesIO(world._repr_png_()))
    assert np.array_equal(picture[:, :, 0] == 0, world.to_numpy().repeat(16, axis=0).repeat(16, axis=1))
    assert np.array_equal(world.picture(208, 208), picture * 255)
    for other in [World.empty(), World.soup((3000, 3), seed=1)]:
        assert other._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("work", "kind", "message"),
    [
        (lambda: World.open("acron"), ValueError, 'there is no file or pattern called "acron"'),
        (lambda: World.parse("x = 3, y = 1\n3 o!"), ValueError, "line 2: a blank follows a count"),
        (lambda: World.parse(""), ValueError, "no live cell"),
        (lambda: World.soup(64, rule="B9/S23"), ValueError, 'rule "B9/S23"'),
        (lambda: World.soup(64, density=2), ValueError, "a density must be from 0 to 1"),
        (lambda: World.soup(64, topology="donut"), ValueError, "topology is wrap, closed"),
        (lambda: World.soup(64, colour="red"), TypeError, 'there is no option "colour"'),
        (lambda: World.soup(-1), ValueError, "a size"),
        (lambda: World.soup(64, engine="hashlife"), ValueError, "HashLife cannot run this world"),
        (lambda: World.soup(10_000, max_memory=1e6), MemoryError, "is allowed"),
        (lambda: World.soup(64).step(-1), ValueError, "generations must be a whole number"),
        (lambda: World.soup(64).to_numpy((0, 0, -1, 1)), ValueError, "a region is (x, y, width, height)"),
        (lambda: World.soup(64).save("a.doc"), ValueError, "the name must end in"),
        (lambda: World.soup(64).save("no/such/folder/a.rle"), FileNotFoundError, "no/such/folder/a.rle"),
        (lambda: World.soup(64, rule="WireWorld").census(), ValueError, "analysis is not supported"),
    ],
)
def test_an_error_is_an_exception_with_its_message(work, kind, message):
    with pytest.raises(kind, match=re.escape(message)):
        work()


@pytest.mark.parametrize("engine", ["auto", "cpu", "gpu", "hashlife"])
def test_another_thread_runs_during_a_step_and_ctrl_c_ends_it(engine):
    def make(engine):
        return World.soup(
            2048, seed=1, topology="open" if engine == "hashlife" else "wrap", engine=engine, rule="B34/S34"
        )

    # A job that a shell put in the background ignores Ctrl+C, and would step for ever.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    world = make(engine)
    # If the step held the GIL, this thread would never get to send the signal.
    threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        world.step(FOR_EVER)
    world.step(1)
    unbroken = make(engine)
    unbroken.step(world.generation)
    assert world.digest() == unbroken.digest()


def test_threads_take_turns_at_one_world():
    world = World.soup(256, seed=1)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(world.step, [50] * 40))
    assert world.generation == 2000


@pytest.mark.parametrize("options", [{"scheme": "hybrid"}, {"rule": "345/2/4"}, {"topology": "klein"}])
def test_a_copy_goes_the_same_way_on_its_own(options):
    world = World.soup(150, seed=1, **options)
    world.step(3)
    twin = copy.deepcopy(world)
    world.step(20)
    assert (twin.generation, twin.seed) == (3, 1)
    twin.step(20)
    assert twin.digest() == world.digest()


@pytest.mark.parametrize(
    "options",
    [
        {"scheme": "hybrid", "engine": "gpu"},
        {"rule": "345/2/4", "threads": 1},
        {"rule": "B0/S8", "topology": "closed"},
        {"rule": "LifeHistory", "topology": "klein"},
        {"rule": "WireWorld", "topology": "open", "engine": "hashlife"},
        {"density": 0},
    ],
)
@pytest.mark.parametrize("generations", [0, 3])
def test_a_pickled_world_goes_the_same_way(options, generations):
    world = World.soup(150, seed=1, **options)
    world.step(generations)
    twin = pickle.loads(pickle.dumps(world))
    assert (twin.generation, twin.seed, twin.rule, twin.grid) == (generations, 1, world.rule, world.grid)
    assert twin.topology == options.get("topology", "wrap")
    world.step(20)
    twin.step(20)
    assert (twin.digest(), twin.to_rle()) == (world.digest(), world.to_rle())


def test_a_stored_pickle_opens():
    stored = base64.b64decode(
        "gASVmgEAAAAAAACMEHRlcmFsaWZlLl9uYXRpdmWUjAlfdW5waWNrbGWUk5RCQAEAAIlUTElGRQ0KAwAAAB+LCAAAAAAABP8CrFqpqDQn"
        "VclKyclYP9jIWElHqTy/KCdFyapaKT01L7UosSQzP0/JylRHqTg5IzUXpDIpJzE5W0lHqSg9Sckq2sjUVMdAxyBWR6k4NTVFySqvNCen"
        "VkcpOT8nv7QIJJCWmFOcqqOUlJOfnF2sZGWoo5SXCDbHPSczJbVISUcpsbQkI78IohWkMzc3Na+kWMkqWslRobggMTm1OCOzQCE/TaEg"
        "tSgzP0XBRKEkI7FEITe/LLVYISUzMT0/LzEnp1IhsUQhWd9ETyEkI1WhODcxJye1uEQhMS9FITk/Nzc/L7W4RE8pthYApnklN/IAAAAf"
        "iwgAAAAAAAD/YiARcKGp50Hjs6DxR7mjITAaAqMhMBoCoyEwGgKDPwQAAAAA//8DADEL0BMQCAAAlH2UKIwGZW5naW5llIwEYXV0b5SM"
        "B3RocmVhZHOUSwGMCm1heF9tZW1vcnmUTnWGlFKULg=="
    )
    world = pickle.loads(stored)
    assert (world.generation, world.digest()) == (5, "09cfbf2077ce4eb6")


def test_a_pickle_keeps_a_vast_world_and_its_memory_limit():
    world = World.open("gosper-glider-gun", engine="hashlife", max_memory=2e7)
    world.step(1e8)
    twin = pickle.loads(pickle.dumps(world))
    assert (twin.population, twin.bounds) == (world.population, world.bounds)
    with pytest.raises(MemoryError):
        twin.to_rle()


def test_a_world_may_start_empty(tmp_path):
    World.empty(size=9).save(tmp_path / "empty.tlife")
    for world in [World.soup(9, density=0), World.parse("x = 3, y = 3\n3b!"), World.open(tmp_path / "empty.tlife")]:
        assert world.population == 0
        world[0, 0] = 1
        assert world.population == 1


def test_a_signal_ends_a_digest():
    world = World.open("gosper-glider-gun", engine="hashlife", threads=1)
    world.step(2e9)
    # The handler finds the world busy only if it runs before the digest is finished.
    signal.signal(signal.SIGALRM, lambda *_: world.generation)
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    with pytest.raises(RuntimeError, match="busy"):
        world.digest()


def test_a_text_stays_within_the_memory_limit():
    world = World.open("gosper-glider-gun", engine="hashlife", max_memory=2e7)
    world.step(1e8)
    with pytest.raises(MemoryError):
        world.to_rle()


def ash(seed):
    world = World.soup(512, seed=seed)
    world.step(100)
    return world.population


def test_forked_processes_make_worlds_of_their_own():
    expected = [ash(seed) for seed in range(4)]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(ash, range(4)).get(timeout=300) == expected


def stepped(world):
    world.step(100)
    return world


def test_worlds_go_to_other_processes_and_back():
    worlds = [World.soup(512, seed=seed) for seed in range(4)]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        results = pool.map_async(stepped, worlds).get(timeout=300)
    assert [world.population for world in results] == [ash(seed) for seed in range(4)]


def test_the_example_plots_the_known_density_of_ash(tmp_path):
    command = [sys.executable, PACKAGE / "examples/ash_density.py", "1", tmp_path / "ash.png"]
    rows = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    ash = np.loadtxt(rows[1:], delimiter=",")
    assert ash[(ash[:, 0] > 0.2) & (ash[:, 0] < 0.55), 1].mean() == pytest.approx(0.0287, abs=0.001)
    assert matplotlib.image.imread(tmp_path / "ash.png").std() > 0


def test_save_warns_of_what_a_format_leaves_out(tmp_path):
    world = World.open("glider", rule="B36/S23")
    world.step(3)
    with pytest.warns(UserWarning, match="cannot hold the rule B36/S23 or the generation"):
        world.save(tmp_path / "a.cells")


def test_a_search_names_soups_that_a_world_can_open(tmp_path):
    teralife.search(100, root="k_teralife", haul=tmp_path / "haul", threads=1)
    haul = teralife.search(300, haul=tmp_path / "haul")
    assert haul == teralife.search(300, root="k_teralife", rule="Life", symmetry="C1")
    (pulsar,) = [find for find in haul.finds if find.name == "Pulsar"]
    assert (pulsar.number, pulsar.seeds) == (1, ["k_teralife217"])
    world = World.open(haul.pattern(pulsar.seeds[0]))
    world.step(10_000)
    assert pulsar.apgcode in world.census()
    with pytest.raises(ValueError, match="no B0"):
        teralife.search(1, rule="B0/S")


def test_show_hands_the_world_to_the_program(tmp_path, monkeypatch):
    os.mkfifo(tmp_path / "shown.tlife")
    program = tmp_path / "teralife"
    monkeypatch.setenv("TERALIFE_PROGRAM", str(program))
    monkeypatch.setenv("DISPLAY", ":0")
    world = World.soup(64, seed=1, scheme="hybrid")
    with pytest.raises(FileNotFoundError, match="cargo install"):
        world.show()
    program.write_text(
        f'#!/bin/sh\ntest "$1" = - && cat > {tmp_path}/copy && cat {tmp_path}/copy > {tmp_path}/shown.tlife'
    )
    program.chmod(0o755)
    world.show()
    assert World.open(tmp_path / "shown.tlife").digest() == world.digest()
