"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

Model = Annotated[str | None, Option(help="A model folder or Hugging Face id. [default: the bundled model]")]
Threshold = Annotated[
    float | None, Option(help="The least confidence reported: higher for precision, lower for recall.")
]
Kind = Annotated[str | None, Option(help="Keep only 'entity' or 'aspect' targets.")]
Threads = Annotated[int | None, Option(help="Cores to use. [default: all]")]
Device = Annotated[str, Option(help="cpu or cuda.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an output that exists.")]
To = Annotated[
    str | None,
    Option(
        help="jsonl, csv, tsv, xlsx, parquet, conll, label-studio or doccano. [default: by the file's ending]"
    ),
]
Json = Annotated[bool, Option("--json", help="Write JSON, for programs.")]
Output = Annotated[Path, Option("--output", "-o", help="Where to write.")]
