#!/bin/sh
# Joins a table of children and parents with itself.
tenon join family.txt family.txt --delimiter whitespace \
  --on parent=child --select 'l.child AS grandchild, r.parent AS grandparent' "$@"
