"""A tag for each word, from CoNLL-U or CoNLL; and STREUSLE's supersenses, as spans."""

from collections.abc import Iterator
from pathlib import Path

import regex

from targetscope.errors import TargetscopeError
from targetscope.formats.conll import TokenLine, read_sentences
from targetscope.formats.labels import join_tokens
from targetscope.formats.textfile import suffix
from targetscope.types import Annotation, Example

_CONLLU_COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_WORD_ID = regex.compile(r"\d+([-.]\d+)?")
_EXPRESSION, _SUPERSENSE = 10, 13


def _is_conllu(path: Path, sentence: list[TokenLine]) -> bool:
    last = sentence[-1].columns
    return suffix(path) == ".conllu" or (
        len(last) >= len(_CONLLU_COLUMNS) and bool(_WORD_ID.fullmatch(last[0]))
    )


def _words(sentence: list[TokenLine], columns: int) -> list[TokenLine]:
    """Without comments, the ranges that contractions span, and empty nodes."""
    lines = [line for line in sentence if not line.columns[0].startswith("#")]
    for origin, cells in lines:
        if len(cells) < columns or not _WORD_ID.fullmatch(cells[0]):
            raise TargetscopeError(f"{origin}: expected a word's number and {columns} columns in all")
    return [line for line in lines if line.columns[0].isdigit()]


def _column_index(column: str | None, conllu: bool) -> int:
    if column is None:
        return _CONLLU_COLUMNS.index("upos") if conllu else -1
    if conllu and column.lower() in _CONLLU_COLUMNS:
        return _CONLLU_COLUMNS.index(column.lower())
    if not (column.isdecimal() and int(column) > 1):
        raise TargetscopeError(f"the tags' column is a number from 2, or a CoNLL-U name, not {column!r}")
    return int(column) - 1


def read_tagged(path: Path, column: str | None) -> Iterator[Example]:
    """Each word is a target whose polarity is its tag. In CoNLL-U, `_` is an unknown tag."""
    for sentence in read_sentences(path):
        conllu = _is_conllu(path, sentence)
        lines, index = (
            _words(sentence, len(_CONLLU_COLUMNS)) if conllu else sentence,
            _column_index(column, conllu),
        )
        for origin, cells in lines:
            if len(cells) <= max(index, 1) or not (cells[conllu].strip() and cells[index].strip()):
                raise TargetscopeError(f"{origin}: expected a token and its tag, found {' '.join(cells)!r}")
        text, spans = join_tokens([line.columns[conllu].strip() for line in lines])
        tags = (line.columns[index].strip() for line in lines)
        targets = (
            Annotation(
                *span, None if conllu and tag == "_" and index != _CONLLU_COLUMNS.index("feats") else tag
            )
            for span, tag in zip(spans, tags, strict=True)
        )
        if lines:
            yield Example(text, tuple(targets), origin=lines[0].origin)


def read_supersenses(path: Path) -> Iterator[Example]:
    """CoNLL-U-Lex. An expression of several words is one span, as far as its first gap."""
    for sentence in read_sentences(path):
        lines = _words(sentence, _SUPERSENSE + 1)
        text, spans = join_tokens([line.columns[1] for line in lines])
        groups = [line.columns[_EXPRESSION].partition(":")[0] for line in lines] + ["_"]
        targets = []
        for first, line in enumerate(lines):
            if "." in (sense := line.columns[_SUPERSENSE]):
                last = first
                while groups[first] != "_" and groups[last + 1] == groups[first]:
                    last += 1
                targets.append(Annotation(spans[first][0], spans[last][1], sense))
        if lines:
            yield Example(text, tuple(targets), origin=lines[0].origin)
