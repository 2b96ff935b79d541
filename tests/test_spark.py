"""Real Spark on loopback, with each executor in a process of its own."""

import os
import shutil
import signal
import sys
from pathlib import Path

import msgspec
import pyspark
import pytest
from pyspark.sql import SparkSession, functions

from targetscope import TargetscopeError
from targetscope.spark import with_targets

SENTENCE = "The pasta was great but the waiter was rude."


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("spark")
    # A local cluster keeps its logs under SPARK_HOME, so it gets a home of its own.
    for part in ("bin", "jars", "python"):
        (scratch / part).symlink_to(Path(pyspark.__file__).parent / part)
    (scratch / "RELEASE").touch()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_HOME", str(scratch))
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_SCALA_VERSION", "2.13")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        builder = SparkSession.builder.master("local-cluster[2,1,1024]").config("spark.ui.enabled", "false")
        with builder.config("spark.sql.execution.arrow.maxRecordsPerBatch", 50).getOrCreate() as session:
            yield session


def test_the_column_holds_the_analyzers_targets(spark, analyzer):
    texts = [SENTENCE, None, "", "😀 Awful battery life", "x" * 2_000_001, "Еда была отличная"]
    frame = spark.createDataFrame(list(enumerate(texts)), ["id", "the.text"])
    rows = [row.asDict(True) for row in with_targets(frame, "the.text").orderBy("id").collect()]
    for text, row in zip(texts, rows, strict=True):
        (result,) = analyzer.analyze_many([text or ""])
        expected = None if text is None or result.error else list(msgspec.to_builtins(result.targets))
        assert (row["targets"], row["targets_error"], row["targets_warning"]) == (
            expected,
            result.error,
            result.warning,
        )


def test_a_custom_model_travels_to_the_executors(spark, toy_model, tmp_path):
    folder = shutil.copytree(toy_model, tmp_path / "model")
    frame = with_targets(
        spark.createDataFrame([["The room was awful."]], ["text"]), model=folder, targets=["room"]
    )
    shutil.rmtree(folder)
    (target,) = frame.first().targets
    assert (target.name, target.polarity, target.kind) == ("room", "negative", None)


def test_mistakes_are_caught_on_the_driver(spark):
    frame = spark.createDataFrame([["a", "b"]], ["text", "Targets"])
    for options in ({}, {"column": "review"}, {"output": "found", "threshold": 2}):
        with pytest.raises(TargetscopeError):
            with_targets(frame, **options)


def test_a_killed_executor_loses_and_doubles_nothing(spark, tmp_path):
    marker = tmp_path / "killed"

    def kill_own_executor_once(rows):
        for row in rows:
            if row.id == 420 and not marker.exists():
                marker.touch()
                # This worker's parent is Spark's Python daemon, whose parent is the executor.
                executor = int(Path(f"/proc/{os.getppid()}/stat").read_text().rpartition(")")[2].split()[1])
                assert b"CoarseGrainedExecutorBackend" in Path(f"/proc/{executor}/cmdline").read_bytes()
                os.kill(executor, signal.SIGKILL)
            yield row.id, len(row.targets)

    frame = spark.range(600, numPartitions=4).withColumn(
        "text", functions.concat(functions.lit(SENTENCE + " " * 3), functions.expr("repeat(' ', id % 3)"))
    )
    found = with_targets(frame).rdd.mapPartitions(kill_own_executor_once).collect()
    assert marker.exists()
    assert sorted(found) == [(number, 2) for number in range(600)]
