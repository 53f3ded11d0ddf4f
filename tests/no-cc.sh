#!/bin/sh
# Stands in for another platform's C compiler in `make check-ports`: it writes empty objects.
while [ $# -gt 0 ]; do
    if [ "$1" = -o ]; then : > "$2"; fi
    shift
done
