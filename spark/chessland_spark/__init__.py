"""Runs chessland on Spark: Spark schedules, retries and shuffles, and chessland does all the chess."""

from pyspark import cloudpickle

from . import shards, shuffle

# The tasks' code travels with them, so that the workers need not have this package.
for module in (shards, shuffle):
    cloudpickle.register_pickle_by_value(module)
