"""`targetscope convert`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from targetscope.cli import options


def convert(
    source: Annotated[Path, Argument(metavar="IN", help="Results, or labelled data in any format.")],
    output: Annotated[Path, Argument(metavar="OUT")],
    to: options.To = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Rewrite results or labelled data in another format."""
    from targetscope.files import check_destination
    from targetscope.formats.corpora import read_any_records
    from targetscope.formats.writers import output_format, write_records

    check_destination(output, inputs=[source], overwrite=overwrite)
    write_records(lambda: read_any_records(source), output, output_format(output, to))
