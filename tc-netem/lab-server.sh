#!/usr/bin/env bash
# The lab's server container: leaves the certificate's fingerprint for the clients, then runs the
# server. Arguments go to the server.
set -euo pipefail

# A brief private run makes the certificate. Reading the fingerprint from the real run instead would
# put a filter between the server and its log, and that could lose the last lines at exit.
trial=$(server "$@" --listen 127.0.0.1:0 --web 127.0.0.1:0 --http= --log= --duration 1ms 2>&1) || {
  status=$?
  echo "$trial" >&2
  exit $status
}
if [[ $trial =~ \"fingerprint\":\"([0-9a-f]{64})\" ]]; then
  echo "${BASH_REMATCH[1]}" >/var/lib/hindsight-pin/fingerprint
fi
exec server "$@"
