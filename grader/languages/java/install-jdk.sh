#!/usr/bin/env bash
# Usage: install-jdk.sh VERSION FOLDER. Prints the home of a JDK of that major version.
# It takes one that is here, or else the system's package, or else downloads Temurin into FOLDER.
set -euo pipefail
version=$1
folder=$(realpath -m "$2")

find_jdk() {
  local on_path on_github=JAVA_HOME_${version}_X64
  on_path=$(dirname "$(dirname "$(realpath -m "$(command -v javac || echo /none)")")")
  for home in "${JAVA_HOME:-}" "$on_path" "${!on_github:-}" /usr/lib/jvm/* "$folder"; do
    if [[ $("$home/bin/javac" -version 2>&1) =~ javac\ $version($|[^0-9]) ]]; then
      echo "$home"
      exit 0
    fi
  done
}

find_jdk
(apt-get update && apt-get install -y "openjdk-$version-jdk-headless") >&2 || true
find_jdk
mkdir -p "$folder"
machine=$(uname -m | sed s/x86_64/x64/)
address=https://api.adoptium.net/v3/binary/latest/$version/ga/linux/$machine/jdk/hotspot/normal/eclipse
command -v curl >/dev/null || apt-get install -y curl ca-certificates >&2
curl --fail --silent --show-error --location "$address" | tar xz -C "$folder" --strip-components 1 || true
find_jdk
echo "JDK $version could not be installed. Make this again on a machine whose JDK can be." >&2
exit 1
