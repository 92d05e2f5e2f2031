# What run.ps1 and test.ps1 start with: Visual Studio's tools on the path, and a configured build.
# Progress goes to standard error: standard output is the program's.
Set-StrictMode -Version Latest
$ErrorActionPreference = 'Stop'

$Root = (Resolve-Path -LiteralPath "$PSScriptRoot/../..").Path
$Build = Join-Path $Root 'build'

# Runs a program, and stops the script if it fails.
function Invoke-Step([string]$Program, [string[]]$Arguments) {
    & $Program @Arguments | ForEach-Object { [Console]::Error.WriteLine($_) }
    if ($LASTEXITCODE -ne 0) { throw "$Program failed with status $LASTEXITCODE" }
}

$Components = @(
    'Microsoft.VisualStudio.Component.VC.Tools.x86.x64'
    'Microsoft.VisualStudio.Component.VC.CMake.Project'
    'Microsoft.VisualStudio.Component.Vcpkg'
)

function Find-VisualStudio {
    $vswhere = "${env:ProgramFiles(x86)}/Microsoft Visual Studio/Installer/vswhere.exe"
    if (Test-Path -LiteralPath $vswhere) {
        & $vswhere -latest -products '*' -requires $Components -property installationPath
    }
}

function Enter-Toolchain {
    if ((Get-Command cl -ErrorAction Ignore) -and $env:VCPKG_ROOT) { return }

    if (-not (Find-VisualStudio)) {
        $setup = "--passive --wait --add Microsoft.VisualStudio.Workload.VCTools --includeRecommended" +
            " --add $($Components -join ' --add ')"
        Invoke-Step winget @('install', '--exact', '--id', 'Microsoft.VisualStudio.2022.BuildTools', '--override', $setup)
    }
    $studio = Find-VisualStudio
    if (-not $studio) { throw "Visual Studio lacks one of these components: $($Components -join ', ')" }

    # The developer shell points VCPKG_ROOT at its own vcpkg, even when the user has chosen another.
    $chosen = $env:VCPKG_ROOT
    & "$studio/Common7/Tools/Launch-VsDevShell.ps1" -Arch amd64 -HostArch amd64 -SkipAutomaticLocation | Out-Null
    if ($chosen) { $env:VCPKG_ROOT = $chosen }
}

# Takes a script's arguments, and returns those that are left after its own switch, -Agility, which comes first.
function Initialize-Build([object[]]$Arguments) {
    $agility = $Arguments.Count -gt 0 -and '-Agility' -eq $Arguments[0]
    $features = "VCPKG_MANIFEST_FEATURES:STRING=$(if ($agility) { 'agility' })"

    Enter-Toolchain
    if (-not (Test-Path -LiteralPath "$Build/build.ninja") -or
        (Get-Content -LiteralPath "$Build/CMakeCache.txt") -notcontains $features) {
        # So that a configuration that fails is tried again.
        Remove-Item -LiteralPath "$Build/build.ninja" -ErrorAction Ignore
        Invoke-Step cmake @('-S', $Root, '--preset', 'msvc', "-D$features")
    }
    # PowerShell turns an unquoted 30,70 into an array, which a program wants as it was typed.
    for ($i = [int]$agility; $i -lt $Arguments.Count; $i++) { $Arguments[$i] -join ',' }
}
