import json

from targetscope.formats.native import to_record
from targetscope.formats.writers import write_records


def test_convert_train_analyze_and_evaluate(command, tmp_path, toy_examples, tiny_encoder):
    def run(line, **options):
        return command(*line.split(), cwd=tmp_path, **options)

    write_records(lambda: map(to_record, toy_examples), tmp_path / "gold.jsonl", "jsonl")
    run("convert gold.jsonl gold.xlsx")
    run(f"train gold.xlsx -o model --encoder {tiny_encoder} --epochs 40 --learning-rate 3e-3")
    direct = json.loads(run("evaluate gold.jsonl --model model --json").stdout)
    assert direct["sentiment"]["f1"] > 95
    run("analyze gold.jsonl --model model -o found.json --to label-studio")
    stored = json.loads(
        run("evaluate gold.jsonl --predictions found.json --against gold.jsonl --json").stdout
    )
    assert (stored["target"], stored["sentiment"]) == (direct["target"], direct["sentiment"])
    assert stored["against"] == {"f1": 100, "p_value": 1}
    assert "Polarity accuracy" in run("evaluate gold.jsonl --model model --given-spans").stdout


def test_bad_training_data_stops_with_its_line_and_writes_nothing(command, tmp_path):
    (tmp_path / "bad.jsonl").write_text('{"text": "a", "targets": []}\n{"text": "a"}\n')
    assert "bad.jsonl:2" in command("train", "bad.jsonl", "-o", "model", cwd=tmp_path, status=1).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["bad.jsonl"]
