#!/usr/bin/env bash
# Allocates one server from the fleet, and prints the command with which each player joins it.
# It needs kubectl, jq and hindsight on the PATH.
set -euo pipefail

fail() {
	echo "allocate.sh: $2" >&2
	exit "$1"
}

(($# >= 2)) || fail 2 "usage: allocate.sh KEY_FILE PLAYER..."
key=$1
shift

# A wrong key file or name should not cost a server.
for player in "$@"; do
	hindsight token --token-key="$key" --player="$player" >/dev/null
done

answer=$(kubectl create -o json -f "$(dirname "$0")/allocation.yaml")
field() { jq -er ".status | $1" <<<"$answer" || fail 1 "the allocation has no $1"; }

[[ $(field .state) == Allocated ]] || fail 1 "no server is ready; see kubectl get fleet hindsight"
name=$(field .gameServerName)
host=$(field .address)
port=$(field '.ports[] | select(.name == "game").port')
pin=$(field '.metadata.annotations["agones.dev/sdk-fingerprint"]')
[[ $host != *:* ]] || host="[$host]"

for player in "$@"; do
	token=$(hindsight token --token-key="$key" --token-audience="$name" --player="$player")
	printf 'HINDSIGHT_TOKEN=%s client --server %q --fingerprint %q\n' "$token" "$host:$port" "$pin"
done
