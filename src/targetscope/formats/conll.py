"""A token a line with its tag in the last column: CoNLL in BIO, BIOES, BILOU or BMES, and `.coll`."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import regex

from targetscope.errors import TargetscopeError
from targetscope.formats.labels import checked_example, join_tokens
from targetscope.formats.native import Records
from targetscope.formats.textfile import numbered_lines, suffix
from targetscope.text.words import split_words
from targetscope.types import Annotation, Example

_HEADER = regex.compile(r"## ?Tweet|-DOCSTART-|# \w+( \w+)? ?=")
_TAG = regex.compile(r"O|([BIMELSUT])(?:[-_](.+))?", regex.IGNORECASE)
_ESCAPE = regex.compile(r"\\(?:x([0-9a-f]{2})|u([0-9a-f]{4})|U([0-9a-f]{8}))")


class TokenLine(NamedTuple):
    origin: str
    columns: list[str]


def read_sentences(path: Path) -> Iterator[list[TokenLine]]:
    lines = ((origin, line) for origin, line in numbered_lines(path) if not _HEADER.match(line))
    for blank, group in groupby(lines, key=lambda numbered: not numbered[1].strip()):
        if not blank:
            yield [
                TokenLine(origin, line.rstrip().split("\t") if "\t" in line.rstrip() else line.split())
                for origin, line in group
            ]


def read_conll(path: Path) -> Iterator[Example]:
    escaped = suffix(path) == ".coll"
    for sentence in read_sentences(path):
        for origin, columns in sentence:
            if len(columns) < 2:
                raise TargetscopeError(f"{origin}: expected a token and its tag, found {columns[0]!r}")
        tokens = [unescape(line.columns[0]) if escaped else line.columns[0] for line in sentence]
        yield tagged_example(tokens, [line.columns[-1] for line in sentence], sentence)


def tagged_example(tokens: Sequence[str], tags: Sequence[str], lines: Sequence[TokenLine]) -> Example:
    text, spans = join_tokens(tokens)
    targets: list[Annotation] = []
    is_open = False
    for (start, end), tag, line in zip(spans, tags, lines, strict=True):
        match = _TAG.fullmatch(tag.strip())
        if not match:
            raise TargetscopeError(f"{line.origin}: {tag!r} is not a tag such as O, B-positive or I-positive")
        prefix, label = (match[1] or "O").upper(), match[2]
        if prefix in "IMELT" and is_open and targets[-1].polarity == label:
            start = targets.pop().start
        if prefix != "O":
            targets.append(Annotation(start, end, label))
        is_open = prefix in "BIMT"
    return checked_example(text, targets, lines[0].origin)


def unescape(token: str) -> str:
    r"""The Spanish tweets spell "é" as \xe9, and an emoji as two \u escapes."""
    token = _ESCAPE.sub(lambda match: chr(min(int(match[match.lastindex or 0], 16), 0x10FFFF)), token)
    return token.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def write_conll(records: Records, path: Path) -> None:
    """BIO tags. The format keeps words and their labels, but not the white space between words."""
    with path.open("w", encoding="utf-8") as file:
        for number, record in enumerate(records(), 1):
            position = 0
            for target in sorted((t for t in record.targets if not t.optional), key=lambda t: t.start):
                if target.start < position:
                    raise TargetscopeError(f"text {number} has overlapping targets, which CoNLL cannot hold")
                file.writelines(
                    f"{word}\tO\n" for word in split_words(record.text[position : target.start]).forms
                )
                label = f"-{target.polarity}" if target.polarity else ""
                for index, word in enumerate(split_words(record.text[target.start : target.end]).forms):
                    file.write(f"{word}\t{'I' if index else 'B'}{label}\n")
                position = target.end
            file.writelines(f"{word}\tO\n" for word in split_words(record.text[position:]).forms)
            file.write("\n")
