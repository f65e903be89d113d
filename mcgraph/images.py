"""Finding the pictures that data files name, inside the folders that the user named and nowhere else."""

from collections.abc import Iterable
from pathlib import Path

SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".gif")


class ImageFolders:
    def __init__(self, folders: Iterable[str | Path] = ()) -> None:
        self.folders = [Path(folder).resolve() for folder in folders]

    def find(self, name: str) -> Path | None:
        """The picture with this path or id. `..`, an absolute path or a link can't lead out of a folder."""
        names = [name] if name.lower().endswith(SUFFIXES) else [name + suffix for suffix in SUFFIXES]
        for folder in self.folders:
            for candidate in names:
                try:
                    path = (folder / candidate).resolve()
                    if any(map(path.is_relative_to, self.folders)) and path.is_file():
                        return path
                except (OSError, ValueError, RuntimeError):  # too long, a NUL, or a loop of links
                    continue
        return None
