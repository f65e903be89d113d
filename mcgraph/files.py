"""Writing files so that a crash leaves the old content or the new, never half."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from mcgraph.chain import Chain


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a draft's path, which takes the place of `path` if the block ends well."""
    if Path(path).exists() and not Path(path).is_file():  # a pipe or /dev/stdout can't be swapped
        yield Path(path)
        return
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.stem}.{os.getpid()}{target.suffix}")
    try:
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_chains(chains: Iterable[Chain], path: str | Path) -> None:
    """Write chains as native JSON Lines."""
    with replacing(path) as draft, draft.open("w", encoding="utf-8") as file:
        file.writelines(f"{chain.to_json()}\n" for chain in chains)
