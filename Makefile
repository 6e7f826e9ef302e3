PYTHON_VERSION := $(shell cat .python-version)
PYTHON ?= python$(PYTHON_VERSION)
CONDA ?= micromamba
VENV := .venv
export PATH := $(CURDIR)/$(VENV)/bin:$(PATH)
BIN := $(VENV)/bin
LOCKED := $(BIN)/python -m pip install --quiet --constraint requirements.lock

.PHONY: all setup test lint lab site pytorch3d blender validator lock clean

# Run the pipeline.
all: setup
	$(BIN)/dvc repro

# Install everything, the pose network included. The default pipeline then needs no network.
setup: $(VENV)/compiled
	$(BIN)/fleshfit setup

# One fit and one simulation compile the kernels, so that a user's first scan is as quick as the rest.
# Numba does not notice a change to the code that a kernel takes from another file.
$(VENV)/compiled: $(VENV)/installed $(addprefix src/lib/fleshfit/flesh/,fung.py prefetch.py triples.py)
	$(MAKE) --no-print-directory clean
	$(BIN)/fleshfit fit data/scans/man_t_pose.ply --out build/warm-up
	$(BIN)/fleshfit simulate build/warm-up/man_t_pose/body.npz jump --end 0.5 --out build/warm-up/jump
	touch $@

$(VENV)/installed: pyproject.toml requirements.lock .python-version
	test -x $(BIN)/$(notdir $(PYTHON)) || $(PYTHON) -m venv --clear $(VENV)
	$(LOCKED) --editable '.[all]'
	touch $@

# Tests run in parallel, so each keeps to one thread.
test: setup
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

lab: setup
	$(BIN)/jupyter lab notebooks

# The course, executed, as static pages in site/.
site: setup
	$(BIN)/python -m fleshfit.pipeline.course

# PyTorch3D in an environment of its own, for `fit.backend: pytorch3d`. Also works with CONDA=conda or mamba.
pytorch3d: .envs/pytorch3d/installed

.envs/pytorch3d/installed: environment-pytorch3d.yml
	$(CONDA) env create --yes --quiet --prefix $(CURDIR)/.envs/pytorch3d --file $<
	touch $@

# Forget the compiled kernels.
clean:
	find src -name '*.nb[ic]' -delete
	rm -f $(VENV)/compiled

# The latest release of each library. Needs uv.
lock:
	uv pip compile --quiet --upgrade --universal --python-version $(PYTHON_VERSION) --extra all --no-annotate \
		--custom-compile-command 'make lock' --output-file requirements.lock pyproject.toml

# Blender as a Python module, for the add-on's tests. Its wheels need Python 3.13.
blender: .envs/blender/installed

.envs/blender/installed:
	$(CONDA) create --yes --quiet --prefix $(CURDIR)/.envs/blender --override-channels --channel conda-forge python=3.13 pip
	.envs/blender/bin/python -m pip install --quiet 'bpy==5.3.*'
	touch $@

# Khronos's glTF validator, for the tests of the exports.
validator:
	npm install --silent --prefix .envs/gltf gltf-validator@2.0.0-dev.3.10
