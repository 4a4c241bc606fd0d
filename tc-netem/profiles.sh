# shellcheck shell=bash
# A link's numbers, and their translation for netem. Sourced by netem.sh and check.sh.

# netem_test.go keeps these equal to netsim.Profiles. Stalls and outages are SHORTEST-LONGEST/EVERY.
list_profiles() {
  cat <<'TABLE'
profile    delay_ms  jitter_ms  loss_%  burst  duplicate_%  reorder  bytes/s  queue  stalls_ms    outages_ms
lan        1         0          0       0      0            no       0        0      0            0
broadband  15        2          0.1     0      0            no       0        0      0            0
reference  95        15         0       0      0            no       0        0      0            0
mobile     80        30         5       0      0            yes      0        0      0            0
awful      95        15         10      6      1            yes      0        0      0            0
wifi       15        5          0.5     0      0            no       0        0      50-250/2000  300-300/20000
narrow     20        0          0       0      0            no       16000    200    0            0
far        225       10         1       0      0            no       0        0      0            0
TABLE
}

profile_names() { list_profiles | awk 'NR > 1 { printf "%s%s", gap, $1; gap = " " }'; }

delay=0 jitter=0 loss=0 burst=0 duplicate=0 reorder=no bandwidth=0 queue=0 stalls=0 outages=0

# netem counts delayed packets against its queue, and all clients share it. 200 bots behind 300 ms
# hold 2,400 packets at 20 Hz and 15,400 at 128 Hz; netem's own default is 1,000.
readonly default_queue=20000

# netem has no clock for its losses, so an outage becomes a burst of what one client sends in that time.
readonly packets_a_second=40

load_profile() {
  local row
  row=$(list_profiles | name=$1 awk 'NR > 1 && $1 == ENVIRON["name"]')
  [[ -n $row ]] && read -r _ delay jitter loss burst duplicate reorder bandwidth queue stalls outages <<<"$row"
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
  if ((queue > 0)); then line+=", queue of $queue"; fi
  if has_outages; then line+="; netem cannot time an outage, so it loses about $(outage_packets) packets in a row instead"; fi
  if [[ $stalls != 0 ]]; then line+="; netem cannot stall, so no packet is held ('hindsight relay' does that)"; fi
  echo "$line"
}

# netem has one loss model, and --burst takes it.
has_outages() { [[ $outages != 0 ]] && holds "$burst <= 1"; }
outage_packets() { calculate "${outages%%-*} * $packets_a_second / 1000"; }
outage_share() { calculate "${outages%%-*} / ${outages##*/}"; }

# burst_model SHARE PACKETS prints the chances of entering and of leaving a burst.
burst_model() { echo "gemodel $(calculate "100 * $1 / (1 - $1) / $2")% $(calculate "100 / $2")%"; }

# Every setting is spelled out, since a running netem keeps some of those that are left out.
netem_arguments() {
  local model="random $loss%" rate=${bandwidth}bps
  if holds "$loss > 0 && $burst > 1"; then
    model=$(burst_model "$(calculate "$loss / 100")" "$burst")
  elif has_outages; then
    model="$(burst_model "$(outage_share)" "$(outage_packets)") 100% $loss%"
  fi
  # The bandwidth is for IP packets, and netem would count Ethernet's header too.
  if ((bandwidth > 0)); then rate+=" -14"; fi
  # Jitter reorders unless there is a rate, so give it one too high to be felt.
  if [[ $reorder == no ]] && ((bandwidth == 0)); then rate=30gbit; fi
  echo "limit $((queue > 0 ? queue : default_queue)) delay ${delay}ms ${jitter}ms loss $model duplicate $duplicate% rate $rate"
}
