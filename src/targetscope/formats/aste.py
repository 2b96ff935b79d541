"""ASTE triplets: `tokenised text####[([target words], [opinion words], 'POS'), ...]`."""

import ast
from collections.abc import Iterator
from pathlib import Path

import msgspec

from targetscope.errors import TargetscopeError
from targetscope.formats.labels import checked_example, join_tokens
from targetscope.formats.textfile import numbered_lines
from targetscope.types import Annotation, Example, Span

_Triplets = list[tuple[list[int], list[int], str]]


def read_aste(path: Path) -> Iterator[Example]:
    for origin, line in numbered_lines(path):
        if not line.strip():
            continue
        sentence, separator, rest = line.rpartition("####[")
        text, spans = join_tokens(sentence.split())
        opinions: dict[tuple[int, int, str], list[Span]] = {}
        try:
            listed = ast.literal_eval(separator[-1:] + rest.partition("####")[0])
            for target, opinion, polarity in msgspec.convert(listed, _Triplets):
                if target[0] >= 0:  # -1 is a target that the text only implies.
                    found = opinions.setdefault((spans[target[0]][0], spans[target[-1]][1], polarity), [])
                    if opinion and opinion[0] >= 0:
                        found.append(Span(spans[opinion[0]][0], spans[opinion[-1]][1]))
        except IndexError as error:
            raise TargetscopeError(f"{origin}: a triplet points outside the {len(spans)} words") from error
        except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError) as error:
            raise TargetscopeError(f"{origin}: expected text####[([1], [0], 'POS'), ...]") from error
        targets = [Annotation(*key, opinions=tuple(found)) for key, found in opinions.items()]
        yield checked_example(text, targets, origin)
