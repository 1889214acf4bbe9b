"""What a script talks to. The messages are JSON, and `crates/session/src/calls/` and the window's `python/` define them."""

from __future__ import annotations

import json
from typing import Any, Protocol

encode = json.JSONEncoder(separators=(",", ":")).encode
decode = json.JSONDecoder().decode


class Host(Protocol):
    """The window, or the terminal."""

    def call(self, world: int, call: object) -> Any:
        """Has a world's session carry out a call. Gives the generation, the population and the result."""

    def tell(self, name: str, value: object) -> None:
        """Changes what the user sees, and does not wait for that."""

    def ask(self, name: str, value: object = None) -> Any:
        """Waits for an answer."""
