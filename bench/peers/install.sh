#!/bin/sh
# Makes a virtual environment with the speed peers: install.sh DIRECTORY
set -eu

python3 -m venv "$1"
# pohmm needs Cython 0, and a NumPy that still has np.float. That takes Python 3.11 or older.
"$1/bin/pip" install --quiet numpy==1.23.5 scipy==1.11.4 pandas==2.1.4 cython==0.29.37 setuptools wheel
"$1/bin/pip" install --quiet --no-build-isolation pohmm==0.5
# It asks for NumPy 2, but uses nothing that NumPy 1 lacks.
"$1/bin/pip" install --quiet --no-deps keystrokeauth==0.1.0
