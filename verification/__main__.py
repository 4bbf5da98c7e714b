"""`python -m verification [NAME...]` runs the named checks, or all, and exits 1 on a miss."""

import sys
from collections.abc import Callable
from importlib import import_module
from pkgutil import iter_modules

import verification


def discover() -> dict[str, Callable[[], bool]]:
    names = (module.name for module in iter_modules(verification.__path__))
    modules = {name: import_module(f"verification.{name}") for name in names if name[0] != "_"}
    return {name: module.check for name, module in modules.items() if hasattr(module, "check")}


def main(names: list[str]) -> int:
    checks = discover()
    if unknown := [name for name in names if name not in checks]:
        print(f"No check is named {unknown[0]}. There are: {', '.join(checks)}.", file=sys.stderr)
        return 2
    missed = []
    for name in names or checks:
        print(f"\n== {name} ==", flush=True)
        if not checks[name]():
            missed.append(name)
    print(f"\nMissed: {', '.join(missed)}." if missed else "\nNo check missed.")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
