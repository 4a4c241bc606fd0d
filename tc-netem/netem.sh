#!/usr/bin/env bash
# Impairs an interface in both directions with netem. See --help.
set -euo pipefail
# Errors are recognised by their English text, and users' paths often lack tc.
export LC_ALL=C PATH=$PATH:/usr/sbin:/sbin

here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
# shellcheck source-path=SCRIPTDIR source=profiles.sh
source "$here/profiles.sh"
# shellcheck source-path=SCRIPTDIR source=qdiscs.sh
source "$here/qdiscs.sh"

usage() {
  cat <<USAGE
Usage:
  netem.sh apply DEV [PROFILE] [NUMBERS] [--port N] [--force]
  netem.sh change DEV [PROFILE] [NUMBERS]   keeps the port and the packets in flight
  netem.sh show DEV
  netem.sh clear DEV
  netem.sh profiles

PROFILE is one of: $(profile_names)
NUMBERS are per direction. They override the profile, or else a perfect link:
  --delay 95ms  --jitter 15ms  --loss 10%  --burst PACKETS  --duplicate 1%
  --reorder | --keep-order  --bandwidth BYTES_PER_SECOND  --queue PACKETS

  --port N   impair only UDP from or to this port; otherwise all of IP, SSH included
  --force    replace qdiscs that someone else set up; clear does not bring them back

Exit status: 0 done, 1 failed, 2 wrong usage, 3 netem cannot be used here,
4 someone else's qdisc is in the way.
USAGE
}

wrong() { fail $exit_usage "$1 (see --help)"; }

set_number() {
  local flag=$1 value=$2 number='(0|[1-9][0-9]{0,8})(\.[0-9]{1,3})?'
  case $flag in
    --delay | --jitter)
      [[ $value =~ ^($number)(ms|s)$|^0$ ]] || wrong "$flag takes a time such as 95ms, not '$value'"
      value=${value%ms}
      if [[ $value == *s ]]; then value=$(calculate "${value%s} * 1000"); fi
      ;;
    --loss | --duplicate)
      # A bare 0.1 could mean a tenth or a thousandth.
      [[ $value =~ ^$number%$|^0$ ]] || wrong "$flag takes a percentage such as 5%, not '$value'"
      value=${value%\%}
      ;;
    --burst) [[ $value =~ ^$number$ ]] || wrong "$flag takes a number of packets, not '$value'" ;;
    --bandwidth | --queue)
      [[ $value =~ ^[1-9][0-9]{0,8}$ ]] || wrong "$flag takes a whole number from 1 to 999999999, not '$value'"
      ;;
  esac
  printf -v "${flag#--}" %s "$value"
}

read_link() {
  local command=$1 profile='' numbers=() fault i
  shift
  while (($#)); do
    case $1 in
      --*=*) set -- '' "${1%%=*}" "${1#*=}" "${@:2}" ;;
      --delay | --jitter | --loss | --burst | --duplicate | --bandwidth | --queue)
        (($# > 1)) || wrong "$1 needs a value"
        numbers+=("$1" "$2")
        shift
        ;;
      --reorder) numbers+=(--reorder yes) ;;
      --keep-order) numbers+=(--reorder no) ;;
      --port)
        [[ $command == apply ]] || wrong "change keeps the port: use apply for another"
        port=${2-}
        if [[ ! $port =~ ^[1-9][0-9]{0,4}$ ]] || ((port > 65535)); then wrong "--port takes 1 to 65535, not '$port'"; fi
        shift
        ;;
      --force) force=yes ;;
      -*) wrong "unknown flag '$1'" ;;
      *)
        [[ -z $profile ]] || wrong "two profiles, '$profile' and '$1'"
        load_profile "$1" || wrong "unknown link profile '$1': choose from $(profile_names)"
        profile=$1
        ;;
    esac
    shift
  done
  [[ -n $profile ]] || ((${#numbers[@]})) || wrong "$command needs a profile or numbers"
  for ((i = 0; i < ${#numbers[@]}; i += 2)); do set_number "${numbers[@]:i:2}"; done
  fault=$(link_fault)
  [[ -z $fault ]] || wrong "$fault"
}

scope() {
  local only
  only=$(shaped_port)
  if [[ -n $only ]]; then echo "UDP port $only"; else echo "all IP traffic"; fi
}

apply() {
  local outgoing incoming
  outgoing=$(foreign_root) incoming=$(foreign_ingress)
  if [[ -n $outgoing$incoming && $force == no ]]; then
    fail $exit_foreign "$dev has someone else's ${outgoing:-$incoming} qdisc: remove it, or replace it with --force"
  fi
  # One impaired direction would pass for a working lab, so a failure leaves none.
  trap '(unshape) 2>/dev/null || true' EXIT
  # Incoming first: a missing module shows on the ifb, before the real device is touched.
  if [[ -n $ifb ]]; then shape_incoming "$incoming"; fi
  shape_outgoing "$dev"
  trap - EXIT
  echo "$dev: $(scope), each way: $(describe_link)"
}

change() {
  is_shaped || fail $exit_failure "$dev is not impaired: use apply first"
  if [[ -n $ifb ]]; then set_netem "$ifb"; fi
  set_netem "$dev"
  echo "$dev: $(scope), each way: $(describe_link)"
}

show() {
  if ! has_our_root "$dev"; then
    echo "$dev: not impaired by netem.sh"
    return
  fi
  printf '%s: %s\noutgoing:\n' "$dev" "$(scope)"
  show_netem "$dev"
  if has_our_ingress; then
    echo "incoming:"
    show_netem "$ifb"
  fi
}

main() {
  local command=${1-} force=no
  if [[ " $* " == *' --help '* || " $* " == *' -h '* ]]; then command=help; fi
  case $command in
    help) usage && return ;;
    profiles) list_profiles && return ;;
    apply | change | show | clear) [[ -n ${2-} && $2 != -* ]] || wrong "$command needs an interface first, such as eth0" ;;
    *) wrong "expected apply, change, show, clear or profiles" ;;
  esac
  case $command in
    apply | change) read_link "$command" "${@:3}" ;;
    *) (($# == 2)) || wrong "$command takes only an interface" ;;
  esac
  select_device "$2"
  case $command in
    apply) apply ;;
    change) change ;;
    show) show ;;
    clear)
      unshape
      show
      ;;
  esac
}

main "$@"
