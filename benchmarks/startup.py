"""Times `mcgraph --help` beside Python importing click."""

import subprocess
import sys
from pathlib import Path

from benchmarks.harness import seconds


def main() -> None:
    def timed(*command: str | Path) -> float:
        return seconds(lambda: subprocess.run(command, check=True, capture_output=True), 20)

    ours = timed(Path(sys.executable).with_name("mcgraph"), "--help")
    baseline = timed(sys.executable, "-c", "import click")
    print(f"mcgraph --help: {ours * 1e3:.0f} ms, {ours / baseline:.1f} times Python with click")


if __name__ == "__main__":
    main()
