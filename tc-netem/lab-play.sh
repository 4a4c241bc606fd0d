#!/usr/bin/env bash
# lab-play.sh SERVER PROFILE [FLAGS] is the half of lab-client.sh that runs without root: the client,
# behind a relay unless PROFILE is empty. It exits as the client does. A gateway runs the relay alone.
set -uo pipefail

server=$1 profile=$2 relay='' client=''
shift 2

if [[ -n ${LAB_GATEWAY:-} ]]; then
  # Behind netem the relay only forwards, and lan is the least that it can add.
  exec hindsight relay --listen "$LAB_GATEWAY" --to "$server" --link "${profile:-lan}" --seed "$SRANDOM" --duration 0
fi

trap 'if [[ -n $client ]]; then kill "$client" 2>/dev/null; else exit 0; fi' INT TERM

if [[ -n $profile ]]; then
  # The relay has a --duration too, and must outlast the client. Each container gets its own luck.
  exec {relay_says}< <(exec hindsight relay --listen 127.0.0.1:4434 --to "$server" --link "$profile" --seed "$SRANDOM" --duration 0)
  relay=$! server=127.0.0.1:4434
  read -r -u "$relay_says" listening || exit 1
  read -r -u "$relay_says" numbers
  printf '%s\n' "$listening" "$numbers"
fi

client "$@" --server "$server" &
client=$!
# A signal interrupts wait, and the client still has its log to finish.
while kill -0 "$client" 2>/dev/null; do wait "$client"; done
wait "$client"
status=$?

# The client's goodbye is still on the link, which ends with the container.
sleep 0.3
if [[ -n $relay ]]; then
  kill "$relay" 2>/dev/null
  cat <&"$relay_says"
fi
exit $status
