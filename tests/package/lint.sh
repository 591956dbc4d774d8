# shellcheck shell=bash
# Dependencies' licences, secrets in the repo, and the released gRPC contracts.

need_packages jq
need_tool cargo-deny cargo-deny 0.19.0
need_python VOX_TEST_SCANNER_PYTHON scanner detect-secrets==1.5.0

# secrets_in [PATH]: a hash and a file for each thing that looks like one. With no path, in all that git tracks.
secrets_in() {
  # --no-verify, or it would try each one on its vendor.
  "$VOX_TEST_SCANNER_PYTHON" -m detect_secrets scan --no-verify \
    --disable-plugin KeywordDetector --disable-plugin IPPublicDetector "$@" |
    jq -r '.results[][] | "\(.hashed_secret) \(.filename)"' | sort -u
}

check_secrets() {
  local known=tests/package/made-up-secrets.txt found
  # The same scan has to find one that is planted, or it proves nothing.
  echo "aws = AKIA$(printf 'Q%.0s' {1..8})Z7XW2M4B" >"${cache:?}/planted.txt"
  found=$(cd "$cache" && secrets_in planted.txt)
  [ -n "$found" ] || fail "The scan for secrets is broken."
  found=$(secrets_in | grep -vxFf "$known" || true)
  [ -z "$found" ] || fail "These look like secrets. Remove them or, if they are made up, add the lines to $known:
$found"
}

cargo-deny --locked check --config deploy/licences.toml licenses
check_secrets
buf breaking proto --against tests/fixtures/contracts/grpc.binpb
