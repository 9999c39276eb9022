# `make install` puts the static and the shared library, the header and the pkg-config file under PREFIX.
# `make PROFILE=dev install` builds far sooner, and gives a library that is far slower.
PREFIX ?= /usr/local
PROFILE ?= release
CARGO ?= cargo
CARGO_TARGET_DIR ?= ../target

built = $(CARGO_TARGET_DIR)/$(PROFILE:dev=debug)
shared = $(if $(filter Darwin,$(shell uname)),dylib,so)
root = $(DESTDIR)$(PREFIX)
version = $(shell sed -n 's/^version = "\(.*\)"/\1/p' ../Cargo.toml)

$(if $(filter /%,$(firstword $(PREFIX))),,$(error PREFIX must be an absolute path, such as "$$HOME/.local"))

.PHONY: all install

all:
	$(CARGO) build --package chamfer-c --profile $(PROFILE)

install: all
	install -d "$(root)/include" "$(root)/lib/pkgconfig"
	install -m 644 include/chamfer.h "$(root)/include"
	install -m 644 "$(built)/libchamfer.a" "$(built)/libchamfer.$(shared)" "$(root)/lib"
	sed -e 's|@PREFIX@|$(PREFIX)|' -e '/^prefix=/s/ /\\ /g' -e 's|@VERSION@|$(version)|' chamfer.pc.in > "$(root)/lib/pkgconfig/chamfer.pc"
