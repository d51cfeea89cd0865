#!/usr/bin/env bash
# Submits a join to a cluster and follows it, with grpcurl and jq.
set -euo pipefail

if (($# != 5)); then
  echo "Usage: submit.sh HOST:PORT LEFT RIGHT KEY OUTPUT" >&2
  exit 2
fi
address=$1 config=$HOME/.config/tenon

# grpcurl learns the messages by reflection. It expands the token itself, which keeps it out of `ps`.
call() {
  # shellcheck disable=SC2016
  TOKEN=$(<"$config/token") grpcurl -cacert "$config/cert.pem" -authority tenon \
    -expand-headers -H 'authorization: Bearer ${TOKEN}' -emit-defaults \
    -d @ "$address" "tenon.v1.Coordinator/$1"
}

# Paths are bytes, which JSON holds in base64.
job=$(jq -n --arg left "$2" --arg right "$3" --arg key "$4" --arg output "$5" --arg here "$PWD" '{
  job: {
    query: {join: {
      left: {read: {path: ($left | @base64)}},
      right: {read: {path: ($right | @base64)}},
      keys: [{left: $key, right: $key}]}},
    output: {path: ($output | @base64)},
    workingDirectory: ($here | @base64)}}' | call SubmitJob)

# With reflection, the answers use the field names of the .proto files.
jq '{id}' <<<"$job" | call WatchJob | jq --raw-output --unbuffered '
  if .state == "STATE_SUCCEEDED" then "\(.report.output_rows) rows"
  elif .error != "" then "\(.error)\n" | halt_error(1)
  else "\(.progress * 100 | floor)%" end'
