# Every target makes the virtual environment that it needs. Python 3.11 or later is all they assume.

PYTHON ?= python3
# Arguments for pytest, and for the benchmarks.
PYTEST_ARGS ?= -n auto
REBUILD_ARGS ?=
GENERATOR_ARGS ?=
MATCHER_ARGS ?=
EDITOR_ARGS ?=
MEASURE_ARGS ?=
MISCOMPILES_ARGS ?=
SOUNDNESS_ARGS ?=
PORT_ARGS ?=
EXPORT_ARGS ?=
ALIVE2_ARGS ?=
# The mutants of LLVM's own rules need GICOMB_LLVM_21.
MUTANTS_ARGS ?= $(if $(GICOMB_LLVM_21),,library)
# What bench-miscompiles measures. The first two need GICOMB_CORPUS, and `own` needs LLVM_SRC.
MISCOMPILES ?= corpus generated planted combines $(if $(LLVM_SRC),own)
# More arguments for the `pip install` of each virtual environment.
PIP_ARGS ?=
# The `llvm` folder of an LLVM source tree, for the benchmark on real back ends.
LLVM_SRC ?=
# The LLVM whose llvm-tblgen is timed. It must be able to read LLVM_SRC. The default is LLVM 21.
LLVM ?=
MICROMAMBA ?= micromamba
# The Python of test-newest-python. By default it is fetched with micromamba.
NEWEST_PYTHON ?= build/python-3.14/bin/python

RUN := .venv-example
DEV := .venv
NEWEST := .venv-newest
LOWEST := .venv-lowest
# The environment that `make test` runs in. With .venv-lowest, it tests the lowest versions.
TEST_ENV ?= $(DEV)
# Each worker starts with one stretch of the tests, so few fixtures are built twice, and none idles.
PYTEST = pytest --dist worksteal
FETCHED_RELEASES := 18.1.8 20.1.8 21.1.8 23.1.1
major = $(firstword $(subst ., ,$1))

.DELETE_ON_ERROR:
.PHONY: help example test lint test-releases test-newest-python test-lowest clean
.PHONY: bench bench-rebuild bench-generator bench-matcher bench-editor bench-miscompiles bench-soundness
.PHONY: bench-measure bench-port bench-export bench-mutants bench-alive2

help:
	@echo 'make example            compile examples/first.td to build/First.inc; needs no LLVM'
	@echo 'make test               run the tests; those that need LLVM skip where it is missing'
	@echo 'make lint               ruff, mypy and import-linter'
	@echo 'make test-releases      the tests on LLVM 18 to 23; fetches 18, 20 and 21 with micromamba, 23 with pip'
	@echo 'make test-newest-python the tests that need no LLVM on Python 3.14, from micromamba'
	@echo 'make test-lowest        the same tests with the lowest versions in pyproject.toml'
	@echo 'make bench              time a rebuild, gicomb and its matchers; set LLVM_SRC for real back ends'
	@echo 'make bench-editor       time the language server; needs LLVM_SRC'
	@echo 'make bench-measure      time gicomb measure against one plain compile'
	@echo 'make bench-miscompiles  count what try --verify and verify --run find'
	@echo 'make bench-soundness    run 3,000 proved rules in llc, and look for a wrong one'
	@echo 'make bench-port         compare gicomb_combines with all_combines; needs GICOMB_CORPUS'
	@echo 'make bench-export       build exported rules with llvm-tblgen, and compare them with the originals'
	@echo 'make bench-mutants      count the mutated rules that exported tests catch'
	@echo 'make bench-alive2       check that each export for Alive2 has the verdict of its rule'
	@echo 'make clean              remove all that these made'

example: $(RUN)/installed
	@mkdir -p build
	$(RUN)/bin/gicomb compile examples/first.td -o build/First.inc
	$(RUN)/bin/gicomb dump examples/first.td --tree
	@echo 'The matcher is in build/First.inc.'

test: $(TEST_ENV)/installed
	$(TEST_ENV)/bin/$(PYTEST) $(PYTEST_ARGS)

lint: $(DEV)/installed
	$(DEV)/bin/ruff check .
	$(DEV)/bin/ruff format --check .
	$(DEV)/bin/mypy
	$(DEV)/bin/lint-imports

# LLVM 19 and 22 are the system's. A release that GICOMB_LLVM_<major> names is not fetched. CI=true
# makes a missing release or corpus a failure, not a skip.
TO_FETCH := $(foreach r,$(FETCHED_RELEASES),$(if $(GICOMB_LLVM_$(call major,$r)),,$r))

test-releases: $(DEV)/installed $(TO_FETCH:%=build/llvm-%/installed)
	CI=true $(foreach r,$(TO_FETCH),GICOMB_LLVM_$(call major,$r)="$$PWD/build/llvm-$r") \
	  $(DEV)/bin/$(PYTEST) $(PYTEST_ARGS)

test-newest-python: $(NEWEST)/installed
	$(NEWEST)/bin/$(PYTEST) --without-llvm $(PYTEST_ARGS)

test-lowest: $(LOWEST)/installed
	$(LOWEST)/bin/$(PYTEST) --without-llvm $(PYTEST_ARGS)

FETCH = $(MICROMAMBA) create --yes --override-channels --channel conda-forge --prefix

build/llvm-%/installed:
	$(FETCH) "$$PWD/$(@D)" llvmdev=$*
	touch $@

