#!/bin/sh
# Makes the passwords and the site that compose.yaml needs, and keeps those that exist.
# Its arguments go to `tunnelguard init`.
set -eu
: "${1:?give --host ADDRESS, by which devices reach this computer}"
cd "$(dirname "$0")"
site=/var/lib/tunnelguard

# The folder keeps others out. The files must be readable by each container's own user.
install -d -m 700 secrets
for name in influxdb_password influxdb_token influxdb_reader grafana_password; do
    [ -s "secrets/$name" ] || od -An -N24 -tx1 /dev/urandom | tr -d ' \n' > "secrets/$name"
    chmod 644 "secrets/$name"
done

install -d -m 700 -o 10001 -g 10001 "$site"
docker compose run --rm --no-deps gateway init --service "$@"
grep -q '^\[influxdb\]' "$site/site.toml" || cat >> "$site/site.toml" <<'TOML'

[influxdb]
url = "http://127.0.0.1:8086"
token_file = "/run/secrets/influxdb_token"
vitals_bucket = "tunnelguard-vitals"
TOML
