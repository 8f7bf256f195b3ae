#!/usr/bin/env bash
# Usage: bare_debian.sh SUITE [STEP...]        (as root; SUITE is bookworm or trixie)
#
# Proves the set-up on a bare Debian root, from a clone of this repository's HEAD. The steps, by
# default all three: `demo` and `test` are the README's commands, and `package` installs the .deb
# in a second bare root and runs its demo. Too slow for CI.
set -euo pipefail

suite=$1
steps=" ${*:2} "
[[ $steps != "  " ]] || steps=" demo test package "
repository=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
mirror=$(apt-get indextargets --format "\$(REPO_URI)" | grep -v security | grep -m 1 debian)
work=$(mktemp -d)
trap 'rm -rf --one-file-system "$work"' EXIT

# A root that reaches packages as this machine does.
make_root() {
  debootstrap --variant=minbase --include=ca-certificates,git "$suite" "$work/$1" "$mirror" >/dev/null
  cp /etc/hosts /etc/resolv.conf "$work/$1/etc/"
  printf '#!/bin/sh\nexit 101\n' >"$work/$1/usr/sbin/policy-rc.d" # Start no services.
  chmod +x "$work/$1/usr/sbin/policy-rc.d"
  cp -r /usr/local/share/ca-certificates "$work/$1/usr/local/share/"
  inside "$1" update-ca-certificates >/dev/null
}

# inside ROOT COMMAND: its mounts and processes end with it.
inside() {
  unshare --mount --pid --fork --kill-child --mount-proc="$work/$1/proc" \
    chroot "$work/$1" env -i HOME=/root LANG=C.UTF-8 PATH=/usr/sbin:/usr/bin \
    PIP_CERT=/etc/ssl/certs/ca-certificates.crt bash -c "mount -t devpts -o newinstance pts /dev/pts; $2"
}

# until_ready COMMAND: a script that starts the demo and ends once it is ready.
until_ready() {
  cat <<END
$1 --listen 127.0.0.1:19787 &
until (exec 3<>/dev/tcp/127.0.0.1/19787 && printf 'GET /readyz HTTP/1.0\r\n\r\n' >&3 &&
  grep -q '^HTTP.* 200' <&3) 2>/dev/null
do kill -0 \$! || exit 1; sleep 1; done
END
}

make_root build
git clone --quiet --bare "$repository" "$work/build/hindsight.git"
SECONDS=0
inside build "git clone --quiet file:///hindsight.git /hindsight"
if [[ $steps == *" demo "* ]]; then
  inside build "cd /hindsight; $(until_ready './run demo')"
  echo "$suite: $SECONDS s from clone to demo"
fi
if [[ $steps == *" test "* ]]; then
  inside build "cd /hindsight && ./run test"
  echo "$suite: the tests pass"
fi
if [[ $steps == *" package "* ]]; then
  inside build "cd /hindsight && ./run package"
  make_root install
  cp "$work"/build/hindsight/build/hindsight_*.deb "$work/install/tmp/"
  inside install "apt-get update -qq && apt-get install -y -qq /tmp/hindsight_*.deb >/dev/null"
  inside install "cd /tmp; $(until_ready 'hindsight demo')"
  echo "$suite: the installed package runs the demo"
fi
