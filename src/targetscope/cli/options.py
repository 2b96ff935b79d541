"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from targetscope.types import Task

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
Seed = Annotated[int, Option(min=0, max=2**32 - 1)]
Json = Annotated[bool, Option("--json", help="Write JSON, for programs.")]
Output = Annotated[Path, Option("--output", "-o", help="Where to write.")]
TextColumn = Annotated[str | None, Option(help="Needed only where the column is not clear.")]
LabelColumn = Annotated[
    str | None, Option(help="Where tags or labels stand: a name, such as xpos, or in CoNLL a number from 1.")
]
TaskName = Annotated[
    Task | None, Option("--task", help="Spans, a tag for each word, or a label for each text.")
]
