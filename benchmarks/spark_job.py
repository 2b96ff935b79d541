"""python spark_job.py CSV OUT: what a user's Spark job does, on all of this machine's cores."""

import json
import os
import sys
import time

from pyspark.sql import SparkSession

from targetscope.spark import with_targets

os.environ["PYSPARK_PYTHON"] = sys.executable
with SparkSession.builder.master("local[*]").config("spark.ui.enabled", "false").getOrCreate() as spark:
    started = time.perf_counter()
    rows = spark.read.csv(sys.argv[1], header=True, escape='"').repartition(
        spark.sparkContext.defaultParallelism
    )
    with_targets(rows).write.json(sys.argv[2], mode="overwrite")
    print(json.dumps({"seconds": time.perf_counter() - started}))
