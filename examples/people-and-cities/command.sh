#!/bin/sh
# Keys repeat on both sides. The summary counts the blank line and the short line in people.txt.
tenon join people.txt cities.txt --delimiter ' ' --no-header --bad-rows skip \
  --on 1 --sort --select "l.c1, l.c2 || ':' || r.c2" --out-delimiter '\t' "$@"
