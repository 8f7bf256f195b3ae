#!/usr/bin/env bash
# Usage: current_client.sh [PYTEST FLAG...]
#
# Runs the Kafka tests with conda-forge's librdkafka in place of the system's, which may be too old
# for SCRAM. It needs micromamba, and `./run test` to have been run.
set -euo pipefail

cd "$(dirname "$0")/../.."
cache=${XDG_CACHE_HOME:-$HOME/.cache}/hindsight
client=$cache/librdkafka
[[ -d $client ]] || micromamba create --quiet --yes --prefix "$client" --channel conda-forge librdkafka

# Only the binary gets these libraries, not Python or the broker.
printf '#!/usr/bin/env bash\nLD_LIBRARY_PATH=%q exec %q "$@"\n' \
  "$client/lib" "$(realpath "${HINDSIGHT_BINARY:-build/hindsight}")" >"$client/hindsight"
chmod +x "$client/hindsight"

HINDSIGHT_BINARY=$client/hindsight HINDSIGHT_REQUIRE_KAFKA=1 \
  exec "$cache/venv/bin/pytest" -q tests/e2e/test_{serve,reload,kafka_*}.py "$@"
