# Installs what is missing, builds, and runs the tests. Arguments go to CTest: tools/test.ps1 -R golden
. "$PSScriptRoot/lib/common.ps1"

Invoke-Step cmake @('--build', $Build)
ctest --test-dir $Build --output-on-failure --no-tests=error @args
exit $LASTEXITCODE
