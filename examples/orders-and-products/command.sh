#!/bin/sh
# Gives each order the name of its product. The files have no header, so the options name columns.
tenon join orders.txt products.txt --delimiter @ \
  --left-columns id,pid,amount --right-columns pid,pname \
  --on pid --select 'id, pname, amount' "$@"
