"""The calls of Golly's Python scripts, on Teralife's worlds.

`python -m teralife.golly SCRIPT` runs a script with this as its module `golly`, and so does the window. The window has a
copy of these files, so they need nothing but Python 3.9. Only `_terminal.py` uses the rest of the package.
"""

import typing as _typing

from ._control import *
from ._editing import *
from ._files import *
from ._layers import *
from ._lists import *
from ._user import *
from ._view import *


def __getattr__(name: str) -> _typing.NoReturn:
    raise AttributeError(f"golly.{name} is not among the calls that Teralife has")
