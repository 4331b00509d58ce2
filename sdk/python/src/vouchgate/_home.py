"""Finds the engine a folder where the user's own cannot be written, as in a serverless function."""

import contextlib
import os
import stat
import sys
import tempfile
from pathlib import Path


def _can_use_the_usual_folder() -> bool:
    home, state = os.environ.get("HOME"), os.environ.get("XDG_STATE_HOME", "")
    if sys.platform != "darwin" and os.path.isabs(state):
        folder = Path(state, "vouchgate")
    elif home:
        on_mac = sys.platform == "darwin"
        below = "Library/Application Support" if on_mac else ".local/state"
        folder = Path(home, below, "vouchgate")
    else:
        return False
    nearest = next(filter(os.path.exists, (folder, *folder.parents)))
    return os.path.isdir(nearest) and os.access(nearest, os.W_OK)


def engine_environment() -> dict[str, str] | None:
    """Returns None for the process's own. The engine then names whatever is wrong with it."""
    is_chosen = os.environ.get("VOUCHGATE_HOME") or sys.platform == "win32"
    if is_chosen or _can_use_the_usual_folder():
        return None
    with contextlib.suppress(OSError):
        folder = Path(tempfile.gettempdir(), f"vouchgate-{os.geteuid()}")
        folder.mkdir(0o700, exist_ok=True)
        found = folder.lstat()  # another user may have put a link there
        if stat.S_ISDIR(found.st_mode) and found.st_uid == os.geteuid():
            return {**os.environ, "VOUCHGATE_HOME": str(folder)}
    return None
