# shellcheck shell=bash disable=SC2154 # tests/tools.sh sets $cache.
# The agent programs that the tests drive. They stay off PATH: the rig finds them through VOX_TEST_AGENTS.

need_agents() {
  local cpu=x64
  [ "$(uname -m)" = x86_64 ] || cpu=arm64
  need_packages tmux
  export VOX_TEST_AGENTS=$cache/agents
  need_npm "$VOX_TEST_AGENTS/claude" "claude@npm:@anthropic-ai/claude-code-linux-$cpu@2.1.358"
  need_npm "$VOX_TEST_AGENTS/codex" "codex@npm:@openai/codex@0.177.3-linux-$cpu"
  need_npm "$VOX_TEST_AGENTS/opencode" "opencode@npm:opencode-linux-$cpu@1.19.5"
  need_npm "$VOX_TEST_AGENTS/opencode2" "opencode@npm:@opencode/cli-linux-$cpu@2.2.5"
  need_npm "$VOX_TEST_AGENTS/pi" @earendil-works/pi-coding-agent@1.10.0 "node@npm:node-linux-$cpu@22.19.0"
  need_npm "$VOX_TEST_AGENTS/qwen" @qwen-code/qwen-code@0.24.4
  need_npm "$VOX_TEST_AGENTS/gemini" @google/gemini-cli@0.72.0
  need_npm "$VOX_TEST_AGENTS/copilot" "copilot@npm:@github/copilot-linux-$cpu@1.0.102"
}

[ "$(uname -s)" != Linux ] || need_agents
