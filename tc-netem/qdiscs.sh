# shellcheck shell=bash
# What netem.sh builds in the kernel:
#
#   outgoing:  DEV root prio ── filter ──> netem
#   incoming:  DEV ingress ─── filter ──> ifb device root prio ──> netem
#
# netem only delays what a device sends, hence the ifb. What no filter picks passes untouched.

# These numbers mark the qdiscs and filters as ours.
readonly root=4853: netem=4854: pref_ipv4=4853 pref_ipv6=4854

# shellcheck disable=SC2034 # exit_foreign is for netem.sh
readonly exit_failure=1 exit_usage=2 exit_unavailable=3 exit_foreign=4

port=''

fail() {
  echo "netem.sh: $2" >&2
  exit "$1"
}

# kernel MODULE COMMAND... runs a command that needs MODULE, and explains its failure.
kernel() {
  local module=$1 output
  shift
  output=$("$@" 2>&1) && return
  case $output in
    *'not permitted'* | *'Permission denied'*)
      ((EUID == 0)) || fail $exit_unavailable "not root: run it with sudo, or as the container's root user"
      fail $exit_unavailable "no NET_ADMIN capability: give the container --cap-add NET_ADMIN (in Compose, cap_add: [NET_ADMIN])"
      ;;
    *'kind is unknown'* | *'qdisc not found'* | *'Unknown device type'* | *'classifier not found'* | \
      *'load TC action'* | *'No such file'* | *'not supported'*)
      fail $exit_unavailable "the kernel lacks $module: run 'modprobe $module' on the host, after installing its extra kernel modules if need be, or use 'hindsight relay'"
      ;;
  esac
  fail $exit_failure "'$*' failed: ${output//$'\n'/ }"
}

# Sets dev, and ifb to its helper's name. Loopback gets none: there both directions are outgoing,
# and shaping arrivals too would impair every packet twice.
select_device() {
  local link
  if ! command -v tc >/dev/null || ! command -v ip >/dev/null; then
    fail $exit_unavailable "tc or ip is missing: install iproute2 (on Fedora, iproute and iproute-tc)"
  fi
  dev=$1
  link=$(ip -o link show dev "$dev" 2>/dev/null) ||
    fail $exit_usage "no interface named '$dev': 'ip link' lists them"
  ifb=hs-ifb${link%%:*}
  if [[ $link == *link/loopback* ]]; then ifb=''; fi
}

has_ifb() { [[ -n $ifb ]] && ip link show dev "$ifb" &>/dev/null; }
has_our_root() { [[ $(tc qdisc show dev "$1" 2>/dev/null) == *"qdisc prio $root root"* ]]; }
ingress_kind() { tc qdisc show dev "$dev" | awk '$3 == "ffff:" && $4 == "parent" { print $2 }'; }
has_our_ingress() { has_ifb && [[ $(ingress_kind) == ingress ]]; }
is_shaped() { has_our_root "$dev" && { [[ -z $ifb ]] || has_our_ingress; }; }

# The kernel's default qdiscs have handle 0, and come back by themselves.
foreign_root() {
  has_our_root "$dev" ||
    tc qdisc show dev "$dev" | awk '$3 != "0:" && !($3 == "ffff:" && $4 == "parent") { print $2; exit }'
}

foreign_ingress() { [[ -z $ifb ]] || has_our_ingress || ingress_kind; }

remove_filters() {
  local pref
  for pref in $pref_ipv4 $pref_ipv6; do
    tc filter del dev "$1" parent "$2" pref "$pref" 2>/dev/null || true
  done
}

# set_filters MODULE DEVICE PARENT ACTION... picks the port's UDP packets, or else all of IP.
set_filters() {
  local add=(kernel "$1" tc filter add dev "$2" parent "$3") end
  remove_filters "$2" "$3"
  shift 3
  if [[ -z $port ]]; then
    "${add[@]}" pref $pref_ipv4 protocol ip u32 match u32 0 0 "$@"
    "${add[@]}" pref $pref_ipv6 protocol ipv6 u32 match u32 0 0 "$@"
    return
  fi
  for end in sport dport; do
    # u32 reads ports at a fixed offset, which IPv4 options and later fragments do not have.
    "${add[@]}" pref $pref_ipv4 protocol ip u32 match ip protocol 17 0xff \
      match u8 5 0x0f at 0 match u16 0 0x1fff at 6 match ip $end "$port" 0xffff "$@"
    "${add[@]}" pref $pref_ipv6 protocol ipv6 u32 match ip6 protocol 17 0xff \
      match ip6 $end "$port" 0xffff "$@"
  done
}

# A netem that is already there is changed in place, and keeps the packets that it holds.
set_netem() {
  local arguments
  read -ra arguments <<<"$(netem_arguments)"
  kernel sch_netem tc qdisc replace dev "$1" parent ${root}2 handle $netem netem "${arguments[@]}"
}

shape_outgoing() {
  has_our_root "$1" || kernel sch_prio tc qdisc replace dev "$1" root handle $root \
    prio bands 2 priomap 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
  set_netem "$1"
  set_filters cls_u32 "$1" $root flowid ${root}2
}

redirect_incoming() { set_filters act_mirred "$1" ffff: action mirred egress redirect dev "$ifb"; }

shape_incoming() {
  local foreign=$1
  has_ifb || kernel ifb ip link add name "$ifb" type ifb
  shape_outgoing "$ifb"
  if [[ -n $foreign ]]; then
    # Try the last two modules on the ifb, still down, before removing what cannot be put back.
    kernel sch_ingress tc qdisc add dev "$ifb" ingress
    redirect_incoming "$ifb"
    kernel sch_ingress tc qdisc del dev "$ifb" ingress
    kernel sch_ingress tc qdisc del dev "$dev" "$foreign"
  fi
  kernel ifb ip link set dev "$ifb" up
  has_our_ingress || kernel sch_ingress tc qdisc add dev "$dev" ingress
  redirect_incoming "$dev"
}

unshape() {
  if has_our_root "$dev"; then kernel sch_prio tc qdisc del dev "$dev" root; fi
  if has_our_ingress; then
    remove_filters "$dev" ffff:
    # Someone may have hung filters of their own there since.
    [[ -n $(tc filter show dev "$dev" parent ffff:) ]] || kernel sch_ingress tc qdisc del dev "$dev" ingress
  fi
  if has_ifb; then kernel ifb ip link del dev "$ifb"; fi
}

# Reads the port back from the IPv4 filter's last match.
shaped_port() {
  if [[ $(tc filter show dev "$dev" parent $root) =~ match\ 0000([0-9a-f]{4})/0000ffff\ at\ 20 ]]; then
    echo $((16#${BASH_REMATCH[1]}))
  fi
}

show_netem() { tc -s qdisc show dev "$1" | awk '/^qdisc/ { ours = $2 == "netem" } ours { print "  " $0 }'; }
