# Installs what is missing, builds, and runs `offstage ARGS` in the current folder.
. "$PSScriptRoot/lib/common.ps1"

Invoke-Step cmake @('--build', $Build, '--target', 'offstage', 'offstage-server')
# PowerShell turns an unquoted 30,70 into an array, which offstage wants as it was typed.
$arguments = @($args | ForEach-Object { $_ -join ',' })
& "$Build/bin/offstage.exe" @arguments
exit $LASTEXITCODE
