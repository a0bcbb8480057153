"""How much of the machine is ours, and how to start a helper on it."""

import os
import sys


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def python_command(program: str) -> list[str]:
    """For a Python that finds the same modules as this one, whatever this one has done to its path."""
    return [sys.executable, "-c", f"import sys; sys.path[:] = sys.argv[1:]; {program}", *map(str, sys.path)]
