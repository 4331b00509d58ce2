"""Runs the engine's command line."""

import os
import subprocess
import sys

from ._decision import EngineError
from ._local import find_engine


def main() -> None:
    try:
        engine = find_engine(None)
        if os.name == "nt":  # which has no exec
            sys.exit(subprocess.call([engine, *sys.argv[1:]]))
        os.execv(engine, [engine, *sys.argv[1:]])
    except (EngineError, OSError) as error:
        print(f"vouchgate: {error}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
