# shellcheck shell=bash
# check.sh's test bench: namespaces "near" and "far", joined by a veth named "wire" at both ends.
# Only near's end is impaired, so "out" and "in" test the two halves of netem.sh.

# shellcheck disable=SC2034 # other_port is for check.sh
readonly game_port=4433 other_port=5000
: "${here:?}"

inside() { ip netns exec "hindsight-$$-$1" "${@:2}"; }
netem() { inside near bash "$here/netem.sh" "$@"; }

unavailable() {
  echo "check.sh: $1" >&2
  exit 3
}

remove_namespaces() {
  local side job
  for job in $(jobs -p); do kill "$job" 2>/dev/null || true; done
  for side in near far; do ip netns del "hindsight-$$-$side" 2>/dev/null || true; done
  rm -rf "$scratch"
}

make_namespaces() {
  local side
  ((EUID == 0)) || unavailable "not root: run it with sudo"
  command -v ip >/dev/null || unavailable "ip is missing: install iproute2"
  perl -MSocket -e 1 2>/dev/null || unavailable "perl is missing: install perl-base, or perl"
  scratch=$(mktemp -d)
  trap remove_namespaces EXIT
  for side in near far; do
    ip netns add "hindsight-$$-$side" ||
      unavailable "cannot make a network namespace: run it on the host, or in a privileged container"
  done
  inside near ip link add name wire type veth peer name wire netns "hindsight-$$-far" ||
    unavailable "the kernel lacks veth: run 'modprobe veth'"
  configure_end near 1 2
  configure_end far 2 1
}

# Neighbours are fixed, or the first probes would wait on an impaired lookup.
configure_end() {
  inside "$1" ip -batch - <<BATCH || unavailable "cannot set up the namespaces: is IPv6 turned off?"
link set dev lo up
link set dev wire address 02:00:00:00:00:0$2 up
address add 192.0.2.$2/24 dev wire
address add 2001:db8::$2/64 dev wire nodad
neighbour add 192.0.2.$3 lladdr 02:00:00:00:00:0$3 dev wire
neighbour add 2001:db8::$3 lladdr 02:00:00:00:00:0$3 dev wire
BATCH
}

# start SIDE ARGUMENTS... leaves the probe's own process id in $!, which a function would not.
start() { ip netns exec "hindsight-$$-$1" perl "$here/probe.pl" "${@:2}" & }

backlogs() { inside near tc -s qdisc | awk '/^qdisc/ { ours = $2 == "netem" } ours && $1 == "backlog" { print $3 + 0 }'; }

# probe NAME FAMILY PORT COUNT BATCH PAUSE_MS sends both ways at once, and leaves the figures in
# $scratch/NAME.out and NAME.in. As in a game, PORT is the destination one way and the source the other.
probe() {
  local result=$scratch/$1 port=$3 count=$4 near far far_side=far receivers senders job way
  case $2 in
    ipv4) near=192.0.2.1 far=192.0.2.2 ;;
    ipv6) near=2001:db8::1 far=2001:db8::2 ;;
    loopback) near=127.0.0.1 far=127.0.0.2 far_side=near ;;
  esac
  start $far_side receive $far "$port" "$count" >"$result.out"
  receivers=($!)
  start near receive $near 6001 "$count" >"$result.in"
  receivers+=($!)
  until [[ -s $result.out && -s $result.in ]]; do
    for job in "${receivers[@]}"; do kill -0 "$job"; done
    sleep 0.05
  done

  start near send $far "$port" 6002 "${@:4}"
  senders=($!)
  start $far_side send $near 6001 "$port" "${@:4}"
  senders+=($!)
  for job in "${senders[@]}"; do wait "$job"; done
  backlogs >"$result.held"
  for _ in {1..100}; do
    [[ $(backlogs) == *[1-9]* ]] || break
    sleep 0.1
  done

  kill "${receivers[@]}"
  for job in "${receivers[@]}"; do wait "$job"; done
  for way in out in; do sed -i 1d "$result.$way"; done
}

# exits STATUS TEXT COMMAND... holds if the command ends with that status and says that text.
exits() {
  local output status=0
  output=$("${@:3}" 2>&1) || status=$?
  [[ $status == "$1" && $output == *"$2"* ]] || { echo "exit $status: $output" && false; }
}

# What is set up in near, without the numbers that the kernel picks.
configuration() {
  inside near tc qdisc show | sed -E 's/ (refcnt|seed) [0-9]+//g'
  inside near ip -o link show | cut -d ' ' -f 2
  inside near tc filter show dev wire | grep match || true
  inside near tc filter show dev wire parent ffff: | grep match || true
}
