"""Choosing a writer for results or labelled data."""

import gzip
import json
import shutil
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from targetscope.errors import TargetscopeError
from targetscope.files import replacing
from targetscope.formats.conll import write_conll
from targetscope.formats.doccano import write_doccano
from targetscope.formats.label_studio import write_label_studio
from targetscope.formats.native import Records, write_native
from targetscope.formats.textfile import suffix
from targetscope.formats.tidy import write_csv, write_excel, write_parquet

WRITERS: dict[str, Callable[[Records, Path], None]] = {
    "jsonl": write_native,
    "csv": write_csv,
    "tsv": partial(write_csv, separator="\t"),
    "xlsx": write_excel,
    "parquet": write_parquet,
    "conll": write_conll,
    "label-studio": write_label_studio,
    "doccano": write_doccano,
}


def output_format(path: Path, chosen: str | None) -> str:
    name = chosen or suffix(path).removeprefix(".")
    if name not in WRITERS:
        raise TargetscopeError(
            f"{path}: cannot write {name!r}; end the name in a format or pass --to: {', '.join(WRITERS)}"
        )
    return name


def write_records(records: Records, path: Path, name: str) -> None:
    with replacing(path) as draft:
        if path.suffix.lower() == ".gz":
            WRITERS[name](records, plain := draft.with_suffix(""))
            with plain.open("rb") as source, gzip.open(draft, "wb", compresslevel=6) as packed:
                shutil.copyfileobj(source, packed)
        else:
            WRITERS[name](records, draft)


def texts_writer(path: Path) -> Callable[[Sequence[str]], None]:
    """Writes bare texts as JSON Lines or, for a name that ends in .txt, a line each."""
    if path.suffix.lower() not in (".jsonl", ".txt"):
        raise TargetscopeError(f"{path}: end the name in .jsonl or .txt")

    def write(texts: Sequence[str]) -> None:
        plain = path.suffix.lower() == ".txt"
        lines = (" ".join(text.splitlines()) if plain else json.dumps({"text": text}) for text in texts)
        with replacing(path) as draft:
            draft.write_text("".join(f"{line}\n" for line in lines), "utf-8", errors="replace")

    return write
