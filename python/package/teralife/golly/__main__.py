"""`python -m teralife.golly`, which runs a script without a window."""

import argparse
import os
import sys

from . import _runner, _script, fit, getrect, select
from ._terminal import Terminal

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


def parser() -> argparse.ArgumentParser:
    flags = argparse.ArgumentParser("python -m teralife.golly", description="Runs a Golly script without a window.")
    flags.add_argument("script", metavar="SCRIPT", help="a Python script that imports golly")
    flags.add_argument("--open", metavar="PATTERN", help="start with a file, a pattern of the library or an apgcode")
    flags.add_argument("--select-all", action="store_true", help="start with all cells selected")
    flags.add_argument("--answer", metavar="TEXT", action="append", default=[], help="answer the next dialog")
    flags.add_argument("-o", "--output", metavar="FILE", help="save the world that the script ends in")
    return flags


def joined_answers(words: list[str]) -> list[str]:
    """argparse would take an answer such as "-3,000" for a flag."""
    rest = iter(words)
    return [f"--answer={next(rest, '')}" if word == "--answer" else word for word in rest]


def prepare(arguments: argparse.Namespace) -> _script.Script:
    if not os.path.isfile(arguments.script):
        raise RuntimeError(f"there is no script {arguments.script}")
    if arguments.script.lower().endswith(".lua"):
        raise RuntimeError("Teralife runs Golly's Python scripts, and not its Lua ones")
    script = _script.start(Terminal(arguments.answer))
    if arguments.output:
        script.world.read({"check_output": arguments.output})
    if arguments.open:
        script.change({"find": arguments.open})
        script.world.describe()
        script.world.restore_step()
        script.layers[0].name = os.path.basename(arguments.open)
        fit()
    if arguments.select_all:
        select(getrect())
    return script


def main() -> int | str | None:
    arguments = parser().parse_args(joined_answers(sys.argv[1:]))
    arguments.output = arguments.output and os.path.abspath(arguments.output)
    try:
        script = prepare(arguments)
    except RuntimeError as error:
        print(f"error: {error}", file=sys.stderr)
        return BAD_INPUT
    status: int | str | None = 0
    try:
        _runner.run(script, os.path.abspath(arguments.script))
    except SystemExit as ending:
        status = ending.code
    except KeyboardInterrupt:
        status = INTERRUPTED
    except Exception as error:  # noqa: BLE001
        print(_runner.explained(error), file=sys.stderr)
        return FAILED
    try:
        # A script that has given up must not replace a result.
        if arguments.output and not (status and os.path.exists(arguments.output)):
            script.world.read({"save": {"path": arguments.output, "is_own": False}})
    except RuntimeError as error:
        return f"error: {error}"
    return status


if __name__ == "__main__":
    sys.exit(main())
