#!/usr/bin/env bash
# Builds the sdist and, from it, the wheel. Installed outside the checkout with no extras, and with every dependency
# at the lowest version that setup.cfg allows, it must do the main job.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
python=${PYTHON:-$root/.venv/bin/python}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$python" -m build --outdir "$work/dist" "$root" >"$work/build.log" 2>&1 || { cat "$work/build.log"; exit 1; }
sed -n 's/^    \([a-z0-9-]*\)>=\([^,]*\).*/\1==\2/p' "$root/setup.cfg" >"$work/lowest.txt"
cd "$work"
unset PYTHONPATH CRAWL_STATE
"$python" -m venv venv
venv/bin/python -m pip install --quiet --constraint lowest.txt dist/*.whl

venv/bin/crawl --version
venv/bin/python "$root/examples/sample_shop.py"
grep -q 'Earl Grey,6.20,EUR.*Tea > Black' products.csv
test "$(wc -l <products.csv)" -eq 13
venv/bin/crawl export --state state/sample --xlsx products.xlsx
venv/bin/crawl report --state state/sample report.html
grep -q 'Earl Grey' report.html
echo "The wheel does the main job."
