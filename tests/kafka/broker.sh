#!/usr/bin/env bash
# Usage: broker.sh [PORT [FOLDER]]
#
# Runs a single Apache Kafka node on loopback, in the foreground. Its controller takes the next port.
# The data is fresh and is deleted at the end, unless FOLDER names a place to keep it; settings in
# FOLDER/extra.properties then override those below.
set -euo pipefail

port=${1:-9092}
folder=${2:-}
jars=$("$(dirname "$0")/fetch.sh")
if [[ -z $folder ]]; then
  folder=$(mktemp -d)
  trap 'rm -rf "$folder"' EXIT
fi

cat >"$folder/server.properties" <<END
process.roles=broker,controller
node.id=1
controller.quorum.voters=1@127.0.0.1:$((port + 1))
listeners=PLAINTEXT://127.0.0.1:$port,CONTROLLER://127.0.0.1:$((port + 1))
controller.listener.names=CONTROLLER
inter.broker.listener.name=PLAINTEXT
listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT
log.dirs=$folder/data

# With one node, groups and transactions would otherwise never get their internal topics.
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
transaction.state.log.num.partitions=1
share.coordinator.state.topic.replication.factor=1
share.coordinator.state.topic.min.isr=1
group.initial.rebalance.delay.ms=0

# Simulated history is back-dated, and retention goes by the time in the record.
log.retention.ms=-1

num.network.threads=1
num.io.threads=2
background.threads=2
log.cleaner.dedupe.buffer.size=8388608
log.index.size.max.bytes=1048576
END
if [[ -f $folder/extra.properties ]]; then
  cat "$folder/extra.properties" >>"$folder/server.properties"
fi

java=(java -Xmx512m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -cp "$jars/*"
  -Dorg.slf4j.simpleLogger.defaultLogLevel=warn)
if [[ ! -d $folder/data ]]; then
  cluster_id=$(head -c 16 /dev/urandom | basenc --base64url | tr -d =)
  "${java[@]}" kafka.tools.StorageTool format --cluster-id="$cluster_id" \
    --config "$folder/server.properties" >/dev/null
fi

echo "Starting Kafka on 127.0.0.1:$port" >&2
"${java[@]}" kafka.Kafka "$folder/server.properties" &
broker=$!
trap 'kill "$broker"; wait "$broker" || true; exit 0' INT TERM
wait "$broker"
