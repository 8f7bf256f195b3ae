#!/usr/bin/env bash
# Behind `./run fuzz [SECONDS [TARGET...]]`; the targets are the folders of seeds/.
# An input that fails is left in build/fuzz/findings; once it is mended, add it to the seeds.
set -euo pipefail
cd "$(dirname "$0")/../.."

seconds=${1:-60}
targets=("${@:2}")
((${#targets[@]} > 0)) || targets=(tests/fuzz/seeds/*)
status=0
for target in "${targets[@]##*/}"; do
  mkdir -p "build/fuzz/corpus/$target" build/fuzz/findings
  log=build/fuzz/$target.log
  if FUZZ_TARGET=$target build/fuzz/fuzzer -max_total_time="$seconds" -timeout=10 \
    -malloc_limit_mb=256 -artifact_prefix="build/fuzz/findings/$target-" \
    "build/fuzz/corpus/$target" "tests/fuzz/seeds/$target" 2>"$log"; then
    echo "$target: $(tail -n 1 "$log")"
  else
    echo "$target: FAILED, see $log"
    status=1
  fi
done
exit "$status"
