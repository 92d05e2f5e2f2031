# Installs what is missing, builds, and runs the tests. Other arguments go to CTest: tools/test.ps1 -R golden
#
# Usage: tools/test.ps1 [-Agility] [CTEST-ARGUMENTS]      -Agility builds with the Agility SDK's Direct3D 12 runtime
. "$PSScriptRoot/lib/common.ps1"

$arguments = @(Initialize-Build $args)
Invoke-Step cmake @('--build', $Build)
ctest --test-dir $Build --output-on-failure --no-tests=error @arguments
exit $LASTEXITCODE
