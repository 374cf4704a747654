#!/bin/sh
# Writes a random value for each secret of compose.yaml that has none yet.
set -eu
secrets="$(dirname "$0")/secrets"

# The folder keeps other users out. Each file is mounted by itself, for containers that run as other users.
mkdir -p "$secrets"
chmod 700 "$secrets"
for name in api_token redis_password grafana_password; do
    [ -s "$secrets/$name" ] || od -An -N24 -tx1 /dev/urandom | tr -d ' \n' >"$secrets/$name"
    chmod 644 "$secrets/$name"
done
echo "The dashboard's token is in $secrets/api_token, and Grafana's admin password in $secrets/grafana_password."
