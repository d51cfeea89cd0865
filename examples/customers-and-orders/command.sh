#!/bin/sh
# Both inputs are one folder. Each side skips the rows that have the other's number of fields.
tenon join shop shop --delimiter , --bad-rows skip \
  --left-columns cid,name,phone --right-columns oid,cid,price,product \
  --on cid --select 'cid, name, phone, product, price' "$@"
