#!/usr/bin/env bash
# Measures what netem.sh does, between two network namespaces that it makes and removes.
#
#   sudo tc-netem/check.sh [CASE...]
#
# A case is a profile's name, or port, change, queue, loopback, twice, foreign or rights. The default
# is all of them, in a few minutes. Needs iproute2 and perl. Exits 0 if all is as stated,
# 1 if not, 2 on wrong usage and 3 if netem cannot be used here.
set -euo pipefail
export LC_ALL=C PATH=$PATH:/usr/sbin:/sbin

here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
# shellcheck source-path=SCRIPTDIR source=profiles.sh
source "$here/profiles.sh"
# shellcheck source-path=SCRIPTDIR source=namespaces.sh
source "$here/namespaces.sh"

readonly behaviours='port change queue loopback twice foreign rights'
failures=0

# expect WHAT COMMAND...
expect() {
  "${@:2}" && return
  echo "FAILED: $1"
  failures=$((failures + 1))
}

# near_ms MEASURED STATED SPREAD [LATE]: timers fire late on a busy machine, but never early.
near_ms() { holds "$1 >= ($2) - ($3) - 0.5 && $1 <= ($2) + ($3) + ${4:-3}"; }

# near_share MEASURED% STATED% SAMPLES allows 4.5 standard errors, but not none in place of some.
near_share() { holds "($1 > 0) == ($2 > 0) && ($1 - $2) ^ 2 <= 4.5 ^ 2 * $2 * (100 - $2) / ($3)"; }

check_profile() {
  local way low middle high lost run reordered doubled samples many=10000
  load_profile "$1"
  netem apply wire "$1" >/dev/null
  if ((bandwidth > 0)); then
    check_bandwidth "$1"
    return
  fi
  # What stands in for outages is loss in bursts, on top of the stated loss.
  if has_outages; then
    burst=$(calculate "(100 * $(outage_share) + $loss) / (100 * $(outage_share) / $(outage_packets) + $loss)")
    loss=$(calculate "$loss + 100 * $(outage_share)")
    samples=$(calculate "$many / (2 * $(outage_packets))")
  else
    # Losses in a burst are not independent samples.
    samples=$(calculate "$many / ($burst > 1 ? 2 * $burst - 1 : 1)")
  fi
  # Delay is measured with probes too far apart to queue behind each other; the rest needs many.
  probe sparse ipv4 $game_port 200 1 "$(calculate "$jitter > 5 ? 35 : 10")"
  probe dense ipv4 $game_port $many 5 2
  for way in out in; do
    read -r low middle high _ <"$scratch/sparse.$way"
    read -r _ _ _ lost run reordered doubled <"$scratch/dense.$way"
    printf '%-10s %-3s  delay %5s %5s %5s ms  loss %5s%%  burst %4s  reordered %5s%%  duplicated %4s%%\n' \
      "$1" $way "$low" "$middle" "$high" "$lost" "$run" "$reordered" "$doubled"
    expect "$1 $way: shortest delays" near_ms "$low" "$delay - 0.9 * $jitter" "0.2 * $jitter"
    expect "$1 $way: median delay" near_ms "$middle" "$delay" "0.35 * $jitter"
    expect "$1 $way: longest delays" near_ms "$high" "$delay + 0.9 * $jitter" "0.2 * $jitter" 10
    expect "$1 $way: loss" near_share "$lost" "$loss" "$samples"
    expect "$1 $way: burst length" holds "$burst > 1 ? ($run / $burst - 1) ^ 2 < 0.35 ^ 2 : $run < 1.5"
    expect "$1 $way: duplicates" near_share "$doubled" "$duplicate" $many
    # Even a plain device swaps the odd packet between CPUs.
    expect "$1 $way: order" holds "\"$reorder\" == \"yes\" ? $reordered > 10 : $reordered < 0.5"
  done
}

# A probe is 40 bytes with its headers. A flood of them fills the queue, and then each waits for all of it.
check_bandwidth() {
  local way middle high lost full
  full=$(calculate "1000 * 40 * $queue / $bandwidth")
  probe sparse ipv4 $game_port 200 1 10
  probe flood ipv4 $game_port 3000 20 2
  for way in out in; do
    read -r _ middle _ <"$scratch/sparse.$way"
    read -r _ _ high lost _ <"$scratch/flood.$way"
    printf '%-10s %-3s  delay %5s ms, and in a flood %5s ms with loss %5s%%\n' "$1" $way "$middle" "$high" "$lost"
    expect "$1 $way: median delay" near_ms "$middle" "$delay + $full / $queue" 1
    expect "$1 $way: delay of a full queue" near_ms "$high" "$full" "0.05 * $full" "0.15 * $full"
    expect "$1 $way: overflow" holds "$lost > 0"
  done
}

