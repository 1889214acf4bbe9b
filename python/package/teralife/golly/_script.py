"""The state of the running script: its host, its layers and its options."""

from __future__ import annotations

import os
import tempfile
from dataclasses import dataclass, field
from typing import Any

from ._host import Host
from ._world import World


@dataclass
class Layer:
    name: str
    # A tab is left alone until the script comes to it.
    world: World | None = None
    # What the host was last told of its selection and its step.
    shown: tuple[list[int], int] | None = None
    # What it has yet to be told of its view.
    view: dict[str, object] = field(default_factory=dict)


class Script:
    def __init__(self, host: Host) -> None:
        self.host = host
        start = host.ask("begin")
        self.layers = [Layer(name) for name in start["names"]]
        self.most_layers = len(self.layers) + 9
        self.folders: dict[str, str] = start["folders"]
        self.temporary = tempfile.TemporaryDirectory(prefix="teralife-", dir=os.environ.get("TERALIFE_TEMPORARY"))
        self.options: dict[str, int] = {}
        self.colours: dict[str, tuple[int, ...]] = {}
        self.updates_always = False
        self.idle_polls = 0
        self.shown_layer: int = start["current"]
        self.has_changed_view = True
        self.go_to(start["current"])

    def go_to(self, place: int) -> None:
        self.current, layer = place, self.layers[place]
        if layer.world is None:
            self.shown_layer, self.has_changed_view = place, True
            attached = self.host.ask("attach", place)
            clones = (other.world for other in self.layers if other.world and other.world.number == attached["number"])
            layer.world = next(clones, None) or World(self.host, **attached)
            layer.shown = list(layer.world.selection), layer.world.stride()
        self.world = layer.world

    def temporary_file(self, name: str) -> str:
        return os.path.join(self.temporary.name, name)

    def is_temporary(self, path: str) -> bool:
        return os.path.abspath(path).startswith(os.path.join(self.temporary.name, ""))

    def present(self, place: int) -> None:
        """Brings a layer to the front. Scripts change layers and selections far oftener than they show them."""
        layer = self.layers[place]
        if layer.world is None:
            return
        if place != self.shown_layer:
            self.host.tell("layer", place)
            self.shown_layer, self.has_changed_view = place, True
        selection, stride = now = list(layer.world.selection), layer.world.stride()
        if now != layer.shown:
            self.host.tell("setting", {"selection": selection or None, "stride": min(stride, 2**63)})
            layer.shown = now
        while layer.view:
            self.host.tell(*layer.view.popitem())
            self.has_changed_view = True

    def change_view_later(self, name: str, value: object) -> None:
        self.layers[self.current].view[name] = value

    def take_new_rule(self) -> None:
        self.world.describe()
        if self.world.colours:
            self.world.colours.clear()
            self.change_view_later("colours", [])

    def change_view(self, name: str, value: object) -> None:
        self.present(self.current)
        self.host.tell(name, value)
        self.has_changed_view = True

    def look(self) -> Any:
        """The view, the pointer and the tools. The window's last frame will do, unless the script has changed that."""
        self.present(self.current)
        look = self.host.ask("look" if self.has_changed_view else "last_look")
        self.has_changed_view = False
        return look

    def update(self) -> None:
        self.present(self.current)
        for world in {layer.world for layer in self.layers if layer.world}:
            world.read("update")

    def change(self, call: object) -> None:
        self.idle_polls = 0
        self.world.change(call)
        if self.updates_always:
            self.update()

    def finish(self) -> None:
        for place, layer in enumerate(self.layers):
            if layer.world and (layer.view or layer.shown != (layer.world.selection, layer.world.stride())):
                self.present(place)
        self.update()


_running: list[Script] = []


def start(host: Host) -> Script:
    _running[:] = [Script(host)]
    return _running[0]


def script() -> Script:
    """A program that imports this module by itself gets a world with no window."""
    if _running:
        return _running[0]
    from ._terminal import Terminal

    return start(Terminal([]))
