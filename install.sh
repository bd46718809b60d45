#!/bin/sh
# What `make install` runs: sh install.sh PYTHON VENV. It mends what an earlier try left.
set -eu
python=$1 venv=$2

fail() {
  echo "Error: $*" >&2
  exit 1
}

is_recent() {
  "$@" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
}

create() {
  # PYTHON may be several words, such as `py -3.11`.
  is_recent $python || fail "tggbench needs Python 3.11 or later, and $python is" \
    "$($python --version 2>&1 || true). Name another: make PYTHON=python3.11"
  if [ -n "$(ls -A "$venv" 2>/dev/null)" ]; then
    # Any other folder may hold more than we put there.
    [ "$venv" = .venv ] || fail "$venv is broken, or its Python is older than 3.11." \
      "Delete it, or name another: make VENV=..."
    echo "$venv is broken, or its Python is too old. Making it again."
  fi
  $python -m venv --clear "$venv"
}

install() {
  "$venv/bin/python" -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
  # Its declared dependencies compile for a quarter of an hour, and the cells that we use need none.
  "$venv/bin/python" -m pip install --quiet --no-deps torch-geometric-temporal==0.56.2
}

# pip takes a package that was cut off, or a script whose folder has moved, for installed.
works() {
  "$venv/bin/dvc" --version >/dev/null &&
    "$venv/bin/python" -c 'import mlflow, numba, optuna, pytorch_lightning, tggbench'
}

has_pip() {
  "$venv/bin/python" -m pip --version >/dev/null 2>&1 ||
    "$venv/bin/python" -m ensurepip >/dev/null 2>&1
}

rm -f "$venv/installed"
is_new=false
if ! { is_recent "$venv/bin/python" && has_pip; }; then
  create
  is_new=true
fi
echo "Installing into $venv. The first time, this takes a few minutes."
install
if ! works; then
  $is_new && fail "What was installed into $venv does not start. The cause is above."
  create
  install
  works || fail "What was installed into $venv does not start. The cause is above."
fi
touch "$venv/installed"