# expect_clean WHAT FAMILY PORT DELAY_MS: that delay both ways, with no loss or duplicate.
expect_clean() {
  local way middle lost doubled
  probe clean "$2" "$3" 50 1 2
  for way in out in; do
    read -r _ middle _ lost _ _ doubled <"$scratch/clean.$way"
    expect "$1 $way: $middle ms, not $4" near_ms "$middle" "$4" 1
    expect "$1 $way: $lost% lost, $doubled% duplicated" holds "$lost + $doubled == 0"
  done
}

check_port() {
  local family
  netem apply wire --delay 40ms --port $game_port >/dev/null
  for family in ipv4 ipv6; do
    expect_clean "$family on the port" $family $game_port 40
    expect_clean "$family on another port" $family $other_port 0
  done
  netem apply wire --delay 40ms >/dev/null
  expect_clean "ipv6 with the limit lifted" ipv6 $other_port 40
}

check_change() {
  expect "change needs apply" exits 1 'apply first' netem change wire lan
  netem apply wire awful --loss 50% --duplicate 50% --port $game_port >/dev/null
  netem change wire --delay 20ms >/dev/null
  expect_clean "nothing of the old link is left" ipv4 $game_port 20
  expect_clean "the port limit is kept" ipv4 $other_port 0
  netem change wire reference >/dev/null
  netem change wire mobile >/dev/null
  probe changed ipv4 $game_port 200 5 2
  expect "reordering comes back" holds "$(cut -d ' ' -f 6 "$scratch/changed.out") > 10"
}

# 200 bots behind 300 ms keep 2,400 packets in the queue. A longer delay fills it that far even on
# a machine too slow to send at their rate.
check_queue() {
  local way lost held
  netem apply wire --delay 5s >/dev/null
  probe crowd ipv4 $game_port 5000 200 25
  for way in out in; do
    read -r _ _ _ lost _ <"$scratch/crowd.$way"
    expect "queue $way: $lost% lost" holds "$lost == 0"
  done
  held=$(sort -n "$scratch/crowd.held" | head -n 1)
  echo "queue      held $held packets or more each way"
  expect "the queue held too few packets to tell" holds "$held >= 2400"
}

check_loopback() {
  netem apply lo --delay 30ms --port $game_port >/dev/null
  expect_clean "loopback is delayed once" loopback $game_port 30
  netem clear lo >/dev/null
}

check_twice() {
  local before once
  before=$(configuration)
  netem apply wire mobile --port $game_port >/dev/null
  once=$(configuration)
  netem apply wire mobile --port $game_port >/dev/null
  expect "a second apply adds nothing" test "$(configuration)" = "$once"
  expect "show names the port" exits 0 "UDP port $game_port" netem show wire
  netem clear wire >/dev/null
  expect "a second clear succeeds" exits 0 'not impaired' netem clear wire
  expect "clear leaves nothing" test "$(configuration)" = "$before"
}

check_foreign() {
  local qdisc before
  for qdisc in 'root netem delay 7ms' 'root handle 1: prio' ingress clsact; do
    # shellcheck disable=SC2086 # several words
    inside near tc qdisc add dev wire $qdisc
    before=$(configuration)
    expect "apply stops at $qdisc" exits 4 --force netem apply wire lan
    netem clear wire >/dev/null
    expect "$qdisc is left alone" test "$(configuration)" = "$before"
    netem apply wire --delay 20ms --force >/dev/null
    expect_clean "--force replaces $qdisc" ipv4 $game_port 20
    netem clear wire >/dev/null
  done
}

check_rights() {
  if ! setpriv --dump &>/dev/null; then
    echo "rights     skipped: needs setpriv, from util-linux"
    return
  fi
  # The checkout may be in a home that others cannot read.
  cp "$here"/*.sh "$scratch" && chmod -R a+rX "$scratch"
  local apply=(bash "$scratch/netem.sh" apply wire lan)
  expect "no NET_ADMIN is named" exits 3 NET_ADMIN inside near setpriv --bounding-set -net_admin "${apply[@]}"
  expect "not root is named" exits 3 'not root' inside near setpriv --reuid 65534 "${apply[@]}"
}

read -ra known <<<"$(profile_names) $behaviours"
(($#)) || set -- "${known[@]}"
for name; do
  if [[ $name == *' '* || " ${known[*]} " != *" $name "* ]]; then
    sed -n '2,8s/^# \?//p' "${BASH_SOURCE[0]}" >&2
    [[ $name == --help || $name == -h ]] && exit 0 || exit 2
  fi
done

make_namespaces
netem apply wire lan >/dev/null
echo "Linux $(uname -r). Delays are the 5th, 50th and 95th percentiles."
for name; do
  netem clear wire >/dev/null
  failed_before=$failures
  if [[ " $behaviours " == *" $name "* ]]; then "check_$name"; else check_profile "$name"; fi
  if ((failures == failed_before)); then printf '%-10s ok\n' "$name"; fi
done
if ((failures > 0)); then
  echo "$failures checks failed"
  exit 1
fi
echo "all as stated"
