"""One task for each shard: runs chessland on its part of the inputs."""

import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Shards:
    """What every task needs. `commands` are chessland's, without --shard and --out."""

    chessland: str
    commands: list[list[str]]
    count: int
    work: Path

    def folder(self, index: int) -> Path:
        return self.work / f"shard-{index}"

    def run(self, index: int) -> str:
        """Makes a shard's folder, and returns chessland's warnings.

        Spark may try a task twice, even at once. Each try has a folder of its own, and the first to finish gets the name.
        """
        if self.folder(index).exists():
            return ""
        attempt = Path(tempfile.mkdtemp(prefix=f"attempt-{index}-", dir=self.work))
        try:
            place = ["--shard", f"{index}/{self.count}", "--out", str(attempt / "out")]
            for command in self.commands:
                done = subprocess.run([self.chessland, *command, *place], capture_output=True, text=True, check=False)
                if done.returncode != 0:
                    raise RuntimeError(f"chessland {command[0]} failed on shard {index}: {done.stderr}")
            try:
                (attempt / "out").rename(self.folder(index))
            except OSError:
                if not self.folder(index).exists():
                    raise
            return done.stderr
        finally:
            shutil.rmtree(attempt, ignore_errors=True)
