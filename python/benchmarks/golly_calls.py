"""A Golly script that measures how many calls it can make a second. Run it with or without the window."""

import random
import time

import golly as g

SIDE = 1000


def rate(count, work):
    start = time.perf_counter()
    work()
    # This waits for any cells that are yet to be written.
    g.getpop()
    return count / (time.perf_counter() - start)


def set_cells():
    for x, y in places:
        g.setcell(x, y, (x ^ y) & 1)


def get_cells():
    for x, y in places:
        g.getcell(x, y)


def run_glider():
    for _ in range(100_000):
        g.run(1)


def watch_glider():
    for _ in range(20_000):
        g.run(1)
        g.hash(g.getrect())


def collide():
    for shift in range(2000):
        g.new("")
        g.putcells(glider)
        g.putcells(glider, 20 + shift % 9, 20, -1, 0, 0, -1)
        g.run(100)


glider = g.parse("bo$2bo$3o!")
places = [(x, y) for y in range(SIDE) for x in range(SIDE)]
rates = {}
for order in ["in rows", "at random"]:
    g.new("")
    rates[f"setcell, {order}"] = rate(len(places), set_cells)
    rates[f"getcell, {order}"] = rate(len(places), get_cells)
    random.Random(1).shuffle(places)
g.new("")
g.putcells(glider)
rates["run(1) on a glider"] = rate(100_000, run_glider)
rates["run(1), getrect and hash"] = rate(20_000, watch_glider)
rates["new, 2 putcells and run(100)"] = rate(2000, collide)
for name, each_second in rates.items():
    print(f"{name:30} {each_second:12,.0f} a second")
