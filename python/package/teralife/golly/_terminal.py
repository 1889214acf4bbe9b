"""The terminal as a script's host. Its sessions are in this process, and its views are only numbers."""

from __future__ import annotations

import copy
import os
import sys
import time
from dataclasses import dataclass
from typing import Any

from .._native import _golly_folders, _Session
from ._host import decode, encode

# A script that has waited this many seconds for a key or a click will not go on without one.
LONGEST_WAIT = 5.0

FIRST_LOOK = {
    "centre": [0, 0], "scale": 1.0, "size": [1000, 700], "pointer": None, "cursor": "Draw", "drawingstate": 1,
    "autofit": 0, "showgrid": 1, "showicons": 1, "stacklayers": 0, "syncviews": 0, "tilelayers": 0,
}  # fmt: skip


@dataclass
class Tab:
    look: dict[str, Any]
    world: int


class Terminal:
    def __init__(self, answers: list[str]) -> None:
        self.answers = answers
        self.sessions = {0: _Session()}
        self.tabs, self.current = [Tab(dict(FIRST_LOOK), 0)], 0
        self.clipboard = ""
        self.waiting_since = time.monotonic()

    def call(self, world: int, call: object) -> Any:
        answer, notices = self.sessions[world].call(encode(call))
        for notice in notices:
            print(f"note: {notice}", file=sys.stderr)
        return decode(answer)

    def tell(self, name: str, value: Any) -> None:
        tab = self.tabs[self.current]
        if name == "message" and value["text"].strip():
            print(value["text"], flush=True)
        elif name == "clipboard":
            self.clipboard = value
        elif name == "toggle":
            tab.look[value] ^= True
        elif name in tab.look:
            tab.look[name] = value
        elif name in ("layer", "add", "close", "move"):
            self.arrange(name, value)

    def arrange(self, name: str, value: Any) -> None:
        if name == "layer":
            self.current = value
        elif name == "add":
            tab = copy.deepcopy(self.tabs[self.current])
            if value != "clone":
                new = max(self.sessions) + 1
                self.sessions[new], tab.world = self.sessions[tab.world].beside(), new
            self.current += 1
            self.tabs.insert(self.current, tab)
        elif name == "move":
            self.tabs.insert(value, self.tabs.pop(self.current))
            self.current = value
        else:
            del self.tabs[self.current]
            self.sessions = {tab.world: self.sessions[tab.world] for tab in self.tabs}
            self.current = max(self.current - 1, 0)

    def ask(self, name: str, value: Any = None) -> Any:
        if name == "begin":
            return {"names": ["untitled"], "current": 0, "folders": _golly_folders()}
        if name == "attach":
            self.current = value
            return {"number": self.tabs[value].world, "selection": [], "stride": 1}
        if name == "clipboard":
            return self.clipboard
        if name == "event":
            return self.event(is_waiting=value)
        if name == "prompt":
            return self.prompt(**value)
        return self.tabs[self.current].look

    def event(self, is_waiting: bool) -> str:
        if not is_waiting:
            self.waiting_since = time.monotonic()
        elif self.answers:
            return self.answers.pop(0)
        elif time.monotonic() > self.waiting_since + LONGEST_WAIT:
            raise RuntimeError(
                "the script waits for a key or a click: run it in the window, or add --answer 'click 0 0 left none'"
            )
        return ""

    def prompt(
        self, title: str, text: str, buttons: list[str], cancel: str | None, field: str | None, chooser: str | None
    ) -> tuple[str, str]:
        question = "\n".join(filter(None, [title, text]))
        if field is not None:
            typed = self.answer(question, field)
            if chooser == "save" and os.path.exists(typed):
                return self.choice(f"{typed} exists. Replace it?", ["OK", "Cancel"], "Cancel"), typed
            return buttons[0], typed
        if len(buttons) > 1:
            return self.choice(question, [*buttons, *filter(None, [cancel])], buttons[0]), ""
        print(question, flush=True)
        return buttons[0], ""

    def choice(self, question: str, labels: list[str], default: str) -> str:
        typed = self.answer(f"{question} ({', '.join(labels)})", default)
        for label in labels:
            if label.lower() == typed.strip().lower():
                return label
        raise RuntimeError(f"the answer {typed!r} is none of {', '.join(labels)}")

    def answer(self, question: str, default: str) -> str:
        if self.answers:
            return self.answers.pop(0)
        print(question + (f" [{default}]" if default else ""), end=" ", file=sys.stderr, flush=True)
        line = sys.stdin.readline()
        if not line:
            print(file=sys.stderr)
            raise RuntimeError("this question has no answer: add one with --answer")
        return line.rstrip("\r\n") or default
