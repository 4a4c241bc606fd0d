#!/usr/bin/env bash
# A client container of the lab: puts the game's packets behind $LINK, which is what netem.sh takes
# (a profile, numbers or both), then runs the client without root. Arguments go to the client.
# With $LAB_GATEWAY it runs no client, and passes on what browsers send to that UDP address.
set -euo pipefail

readonly lab_server=server:4433 pin=/var/lib/hindsight-pin/fingerprint netem_unavailable=3 patience=60
# A container's first process ignores the signals that it does not handle.
trap 'exit 0' INT TERM
read -ra link <<<"${LINK:-reference}"

# The link must be put on the port that the client will really use.
server=${HINDSIGHT_SERVER:-$lab_server} previous=''
for argument; do
  if [[ $previous == --server ]]; then server=$argument; fi
  if [[ $argument == --server=* ]]; then server=${argument#*=}; fi
  previous=$argument
done
if [[ ! $server =~ :[0-9]+$ ]]; then server+=:4433; fi

if [[ $server == "$lab_server" ]]; then
  # Once the health port is open, the fingerprint is the running server's.
  until { : <>/dev/tcp/server/8080; } 2>/dev/null; do
    if ((SECONDS > patience)); then
      echo "lab: the server service has not answered for $patience s: see 'docker compose logs server'" >&2
      exit 1
    fi
    sleep 0.5
  done
  HINDSIGHT_FINGERPRINT=${HINDSIGHT_FINGERPRINT:-$(<"$pin")}
  export HINDSIGHT_FINGERPRINT
fi

status=0 relayed=''
netem.sh apply eth0 "${link[@]}" --port "${server##*:}" || status=$?
if ((status == netem_unavailable)); then
  if ((${#link[@]} > 1)) || [[ ${link[0]} == -* ]]; then
    echo "lab: netem cannot be used here, and the relay takes only a profile's name, not '${link[*]}'" >&2
    exit $status
  fi
  relayed=${link[0]}
  echo "lab: NOT USING NETEM, for the reason above. Falling back to the relay, with the same '$relayed' link." >&2
elif ((status != 0)); then
  exit $status
fi

without_root=()
if ((EUID == 0)); then without_root=(setpriv --reuid hindsight --regid hindsight --clear-groups); fi
exec "${without_root[@]}" lab-play.sh "$server" "$relayed" "$@"
