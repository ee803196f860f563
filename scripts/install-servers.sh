#!/usr/bin/env bash
# Installs the named programs for tests or benchmarks, unless they are already there.
# They come from Debian (as root, or with sudo) or from conda-forge (with micromamba, mamba or conda).
# What cannot be installed is reported, and the tests that need it then skip, or fail under CI=true.
set -uo pipefail

if [ "$(id -u)" = 0 ]; then
  # PostgreSQL runs as another user, who must be able to read this.
  home=${LOADSTONE_SERVERS:-/opt/loadstone-servers}
else
  home=${LOADSTONE_SERVERS:-$HOME/.cache/loadstone/servers}
fi

have() {
  command -v "$1" >/dev/null || compgen -G "$home/*/bin/$1" >/dev/null ||
    compgen -G "/usr/lib/postgresql/*/bin/$1" >/dev/null || [ -x "/usr/sbin/$1" ]
}

from_debian() {
  local root=()
  command -v apt-get >/dev/null || return 1
  if [ "$(id -u)" != 0 ]; then
    sudo -n true 2>/dev/null || return 1
    root=(sudo)
  fi
  "${root[@]}" apt-get update -qq &&
    "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@" >/dev/null
}

from_conda_forge() {
  local folder=$1 tool
  shift
  tool=$(command -v micromamba || command -v mamba || command -v conda) || return 1
  "$tool" create -y -q -p "$home/$folder" --override-channels -c conda-forge "$@" >/dev/null
}

have_mysql() {
  [ -x "$home/mysql/bin/mysqld" ] || PATH=$PATH:/usr/sbin mysqld --version 2>/dev/null | grep -qvi mariadb
}

# Cassandra's makers publish the whole server on Maven Central. It needs Java 11 or 17.
cassandra_from_maven() {
  compgen -G "$home/cassandra/lib/cassandra-all-*.jar" >/dev/null && have java && return
  have mvn || from_debian maven default-jre-headless || return 1
  mvn -q -B -f "$(dirname "$0")/cassandra-pom.xml" dependency:copy-dependencies -DoutputDirectory="$home/cassandra/partial" &&
    rm -rf "$home/cassandra/lib" && mv "$home/cassandra/partial" "$home/cassandra/lib"
}

install() {
  case $1 in
    postgres) have initdb || from_debian postgresql || from_conda_forge postgres postgresql ;;
    mysql) have_mysql || from_conda_forge mysql 'mysql-server=8.4' ;;
    mariadb) have mariadbd || from_debian mariadb-server-core mariadb-client-core ;;
    cassandra) cassandra_from_maven ;;
    carbon) have carbon-cache || from_debian graphite-carbon ;;
    duckdb) have duckdb || from_conda_forge duckdb duckdb-cli ;;
    pgbouncer) have pgbouncer || from_debian pgbouncer ;;
    sysbench) have sysbench || from_debian sysbench ;;
    golangci-lint) have golangci-lint || from_conda_forge lint golangci-lint ;;
    *) return 1 ;;
  esac
}

if [ "${1:-}" = --home ]; then
  echo "$home"
  exit
fi
for name in "$@"; do
  install "$name" || echo "could not install $name: that needs apt-get as root, or micromamba" >&2
done
