"""The tuning file that this process follows."""

import os

from . import _core


def use_tuning(path: str | os.PathLike[str] | None) -> None:
    """Reads a file that `warpsmith tune` wrote, or with None goes back to the defaults.

    From then on the file picks the configurations of the library's kernels and the variants of
    bundles, on every thread. Call it before a framework traces or captures a kernel. If the file
    cannot be used, this raises an error and nothing changes.
    """
    _core.use_tuning(None if path is None else os.fsencode(path))
