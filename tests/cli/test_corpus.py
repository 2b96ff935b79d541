import json
import random

import pytest

import targetscope
from targetscope.training.settings import Settings
from targetscope.training.train import train

ANIMALS, COLOURS = ["cat", "dog", "cow"], ["red", "blue", "green"]


@pytest.fixture
def run(command, tmp_path):
    chooser = random.Random(0)
    lines = [f"the {chooser.choice(ANIMALS)} eats hay" for _ in range(600)]
    lines += [f"paint it {chooser.choice(COLOURS)} today please" for _ in range(600)]
    chooser.shuffle(lines)
    (tmp_path / "texts.txt").write_text("\n".join(lines))
    return lambda line, **options: command("corpus", *line.split(), cwd=tmp_path, **options)


def test_stats_count_types_labels_and_overlap(run, tmp_path):
    (tmp_path / "a.txt").write_text("Cats ran $LABEL$ 1\ncat runs $LABEL$ 0\n\ncat runs $LABEL$ 0\n")
    (tmp_path / "b.csv").write_text("text;label\nCAT  runs;x\ndogs ran;y\n")
    first, second = json.loads(run("stats a.txt b.csv --json").stdout).values()
    assert first["types"] == {"raw": 4, "stemmed": 3, "lemmatised": 2}
    assert (first["tokens"], first["repeated_texts"], first["labels"]) == (6, 1, {"0": 2, "1": 1})
    assert second["labels"] == {"x": 1, "y": 1}
    assert second["overlap"] == {"texts": 1, "tokens_percent": 50, "types_percent": 50}
    assert "lemmatised" in run("stats a.txt texts.txt").stdout
    assert "'zz'" in run("stats a.txt --language zz", status=1).stderr


@pytest.mark.parametrize("method", ["skip-gram", "cbow", "ppmi", "brown"])
def test_words_used_alike_are_neighbours_and_train_reads_them(run, tmp_path, toy_examples, method):
    (tmp_path / "pairs.csv").write_text(
        "A,B,Score\ncat,dog,9\ncat,red,1\nRed,blue,8\ncow,blue,2\ncat,zebra,7\n"
    )
    options = f"--method {method} --size 9 --window 2 --epochs 60 --neighbours Cat --similarity pairs.csv"
    report = json.loads(run(f"vectors texts.txt -o out.txt --json {options}").stdout)
    assert set(report["neighbours"]["Cat"][:2]) == {"dog", "cow"}
    assert report["similarity"]["pairs.csv"]["known"] == 4
    assert report["similarity"]["pairs.csv"]["spearman"] > 0.5
    resource = {"clusters" if method == "brown" else "vectors": tmp_path / "out.txt"}
    train(toy_examples[:20], tmp_path / "model", Settings(recipe="ss-emb", epochs=1, **resource))
    assert targetscope.load(tmp_path / "model").model.encoder.tokenizer.token_to_id("cow")


def test_lm_gives_a_perplexity_or_says_why_not(run, tmp_path):
    assert json.loads(run("lm texts.txt --json").stdout)["perplexity"] == pytest.approx(
        6 ** (1 / 5.5), abs=0.03
    )
    (tmp_path / "new.tokens").write_text("the hay eats")
    assert "infinite" in run("lm texts.txt --test new.tokens --method mle").stderr
    assert "too few" in run("lm new.tokens", status=1).stderr


def test_select_writes_the_likest_texts_and_spares_its_inputs(run, tmp_path):
    (tmp_path / "sample.txt").write_text("the cat eats\nthe dog eats hay\nhay\n")
    run("select texts.txt --like sample.txt --top 3 -o chosen.jsonl")
    chosen = {json.loads(line)["text"] for line in (tmp_path / "chosen.jsonl").read_text().splitlines()}
    assert chosen == {f"the {animal} eats hay" for animal in ANIMALS}
    assert (
        "also the input"
        in run("select texts.txt --like sample.txt -o texts.txt --overwrite", status=1).stderr
    )
    (tmp_path / "empty.txt").write_text("\n")
    assert "holds no text" in run("select texts.txt --like empty.txt -o x.txt", status=1).stderr
