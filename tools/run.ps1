# Installs what is missing, builds, and runs `offstage ARGS` in the current folder.
#
# Usage: tools/run.ps1 [-Agility] ARGS      -Agility builds with the Agility SDK's Direct3D 12 runtime
. "$PSScriptRoot/lib/common.ps1"

$arguments = @(Initialize-Build $args)
Invoke-Step cmake @('--build', $Build, '--target', 'offstage', 'offstage-server')
& "$Build/bin/offstage.exe" @arguments
exit $LASTEXITCODE
