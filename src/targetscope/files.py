"""Writing files and folders so that a failure leaves what was there."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from targetscope.errors import TargetscopeError


def check_destination(
    path: Path, *, inputs: Iterable[Path] = (), overwrite: bool, folder: bool = False
) -> None:
    """Refuse to replace an input at all, or anything else unasked."""
    if not path.exists():
        return
    if any(source.exists() and path.samefile(source) for source in inputs):
        raise TargetscopeError(f"{path} is also the input; choose another output")
    if not (path.is_file() or folder):
        raise TargetscopeError(f"{path} is a folder or a device; name a file")
    if not overwrite:
        raise TargetscopeError(f"{path} already exists; choose another name or pass --overwrite")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a free path on which to build a file or folder, and move it to `path` on success."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=f".{path.name}.", dir=path.parent))
    draft = scratch / path.name
    try:
        yield draft
        if path.is_dir() and draft.is_dir():
            path.rename(scratch / f"{path.name}.old")
        draft.replace(path)
    finally:
        shutil.rmtree(scratch)
