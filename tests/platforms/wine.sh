# shellcheck shell=bash
# A Wine of its own in $scratch, with a virtual speaker and microphone, and a Linux box beside it.

start_sound_server() {
  local sink="rate=48000 format=float32le norewinds=1"
  mkdir "${scratch:?}/sound"
  echo "autospawn = no" >"$scratch/sound/client.conf"
  cat >"$scratch/sound/server.pa" <<SCRIPT
load-module module-null-sink sink_name=speaker channels=2 $sink
load-module module-null-sink sink_name=mic_feed channels=1 $sink
load-module module-remap-source source_name=mic master=mic_feed.monitor
set-default-sink speaker
set-default-source mic
load-module module-native-protocol-unix socket=$scratch/sound/native auth-anonymous=1 auth-cookie-enabled=0
SCRIPT
  with_sound=(env -i "HOME=$scratch/sound" "XDG_RUNTIME_DIR=$scratch/sound" PATH=/usr/bin:/bin LANG=C.UTF-8
    "PULSE_SERVER=unix:$scratch/sound/native" "PULSE_CLIENTCONFIG=$scratch/sound/client.conf")
  start "${with_sound[@]}" pulseaudio -n -F "$scratch/sound/server.pa" --daemonize=no --use-pid-file=no \
    --exit-idle-time=-1 --disable-shm=yes --realtime=no --high-priority=no --log-level=error
  until_true "the sound server" "${with_sound[@]}" pactl info
}

# Sets $in_wine, the start of a command, and $drive, where C: is.
start_wine() {
  local compile=(x86_64-w64-mingw32-gcc -Wall -Werror)
  drive=$scratch/wine/drive_c
  ssh_port=$(free_port)
  in_wine=("${with_sound[@]}" "WINEPREFIX=$scratch/wine" "TMPDIR=$scratch" WINEDEBUG=-all
    'WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=;winealsa.drv=' 'WINEPATH=C:\tools'
    "VOX_MODELS_DIR=Z:$scratch/models" "HF_ENDPOINT=${hub:?}" AWS_EC2_METADATA_DISABLED=true "SSH_PORT=$ssh_port")
  mkdir "$scratch/wine"
  last_steps+=(stop_wine)
  "${in_wine[@]}" wineserver -p
  "${in_wine[@]}" wine wineboot --init >/dev/null 2>&1
  mkdir "$drive/tools"
  [ -f "$drive/windows/system32/bcryptprimitives.dll" ] ||
    "${compile[@]}" -shared tests/platforms/prng.c -o "$drive/windows/system32/bcryptprimitives.dll"
  "${compile[@]}" tests/platforms/host.c -o "$drive/tools/host.exe"
  "${compile[@]}" tests/platforms/crash.c -o "$drive/tools/crash.exe"
  "${compile[@]}" tests/platforms/ssh.c -lws2_32 -o "$drive/tools/ssh.exe"
}

# It ends the programs of this prefix, and no others.
stop_wine() {
  "${in_wine[@]}" wineserver --kill
  "${in_wine[@]}" wineserver --wait
}

# windows [VARIABLE=VALUE]... wine PROGRAM ARGUMENT...
# Its output goes through files, as all that it starts would hold a pipe of Linux's.
windows() {
  local status=0 printed
  printed=$(mktemp -p "$scratch")
  timeout 120 "${in_wine[@]}" "$@" </dev/null >"$printed" 2>"$printed.errors" || status=$?
  cat "$printed"
  cat "$printed.errors" >&2
  return "$status"
}

# A real sshd for the Linux box, which ssh.exe reaches through Linux's own ssh.
start_sshd() {
  local folder=$scratch/ssh port key
  port=$(free_port)
  mkdir -p "$folder" "$scratch/linux/.cargo/bin"
  ln -s "${linux_programs:?}/vox" "$scratch/linux/.cargo/bin"
  for key in host_key user_key; do ssh-keygen -q -t ed25519 -N "" -f "$folder/$key"; done
  echo "devbox $(cat "$folder/host_key.pub")" >"$folder/known_hosts"
  echo "dev:*:4242:" >"$folder/group"
  echo "dev:*:4242:4242::$scratch/linux:/bin/sh" >"$folder/passwd"
  printf '%s\n' "ListenAddress 127.0.0.1:$port" "HostKey $folder/host_key" "PidFile $folder/pid" \
    "AuthorizedKeysFile $folder/user_key.pub" "StrictModes no" "UsePAM no" "PasswordAuthentication no" \
    "PermitUserRC no" "LogLevel ERROR" "SetEnv XDG_RUNTIME_DIR=$scratch/linux" >"$folder/sshd_config"
  printf '%s\n' "HostName 127.0.0.1" "Port $port" "User dev" "HostKeyAlias devbox" "BatchMode yes" \
    "IdentityFile $folder/user_key" "IdentitiesOnly yes" "IdentityAgent none" \
    "UserKnownHostsFile $folder/known_hosts" "GlobalKnownHostsFile /dev/null" >"$folder/config"
  cat >"$folder/relay" <<SCRIPT
read -r count && mapfile -t -n "\$count" words && exec ssh -F $folder/config "\${words[@]}"
SCRIPT
  # It sees no real user, and its sessions end with it.
  start "${linux_home[@]:?}" unshare --map-root-user --mount --pid --fork --kill-child sh -c \
    "mount --bind $folder/passwd /etc/passwd && mount --bind $folder/group /etc/group &&
     exec unshare --map-user=4242 --map-group=4242 /usr/sbin/sshd -D -e -f $folder/sshd_config"
  last_steps+=(stop_sshd)
  sshd=$!
  start "${linux_home[@]}" socat -t 5 "TCP-LISTEN:$ssh_port,bind=127.0.0.1,fork" "EXEC:bash --norc $folder/relay"
  until_true sshd test -s "$folder/pid"
}

# unshare ignores any other signal.
stop_sshd() { kill -KILL "$sshd"; }
