"""`python -m benchmarks [PART [WORD...]]` runs every part, or one; words pick among its rows."""

import compileall
import sys
from pathlib import Path

import minimaxroc
from benchmarks import features, floors, held_out, memory, races

PARTS = {
    "peers": races.run,
    "held-out": held_out.run,
    "features": features.run,
    "floors": floors.run,
    "memory": memory.run,
}


def main(arguments: list[str]) -> int:
    if arguments and arguments[0] not in PARTS:
        print(f"The parts are: {', '.join(PARTS)}.", file=sys.stderr)
        return 2
    # An installed package has its bytecode, and so do the peers.
    compileall.compile_dir(Path(minimaxroc.__file__).parent, quiet=1)
    for part in arguments[:1] or PARTS:
        print(f"\n## {part}\n", flush=True)
        PARTS[part](arguments[1:])
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
