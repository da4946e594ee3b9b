"""The script to give spark-submit. docs/scale.md has the command."""

import sys

from chessland_spark.job import main

sys.exit(main(sys.argv[1:]))
