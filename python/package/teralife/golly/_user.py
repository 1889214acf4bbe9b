"""Messages, dialogs, keys and clicks."""

from __future__ import annotations

import sys
import time
from collections.abc import Sequence
from os.path import abspath, join
from typing import NoReturn

from ._script import script

__all__ = [
    "check", "doevent", "dokey", "error", "exit", "getevent", "getkey", "getstring", "getxy", "note", "opendialog",
    "os", "query", "savedialog", "show", "sound", "warn",
]  # fmt: skip

# A script that looks for an event this often, and changes nothing between, is waiting for one.
WAITING_POLLS = 20
WAITING_PAUSE = 0.005
KEY_CHARACTERS = {"space": " ", "tab": "\t", "return": "\r", "delete": "\b"}
KEY_CHARACTERS |= {"left": "\x1c", "right": "\x1d", "up": "\x1e", "down": "\x1f"}


def show(message: str) -> None:
    """Shows a message, until the next one."""
    script().host.tell("message", {"text": str(message), "is_error": False})


def error(message: str) -> None:
    """Shows a message as an error."""
    script().host.tell("message", {"text": str(message), "is_error": True})


def exit(message: str = "") -> NoReturn:
    """Ends the script. A message shows as an error."""
    if message:
        error(message)
    sys.exit(1 if message else 0)


def _prompt(
    title: str, text: str, buttons: Sequence[str], cancel: str, field: str | None = None, chooser: str | None = None
) -> tuple[str, str]:
    """Gives the button that was pressed, and the field's text."""
    running = script()
    running.update()
    prompt = {"title": title, "text": text, "buttons": buttons, "cancel": cancel or None}
    button, typed = running.host.ask("prompt", {**prompt, "field": field, "chooser": chooser})
    return button, typed


def note(message: str, showCancel: bool = True) -> None:
    """Shows a message in a dialog. Cancel ends the script."""
    if _prompt("", str(message), ["OK"], "Cancel" if showCancel else "")[0] != "OK":
        exit()


def warn(message: str, showCancel: bool = True) -> None:
    """The same as a warning."""
    if _prompt("Warning", str(message), ["OK"], "Cancel" if showCancel else "")[0] != "OK":
        exit()


def query(query: str, message: str, labelYes: str = "Yes", labelNo: str = "No", labelCancel: str = "Cancel") -> str:
    """Asks a question, and gives the label of the button that was pressed."""
    return _prompt(query, message, [labelYes, labelNo], labelCancel)[0]


def getstring(prompt: str, initial: str = "", title: str = "") -> str:
    """Asks for some text. Cancel ends the script."""
    button, typed = _prompt(title, prompt, ["OK"], "Cancel", initial)
    return typed if button == "OK" else exit()


def _choose(title: str, path: str, chooser: str) -> str:
    button, typed = _prompt(title, "", ["OK"], "Cancel", path, chooser)
    return abspath(typed) if button == "OK" and typed else ""


def opendialog(
    title: str = "Choose a file",
    filetypes: str = "",
    initialdir: str = "",
    initialfname: str = "",
    mustexist: bool = True,
) -> str:
    """Asks for a file, or with the file type "dir" for a folder. Gives "" if that is cancelled."""
    path = _choose(title, join(initialdir, initialfname), "folder" if filetypes == "dir" else "open")
    return join(path, "") if path and filetypes == "dir" else path


def savedialog(
    title: str = "Choose a file to save",
    filetypes: str = "",
    initialdir: str = "",
    initialfname: str = "",
    suppressprompt: bool = False,
) -> str:
    """Asks for a file to write. Gives "" if that is cancelled."""
    return _choose(title, join(initialdir, initialfname), "save_unasked" if suppressprompt else "save")


def getevent(get: bool = True) -> str:
    """Gives the user's next key or click, or "". Those go to the script from its first call, and until one with False."""
    running = script()
    if not get:
        running.host.ask("leave_events")
        return ""
    is_waiting = running.idle_polls >= WAITING_POLLS
    if is_waiting:
        time.sleep(WAITING_PAUSE)
    event = str(running.host.ask("event", is_waiting))
    running.idle_polls = 0 if event else running.idle_polls + 1
    return event


def doevent(event: str) -> None:
    """Has the window take a key as it usually does, unless that would change a world."""
    if event.startswith("key "):
        script().change_view("key", event)
    else:
        check(True)


def getkey() -> str:
    """Gives the character of the user's next key, or ""."""
    kind, name, modifiers, *_ = getevent().split() + ["", "", ""]
    if kind != "key" or (len(name) > 1 and name not in KEY_CHARACTERS):
        return ""
    return KEY_CHARACTERS.get(name) or (name.upper() if "shift" in modifiers else name)


def dokey(char: str) -> None:
    """Takes such a character as `doevent` does."""
    names = {character: name for name, character in KEY_CHARACTERS.items()}
    doevent(char and f"key {names.get(char, char.lower())} {'shift' if char.isupper() else 'none'}")


def getxy() -> str:
    """Gives the cell under the pointer as "x y", or ""."""
    return " ".join(map(str, script().look()["pointer"] or ()))


def check(flag: bool) -> None:
    """Lets Esc stop the script here. Nothing else of the user's can come between its calls anyway."""
    if flag:
        script().host.ask("last_look")


def os() -> str:
    """Gives "Windows", "Mac" or "Linux"."""
    return {"win32": "Windows", "darwin": "Mac"}.get(sys.platform, "Linux")


def sound(*arguments: object) -> int:
    """Gives 0, which says that there is no sound."""
    return 0
