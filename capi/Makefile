# `make install` puts the static and the shared library, the header and the pkg-config file under PREFIX.
PREFIX ?= /usr/local
PROFILE ?= release
CARGO ?= cargo
CARGO_TARGET_DIR ?= ../target

built = $(CARGO_TARGET_DIR)/$(PROFILE:dev=debug)
shared = $(if $(filter Darwin,$(shell uname)),dylib,so)
root = $(DESTDIR)$(PREFIX)
version = $(shell sed -n 's/^version = "\(.*\)"/\1/p' ../Cargo.toml)

.PHONY: all install

all:
	$(CARGO) build --package chamfer-c --profile $(PROFILE)

install: all
	install -d "$(root)/include" "$(root)/lib/pkgconfig"
	install -m 644 include/chamfer.h "$(root)/include"
	install -m 644 "$(built)/libchamfer.a" "$(built)/libchamfer.$(shared)" "$(root)/lib"
	sed 's|@PREFIX@|$(PREFIX)|; s|@VERSION@|$(version)|' chamfer.pc.in > "$(root)/lib/pkgconfig/chamfer.pc"
