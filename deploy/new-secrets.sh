#!/bin/sh
# Appends to .env each missing secret that docker-compose.yml requires. Existing values are never replaced.
set -eu
cd "$(dirname "$0")/.."
umask 077
touch .env
chmod 600 .env
[ -z "$(tail -c 1 .env)" ] || echo >>.env
for name in CALBUS_SECRET CALBUS_ADMIN_TOKEN NATS_PASSWORD POSTGRES_PASSWORD; do
  # The "s" prefix stops NATS from parsing the value as a number.
  grep -q "^$name=" .env || echo "$name=s$(od -An -N32 -tx1 /dev/urandom | tr -d ' \n')" >>.env
done
