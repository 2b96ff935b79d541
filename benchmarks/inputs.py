"""The benchmark's texts. None is repeated within a file."""

import csv
import gzip
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from functools import cached_property
from itertools import islice
from pathlib import Path
from random import Random

from measure import Run, analyze

from targetscope.formats.corpora import read_examples
from targetscope.formats.tables import TableOptions, open_table
from targetscope.text.words import split_words


def count_words(texts: Iterable[str]) -> int:
    """Words as the model counts them, punctuation included."""
    return sum(len(split_words(text).forms) for text in texts)


def _shuffled(texts: Iterable[str]) -> list[str]:
    distinct = list(dict.fromkeys(" ".join(text.split()) for text in texts))
    return Random(0).sample(distinct, len(distinct))


class Bench:
    """The folders of one benchmark run, its inputs, and the figure that the others are compared with."""

    def __init__(self, data: Path, work: Path, peers: Path | None) -> None:
        self.data, self.work, self.peers = data, work, peers

    @cached_property
    def sentences(self) -> list[str]:
        return _shuffled(example.text for example in read_examples(sorted(self.data.glob("semeval14/*.xml"))))

    @cached_property
    def tweets(self) -> list[str]:
        with open_table(self.data / "tables/airline-tweets.csv", TableOptions()) as rows:
            return _shuffled(row.text for row in rows)

    @cached_property
    def reviews(self) -> list[str]:
        files = sorted(self.data.glob("unlabelled/amazon-*.txt.gz"))
        lines = (line for file in files for line in gzip.decompress(file.read_bytes()).decode().splitlines())
        return _shuffled(line.partition(" #### ")[2] for line in lines)

    def phrases(self, count: int, words: int) -> Iterator[str]:
        """Runs of words from the reviews, for more distinct rows than any corpus here has."""
        runs = (
            " ".join(parts[start : start + words])
            for offset in range(words)
            for parts in map(str.split, self.reviews)
            for start in range(offset, len(parts) - words + 1, words)
        )
        seen: set[str] = set()
        return islice((run for run in runs if not (run in seen or seen.add(run))), count)

    def lines(self, name: str, texts: Sequence[str]) -> Path:
        (path := self.work / f"{name}.txt").write_text("\n".join(texts) + "\n", encoding="utf-8")
        return path

    def table(self, name: str, texts: Iterable[str]) -> Path:
        with (path := self.work / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            rows = (
                (n, f"shop {n % 6}", date(2025, 1, 1) + timedelta(n % 365), t) for n, t in enumerate(texts)
            )
            csv.writer(file).writerow(["id", "shop", "day", "text"])
            csv.writer(file).writerows(rows)
        return path

    @cached_property
    def reference(self) -> Run:
        """`analyze` on the sentences, whole command: the median of three runs."""
        return sorted(analyze(self.lines("sentences", self.sentences)) for _ in range(3))[1]

    @property
    def rate(self) -> float:
        return len(self.sentences) / self.reference.seconds
