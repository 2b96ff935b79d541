"""python spacy_vectors.py VOCAB OUT: the `vocab` folder of a spaCy model as word2vec text. Needs spaCy."""

import sys
from pathlib import Path

from spacy.vocab import Vocab

vocabulary = Vocab().from_disk(sys.argv[1])
table = vocabulary.vectors
with Path(sys.argv[2]).open("w", encoding="utf-8") as file:
    written: set[str] = set()
    # Rows are in order of frequency. Training folds case, so one spelling of each word is enough.
    for key, row in sorted(table.key2row.items(), key=lambda entry: entry[1]):
        word = vocabulary.strings[key].lower()
        if word not in written and word.split() == [word]:
            written.add(word)
            print(word, *(f"{value:.3f}" for value in table.data[row].tolist()), file=file)
