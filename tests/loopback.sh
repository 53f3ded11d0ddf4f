#!/usr/bin/env bash
# loopback.sh COMMAND...: runs it in a network namespace that has only loopback. Linux only.
set -euo pipefail
exec unshare --net --map-root-user sh -c 'ip link set lo up && exec "$@"' loopback "$@"