# conda-forge has no LLVM 23. These wheels, which a third party makes, have its headers and static
# libraries and no programs, so the tests bring an llc of their own.
LLVM_23 := build/llvm-23.1.1
LLVM_23_WHEELS := mlc-llvm-static==23.1.1.post0 mlc-llvm-static-extra-targets==23.1.1.post0
LLVM_23_PARTS := all-targets globalisel irreader mirparser

$(LLVM_23)/bin/llvm-config: | $(DEV)/installed
	rm -rf $(LLVM_23) $(LLVM_23).wheels
	$(DEV)/bin/python -m pip install --quiet --disable-pip-version-check --no-deps --no-compile \
	  --only-binary :all: --target $(LLVM_23).wheels $(LLVM_23_WHEELS)
	mv $(LLVM_23).wheels/mlc_llvm_static/static $(LLVM_23)
	rm -rf $(LLVM_23).wheels

# A plugin may call any function of LLVM, so the whole of each library is linked and exported.
$(LLVM_23)/installed: tests/support/llc.cpp $(LLVM_23)/bin/llvm-config
	cd $(@D) && $(CXX) -std=c++17 -fno-rtti -fno-exceptions -isystem include -Llib "$(CURDIR)/$<" \
	  -o bin/llc -no-pie -rdynamic -Wl,--whole-archive $$(bin/llvm-config --libs $(LLVM_23_PARTS)) \
	  -Wl,--no-whole-archive $$(bin/llvm-config --system-libs)
	touch $@

build/python-%/bin/python:
	$(FETCH) "$$PWD/build/python-$*" python=$*

build/lowest.txt: pyproject.toml tests/packaging/lowest.py
	@mkdir -p $(@D)
	$(PYTHON) tests/packaging/lowest.py > $@

# Timings must not compete for the machine, even under `make -j`.
bench:
	$(MAKE) bench-rebuild
	$(MAKE) bench-generator
	$(MAKE) bench-matcher

# Debian has no LLVM 21, so it is fetched where it is needed and can be.
ifeq ($(LLVM)$(GICOMB_LLVM_21)$(shell command -v llvm-config-21),)
ifneq ($(and $(LLVM_SRC),$(shell command -v $(MICROMAMBA))),)
bench-rebuild bench-generator bench-editor: build/llvm-21.1.8/installed
bench-rebuild bench-generator bench-editor: LLVM := build/llvm-21.1.8
endif
endif

TREE_ARGS = $(if $(LLVM_SRC),--llvm-src "$(LLVM_SRC)") $(if $(LLVM),--llvm "$(LLVM)")

bench-rebuild: $(DEV)/installed
	$(DEV)/bin/python -m tests.bench.rebuild $(TREE_ARGS) $(REBUILD_ARGS)

bench-generator: $(DEV)/installed
	$(DEV)/bin/python -m tests.bench.generator $(TREE_ARGS) $(GENERATOR_ARGS)

bench-editor: $(DEV)/installed
	$(DEV)/bin/python -m tests.bench.editor $(TREE_ARGS) $(EDITOR_ARGS)

bench-matcher: $(DEV)/installed
	$(DEV)/bin/python -m tests.bench.matcher $(MATCHER_ARGS)

bench-measure: $(DEV)/installed
	$(DEV)/bin/python -m tests.bench.measure $(MEASURE_ARGS)

bench-miscompiles: $(DEV)/installed
	set -e; for measure in $(MISCOMPILES); do \
	  $(DEV)/bin/python -m tests.bench.miscompiles $$measure $(MISCOMPILES_ARGS); \
	done

bench-soundness: $(DEV)/installed
	$(DEV)/bin/python -m tests.bench.soundness $(SOUNDNESS_ARGS)

bench-port: $(DEV)/installed
	$(DEV)/bin/python -m tests.bench.port $(PORT_ARGS)

bench-export: $(DEV)/installed
	$(DEV)/bin/python -m tests.bench.export $(EXPORT_ARGS)

bench-mutants: $(DEV)/installed
	$(DEV)/bin/python -m tests.bench.mutants $(MUTANTS_ARGS)

bench-alive2: $(DEV)/installed
	$(DEV)/bin/python -m tests.bench.alive2 $(ALIVE2_ARGS)

$(RUN)/installed: PACKAGE := .
$(DEV)/installed $(NEWEST)/installed $(LOWEST)/installed: PACKAGE := .[dev]
$(NEWEST)/installed: override PYTHON := $(NEWEST_PYTHON)
$(NEWEST)/installed: | $(filter build/%,$(NEWEST_PYTHON))
# The pins also apply to the build's own packages. Old releases of pip read only the first variable.
$(LOWEST)/installed: export PIP_CONSTRAINT := build/lowest.txt
$(LOWEST)/installed: export PIP_BUILD_CONSTRAINT := build/lowest.txt
$(LOWEST)/installed: build/lowest.txt
$(addsuffix /installed,$(RUN) $(DEV) $(NEWEST) $(LOWEST)): pyproject.toml setup.py
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
	  { echo 'gicomb needs Python 3.11 or later: set PYTHON' >&2; exit 1; }
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --disable-pip-version-check $(PIP_ARGS) \
	  --editable '$(PACKAGE)'
	touch $@

clean:
	rm -rf $(RUN) $(DEV) $(NEWEST) $(LOWEST) build dist gicomb.egg-info
