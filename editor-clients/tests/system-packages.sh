#!/bin/sh
# The two programs that the editor tests take from the system. As root on Debian they are installed.
set -eu
missing=
for program in chromium clangd; do
    command -v $program >/dev/null || missing="$missing $program"
done
[ -n "$missing" ] || exit 0
if [ "$(id -u)" != 0 ] || ! command -v apt-get >/dev/null; then
    echo "The editor tests need$missing on PATH. On Debian: sudo apt-get install$missing" >&2
    exit 1
fi
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends $missing fonts-dejavu-core >/dev/null
