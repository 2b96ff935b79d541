"""Opening text files, gzipped or not, in the encodings that common programs save."""

import codecs
import gzip
import io
import json
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any, TextIO

from charset_normalizer import from_bytes

from targetscope.errors import TargetscopeError

STDIN = Path("-")
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SAMPLE_LINES = 2000
_NOT_SPACE = re.compile(r"\S")


def suffix(path: Path) -> str:
    """The lower-case ending that names the format: ".csv" for "Reviews.CSV.gz"."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    if path == STDIN:
        yield sys.stdin.buffer
        return
    if not path.exists() or path.is_dir():
        raise TargetscopeError(f"{path}: {'is a folder, not a file' if path.is_dir() else 'no such file'}")
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield file  # type: ignore[misc]
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise TargetscopeError(f"{path}: broken gzip file: {error}") from error


@contextmanager
def open_text(path: Path, encoding: str | None = None) -> Iterator[TextIO]:
    """Line ends come through as they are, and undecodable bytes as lone surrogates."""
    encoding = encoding or (_encoding_of(path) if path.is_file() and path != STDIN else "utf_8")
    try:
        marked = "utf_8_sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    except LookupError as error:
        raise TargetscopeError(f"unknown encoding {encoding!r}") from error
    with open_bytes(path) as file:
        try:
            yield io.TextIOWrapper(file, marked, errors="surrogateescape", newline="")
        except UnicodeError as error:
            raise TargetscopeError(f"{path}: not valid {encoding}: {error}") from error


def numbered_lines(path: Path) -> Iterator[tuple[str, str]]:
    """Each line without its end, after its place as "file:line"."""
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            yield f"{path}:{number}", line.rstrip("\r\n")


def json_values(path: Path, encoding: str | None = None) -> Iterator[tuple[str, Any]]:
    """The JSON values that follow one another in a file, on a line each or not, after their places."""
    with open_text(path, encoding) as file:
        content = file.read()
    decoder, position, line = json.JSONDecoder(), 0, 1
    while match := _NOT_SPACE.search(content, position):
        line += content.count("\n", position, match.start())
        try:
            value, position = decoder.raw_decode(content, match.start())
        except (ValueError, RecursionError) as error:
            reason = getattr(error, "msg", "too large or too deeply nested")
            raise TargetscopeError(f"{path}:{getattr(error, 'lineno', line)}: not JSON: {reason}") from error
        yield f"{path}:{line}", value
        line += content.count("\n", match.start(), position)


def _encoding_of(path: Path) -> str:
    with open_bytes(path) as file:
        # Plain ASCII lines say nothing about the encoding, and may fill the first gigabyte.
        sample = b"".join(islice((ln for ln in file if not ln.isascii() or b"\0" in ln), _SAMPLE_LINES))
        tail = file.read(1)
    if tail == b"\0":  # The second half of a UTF-16 line end.
        sample += tail
    matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
    # Text full of NULs is a binary file, or UTF-16 read a byte at a time.
    readable = [match for match in matches if str(match).count("\0") <= len(sample) / 100]
    found = {name for match in readable for name in match.could_be_from_charset}
    if not found:
        raise TargetscopeError(f"{path}: not text in UTF-8, UTF-16 or Windows-1252")
    return min(found, key=_ENCODINGS.index)
