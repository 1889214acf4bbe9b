"""Golly's calls without a window. Where a result is Golly's own choice, the number here is what Golly 3.3 gives."""

import os
import random
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

from teralife import World
from teralife import golly as g
from teralife.golly import _script, glife
from teralife.golly._terminal import Terminal

GLIDER = [1, 0, 2, 1, 0, 2, 1, 2, 2, 2]
CALLS = """show exit setrule new update getrect getstring putcells getcells setcell getdir run fit getcell getselrect parse
note select getpop getrule clear setalgo setclipstr warn transform step getevent addlayer empty hash setstep getgen evolve
fitsel getoption numstates getname open setlayer setmag shrink store setoption numlayers maxlayers opendialog setbase getbase
getclipstr getstep setcursor doevent join setpos duplicate save getkey setcolors setgen load setname dellayer getcursor
getheight getlayer getmag getwidth visrect getpos advance autoupdate getalgo getcolor reset copy error getcolors getxy
savedialog check"""


@pytest.fixture(autouse=True)
def answers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    answers = []
    _script.start(Terminal(answers))
    return answers


def everything():
    return g.getcells(g.getrect())


def command(text, *arguments):
    with open("script.py", "w") as file:
        file.write("import golly as g\n" + text)
    return [sys.executable, "-m", "teralife.golly", "script.py", *arguments]


def run(text, *arguments, typed=""):
    return subprocess.run(command(text, *arguments), input=typed, capture_output=True, text=True, check=False)


def test_the_usual_calls_are_there_and_a_missing_one_is_named():
    assert all(callable(getattr(g, name)) for name in CALLS.split())
    with pytest.raises(AttributeError, match="golly.setview"):
        g.setview(9, 9)


@pytest.mark.parametrize("rule", ["B3/S23", "345/2/4", "LifeHistory", "B36/S23:T70,50"])
def test_cells_that_are_set_and_read_one_by_one_are_those_of_the_world(rule):
    generator = random.Random(1)
    g.setrule(rule)
    model = {}
    for _ in range(4000):
        x, y, choice = generator.randrange(-35, 35), generator.randrange(-25, 25), generator.random()
        if choice < 0.5:
            model[x, y] = generator.randrange(g.numstates())
            g.setcell(x, y, model[x, y])
        elif choice < 0.99:
            assert g.getcell(x, y) == model.get((x, y), 0)
        else:
            assert int(g.getpop()) == sum(map(bool, model.values()))
            g.save("before.rle", "rle")
            g.run(1)
            world = World.open("before.rle")
            world.step(1)
            model = {(x - 35, y - 25): state for (y, x), state in np.ndenumerate(world.to_numpy((-35, -25, 70, 50)))}
            g.select([-35, -25, 70, 50])
            g.clear(1)


@pytest.mark.parametrize(
    ("mode", "outcome"),
    [("or", "11232"), ("copy", "01232"), ("not", "32101"), ("and", "01000"), ("XOR", "10312")],
)
def test_putcells_combines_states_by_its_mode(mode, outcome):
    g.setrule("345/2/4")
    g.putcells(g.parse("3AB.C"))
    g.putcells([0, 0, 0, 1, 0, 1, 2, 0, 2, 3, 0, 3, 4, 0, 2], mode=mode)
    assert "".join(str(g.getcell(x, 0)) for x in range(6)) == outcome + "3"


def test_lists_with_states_have_an_odd_length():
    assert g.parse("2o$bo!o") == [0, 0, 1, 0, 1, 1]
    assert g.parse("\n .*\n\n*.\n", 10, 0, 0, -1, 1, 0) == [10, 1, 9, 0]
    assert g.parse("A.pB!") == [0, 0, 1, 2, 0, 26, 0]
    assert g.join([1, 2], [3, 4, 5]) == [1, 2, 1, 3, 4, 5, 0]
    assert g.transform([1, 2, 1, 3, 4, 5, 0], 1, 1) == [2, 3, 1, 4, 5, 5, 0]
    assert g.join([], [0]) == g.transform([0], 1, 1) == g.getcells([]) == []
    assert g.evolve(GLIDER, 4) == g.transform(GLIDER, 1, 1)


def test_numbers_may_be_floats_or_numpys():
    g.putcells(np.array(GLIDER), 7 / 2, np.int64(0))
    g.setcell(np.int32(9), 0.0, True)
    g.select([6 / 2, 0, 7, 3])
    assert g.getselrect() == g.getrect() == [3, 0, 7, 3]


def test_the_hash_is_gollys_wherever_the_cells_are():
    for x in (0, -(10**12)):
        g.putcells(GLIDER, x, 5)
        assert g.hash([x, 5, 3, 3]) == -1009722861


