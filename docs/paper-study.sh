#!/usr/bin/env bash
# Repeats the study of Iwamoto 2020 on today's EXFOR: its four figures and its Table 1.
# Usage: paper-study.sh DIR [FLAGS FOR x4eval, such as --db FILE]
set -euo pipefail
out=${1:?name a folder for the results}
shift
x4eval=${X4EVAL:-x4eval}

# The paper names neither its subentries nor its stopping rule. These choices,
# found by search, are those that come nearest to its Table 1.
common=(--model paper --no-config --yield any --emin 100 --include derived
  --of E2731 --set-unc E2731=6% --at 1000 --out "$out" --figure-format 'svg,png,pdf' --format csv "$@")

# study PRODUCT ENTRIES STEPS_WITHOUT STEPS_WITH PUBLISHED_WITHOUT PUBLISHED_WITH [FLAGS]
study() {
  "$x4eval" impact "natNi(p,X)$1" --entry "$2,E2731" --steps-without "$3" --steps "$4" "${@:7}" "${common[@]}" |
    awk -F, -v product="$1" -v without="$5" -v with="$6" '
      /,without,/ { printf "%s,prior,%s,%.2f,%.2f\n", product, without, $(NF - 1), $NF }
      /,with,/ { printf "%s,posterior,%s,%.2f,%.2f\n", product, with, $(NF - 1), $NF }'
}

mkdir -p "$out"
{
  echo product,case,paper_theta1,paper_theta2,theta1,theta2
  study 7Be A0906,O1865,O1882,O0276,O0284,O0073 45400 48000 1.56,2.31 1.71,2.39 --exclude A0906156
  study 22Na A0906,O1882,O0276,O0284 52000 54800 2.34,3.16 2.50,3.01
  study 48Cr A0906,O1882,O0276,O0284 12200 24800 0.96,2.67 1.09,3.08
  study 58Co A0906,O1882 52800 155800 2.09,2.01 2.87,0.82 --unc 10%,6%,3%,1%
} | tee "$out/table1.csv"
