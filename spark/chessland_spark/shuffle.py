"""Brings the shards' book rows together by key, adds them up, and prunes them.

Spark has no unsigned 64-bit integer. A key travels with its top bit flipped, which keeps the keys' order as signed.
"""

import itertools
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyspark import StorageLevel
from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as f

SUMS = ["white", "draws", "black", "rating_sum", "rated"]
TOP_BIT = 1 << 63


def flip(keys: pa.Array, to: pa.DataType) -> pa.Array:
    return pc.bit_wise_xor(keys.view(pa.uint64()), pa.scalar(TOP_BIT, pa.uint64())).view(to)


def read_books(tasks: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """The rows of each task's book, in Spark's types. Examples are renumbered as `chessland merge` does it."""
    for task in itertools.chain.from_iterable(batch.to_pylist() for batch in tasks):
        with pa.OSFile(task["path"]) as file:
            book = pa.ipc.open_file(file)
            for rows in map(book.get_batch, range(book.num_record_batches)):
                columns = {"key": flip(rows["key"], pa.int64())}
                for name in rows.schema.names[1:]:
                    columns[name] = rows[name].cast(
                        pa.string() if pa.types.is_dictionary(rows[name].type) else pa.int64()
                    )
                columns["example"] = pc.add(columns["example"], task["games_before"])
                yield pa.record_batch(columns)


def shuffle(spark: SparkSession, folders: list[Path], min_games: int, partitions: int, out: Path) -> dict[int, int]:
    """Writes the kept rows into `out` as Parquet files in key order, and returns the spectrum of the rest."""
    summaries = [json.loads((folder / "book.json").read_text()) for folder in folders]
    games_before = itertools.accumulate((summary["games"]["read"] for summary in summaries), initial=0)
    tasks = [(str(folder / "book.arrow"), games) for folder, games in zip(folders, games_before, strict=False)]
    labels = ["move", *summaries[0]["run"]["by"]]
    columns = [
        "`key` long",
        *(f"`{name}` string" for name in labels),
        *(f"`{name}` long" for name in [*SUMS, "example"]),
    ]

    books = spark.createDataFrame(spark.sparkContext.parallelize(tasks, len(tasks)), "path string, games_before long")
    rows = (
        books.mapInArrow(read_books, ", ".join(columns))
        .repartition(partitions, "key")
        .groupBy("key", *labels)
        .agg(*(f.sum(name).alias(name) for name in SUMS), f.min("example").alias("example"))
        .withColumn("games", f.sum(f.col("white") + f.col("draws") + f.col("black")).over(Window.partitionBy("key")))
        .persist(StorageLevel.DISK_ONLY)
    )
    kept = rows.where(f.col("games") >= min_games).drop("games")
    # Hadoop takes a path's characters as they stand, so they must not be escaped as in a URI.
    kept.orderBy("key").write.mode("overwrite").parquet(f"file://{out}")
    pruned = rows.where(f.col("games") < min_games).select("key", "games").distinct().groupBy("games").count()
    return {row["games"]: row["count"] for row in pruned.collect()}


def stream(folder: Path, pruned: dict[int, int], pipe: IO[bytes]) -> None:
    """Sends the rows that `shuffle` wrote to `chessland merge --book-rows`."""
    files = sorted(folder.glob("part-*.parquet"), key=lambda path: int(path.name.split("-")[1]))
    fields = [(field.name, pa.uint64() if field.name == "key" else field.type) for field in pq.read_schema(files[0])]
    schema = pa.schema(fields, {"chessland.pruned": json.dumps(pruned)})
    with pa.ipc.new_stream(pipe, schema) as writer:
        for rows in itertools.chain.from_iterable(pq.ParquetFile(path).iter_batches() for path in files):
            writer.write_batch(rows.set_column(0, "key", flip(rows["key"], pa.uint64())).cast(schema))