def test_a_selection_is_turned_flipped_and_advanced_in_place():
    g.putcells(g.parse("4o$o"))
    g.select([0, 0, 4, 2])
    g.rotate(0)
    assert (g.getselrect(), everything()) == ([1, -1, 2, 4], [1, -1, 2, -1, 2, 0, 2, 1, 2, 2])
    g.rotate(1)
    g.flip(0)
    assert (g.getselrect(), everything()) == ([0, 0, 4, 2], g.parse("4o$3bo"))
    g.new("")
    g.putcells(g.parse("3o7b3o"))
    g.select([0, 0, 3, 2])
    g.advance(0, 1)
    g.advance(1, 1)
    g.shrink()
    assert (g.getgen(), g.getselrect(), everything()) == ("0", [1, 0, 1, 2], [11, -1, 1, 0, 11, 0, 1, 1, 11, 1])


def test_the_clipboard_keeps_the_empty_border_of_a_selection():
    g.putcells(GLIDER)
    g.select([-2, -1, 6, 5])
    g.cut()
    assert g.empty() and g.getclipstr() == "x = 6, y = 5, rule = B3/S23\n$3bo$4bo$2b3o!\n"
    assert g.getclip() == [6, 5, *g.transform(GLIDER, 2, 1)]
    g.putcells([10, 10, 20, 20])
    g.paste(10, 10, "copy")
    assert everything() == [*g.transform(GLIDER, 12, 11), 20, 20]


def test_reset_goes_to_before_the_first_run():
    g.run(5)
    assert g.getgen() == "0"
    g.putcells(GLIDER)
    g.setgen("1,000")
    g.select([0, 0, 3, 3])
    g.setbase(2)
    g.setstep(40)
    g.step()
    assert (g.getgen(","), g.getrect()) == ("1,099,511,628,776", [2**38, 2**38, 3, 3])
    g.setrule("B36/S23")
    g.select([])
    g.reset()
    assert (g.getgen(), g.getrule(), g.getselrect(), everything()) == ("1000", "B3/S23", [0, 0, 3, 3], GLIDER)


def test_states_keep_their_numbers_under_another_rule_or_become_its_last():
    g.setrule("LifeHistory")
    g.putcells(g.parse("ABCDEF"))
    g.select(g.getrect())
    g.copy()
    g.setrule("WireWorld:T8,8")
    assert everything() == g.parse("ABCC")
    g.setalgo("HashLife")
    g.paste(1, 1, "copy")
    assert (g.getrule(), everything()) == ("B3/S23:T8,8", g.parse("4o$b3o"))


def test_a_cell_that_is_listed_twice_is_put_twice():
    g.putcells([0, 0, 0, 0, 1, 0], mode="xor")
    g.putcells([5, 5, 1, 5, 5, 0, 0], mode="copy")
    assert everything() == [1, 0]


def test_a_rule_sets_the_grid_and_a_new_world_keeps_both():
    g.setrule("b36s23:T8,6")
    g.new("Torus")
    assert (g.getrule(), g.getwidth(), g.getheight(), g.getalgo()) == ("B36/S23:T8,6", 8, 6, "QuickLife")
    g.setrule("345/2/4")
    assert (g.getwidth(), g.numstates(), g.getalgo(), g.getname()) == (0, 4, "Generations", "Torus")
    with open(g.getdir("rules") + "Fade.rule", "w") as file:
        file.write("@RULE Fade\n@TABLE\nn_states:3\nneighborhood:oneDimensional\nsymmetries:none\n1,0,0,2\n")
    g.setrule("Fade")
    g.setcell(0, 0, 1)
    g.run(1)
    assert everything() == [0, 0, 2]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: g.setcell(4, 0, 1), "outside the grid"),
        (lambda: g.getcell(0, -4), "outside the grid"),
        (lambda: g.setcell(0, 0, 2), "no state 2"),
        (lambda: g.putcells([3, 0, 9, 9]), "do not all lie on the grid"),
        (lambda: g.putcells([3, 0, 1, 0, 0, 7, 0]), "no state 7"),
        (lambda: g.putcells([2**62, 0], 0, 0, 8), "within ±2"),
        (lambda: g.putcells([3, 0], mode="nor"), "nor"),
        (lambda: g.getcells([0, 0, 0, 1]), "at least 1"),
        (lambda: g.getcells([2**62, 0, 2**62, 1]), "2"),
        (lambda: g.setrule("Nonsense"), "Nonsense"),
        (lambda: g.clear(0), "no selection"),
        (lambda: g.run(2**70), "2\\^64"),
        (lambda: g.open("missing.rle"), "missing.rle"),
        (lambda: g.setlayer(1), "no layer 1"),
        (lambda: g.getoption("colour"), "no option 'colour'"),
    ],
)
def test_a_bad_call_names_its_cause_and_changes_nothing(call, cause):
    g.setrule("B3/S23:T8,6")
    g.putcells(GLIDER)
    with pytest.raises(RuntimeError, match=cause):
        call()
    assert (g.getrule(), everything()) == ("B3/S23:T8,6", GLIDER)


