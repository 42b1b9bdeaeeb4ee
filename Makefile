# A thin front for the CMake presets. Each target first installs the packages that it lacks.

KAFKA_VERSION ?= 4.4.0
PYTHON ?= /usr/bin/python3

BUILD_PACKAGES := g++ cmake ninja-build ccache python3 libasio-dev libisal-dev libabsl-dev \
  libfmt-dev libspdlog-dev libexpected-dev nlohmann-json3-dev libcli11-dev libssl-dev
TEST_PACKAGES := $(BUILD_PACKAGES) libgtest-dev libgmock-dev python3-venv
KAFKA_PACKAGES := default-jdk-headless maven
LINT_PACKAGES := clang-format-19 clang-tidy-19

VENV := build/venv/bin
KAFKA := build/kafka/$(KAFKA_VERSION)/.complete
# The releases from which the tests also migrate.
OLDER_KAFKA := build/kafka/4.1.1/.complete build/kafka/3.9.1/.complete
CXX_FILES = $(shell find src tests bench -name '*.h' -o -name '*.cpp')
export KAFKA_VERSION

.PHONY: build run test test-asan sim bench lint format clean test-packages lint-packages
.NOTPARALLEL:

build:
	@scripts/install-packages $(BUILD_PACKAGES)
	cmake --preset release -DKEELSON_TESTS=OFF --log-level=WARNING
	cmake --build --preset release --target keelson

run: build
	build/release/keelson dev $(ARGS)

test: PRESET := release
test-asan: PRESET := asan
test test-asan: test-packages $(VENV)/.complete $(KAFKA) $(OLDER_KAFKA)
	cmake --preset $(PRESET) -DKEELSON_TESTS=ON --log-level=WARNING
	cmake --build --preset $(PRESET)
	ctest --preset $(PRESET) --parallel $$(nproc)
	KEELSON_BUILD=build/$(PRESET) $(VENV)/pytest $(ARGS)

# SEED=n tells the story of one run. Otherwise SEEDS of them are run, and only failures are told.
SEEDS ?= 2000
sim:
	@scripts/install-packages $(TEST_PACKAGES)
	cmake --preset release -DKEELSON_TESTS=ON --log-level=WARNING
	cmake --build --preset release --target simulate
	build/release/simulate $(if $(SEED),story $(SEED),seeds 1 $(SEEDS))

bench: test-packages $(KAFKA)
	cmake --preset release -DKEELSON_TESTS=ON --log-level=WARNING
	cmake --build --preset release --target keelson failover_probe
	$(PYTHON) -m bench $(ARGS)

lint: lint-packages $(VENV)/.complete
	@clang-format-19 --dry-run --Werror $(CXX_FILES)
	$(VENV)/ruff format --check
	$(VENV)/ruff check
	$(VENV)/mypy
	cmake --preset debug -DKEELSON_TESTS=ON --log-level=WARNING
	cmake --build --preset debug --target generate
	$(VENV)/python scripts/tidy.py build/debug

format: lint-packages $(VENV)/.complete
	@clang-format-19 -i $(CXX_FILES)
	$(VENV)/ruff check --select I --fix
	$(VENV)/ruff format

clean:
	rm -rf build dist

test-packages:
	@scripts/install-packages $(TEST_PACKAGES) $(KAFKA_PACKAGES)

lint-packages:
	@scripts/install-packages $(TEST_PACKAGES) $(LINT_PACKAGES)

$(VENV)/.complete: scripts/requirements.txt
	$(PYTHON) -m venv --clear build/venv
	$(VENV)/pip install --quiet --requirement $<
	@touch $@

build/kafka/%/.complete: scripts/kafka.pom.xml
	rm -rf $(@D)
	mvn --batch-mode --quiet --file $< -Dkafka.version=$* "-DoutputDirectory=$(CURDIR)/$(@D)" \
	  dependency:copy-dependencies
	@touch $@
