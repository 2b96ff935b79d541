"""The open corpora as partial labels: each says what it marks and what it leaves unmarked."""

import ast
import csv
import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import regex

from targetscope.formats.conll import read_sentences
from targetscope.formats.corpora import read_examples
from targetscope.formats.labels import checked_example, find_term, join_tokens
from targetscope.formats.textfile import numbered_lines
from targetscope.text.windows import split_windows
from targetscope.text.words import split_words
from targetscope.types import ANY, Annotation, Example, Span

WRITTEN, LABELLED = (Path(__file__).parent / name for name in ("written", "labelled"))
_MARK = regex.compile(r"\[([^][{}|]+)\|([-+0])\]|\{([^][{}|]+)\|([-+0])\}")
_SIGNS = {"+": "positive", "-": "negative", "0": "neutral"}
_TOKENISER_SPACE = regex.compile(
    r" (?=[.,!?;:)%]|n't\b|'(?:t|s|m|d|re|ve|ll)\b)|(?<=[($]) "
    r"|(?<=\w) (?=- \w)|(?<=\w -) (?=\w)|(?<=(?:^| )[@#]) ",
    regex.IGNORECASE,
)
_PRONOUN = regex.compile(r"(?i)he|she|him|her|his|they|them|their|i|me|we|us|you|it")


def detokenised(example: Example) -> Example:
    """Close up "is n't ." and "@ name", because users' text is not tokenised."""
    gaps = [match.start() for match in _TOKENISER_SPACE.finditer(example.text)]

    def moved(span: Span | Annotation) -> dict[str, int]:
        return {
            "start": span.start - sum(g < span.start for g in gaps),
            "end": span.end - sum(g < span.end for g in gaps),
        }

    targets = [
        replace(t, **moved(t), opinions=tuple(Span(**moved(o)) for o in t.opinions)) for t in example.targets
    ]
    return replace(example, text=_TOKENISER_SPACE.sub("", example.text), targets=tuple(targets))


def written() -> Iterator[Example]:
    for path in sorted(WRITTEN.glob("*.txt")):
        for origin, line in numbered_lines(path):
            text, targets, position = "", [], 0
            for mark in _MARK.finditer(line):
                text += line[position : mark.start()]
                targets.append(_marked(mark, len(text)))
                text, position = text + (mark[1] or mark[3]), mark.end()
            yield checked_example(text + line[position:], targets, origin)


def _marked(mark: regex.Match[str], start: int) -> Annotation:
    kind = "aspect" if mark[1] else "entity"
    return Annotation(start, start + len(mark[1] or mark[3]), _SIGNS[mark[2] or mark[4]], kind)


def passage_key(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:10]


def labelled(name: str, texts: Mapping[str, str]) -> Iterator[Example]:
    """Our own labels, joined to the passages that they are for. `texts` is by `passage_key`."""
    for origin, line in numbered_lines(LABELLED / f"{name}.txt"):
        text, targets = texts[line.split()[0]], []
        for mark in _MARK.finditer(line):
            term = regex.compile(
                rf"(?<![\p{{L}}\p{{N}}_]){regex.escape(mark[1] or mark[3])}(?![\p{{L}}\p{{N}}_])"
            )
            targets.append(_marked(mark, term.search(text, targets[-1].end if targets else 0).start()))
        yield checked_example(text, targets, origin)


def scopes(examples: Iterable[Example], never: Iterable[str]) -> Iterator[Example]:
    """DMASTE's reviews with several plain aspects, to teach where scopes end and not what is no target."""
    for example in examples:
        terms = example.terms
        if len(terms) > 1 and all(map(str.islower, terms)) and set(terms).isdisjoint(never):
            targets = tuple(replace(target, kind="aspect") for target in example.targets)
            yield replace(example, targets=targets, unmarked=(ANY,))


def mams(path: Path) -> Iterator[Example]:
    for example in read_examples([path]):
        targets = tuple(replace(t, kind="aspect") for t in example.targets)
        yield replace(example, targets=targets, unmarked=("entity",))


