# shellcheck shell=bash
# Windows, under Wine. The Linux build is the dev box, and the ear that says what the speaker played.

# shellcheck source=tests/platforms/wine.sh
source tests/platforms/wine.sh

target=x86_64-pc-windows-gnu
need_windows_compiler
need_debian wine wine64 openssh-server openssh-client socat jq curl
cargo build --locked
cross "$target" build --locked
unit_tests=$(cross "$target" test --locked --lib -p vox-platform --no-run --message-format json-render-diagnostics |
  jq -r '.executable // empty')

linux_programs=$(realpath "${CARGO_TARGET_DIR:-target}/debug")
make_linux_home
start_sound_server
start_wine
start "${linux_home[@]:?}" "$linux_programs/voxd"
until_true "the box's daemon" test -S "${scratch:?}/linux/.punt-labs/vox/run/launcher.sock"

# With spaces in the paths, as many people's have.
mkdir -p "$drive/My Programs" "$drive/My Work/shop"
cp "${cross_target:?}/$target"/debug/vox{,d}.exe "$drive/My Programs"
cd "$drive/My Work/shop" || exit
"${linux_home[@]}" git init -q
profile=$drive/users/$(id -un)
home=$profile/.punt-labs/vox
program='C:\My Programs\vox.exe'

vox() { windows wine "$program" "$@"; }
box() { "${linux_home[@]}" "$@"; }
box_vox() { box "$linux_programs/vox" "$@"; }

# hook JSON: with the marks that PowerShell would put around it.
hook() {
  local payload
  payload=$(mktemp -p "$scratch")
  printf '\xef\xbb\xbf%s\r\n' "$(jq -c '{session_id: "one", cwd: "C:\\My Work\\shop"} + .' <<<"$1")" >"$payload"
  windows wine host.exe "\"$program\" hook" "Z:$payload"
}

# is_heard WORDS COMMAND...: the words come out of the speaker during the command, or soon after.
is_heard() {
  rm -f "$scratch/heard.raw"
  start "${with_sound[@]}" parec -d speaker.monitor --latency-msec=20 --format=s16le --rate=16000 --channels=1 >"$scratch/heard.raw"
  local recorder=$!
  until_true "the recorder" test -s "$scratch/heard.raw"
  "${@:2}"
  until_true "\"$1\" from the speaker" has_sounded "$1"
  kill "$recorder"
}

