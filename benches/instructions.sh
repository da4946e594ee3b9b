#!/usr/bin/env bash
# Counts, under qemu, the instructions that reading and replaying takes for each ply, on Arm and on x86-64.
#     benches/instructions.sh FILE.pgn        a file of a few hundred games, since every block that runs is logged
set -euo pipefail
file=$(realpath "$1")
cd "$(dirname "$0")/.."
bash .ci/arm build --quiet --release --example replay
cargo build --quiet --release -p chessland-core --example replay --target-dir target/arm

# The log has each block's instructions once, and then a line for each time that the block runs.
total() {
  "$1" -d in_asm,exec,nochain -D /dev/stdout "${@:2}" | awk '
    /^IN:/ { size = 0; is_new = 1 }
    /^0x[0-9a-f]+: / { if (NF > 1 && $0 ~ /  [a-z]+[a-z0-9.]*( |$)/) size++ }
    /^Trace/ { if (is_new) { sizes[$3] = size; is_new = 0 } sum += sizes[$3] }
    END { print sum }'
}
per_ply() {
  echo "$1: $((($(total "${@:2}" 2) - $(total "${@:2}" 1)) / $("${@:2}" 1))) instructions a ply"
}
per_ply "NEON" qemu-aarch64 -L /usr/aarch64-linux-gnu target/arm/aarch64-unknown-linux-gnu/release/examples/replay "$file" portable
per_ply "SSE2" qemu-x86_64 -cpu max target/arm/release/examples/replay "$file" portable
per_ply "AVX2" qemu-x86_64 -cpu max target/arm/release/examples/replay "$file" avx2
