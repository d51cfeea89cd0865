#!/bin/sh
# Converts four amounts of each loan at its currency's rate, in exact decimals.
tenon join 'loans_*.csv' rates.csv \
  --left-columns id,sector,kind,cur,loan,drawn,repaid,interest --right-columns cur,rate,name \
  --on cur --select 'id, sector, kind, name, loan, drawn, repaid, interest,
    loan * rate AS loan_cny, round(drawn * rate, 2) AS drawn_cny,
    repaid * rate AS repaid_cny, interest * rate AS interest_cny' "$@"