has_sounded() {
  python3 - "$scratch/heard.raw" "$scratch/heard.wav" <<'PYTHON'
import sys, wave
raw = open(sys.argv[1], "rb").read()
with wave.open(sys.argv[2], "wb") as wav:
    wav.setparams((1, 2, 16000, 0, "NONE", ""))
    wav.writeframes(raw[: len(raw) // 2 * 2])
PYTHON
  prints "$1" box_vox transcribe "$scratch/heard.wav"
}

# asks TOOL INPUT: leaves a hook waiting, which prints into $scratch/answer.
asks() {
  hook "{\"hook_event_name\": \"PermissionRequest\", \"tool_name\": \"$1\", \"tool_input\": $2}" >"$scratch/answer" &
  waiting=$!
  until_true "the request" prints '"kind":"permission"' vox --json inbox
}

# Those two are about systemd and launchd.
windows wine "$unit_tests" --skip unit::tests --skip launchd
passed "the calls to the system"

# A new Wine can take longer to load its driver than Vox waits.
until_true "a speaker" prints WASAPI vox --json devices
is_heard "has finished" vox say --strict "${sentence:?}"
passed "say is heard"

# Wine keeps an access list as a mode, and gives the group what the user has.
for file in run run/serve.token run/playback.sock logs/vox.log; do
  [[ $(stat -c %a "$home/$file") = ??0 ]] || fail "Others can open $file."
done
passed "its files are private"

vox enable
vox daemon stop
is_heard "deploy it" hook '{"hook_event_name": "Stop", "last_assistant_message": "It is ready.\r\n\r\nShall I deploy it?"}'
passed "a hook starts the daemon, passes it no pipe, and is announced"

asks PowerShell '{"command": "Remove-Item -Recurse C:\\Work"}'
vox approve shop
wait "$waiting"
prints '"behavior":"allow"' cat "$scratch/answer"
passed "approve answers a hook"

# by_voice TOOL INPUT EXPECTED
by_voice() {
  asks "$1" "$2"
  prints "\"by_voice\":$3" vox --json inbox
  vox deny shop
  wait "$waiting"
  prints '"behavior":"deny"' cat "$scratch/answer"
}
by_voice Bash '{"command": "ls"}' false
by_voice Write '{"file_path": "C:\\My Work\\shop\\src\\a.txt", "content": "a"}' true
by_voice Write '{"file_path": "C:\\My Work\\shop\\src\\.hidden\\a.txt", "content": "a"}' false
by_voice Write '{"file_path": "C:\\My Work\\a.txt", "content": "a"}' false
passed "a command needs the screen, and so does a write outside the repo or under a hidden name"

vox hush
vox config set --user listen.seconds 60
vox listen >"$scratch/listened" &
listening=$!
# The microphone opens before the tone, and what is said during that is not heard.
until_true "the listening" prints '"state":"listening"' vox --json status
"${with_sound[@]}" paplay -d mic_feed "${clip:?}"
wait "$listening"
prints "young man" cat "$scratch/listened"
passed "listen hears a clip"

port=$(free_port)
windows "VOXD_BIND=127.0.0.1:$port" wine "$program" daemon restart
token=$(vox pair --name wsl --scope audio,mic)
is_heard "tests pass" box "VOX_PLAYBACK_URL=https://127.0.0.1:$port" "VOX_PLAYBACK_TOKEN=$token" \
  "$linux_programs/vox" say --strict "$sentence"
passed "a paired Linux box plays through it"

start_sshd
vox link devbox >"$scratch/link" 2>&1 &
linking=$!
until_true "the link" prints '"state":"up"' vox --json link
is_heard "other machine" box_vox say --strict "This comes from the other machine."
vox sessions hosts add devbox
prints '"sessions":[]' vox --json sessions list --host devbox
vox unlink devbox
wait "$linking"
[ ! -e "$scratch/linux/.punt-labs/vox/run/link.toml" ] || fail "The box was left linked."
passed "vox link joins a Linux box, --host reaches its launcher, and unlink ends it"

! vox launch claude "Tidy up" 2>"$scratch/refusal" || fail "It launched."
prints "WSL" cat "$scratch/refusal"
passed "the launcher says what it needs"

vox config set --user output_dir 'C:\My Work\Music'
prints 'C:\My Work\Music' vox config get output_dir
vox daemon restart
mkdir "$drive/Reading"
cp "$clip" "$drive/Reading"
vox music add 'C:\Reading'
is_heard "young man" vox music play Reading
vox music stop
vox rec new --name note "$sentence"
vox rec get note --dest 'C:\Reading'
prints "has finished" box_vox transcribe "$drive/Reading/note.mp3"
passed "music plays, and a recording is kept"

port=$(free_port)
start "${in_wine[@]}" wine "$program" panel --port "$port" --no-open </dev/null >/dev/null 2>&1
fetch() { box curl --silent --location --cookie '' "$1"; }
until_true "the panel" fetch "http://127.0.0.1:$port/"
prints "<title>" fetch "$(vox --json panel --no-open | jq -r .url)"
passed "the panel serves its page, and is found again"

printf '%s\r\n' \
  '{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}}' \
  '{"jsonrpc": "2.0", "method": "notifications/initialized"}' \
  '{"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "unmute", "arguments": {"text": "The tool has spoken."}}}' >"$scratch/calls"
is_heard "has spoken" start "${in_wine[@]}" wine host.exe "\"$program\" mcp" "Z:$scratch/calls" >/dev/null
passed "an MCP tool speaks"

vox install --host claude --host codex --host desktop
prints "& '$program' hook --host codex" jq -r '.hooks.Stop[0].hooks[0].command' "$profile/.codex/hooks.json"
prints "$program" jq -r .mcpServers.mic.command "$profile/AppData/Roaming/Claude/claude_desktop_config.json"
plugin=$(jq -r '.extraKnownMarketplaces[].source.path' "$profile/.claude/settings.json")
prints "$program" jq -r '.hooks.Stop[0].hooks[0].command' "$(windows winepath -u "$plugin")/plugin/hooks/hooks.json"
vox uninstall
! grep -rqs 'vox\.exe' "$profile"/{.codex,.claude,AppData/Roaming} || fail "Uninstalling left a host set up."
passed "hosts are set up with Windows paths"

run_key='HKCU\Software\Microsoft\Windows\CurrentVersion\Run'
daemon_id() { jq -e .pid "$home/run/synth.lock"; }
is_another_daemon() { daemon_id && [ "$(daemon_id)" != "$1" ]; }
vox daemon install
prints '"C:\My Programs\voxd.exe" --at-login voxd' windows wine reg query "$run_key" /v voxd
before=$(daemon_id)
vox daemon stop
windows wine 'C:\My Programs\voxd.exe' --at-login voxd
until_true "the daemon of a login" is_another_daemon "$before"
before=$(daemon_id)
windows wine crash.exe "$before"
until_true "the daemon after a crash" is_another_daemon "$before"
vox daemon uninstall
! windows wine reg query "$run_key" /v voxd >/dev/null 2>&1 || fail "It would still start at login."
passed "it starts at login and after a crash, until it is uninstalled"
