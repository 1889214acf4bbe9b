"""The window as a script's host. It starts this, and the two speak lines of JSON over standard input and output."""

from __future__ import annotations

import os
import select
import sys
import time
from typing import Any

from . import _runner, _script
from ._host import decode, encode

# The window takes some frames to read the clipboard. For this many seconds after the script has set it, there is no need.
CLIPBOARD_TRUST = 1.0
# Waking a process takes many times as long as a small call does, so it waits awake for this many seconds.
SPINNING = 0.0002


class Window:
    def __init__(self) -> None:
        # The script keeps `print`, and cannot get in the way of the messages.
        self.replies, self.messages = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self.copied: tuple[str, float] | None = None

    def send(self, message: object) -> None:
        self.messages.write(encode(message).encode() + b"\n")
        self.messages.flush()

    def exchange(self, message: object) -> Any:
        self.send(message)
        if sys.platform != "win32":
            deadline = time.monotonic() + SPINNING
            while not select.select([self.replies], [], [], 0)[0] and time.monotonic() < deadline:
                os.sched_yield()
        line = self.replies.readline()
        if not line:
            # The window is gone, and a script may catch any exception.
            os._exit(1)
        reply = decode(line.decode())
        if reply == "stopped":
            raise KeyboardInterrupt
        if "failed" in reply:
            raise RuntimeError(reply["failed"])
        return reply["done"]

    def call(self, world: int, call: object) -> Any:
        return self.exchange({"call": [world, call]})

    def tell(self, name: str, value: object) -> None:
        if name == "clipboard":
            self.copied = str(value), time.monotonic()
        self.send({"tell": {name: value}})

    def ask(self, name: str, value: object = None) -> Any:
        if name == "clipboard" and self.copied and time.monotonic() < self.copied[1] + CLIPBOARD_TRUST:
            return self.copied[0]
        if name == "prompt":
            self.copied = None
        return self.exchange({"ask": {name: value}})


def main() -> None:
    window = Window()
    try:
        _runner.run(_script.start(window), sys.argv[1])
    except KeyboardInterrupt:
        pass
    except SystemExit as ending:
        if isinstance(ending.code, str):
            window.tell("message", {"text": ending.code, "is_error": True})
    except Exception as error:  # noqa: BLE001
        window.tell("traceback", _runner.explained(error))
