# A thin front for CMake and Ninja. Each target installs the Debian packages that it lacks.

BUILD ?= build
JDK ?= /usr/lib/jvm/java-17-openjdk-amd64
PREFIX ?= /usr/local
# ON checks internal invariants at run time.
ASSERTS ?= OFF
# Workloads or groups for `make bench`, and options for bench/compare.
WORKLOADS ?= apps gc jit startup
COLLECTORS ?= G1 Parallel Serial
# The HotSpot to compare with. CMS needs a JDK 8.
PEER ?= $(JDK)

NEED = @scripts/need-packages

.PHONY: all configure run test lint docs bench install package clean
.NOTPARALLEL:

all: configure
	cmake --build "$(BUILD)"

configure:
	$(NEED) gcc libc6-dev cmake ninja-build libffi-dev zlib1g-dev libzydis-dev libjs-chart.js \
	    $(if $(wildcard $(JDK)/include/jni.h),,openjdk-17-jdk-headless)
	cmake -S . -B "$(BUILD)" -G Ninja --log-level=WARNING \
	    -DTENURE_JDK="$(JDK)" -DTENURE_ASSERTS=$(ASSERTS)

run: all
	"$(BUILD)/bin/tenure" -Xms64m -Xmx64m -Xlog:gc examples/Generations.java

test: all
	$(NEED) libcmocka-dev python3
	cmake --build "$(BUILD)" --target test-programs
	ctest --test-dir "$(BUILD)" --output-on-failure --no-tests=error -j "$$(nproc)"

lint: configure
	$(NEED) git libcmocka-dev clang-format clang-tidy black flake8 mypy shellcheck
	BUILD="$(BUILD)" scripts/lint

docs: configure
	$(NEED) libcmocka-dev
	cmake --build "$(BUILD)" --target flags_test
	UPDATE_DOCS=1 "$(BUILD)/tests/flags_test"

bench: all
	$(NEED) python3 time libh2-java liblucene8-java libxalan2-java librhino-java jython
	for collector in $(COLLECTORS); do \
	    JAVAC="$(JDK)/bin/javac" bench/compare --java "$(BUILD)/jdk/bin/java" \
	        --peer "$(PEER)/bin/java" --gc $$collector $(WORKLOADS) || exit; \
	done

install: all
	cmake --install "$(BUILD)" --prefix "$(PREFIX)"

package: all
	$(NEED) dpkg-dev file
	cmake --build "$(BUILD)" --target package

clean:
	rm -rf "$(BUILD)"
