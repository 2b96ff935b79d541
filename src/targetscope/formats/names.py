"""Small files that group words under a name, for `--targets` and `--themes`."""

import re
from pathlib import Path

from targetscope.errors import TargetscopeError
from targetscope.formats.textfile import numbered_lines


def read_names(path: Path) -> dict[str, list[str]]:
    """A line is `name: word, word`, or a spreadsheet's row with the name first. `# ` starts a comment."""
    names: dict[str, list[str]] = {}
    for _, line in numbered_lines(path):
        cells = [cell.strip().strip('"').strip() for cell in re.split(r"[:=,;\t]", line)]
        if any(cells) and not line.startswith("# "):
            name, *words = filter(None, cells)
            names.setdefault(name, []).extend(words)
    if not names:
        raise TargetscopeError(f"{path}: holds no names")
    return names
