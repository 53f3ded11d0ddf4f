#!/bin/sh
# Stands in for another platform's C compiler in `make check-ports`: it writes empty objects.
while [ $# -gt 0 ]; do
    case $1 in
        -\?) exit 1 ;; # Only Microsoft's answers this.
        -o) : > "$2" ;;
    esac
    shift
done
