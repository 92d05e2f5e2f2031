#!/usr/bin/env bash
# The Windows server and command under Wine, against the Linux ones. tools/test-windows --service runs this.
#
# Usage: tests/windows/service_test.sh LINUX-BIN WINDOWS-BIN
set -euo pipefail

linux=$1/offstage
windows=$2
wine=$PWD/tools/windows/wine
scratch=$windows/../service-test
rm -rf "$scratch" && mkdir "$scratch"
cp examples/showroom.glb "$scratch/vitrine é 模型.glb"
cd "$scratch"
job=("vitrine é 模型.glb" --size 192x128 --adapter software)

fail() { echo "FAILED: $*" >&2 && exit 1; }

# eventually COMMAND...: tries it for two minutes.
eventually() {
  for _ in {1..600}; do
    "$@" && return
    sleep 0.2
  done
  fail "never true: $*"
}

ended() { ! kill -0 "$1" 2>/dev/null; }

# The Wine root's Mesa may be newer than this system's.
same_picture() { "$linux" compare "$1" "$2" --channel 8 --failing-share 0.005; }

trap 'jobs -p | xargs --no-run-if-empty kill' EXIT
"$linux" render "${job[@]}" -o linux.png

echo "The Linux client renders through the Windows server"
"$wine" "$windows/offstage-server.exe" --listen 127.0.0.1:0 --http 127.0.0.1:0 --adapter software --checked \
  --no-disk-cache &>server.log &
server=$!
eventually grep -q '^http on ' server.log
address=$(sed -n 's/^listening on //p' server.log)
"$linux" info --server "$address" | tee info.txt
grep -q 'Direct3D 12 (Wine)' info.txt || fail "the server does not name its runtime"
grep -q 'WARP is not available' server.log || fail "the server does not say that WARP is absent"
"$linux" render "${job[@]}" --server "$address" -o through-windows.png
same_picture linux.png through-windows.png

echo "It answers HTTP"
curl --silent --fail --data-binary "@${job[0]}" --output http.png \
  "http://$(sed -n 's/^http on //p' server.log)/v1/render?size=192x128&format=png"
"$linux" compare through-windows.png http.png --channel 0 --failing-share 0

echo "Small views give the same arrays through the socket, and to the Windows command, which can share memory"
views=("${job[0]}" --size 32x32 --turntable 12 --outputs "color:npy,depth" --server "$address")
"$linux" render "${views[@]}" -o 'socket/{frame}.npy'
"$wine" "$windows/offstage.exe" render "${views[@]}" -o 'shared/{frame}.npy'
[[ -s shared/000011.depth.npy ]] || fail "the last view has no depth"
diff --recursive --exclude .offstage-journal --exclude '*.json' socket shared || fail "the arrays differ"

echo "Ctrl+C stops the Windows server cleanly"
kill -INT "$server" # Wine delivers it as CTRL_C_EVENT.
eventually ended "$server"
wait "$server" || fail "the server ended with status $?"

echo "The Windows command starts its own server, and takes names that are not ASCII"
"$wine" "$windows/offstage.exe" render "${job[@]}" -o "dossier ü/图.png"
"$linux" compare through-windows.png "dossier ü/图.png" --channel 0 --failing-share 0
if "$wine" "$windows/offstage.exe" render absént.glb -o absent.png 2>error.txt; then fail "a missing model rendered"; fi
grep -q 'absént.glb' error.txt || fail "the error does not name the file: $(<error.txt)"

echo "Ctrl+C stops the Windows command, and leaves only whole files"
"$wine" "$windows/offstage.exe" render "${job[@]}" --turntable 5000 -o 'turn/{frame}.png' &
client=$!
eventually test -e turn/000001.png
kill -INT "$client"
eventually ended "$client"
status=0 && wait "$client" || status=$?
((status == 3)) || fail "the command ended with status $status, not the C runtime's 3 for a signal"
rm turn/.offstage-journal
for file in turn/* turn/.[!.]*; do
  [[ ! -e $file ]] || "$linux" compare "$file" "$file" >/dev/null || fail "$file is not a whole picture"
done

echo "The Windows command checks goldens, and a changed picture fails"
mkdir "étalons"
"$wine" "$windows/offstage.exe" render "${job[0]}" --size 192x128 --print-job --relative-to "étalons" >"étalons/图.json"
"$wine" "$windows/offstage.exe" check "étalons" --update
"$linux" compare through-windows.png "étalons/图.png" --channel 0 --failing-share 0
"$wine" "$windows/offstage.exe" check "étalons"
"$linux" render "${job[@]}" --exposure 1 -o "étalons/图.png"
if "$wine" "$windows/offstage.exe" check "étalons" --report "rapport é.html"; then fail "a wrong golden passed"; fi
[[ -s "rapport é.html" && -s "étalons/failures/图.difference.png" ]] || fail "the failed check left no report"

echo "The Windows command previews"
"$wine" "$windows/offstage.exe" preview "${job[@]}" --seconds 1 --json >preview.txt
grep -Eq '"window_?[wW]idth": ?192' preview.txt || fail "no frame was presented: $(<preview.txt)"

echo "The Windows server has TLS, a token, JSON logs and metrics"
openssl req -x509 -newkey rsa:2048 -nodes -days 1 -keyout "clé.pem" -out server.pem -subj /CN=localhost \
  -addext subjectAltName=IP:127.0.0.1 2>/dev/null
openssl rand -hex 32 >token
"$wine" "$windows/offstage-server.exe" --listen 127.0.0.1:0 --adapter software --tls-cert server.pem \
  --tls-key "clé.pem" --token-file token --log-format json --metrics-listen 127.0.0.1:0 &>tls.log &
eventually grep -q '^metrics on ' tls.log
tls=(--server "$(sed -n 's/^listening on //p' tls.log)" --tls-ca server.pem)
if "$linux" info "${tls[@]}"; then fail "a call without the token was served"; fi
"$wine" "$windows/offstage.exe" render "${job[@]}" "${tls[@]}" --token-file token -o tls.png
"$linux" compare through-windows.png tls.png --channel 0 --failing-share 0
eventually grep -Eq '^\{.*"job finished"' tls.log
curl --silent --fail --output metrics.txt "http://$(sed -n 's/^metrics on //p' tls.log)/metrics"
grep -q '^offstage_frames_total 1$' metrics.txt || fail "the metrics do not count the frame: $(<metrics.txt)"
