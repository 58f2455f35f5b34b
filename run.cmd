@echo off
rem Runs Porism from this checkout. The work is in scripts\launch.py, which ./run shares.
setlocal
set "PORISM_PYTHON="
for %%P in ("py -3" "python" "python3") do if not defined PORISM_PYTHON (
    %%~P -c "import sys; sys.exit(sys.version_info < (3, 11))" >nul 2>nul && set "PORISM_PYTHON=%%~P"
)
if not defined PORISM_PYTHON (
    echo Porism needs Python 3.11 or newer. Install it from python.org and run this again. 1>&2
    exit /b 2
)
%PORISM_PYTHON% "%~dp0scripts\launch.py" %*
exit /b %errorlevel%
