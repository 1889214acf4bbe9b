"""The window as a script's host. It starts this, and the two speak lines of JSON over standard input and output."""

from __future__ import annotations

import _thread
import os
import select
import signal
import sys
import threading
import time
import traceback
from types import FrameType
from typing import Any

from . import _runner, _script
from ._host import decode, encode

# The window takes some frames to read the clipboard. For this many seconds after the script has set it, there is no need.
CLIPBOARD_TRUST = 1.0
# Waking a process takes many times as long as a small call does, so it waits awake for this many seconds.
SPINNING = 0.0002
LISTENING_PERIOD = 0.1


class Window:
    def __init__(self) -> None:
        # The script keeps `print`, and cannot get in the way of the messages.
        self.replies, self.messages = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self.copied: tuple[str, float] | None = None

    def send(self, message: object) -> None:
        try:
            self.messages.write(encode(message).encode() + b"\n")
            self.messages.flush()
        except BrokenPipeError:
            # The window is gone, and a script may catch any exception.
            os._exit(1)

    def listen(self) -> None:
        """Asks now and then whether the user has stopped the script, which may be busy with other things than calls."""

        def look(signal_number: int, frame: FrameType | None) -> None:
            speaking = {self.send.__code__, self.exchange.__code__}
            if not any(outer.f_code in speaking for outer, _ in traceback.walk_stack(frame)):
                self.ask("last_look")

        def remind() -> None:
            while signal.getsignal(signal.SIGINT) is look:
                _thread.interrupt_main()
                time.sleep(LISTENING_PERIOD)

        signal.signal(signal.SIGINT, look)
        threading.Thread(target=remind, daemon=True).start()

    def exchange(self, message: object) -> Any:
        self.send(message)
        if sys.platform != "win32":
            deadline = time.monotonic() + SPINNING
            while not select.select([self.replies], [], [], 0)[0] and time.monotonic() < deadline:
                os.sched_yield()
        line = self.replies.readline()
        if not line:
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
        window.listen()
        _runner.run(_script.start(window), sys.argv[1])
    except KeyboardInterrupt:
        pass
    except SystemExit as ending:
        if not isinstance(ending.code, str):
            raise
        window.tell("message", {"text": ending.code, "is_error": True})
    except Exception as error:  # noqa: BLE001
        window.tell("traceback", _runner.explained(error))
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
