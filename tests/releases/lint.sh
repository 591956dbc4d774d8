# shellcheck shell=bash
# The workflows, and what PowerShell's own parser can tell of install.ps1.

# shellcheck source=tests/package/tools.sh
source tests/package/tools.sh
need_tool actionlint actionlint 1.7.12

actionlint .github/workflows/*.yml
pwsh -NoProfile -NonInteractive -File tests/releases/parse.ps1 deploy/install.ps1
