"""Write a spaCy model's or Navec's vectors as word2vec text. Needs wordfreq, and spaCy or navec."""

import argparse
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from wordfreq import iter_wordlist

_WORDS = 150_000


def read_spacy(vocab: Path) -> Mapping[str, np.ndarray]:
    from spacy.vocab import Vocab

    vocabulary = Vocab().from_disk(vocab)
    rows = {vocabulary.strings[key]: row for key, row in vocabulary.vectors.key2row.items()}
    # Training folds case, so one spelling of each word is enough: the lower-case one if there is one.
    ranked = sorted(rows, key=lambda word: (word == word.lower(), word.istitle()))
    return {word.lower(): vocabulary.vectors.data[rows[word]] for word in ranked}


def read_navec(archive: Path) -> Mapping[str, np.ndarray]:
    from navec import Navec

    navec = Navec.load(archive)
    return dict(zip(navec.vocab.words, navec.pq.unpack(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="the `vocab` folder of a spaCy model, or Navec's .tar")
    parser.add_argument("output", type=Path, help="named for its language, such as en.txt")
    arguments = parser.parse_args()
    vectors = (read_spacy if arguments.source.is_dir() else read_navec)(arguments.source)
    # Training takes the first rows for the commonest words, but these sources are in no such order.
    marks = [
        word for word in vectors if len(word) <= 3 and word.isascii() and not any(map(str.isalpha, word))
    ]
    words = [
        word for word in dict.fromkeys([*marks, *iter_wordlist(arguments.output.stem)]) if word in vectors
    ]
    with arguments.output.open("w", encoding="utf-8") as file:
        for word in [word for word in words if word.split() == [word]][:_WORDS]:
            print(word, *(f"{value:.3f}" for value in vectors[word].tolist()), file=file)


if __name__ == "__main__":
    main()
