# shellcheck shell=bash
# For scripts that run real programs: a work folder, and an end to every process that is added to `started`.

work=$(mktemp -d)
started=()
clean_up() {
  ((${#started[@]} == 0)) || kill "${started[@]}" 2>/dev/null || true
  wait
  rm -rf "$work" 2>/dev/null || { sleep 2 && rm -rf "$work"; } # a browser's children outlast it a little
}
trap clean_up EXIT

fail() { echo "$(basename "$0"): $*" >&2; exit 1; }

# await FILE PATTERN [COUNT] prints the last of so many matches, once there are that many.
await() {
  local found
  for _ in {1..1800}; do
    found=$(grep -s -m "${3:-1}" -oE "$2" "$1" | sed -n "${3:-1}p") || true
    [[ -z $found ]] || { echo "$found" && return; }
    sleep 0.1
  done
  fail "$1 never had $2"
}
field() { await "$1" "\"msg\":\"listening\".*\"$2\":\"[^\"]+" | sed 's/.*"//'; }

# play LOG BOT has Chromium play as a bot on the server with that log, until it has hit 10 times. It must not miss.
play() {
  local url browser
  url=$(field "$1" web)
  "${HINDSIGHT_BROWSER:-chromium}" --headless --no-sandbox --remote-debugging-port=0 --user-data-dir="$(mktemp -d -p "$work")" \
    --enable-unsafe-swiftshader --window-size=480,360 --enable-logging=stderr --no-proxy-server --disable-component-update \
    --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' "$url?bot=$2&name=page" 2>"$work/console" &
  browser=$! started+=($!)
  await "$1" '"msg":"joined".*"player":"page-.*"transport":"webtransport"'
  await "$1" '"shooter":"page-[0-9]+".*"verdict":"hit"' 10 | cut -c1-80
  kill "$browser"
  ! grep '"shooter":"page-.*"verdict":"miss"' "$1" || fail "the page's bot missed"
  ! grep 'CONSOLE.*Uncaught' "$work/console" || fail "the page threw an exception"
}