def dmaste(paths: list[Path]) -> Iterator[Example]:
    """Only the targets of an opinion are marked, entities and aspects alike, with loose boundaries."""
    for example in map(detokenised, read_examples(paths)):
        targets = tuple(replace(t, rough=" " in example.text[t.start : t.end]) for t in example.targets)
        yield replace(example, targets=targets, unmarked=("neutral", "entity"))


def tsa_md(path: Path) -> Iterator[Example]:
    for record in json.loads(path.read_bytes()):
        targets = [
            Annotation(t["location"]["begin"], t["location"]["end"], t["sentiment"], rough=" " in t["text"])
            for t in record["targets"]
        ]
        yield checked_example(record["text"], targets, path.name, ("neutral", "entity"))


def finentity(path: Path) -> Iterator[Example]:
    for record in json.loads(path.read_bytes()):
        targets = [
            Annotation(*span, term["label"], "entity")
            for term in record["annotations"]
            for span in find_term(record["content"], term["value"], near=term["start"])[:1]
        ]
        yield checked_example(record["content"], targets, path.name, ("neutral",))


def sentfin(path: Path) -> Iterator[Example]:
    """People go unmarked, and markets or commodities ("gold") count, so the kind is left open."""
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            try:
                decisions = ast.literal_eval(row["Decisions"])
            except SyntaxError, ValueError:
                continue
            places = {name: find_term(row["Title"], name) for name in decisions}
            if all(places.values()):
                targets = [Annotation(*places[name][0], polarity) for name, polarity in decisions.items()]
                yield checked_example(row["Title"], targets, path.name, ("neutral",))


def newsmtsc(path: Path) -> Iterator[Example]:
    """Some persons only. Mentions that are not bare names ("she", "the senator") are not our targets."""
    polarities = {2: "negative", 4: "neutral", 6: "positive"}
    for origin, line in numbered_lines(path):
        record = json.loads(line)
        text = record["sentence_normalized"]
        targets = [
            Annotation(
                t["from"], t["to"], polarities[int(t["polarity"])], "entity", rough=" " in t["mention"]
            )
            for t in record["targets"]
            if text[t["from"] : t["to"]] == t["mention"]
            and regex.fullmatch(r"\p{Lu}[\w.-]+( \p{Lu}[\w.-]*){0,2}", t["mention"])
            and not _PRONOUN.fullmatch(t["mention"])
        ]
        if targets:
            yield checked_example(text, targets, origin, ("entity",))


def named_entities(paths: list[Path]) -> Iterator[Example]:
    """Names without polarity. A place or an @mention is a target only when judged, which is not marked."""
    for path in paths:
        for sentence in read_sentences(path):
            lines = [line for line in sentence if len(line.columns) == 2 and line.columns[0].strip()]
            text, spans = join_tokens([line.columns[0] for line in lines])
            targets: list[Annotation] = []
            for (start, end), line in zip(spans, lines, strict=True):
                token, tag = line.columns
                if targets and targets[-1].end == start - 1 and (tag[0] == "I" or text[start - 2] == "@"):
                    targets[-1] = replace(targets[-1], end=end)
                elif tag != "O" or token[0] == "@":
                    vague = token[0] in "@#" or tag[2:] in ("LOC", "location")
                    targets.append(Annotation(start, end, None, "entity", optional=vague))
            if text:
                # The Broad Twitter Corpus leaves products and titles out, and neither marks aspects.
                yield detokenised(checked_example(text, targets, sentence[0].origin, ("aspect",)))


def unlabelled(path: Path) -> Iterator[str]:
    """Passages of about one window each."""
    for _, line in numbered_lines(path):
        stars, separator, review = line.partition(" #### ")
        text = detokenised(Example(review, ())).text if separator else stars
        words = split_words(text)
        for window in split_windows(text, words):
            yield text[words.starts[window.start] : words.ends[window.end - 1]]
