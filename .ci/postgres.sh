#!/usr/bin/env bash
# A throwaway PostgreSQL with pgvector on loopback, for the store tests. Needs micromamba.
#
#   TEMPS_TEST_POSTGRES=$(.ci/postgres.sh start) && export TEMPS_TEST_POSTGRES
#   .ci/postgres.sh stop
#
# `start` installs the programs on first use, makes an empty cluster and prints its URL.
# Both live in $TEMPS_POSTGRES_DIR, which the user "nobody" must be able to reach if root runs this.
set -euo pipefail

home=${TEMPS_POSTGRES_DIR:-/tmp/temps-rag-postgres-$(id -u)}
bin=$home/env/bin
cluster=$home/cluster

# PostgreSQL refuses to run as root.
as_server() {
    if [ "$(id -u)" = 0 ]; then (cd / && runuser -u nobody -- "$@"); else "$@"; fi
}

stop() {
    if [ -d "$cluster/data" ] && as_server "$bin/pg_ctl" status -D "$cluster/data" >/dev/null; then
        as_server "$bin/pg_ctl" stop -D "$cluster/data" -m fast >&2
    fi
    rm -rf "$cluster"
}

start() {
    if [ ! -x "$bin/pg_ctl" ]; then
        micromamba create -y -q -p "$home/env" --override-channels -c conda-forge postgresql pgvector >&2
    fi
    stop
    local password port
    password=$(python3 -c 'import secrets; print(secrets.token_hex(16))')
    port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
    mkdir -m 700 "$cluster"
    echo "$password" >"$cluster/password"
    if [ "$(id -u)" = 0 ]; then chown -R nobody "$cluster"; fi
    as_server "$bin/initdb" -D "$cluster/data" -U temps --pwfile "$cluster/password" -A scram-sha-256 \
        -E UTF8 --no-locale --no-sync >/dev/null
    as_server "$bin/pg_ctl" start -D "$cluster/data" -l "$cluster/log" -w \
        -o "-h 127.0.0.1 -p $port -c unix_socket_directories= -c fsync=off" >&2 || {
        cat "$cluster/log" >&2
        exit 1
    }
    echo "postgresql://temps:$password@127.0.0.1:$port/postgres"
}

case ${1:-} in
start | stop) ;;
*) echo "usage: $0 start | stop" >&2 && exit 2 ;;
esac
mkdir -p "$home"
[ -O "$home" ] || { echo "$home belongs to another user: set TEMPS_POSTGRES_DIR" >&2 && exit 1; }
"$1"
