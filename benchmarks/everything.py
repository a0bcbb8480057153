"""Every ratio beside its peer. Each topic runs in a process of its own, so that none warms or slows another.

    pip install ".[benchmarks]" && python benchmarks/everything.py [TOPIC...] [--beside DIR]

DIR is another checkout of playchain, such as the last release, for the topics that compare with one.
The matches of hex_strength.py take hours, and are run by themselves.
"""

import argparse
import subprocess
import sys
from pathlib import Path

TOPICS = (
    "learning_speed",
    "collusion_speed",
    "start_up",
    "tictactoe",
    "large_tables",
    "populations",
    "graphs",
    "fingerprints",
    "worlds",
    "classic_strategies",
    "evolving",
    "sweep_speed",
    "hex_speed",
    "no_loss",
    "dashboard_latency",
    "dashboard_class",
    "board_latency",
)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("topics", nargs="*")
    parser.add_argument("--beside", metavar="DIR")
    given, statuses = parser.parse_args(), []
    options = ["--beside", given.beside] if given.beside else []
    for topic in given.topics or TOPICS:
        print(f"\n## {topic}\n", flush=True)
        statuses.append(subprocess.call([sys.executable, str(Path(__file__).with_name(f"{topic}.py")), *options]))
    sys.exit(any(statuses))
