"""List the files in a folder or a zip of submissions. A zip is read in place, and never unpacked."""

import contextlib
import io
import re
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO, NamedTuple

from course_tools.notebooks import MAX_BYTES

MAX_ENTRIES = 50_000
MAX_UNPACKED = 4_000_000_000  # bytes
LITTER = {".ipynb_checkpoints", "__MACOSX", ".DS_Store"}


class File(NamedTuple):
    """A file that somebody sent."""

    name: str  # its path below the folder or within the zip, with `/`
    source: int  # the position of that folder or zip in the command
    open: Callable[[], IO[bytes]]

    @property
    def is_notebook(self) -> bool:
        # Browsers add the second ending.
        return bool(re.search(r"\.ipynb(\.json|\.txt)?\s*$", self.name, re.I))

    def read(self) -> bytes:
        """Return its bytes, stopping once it is clearly too large."""
        try:
            with self.open() as file:
                return file.read(MAX_BYTES + 1)
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise ValueError(f"The zip is damaged at {self.name!r} ({error}). Download it again.") from None


@contextlib.contextmanager
def collect(sources: Sequence[Path]) -> Iterator[list[File]]:
    """Yield the files of each folder, zip or single file, less what editors and macOS leave behind."""
    files: dict[str, File] = {}
    with contextlib.ExitStack() as archives:
        for position, source in enumerate(sources):
            if source.is_dir():
                found = _in_folder(source)
            elif not source.is_file():
                raise ValueError(f"There is no folder or file {source}.")
            elif source.suffix.lower() == ".zip":
                found = _in_zip(archives.enter_context(_checked_zip(source)))
            else:
                found = {source.name: partial(io.FileIO, source)}
            for raw, opener in sorted(found.items()):
                name = raw.encode(errors="backslashreplace").decode()
                path = PurePosixPath(name)
                if LITTER.isdisjoint(path.parts) and not path.name.startswith("._"):
                    name = f"{position + 1}/{name}" if name in files else name
                    files[name] = File(name, position, opener)
        yield list(files.values())


def _in_folder(folder: Path) -> dict[str, Callable[[], IO[bytes]]]:
    """A link is not followed: it could lead to the master, or to a classmate's work."""
    paths = [path for path in folder.rglob("*") if path.is_file() and not path.is_symlink()]
    return {path.relative_to(folder).as_posix(): partial(io.FileIO, path) for path in paths}


def _in_zip(archive: zipfile.ZipFile) -> dict[str, Callable[[], IO[bytes]]]:
    entries = [entry for entry in archive.infolist() if not entry.is_dir()]
    return {entry.filename.replace("\\", "/"): partial(archive.open, entry) for entry in entries}


@contextlib.contextmanager
def _checked_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        archive = zipfile.ZipFile(path)
    except zipfile.BadZipFile:
        raise ValueError(f"{path} is not a whole zip. Download it again.") from None
    with archive:
        entries = archive.infolist()
        if len(entries) > MAX_ENTRIES or sum(entry.file_size for entry in entries) > MAX_UNPACKED:
            raise ValueError(
                f"{path} is too large: over {MAX_ENTRIES:,} files or {MAX_UNPACKED / 1e9:g} GB unpacked."
            )
        for entry in entries:
            name = PureWindowsPath(entry.filename)  # understands both kinds of slash
            if name.anchor or ".." in name.parts or stat.S_ISLNK(entry.external_attr >> 16):
                raise ValueError(
                    f"{path} is refused: its entry {entry.filename!r} points outside its folder."
                )
            encrypted = entry.flag_bits & 1
            if encrypted or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError(
                    f"{path} is encrypted or unusually compressed. Unzip it, and give the folder."
                )
        yield archive
