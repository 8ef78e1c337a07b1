#!/bin/bash
# Stands in for docker or podman. Like theirs, its "containers" outlive the client that started
# them; unlike theirs, they are plain processes on this host. The image's ENV is in the file
# "image-env", and its WORKDIR is this script's folder.
state=${0%/*}
echo "$*" >> "$state/calls"
last=${*: -1}
case $1 in
  pull) [ "$last" = tiny:1 ] && echo sha256:first > "$state/image" || { echo "not known"; exit 1; } ;;
  image) cat "$state/image" ;;
  container) cat "$state/$last.pid" ;;
  rm) [ -e "$state/$last.pid" ] && kill -KILL "$(< "$state/$last.pid")"; rm -f "$state/$last.pid" ;;
  run)
    shift
    folder=$state
    [ -e "$state/image-env" ] && mapfile -t own < "$state/image-env"
    while [[ $1 == --* ]]; do
      case $1 in
        --name=*) name=${1#*=} ;;
        --env-file=*) mapfile -t variables < "${1#*=}" ;;
        --workdir=*) folder=${1#*=} ;;
        --entrypoint=*) program=${1#*=} ;;
      esac
      shift
    done
    shift
    setsid env -i -C "$folder" PATH=/usr/bin:/bin "${own[@]}" "${variables[@]}" "$program" "$@" &
    echo $! > "$state/$name.pid"
    wait $!
    status=$?
    rm -f "$state/$name.pid"
    exit $status ;;
esac