def test_files_are_written_and_read():
    g.setrule("//200")
    cells = [-3, 4, 199, -1, 4, 25, 70, 6, 1]
    g.store(cells, "cells.rle")
    assert g.load("cells.rle") == g.transform(cells, 3, -4)
    g.open("cells.rle")
    g.save("world.dat", "mc.gz")
    assert (g.getname(), g.getpath(), everything()) == ("world.dat", os.path.abspath("cells.rle"), cells)
    g.new("")
    assert g.getpath() == "" and World.open("world.dat").population == 3


def test_layers_have_their_own_worlds_but_for_clones():
    g.putcells(GLIDER)
    g.setpos("5", "6")
    assert (g.duplicate(), g.clone(), g.addlayer(), g.empty(), g.getpos()) == (1, 2, 3, True, ("5", "6"))
    g.setname("Last")
    g.setlayer(2)
    g.setcell(9, 9, 1)
    g.setpos("0", "0")
    g.movelayer(3, 0)
    found = [(g.setlayer(layer), g.getpop(), g.getpos()[0])[1:] for layer in range(g.numlayers())]
    assert (found, g.getname(0)) == ([("0", "5"), ("5", "5"), ("6", "5"), ("6", "0")], "Last")
    g.dellayer()
    assert (g.getlayer(), g.getpop()) == (2, "6")


def test_dialogs_and_a_wait_for_a_click_take_the_answers(answers):
    answers += ["12", "no", "out.txt", "click 1 2 left none"]
    assert (g.getstring("How many?"), g.query("Go on?", "")) == ("12", "No")
    assert g.savedialog() == os.path.abspath("out.txt")
    assert next(filter(None, iter(g.getevent, None))) == "click 1 2 left none"


def test_glife_builds_patterns():
    glider = glife.pattern("bo$2bo$3o!")
    assert glider[8] == glider[4](1, 1) == glider.translate(2, 2)
    first, second = (3, 4, glife.rcw), (-5, 1, glife.flip_x)
    assert glider(*glife.compose(first, second)) == glider(*first)(*second)
    (glider + glider(10, 0, glife.flip_x)).display("Pair")
    box = glife.getminbox(glife.pattern(everything()))
    assert (box, box.right, box.bottom, box.visible(), glife.rect([]).empty) == ([0, 0, 11, 3], 10, 2, True, True)
    assert [glife.validint(text) for text in ("-1,000", "+", "", "1e3")] == [True, False, False, False]


def test_the_command_opens_selects_answers_and_saves():
    text = "from glife import *\nx = int(g.getstring('x?')); y = int(g.getstring('y?', '7'))\n"
    text += "cells = pattern(g.getcells(g.getselrect())); g.clear(inside); cells.put(x, y); golly.show('Moved.')"
    done = run(text, "--open", "glider", "--select-all", "--answer", "-3", "-o", "moved.rle", typed="\n")
    assert (done.returncode, done.stdout, done.stderr) == (0, "Moved.\n", "y? [7] ")
    assert World.open("moved.rle").bounds == (-3, 7, 3, 3)


def test_the_rest_of_glife_comes_from_an_installed_golly(tmp_path):
    folder = tmp_path / "golly-5.0/Scripts/Python/glife"
    folder.mkdir(parents=True)
    (folder / "ships.py").write_text("from glife import *\nglider = pattern('bo$2bo$3o!')\n")
    assert run("from glife.ships import glider\ng.show(len(glider))").stdout == "10\n"
    assert "come with Golly" in run("import glife.missing").stderr


@pytest.mark.parametrize(
    ("text", "arguments", "status", "cause"),
    [
        ("g.new('')\n1 / 0", [], 1, 'script.py", line 3'),
        ("g.exit('No selection.')", [], 1, "No selection."),
        ("g.getstring('How many?')", [], 1, "--answer"),
        ("print('ran')", ["--open", "no-such-thing"], 2, "no-such-thing"),
        ("print('ran')", ["-o", "out.doc"], 2, "out.doc"),
        ("print('ran')", ["-o", "missing/out.rle"], 2, "cannot write"),
    ],
)
def test_a_failure_is_explained_and_replaces_no_file(tmp_path, text, arguments, status, cause):
    (tmp_path / "out.rle").write_text("3o!")
    done = run(text, "-o", "out.rle", *arguments)
    assert (done.returncode, (tmp_path / "out.rle").read_text()) == (status, "3o!")
    assert cause in done.stdout + done.stderr and "ran" not in done.stdout and "_runner" not in done.stderr


def test_ctrl_c_ends_a_run_and_lets_the_script_tidy_up():
    text = "g.setrule('B3/S23:T500,500'); g.select([-250, -250, 500, 500]); g.randfill(50)\n"
    text += "try:\n g.show('running'); g.run(10**15)\nfinally:\n g.show(g.getgen() == (g.getrect() and g.getgen()))"
    # A job that a shell put in the background ignores Ctrl+C, and so would its children.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(command(text), stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "running\n"
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        assert (process.stdout.read(), process.wait()) == ("True\n", 130)
