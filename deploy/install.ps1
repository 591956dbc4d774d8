# Installs vox.exe and voxd.exe from the latest release, or builds them where there is none for this system.
# Then it runs `vox setup`. It is safe to run again, from a checkout or piped to Invoke-Expression.
# Written for Windows PowerShell 5.1, which is what Windows has.
[CmdletBinding()]
param([switch]$Build, [switch]$NoPlugin)

# Invoke-Expression runs this in the user's own session. So it keeps to a block, and throws where it might exit.
& {
    Set-StrictMode -Version 3
    $ErrorActionPreference = 'Stop'
    # The progress bar makes a download in 5.1 many times slower.
    $ProgressPreference = 'SilentlyContinue'

    # deploy/assemble.sh fills this in, in the copy that a release has.
    $PublishedRepository = ''
    # Windows 11 on Arm runs these programs too.
    $System = 'windows-x86_64'
    $IsOnWindows = [Environment]::OSVersion.Platform -eq 'Win32NT'

    function Write-Step($Name) { Write-Host "`n==> $Name" }

    function Get-Checkout {
        if ($PublishedRepository -or -not $PSScriptRoot) { return }
        $folder = Split-Path -Parent $PSScriptRoot
        if (Test-Path -LiteralPath (Join-Path $folder 'Cargo.toml')) { $folder }
    }

    function Get-Repository {
        if ($env:VOX_REPOSITORY) { return $env:VOX_REPOSITORY.TrimEnd('/') }
        if (-not $Checkout) { return $PublishedRepository }
        $manifest = Get-Content -Raw -LiteralPath (Join-Path $Checkout 'Cargo.toml')
        if ($manifest -match '(?m)^repository = "(.*)"') { $Matches[1].TrimEnd('/') }
    }

    # -OutFile would read brackets in the path as a pattern.
    function Save-Download($Path, $File) {
        $answer = Invoke-WebRequest -UseBasicParsing -Uri "$Repository/releases/$Path"
        [IO.File]::WriteAllBytes($File, $answer.RawContentStream.ToArray())
    }

    # The archives of the latest release, by system.
    function Find-Release {
        $archives = @{}
        $sums = Join-Path $Staging 'SHA256SUMS'
        try { Save-Download 'latest/download/SHA256SUMS' $sums } catch {
            Write-Host $_.Exception.Message
            return $archives
        }
        foreach ($line in Get-Content -LiteralPath $sums) {
            if ($line -cmatch "^([0-9a-f]{64}) [ *](vox-([0-9][0-9A-Za-z.+-]*)-($System|source))(\.zip|\.tar\.gz)$") {
                $archives[$Matches[4]] = @{
                    Hash = $Matches[1]; Folder = $Matches[2]; Version = $Matches[3]; Name = $Matches[2] + $Matches[5]
                }
            }
        }
        $archives
    }

    # Downloads, checks and unpacks an archive, and returns its folder.
    function Expand-Release($Archive) {
        Write-Step "Download $($Archive.Name)"
        $file = Join-Path $Staging $Archive.Name
        # By its version, as a new release may have become the latest meanwhile.
        Save-Download "download/v$($Archive.Version)/$($Archive.Name)" $file
        if ((Get-FileHash -Algorithm SHA256 -LiteralPath $file).Hash -ne $Archive.Hash) {
            throw "$($Archive.Name) does not have the SHA-256 that the release lists, so nothing was installed. Try again, and check any proxy."
        }
        if ($file.EndsWith('.zip')) {
            Add-Type -AssemblyName System.IO.Compression.FileSystem
            [IO.Compression.ZipFile]::ExtractToDirectory($file, $Staging)
        } else {
            # Git's tar may come first on the PATH, and takes a drive's letter for a host.
            $tar = if ($IsOnWindows) { Join-Path ([Environment]::SystemDirectory) 'tar.exe' } else { 'tar' }
            & $tar -C $Staging -xzf $file | Out-Host
            if ($LASTEXITCODE) { throw "$($Archive.Name) could not be unpacked." }
        }
        Join-Path $Staging $Archive.Folder
    }

    function Test-Program($File) {
        try { & $File --version | Out-Host; $LASTEXITCODE -eq 0 } catch { $false }
    }

    # Returns the folder of the release's programs, if it has some that run here.
    function Get-Prebuilt {
        if (-not $Archives.ContainsKey($System)) {
            Write-Host "There is no release for $System."
            return
        }
        $programs = Join-Path (Expand-Release $Archives[$System]) 'bin'
        if ((Test-Program (Join-Path $programs 'vox.exe')) -and (Test-Program (Join-Path $programs 'voxd.exe'))) {
            return $programs
        }
        Write-Host 'The release does not run on this system.'
    }

    # Returns the folder of the programs.
    function Invoke-Build {
        if (-not $Checkout -and -not $Archives.ContainsKey('source')) {
            throw 'There is no source to build, either. Check the network, or run deploy\install.ps1 in a checkout.'
        }
        if (-not (Get-Command cargo -ErrorAction SilentlyContinue)) {
            throw 'A build needs Rust and the C++ build tools. Install them from https://rustup.rs, and run this again in a new window.'
        }
        $source = if ($Checkout) { $Checkout } else { Expand-Release $Archives['source'] }
        Write-Step 'Build vox and voxd'
        cargo install --locked --path $source --root $Staging | Out-Host
        if ($LASTEXITCODE) { throw 'The build failed. If Rust is too old, run `rustup update`.' }
        Join-Path $Staging 'bin'
    }

    # A program that is running cannot be replaced or deleted, but it can be renamed.
    function Move-Program($Programs) {
        foreach ($program in Get-ChildItem -LiteralPath $Programs -File) {
            $installed = Join-Path $Bin $program.Name
            if (Test-Path -LiteralPath $installed) { [IO.File]::Move($installed, "$installed.$([Guid]::NewGuid()).old") }
            # By this date vox knows that a running daemon is older.
            $program.LastWriteTime = Get-Date
            [IO.File]::Move($program.FullName, $installed)
        }
        Get-ChildItem -LiteralPath $Bin -Filter 'vox*.old' | Remove-Item -ErrorAction SilentlyContinue
    }

    function Add-ToPath {
        $separator = [IO.Path]::PathSeparator
        if (($env:PATH -split $separator) -contains $Bin) { return }
        $env:PATH = "$Bin$separator$env:PATH"
        if (-not $IsOnWindows) { return }
        # Through the registry, as [Environment] would expand the %NAMES% in the user's PATH for good.
        $key = [Microsoft.Win32.Registry]::CurrentUser.CreateSubKey('Environment')
        $stored = @($key.GetValue('Path', '', 'DoNotExpandEnvironmentNames') -split ';' | Where-Object { $_ })
        if ($stored -notcontains $Bin) { $key.SetValue('Path', ((@($Bin) + $stored) -join ';'), 'ExpandString') }
        $key.Close()
        # Removing a variable, even one that is not there, tells Explorer to read them all again.
        [Environment]::SetEnvironmentVariable('VOX_INSTALLING', [NullString]::Value, 'User')
        Write-Host 'That folder is now on your PATH. Other windows get it when they are opened again.'
    }

    $Checkout = Get-Checkout
    $Repository = Get-Repository
    $Root = if ($env:CARGO_INSTALL_ROOT) { $env:CARGO_INSTALL_ROOT } else { Join-Path $env:LOCALAPPDATA 'Programs/Vox' }
    # .NET does not know PowerShell's current folder.
    $Root = $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($Root)
    $Bin = [IO.Directory]::CreateDirectory((Join-Path $Root 'bin')).FullName
    $Staging = [IO.Directory]::CreateDirectory((Join-Path $Root "tmp$PID")).FullName
    try {
        $Archives = @{}
        $programs = $null
        if ($Repository -and -not ($Build -and $Checkout)) {
            Write-Step "Look for a release at $Repository"
            $Archives = Find-Release
            if (-not $Build) { $programs = Get-Prebuilt }
        }
        if (-not $programs) { $programs = Invoke-Build }
        Move-Program $programs
    } finally {
        Remove-Item -LiteralPath $Staging -Recurse -Force -ErrorAction SilentlyContinue
    }
    Write-Host "`nVox is installed in $Bin."
    Add-ToPath

    Write-Step 'vox setup'
    $setup = @('setup')
    if ($NoPlugin) { $setup += '--no-plugin' }
    & (Join-Path $Bin 'vox.exe') @setup
    if ($LASTEXITCODE) { throw 'Vox is installed, but `vox setup` failed.' }
}
