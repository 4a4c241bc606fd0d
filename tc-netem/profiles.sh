# shellcheck shell=bash
# A link's numbers, and their translation for netem. Sourced by netem.sh and check.sh.

# profiles_test.go keeps these equal to netsim.Profiles.
list_profiles() {
  cat <<'TABLE'
profile    delay_ms  jitter_ms  loss_%  burst  duplicate_%  reorder
lan        1         0          0       0      0            no
broadband  15        2          0.1     0      0            no
reference  95        15         0       0      0            no
mobile     80        30         5       0      0            yes
awful      95        15         10      6      1            yes
TABLE
}

profile_names() { list_profiles | awk 'NR > 1 { printf "%s%s", gap, $1; gap = " " }'; }

delay=0 jitter=0 loss=0 burst=0 duplicate=0 reorder=no bandwidth=0

# netem counts delayed packets against its queue, and all clients share it. 200 bots behind 300 ms
# hold 2,400 packets at 20 Hz and 15,400 at 128 Hz; netem's own default is 1,000.
queue=20000

load_profile() {
  local row
  row=$(list_profiles | name=$1 awk 'NR > 1 && $1 == ENVIRON["name"]')
  [[ -n $row ]] && read -r _ delay jitter loss burst duplicate reorder <<<"$row"
}

# The shell has no fractions.
holds() { awk "BEGIN { exit !($1) }"; }
calculate() { awk "BEGIN { printf \"%.10g\", ($1) }"; }

# Prints why netem cannot make this link, or nothing.
link_fault() {
  if holds "$delay > 60000"; then
    echo "--delay is over 60s"
  elif holds "$jitter > $delay || $jitter > 2000"; then
    echo "--jitter is over the delay or over 2s"
  elif holds "$loss > 100 || $duplicate > 100"; then
    echo "--loss and --duplicate cannot exceed 100%"
  elif holds "$burst > 0 && $burst < 1"; then
    echo "--burst is under one packet"
  elif holds "$burst > 1 && $loss / 100 > $burst / ($burst + 1)"; then
    echo "--loss $loss% is more than bursts of $burst packets can add up to"
  elif [[ $reorder == yes ]] && ((bandwidth > 0)); then
    echo "netem cannot reorder under --bandwidth: add --keep-order"
  fi
}

describe_link() {
  local line="$delay ± $jitter ms, $loss% loss"
  if holds "$loss > 0 && $burst > 1"; then line+=" in bursts of $burst"; fi
  if [[ $reorder == yes ]]; then line+=", reorders"; fi
  if holds "$duplicate > 0"; then line+=", $duplicate% duplicates"; fi
  if ((bandwidth > 0)); then line+=", $bandwidth bytes/s"; fi
  echo "$line"
}

# Every setting is spelled out, since a running netem keeps some of those that are left out.
netem_arguments() {
  local model="random $loss%" rate=${bandwidth}bps
  if holds "$loss > 0 && $burst > 1"; then
    # The chances of entering and of leaving a burst.
    model="gemodel $(calculate "100 * $loss / (100 - $loss) / $burst")% $(calculate "100 / $burst")%"
  fi
  # Jitter reorders unless there is a rate, so give it one too high to be felt.
  if [[ $reorder == no ]] && ((bandwidth == 0)); then rate=30gbit; fi
  echo "limit $queue delay ${delay}ms ${jitter}ms loss $model duplicate $duplicate% rate $rate"
}
