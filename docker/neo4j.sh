#!/usr/bin/env bash
# Runs Neo4j Community on loopback without Docker. Needs Java 17 or 21, and Maven.
# Neo4j is GPL, so it is downloaded here and never shipped.
#
#   docker/neo4j.sh start|stop
#
# NEO4J_DIR (./.neo4j) holds the server and its data. NEO4J_PORT (7687), NEO4J_HEAP (2g) and, at the first
# start, NEO4J_PASSWORD (random) configure it. `source $NEO4J_DIR/env` gives a shell the credentials.
set -euo pipefail

VERSION=5.26.30
dir=${NEO4J_DIR:-.neo4j}
port=${NEO4J_PORT:-7687}
mkdir -p "$dir/conf"
dir=$(cd "$dir" && pwd)
java=(java "-Xmx${NEO4J_HEAP:-2g}" --add-opens=java.base/{java.nio,java.io,sun.nio.ch}=ALL-UNNAMED -cp "$dir/lib/*")

fail() { echo "$*" >&2; exit 1; }

# A pid file can outlive its process, and the number can pass to another.
running() { [ -f "$dir/pid" ] && ps -ww -o args= -p "$(cat "$dir/pid")" | grep -qF -- "--home-dir=$dir"; }

download() {
  command -v mvn >/dev/null || fail "Neo4j needs Java 17 and Maven. On Debian: apt-get install maven"
  cat >"$dir/pom.xml" <<POM
<project><modelVersion>4.0.0</modelVersion>
  <groupId>mcgraph</groupId><artifactId>neo4j-server</artifactId><version>1</version>
  <dependencies><dependency>
    <groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>$VERSION</version>
  </dependency></dependencies>
</project>
POM
  echo "Downloading Neo4j $VERSION"
  mvn -B -q -f "$dir/pom.xml" dependency:copy-dependencies -DoutputDirectory="$dir/lib.partial"
  mv "$dir/lib.partial" "$dir/lib"
}

configure() {
  cat >"$dir/conf/neo4j.conf" <<CONF
dbms.usage_report.enabled=false
dbms.security.auth_enabled=true
server.default_listen_address=127.0.0.1
server.bolt.enabled=true
server.bolt.listen_address=127.0.0.1:$port
server.bolt.advertised_address=127.0.0.1:$port
server.http.enabled=false
server.https.enabled=false
server.memory.pagecache.size=512m
CONF
  [ -f "$dir/password" ] || set_password
  (umask 077 && printf 'export NEO4J_PASSWORD=%q\nexport MCGRAPH_TEST_NEO4J=bolt://127.0.0.1:%s\n' \
    "$(cat "$dir/password")" "$port" >"$dir/env")
}

set_password() {
  local password=${NEO4J_PASSWORD:-$(od -An -N12 -tx1 /dev/urandom | tr -d ' \n')}
  NEO4J_HOME=$dir NEO4J_CONF=$dir/conf "${java[@]}" org.neo4j.cli.AdminTool \
    dbms set-initial-password "$password" >/dev/null
  (umask 077 && printf %s "$password" >"$dir/password")
}

start() {
  if ! running; then
    [ -d "$dir/lib" ] || download
    configure
    : >"$dir/console.log"
    nohup "${java[@]}" org.neo4j.server.CommunityEntryPoint --home-dir="$dir" --config-dir="$dir/conf" \
      --console-mode </dev/null >>"$dir/console.log" 2>&1 &
    echo $! >"$dir/pid"
    until grep -q 'Started\.' "$dir/console.log"; do
      kill -0 $! 2>/dev/null || fail "Neo4j didn't start (is port $port free?). See $dir/console.log"
      sleep 0.5
    done
  fi
  echo "Neo4j is running. To use it: source $dir/env && export MCGRAPH_DB=\$MCGRAPH_TEST_NEO4J"
}

stop() {
  if running; then kill "$(cat "$dir/pid")"; fi
  while running; do sleep 0.5; done
  rm -f "$dir/pid"
}

case ${1:-} in
  start | stop) "$1" ;;
  *) fail "usage: $0 start|stop" ;;
esac
