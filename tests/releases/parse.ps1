# Fails if a script does not parse, or has syntax that Windows PowerShell 5.1 lacks.
param([Parameter(Mandatory)][string]$Path)
$ErrorActionPreference = 'Stop'

function Get-Problem($Text) {
    $tokens = $errors = $null
    [void][Management.Automation.Language.Parser]::ParseInput($Text, [ref]$tokens, [ref]$errors)
    $newer = 'AndAnd', 'OrOr', 'QuestionMark', 'QuestionQuestion', 'QuestionQuestionEquals', 'QuestionDot', 'QuestionLBracket'
    $errors | ForEach-Object { "line $($_.Extent.StartLineNumber): $($_.Message)" }
    $tokens | Where-Object Kind -In $newer | ForEach-Object { "line $($_.Extent.StartLineNumber): 5.1 has no $($_.Text)" }
    if ($Text -cmatch '[^\x00-\x7f]') { '5.1 does not read a script as UTF-8, so keep to ASCII' }
}

# The same check has to find what is planted, or it proves nothing.
foreach ($planted in 'if (', 'a && b', '$a ?? 1', "'$([char]0xe9)'") {
    if (-not (Get-Problem $planted)) { throw "The check missed: $planted" }
}
$problems = Get-Problem (Get-Content -Raw -LiteralPath $Path)
if ($problems) { throw "${Path}: $($problems -join '; ')" }
