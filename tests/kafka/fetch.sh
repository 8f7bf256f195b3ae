#!/usr/bin/env bash
# Usage: fetch.sh [POM]
#
# Prints the folder that holds the jars of Apache Kafka, or of POM, fetching them the first time.
set -euo pipefail

pom=${1:-$(dirname "$(realpath "$0")")/pom.xml}
cache=${XDG_CACHE_HOME:-$HOME/.cache}/hindsight
jars=$cache/kafka-$(sha256sum <"$pom" | cut -c1-12)

mkdir -p "$cache"
exec 9>"$cache/kafka.lock"
flock 9
if [[ ! -d $jars ]]; then
  echo "Fetching Apache Kafka into $jars" >&2
  rm -rf "$jars.partial"
  MAVEN_OPTS="${MAVEN_OPTS:-} -XX:TieredStopAtLevel=1" mvn --batch-mode --quiet --file "$pom" \
    dependency:copy-dependencies -DincludeScope=runtime -DoutputDirectory="$jars.partial" >&2
  mv "$jars.partial" "$jars"
fi
echo "$jars"
