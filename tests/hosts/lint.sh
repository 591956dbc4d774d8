# shellcheck shell=bash disable=SC2154 # tests/tools.sh sets $cache.
# Lints the JavaScript that agents load, the plugin's and the launcher's, and checks it against the hosts' own types.

# shellcheck source=tests/hosts/tools.sh
source tests/hosts/tools.sh

lint_plugin() (
  local work=$cache/plugin-lint name
  need_npm "$work" oxlint@1.99.0 typescript@7.1.2 @types/node@22.20.8 @opencode-ai/plugin@1.19.3 solid-js@1.9.21 \
    @github/copilot-sdk@1.0.15
  # opencode 2's types alone, as what those packages depend on is 200 MB.
  for name in plugin client schema; do
    [ -f "$work/node_modules/@opencode/$name/package.json" ] && continue
    mkdir -p "$work/node_modules/@opencode/$name"
    npm pack --silent --pack-destination "$work" "@opencode/$name@2.3.0" >/dev/null
    tar -xzf "$work/opencode-$name-2.3.0.tgz" -C "$work/node_modules/@opencode/$name" --strip-components 1
  done
  ln -sfn "$cache/agents/pi/node_modules/@earendil-works" "$work/node_modules/@earendil-works"
  # Copies, as types are looked for in the folders above a file.
  rm -rf "$work/plugin" "$work/shims"
  cp -R plugin services/shared/hosts/shims "$work"
  cd "$work" || exit
  shopt -s globstar
  node_modules/.bin/oxlint --deny-warnings -D correctness -D suspicious plugin shims
  node_modules/.bin/tsc --allowJs --checkJs --strict --noEmit --skipLibCheck --types node \
    --target esnext --module preserve plugin/**/*.js shims/**/*.js
)

lint_plugin
