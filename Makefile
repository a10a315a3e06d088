# The bpy wheel exists for Python 3.11 alone. With 3.12 or 3.13, a `blender` program renders.
PYTHON ?= $(shell command -v python3.11 || command -v python3)
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)

BLENDER_LIBRARIES := libx11-6 libxext6 libxi6 libxfixes3 libxrender1 libxxf86vm1 libxkbcommon0 \
	libsm6 libice6 libxt6 libgl1
BLENDER_PROGRAM := blender python3-numpy

# Installs Debian packages as root; for anyone else, names the command.
define install_packages
if [ "$$(id -u)" = 0 ]; then apt-get update -qq && \
DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $(1); \
else echo "System packages are missing. Run: sudo apt-get install $(1)"; exit 1; fi
endef

.PHONY: run test test-all lint setup blender-program browser

run: setup
	"$(BIN)/dvc" repro

test: lint blender-program
	"$(BIN)/pytest" -m "not slow"

test-all: lint blender-program browser
	"$(BIN)/pytest"

lint: setup
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports" --no-cache

setup: .venv/installed
	@if "$(BIN)/pip" show --quiet bpy 2>/dev/null; \
	then "$(BIN)/python" -c "import bpy" 2>/dev/null || { $(call install_packages,$(BLENDER_LIBRARIES)); }; \
	else $(MAKE) --no-print-directory blender-program; fi
	"$(BIN)/fathom" setup

blender-program:
	@[ -n "$$FATHOM_BLENDER" ] || command -v blender >/dev/null || { $(call install_packages,$(BLENDER_PROGRAM)); }

browser:
	@command -v chromium >/dev/null || { $(call install_packages,chromium); }

.venv/installed: pyproject.toml constraints.txt
	"$(PYTHON)" -m venv .venv
	"$(BIN)/pip" install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
