# A thin front for the CMake presets. Each target first installs the packages that it lacks.

KAFKA_VERSION ?= 4.4.0
PYTHON ?= /usr/bin/python3

BUILD_PACKAGES := g++ cmake ninja-build ccache python3 libasio-dev libisal-dev libabsl-dev \
  libfmt-dev libspdlog-dev libexpected-dev nlohmann-json3-dev libcli11-dev libssl-dev \
  libmimalloc-dev libpcre2-dev liblz4-dev libsnappy-dev libzstd-dev zlib1g-dev libedit-dev \
  libsystemd-dev
PACKAGING_PACKAGES := dpkg-dev file
TEST_PACKAGES := $(BUILD_PACKAGES) libgtest-dev libgmock-dev python3-venv patch openssl \
  libnss-wrapper kcat systemd $(PACKAGING_PACKAGES)
KAFKA_PACKAGES := default-jdk-headless maven
# Ubuntu has no such package. There, set CHROMIUM to the path of any Chrome or Chromium.
BROWSER_PACKAGES := $(if $(CHROMIUM),,chromium-headless-shell) fonts-dejavu-core
SANITIZER_PACKAGES := clang-19 libclang-rt-19-dev llvm-19
LINT_PACKAGES := clang-format-19 clang-tidy-19

VENV := build/venv/bin
KAFKA := build/kafka/$(KAFKA_VERSION)/.complete
# The releases from which the tests also migrate.
OLDER_RELEASES := 4.1.1 3.9.1
OLDER_KAFKA := $(OLDER_RELEASES:%=build/kafka/%/.complete)
CXX_FILES = $(shell find src tests bench -name '*.h' -o -name '*.cpp')
export KAFKA_VERSION

.PHONY: build run package test test-asan test-tsan sim soak mutants fuzz bench lint format clean \
  test-packages sanitizer-packages lint-packages
.NOTPARALLEL:

build:
	@scripts/install-packages $(BUILD_PACKAGES)
	cmake --preset release -DKEELSON_TESTS=OFF --log-level=WARNING
	cmake --build --preset release --target keelson

run: build
	@scripts/install-packages kcat
	build/release/keelson dev $(ARGS)

# After `sudo cmake --install` the manifest is root's, and cpack could not write it.
package: build
	@scripts/install-packages $(PACKAGING_PACKAGES)
	@rm -f build/release/install_manifest.txt
	cpack --config build/release/CPackConfig.cmake -B build/release/packages
	rm -rf dist && mkdir dist && mv build/release/packages/keelson* dist

TEST_SETUP := test-packages $(VENV)/.complete $(KAFKA) $(OLDER_KAFKA) build/prometheus/.complete

# $(call compile,PRESET,TARGETS)
define compile
cmake --preset $(1) -DKEELSON_TESTS=ON --log-level=WARNING
cmake --build --preset $(1) --target $(2)
endef

# The tests of real processes spend most of their time waiting.
SIDE_BY_SIDE ?= --numprocesses=3 --dist=loadfile --max-worker-restart=0

test: $(TEST_SETUP)
	$(call compile,release,all)
	ctest --preset release --parallel $$(nproc)
	$(VENV)/python -m tests.cluster.harness.class_archive $(KAFKA_VERSION) $(OLDER_RELEASES)
	$(VENV)/pytest $(SIDE_BY_SIDE) $(ARGS)
	$(PYTHON) scripts/mutants.py damaged_voter_votes

test-asan: sanitizer-packages $(TEST_SETUP)
	$(call compile,asan,all)
	ctest --preset asan --parallel $$(nproc)
	KEELSON_BUILD=build/asan $(VENV)/pytest $(ARGS)

# Only the program has threads.
test-tsan: sanitizer-packages $(TEST_SETUP)
	$(call compile,tsan,keelson)
	KEELSON_BUILD=build/tsan TSAN_OPTIONS=halt_on_error=1 $(VENV)/pytest $(or $(ARGS),tests/cluster)

# SEED=n tells the story of one run. Otherwise SEEDS of them are run, and only failures are told.
SEEDS ?= 2000
sim:
	@scripts/install-packages $(TEST_PACKAGES)
	$(call compile,release,simulate)
	build/release/simulate $(if $(SEED),story $(SEED),seeds 1 $(SEEDS))

# New seeds for MINUTES, and then the long forms of the tests that harm real processes.
MINUTES ?= 60
FAULTS ?= 300
BUSY_SECONDS ?= 600
soak: FIRST_SEED := $(or $(SEED),$(shell date +%s))
soak: $(TEST_SETUP)
	$(call compile,release,keelson simulate)
	scripts/soak $(MINUTES) $(FIRST_SEED)
	$(VENV)/pytest -rP tests/cluster/test_chaos.py tests/cluster/test_repair.py \
	  -o faulthandler_timeout=0 --seeds $(FIRST_SEED) --faults $(FAULTS) --busy-seconds $(BUSY_SECONDS)

mutants:
	@scripts/install-packages $(TEST_PACKAGES)
	$(PYTHON) scripts/mutants.py $(ARGS)

# Each target runs in turn, and keeps what it has learnt, or the input that failed, in build/corpus.
FUZZ_SECONDS ?= 300
FUZZED := batches properties requests snapshots
fuzz: sanitizer-packages
	$(call compile,fuzz,$(FUZZED:%=fuzz_%))
	for subject in $(FUZZED); do \
	  mkdir -p build/corpus/$$subject && build/fuzz/fuzz_$$subject build/corpus/$$subject \
	    -max_total_time=$(FUZZ_SECONDS) -timeout=10 -artifact_prefix=build/corpus/$$subject- || exit; \
	done

bench: test-packages $(KAFKA)
	$(call compile,release,keelson load)
	$(PYTHON) -m bench $(ARGS)

lint: lint-packages $(VENV)/.complete
	@clang-format-19 --dry-run --Werror $(CXX_FILES)
	$(VENV)/ruff format --check
	$(VENV)/ruff check
	$(VENV)/mypy
	$(call compile,debug,generate)
	$(VENV)/python scripts/tidy.py build/debug

format: lint-packages $(VENV)/.complete
	@clang-format-19 -i $(CXX_FILES)
	$(VENV)/ruff check --select I --fix
	$(VENV)/ruff format

clean:
	rm -rf build dist

test-packages:
	@scripts/install-packages $(TEST_PACKAGES) $(KAFKA_PACKAGES) $(BROWSER_PACKAGES)

sanitizer-packages:
	@scripts/install-packages $(TEST_PACKAGES) $(SANITIZER_PACKAGES)

lint-packages:
	@scripts/install-packages $(TEST_PACKAGES) $(LINT_PACKAGES)

$(VENV)/.complete: scripts/requirements.txt
	$(PYTHON) -m venv --clear build/venv
	$(VENV)/pip install --quiet --requirement $<
	@touch $@

# Unpacked here, since installing the package would start a server.
build/prometheus/.complete:
	rm -rf $(@D) && mkdir -p $(@D)
	cd $(@D) && apt-get download -qq prometheus $$(apt-cache pkgnames promtool)
	for package in $(@D)/*.deb; do dpkg-deb --extract $$package $(@D) || exit; done
	@touch $@

build/kafka/%/.complete: scripts/kafka.pom.xml
	rm -rf $(@D)
	mvn --batch-mode --quiet --file $< -Dkafka.version=$* "-DoutputDirectory=$(CURDIR)/$(@D)" \
	  dependency:copy-dependencies
	@touch $@
