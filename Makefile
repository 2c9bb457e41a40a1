PREFIX ?= /usr
DESTDIR ?=
BINDIR ?= $(PREFIX)/bin
SBINDIR ?= $(PREFIX)/sbin
DATADIR ?= $(PREFIX)/share
UNITDIR ?= $(PREFIX)/lib/systemd/system
# PAM, pam-auth-update and authselect each look in one place, whatever the prefix.
PAMDIR ?= $(patsubst %/,%,$(dir $(realpath $(firstword $(wildcard \
	/usr/lib/$(shell uname -m)-*/security/pam_deny.so /usr/lib64/security/pam_deny.so /usr/lib/security/pam_deny.so)))))
WIRING ?= $(if $(wildcard /usr/sbin/pam-auth-update),debian,$(if $(wildcard /usr/bin/authselect),authselect,none))

CARGO_TARGET_DIR ?= target
RELEASE := $(CARGO_TARGET_DIR)/release
BUILD := cargo build --release --locked -p ksd-pam -p ksd-admin -p ksd-lock
BUILT := $(RELEASE)/libpam_ksd.so $(RELEASE)/ksd-admin $(RELEASE)/ksd-lock
# Runs what cargo has built inside the guest, instead of on this machine.
IN_GUEST := --config 'target."cfg(all())".runner="$(CURDIR)/tests/guest/run"'
GUEST_TESTS := cargo test --locked --no-fail-fast $(IN_GUEST) --workspace --features ksd-tests/guest
# With the whole workspace's features, so that it shares the tests' build.
BUILD_LAB := cargo build --locked --workspace --bin ksd-lab
LINTERS := $(abspath $(CARGO_TARGET_DIR))/linters
PAGE := crates/lab/page
KERAS := $(CARGO_TARGET_DIR)/keras
PEERS := $(CARGO_TARGET_DIR)/peers
CMU := $(or $(KSD_DATA),../shared/data)/DSL-StrongPasswordData.csv
export CARGO_TARGET_DIR

.PHONY: all helper install install-helper uninstall deb rpm package demo lint
.PHONY: test test-host test-guest test-usb test-page test-desktop
.PHONY: bench bench-module bench-helper bench-peers bench-methods bench-identify

all:
	$(BUILD)

# Unlike the rest it needs libdbus, with its headers.
helper:
	pkg-config --exists dbus-1 || tests/install-tools pkg-config libdbus-1-dev
	$(BUILD) -p ksd-helper

# Only if they are missing, so that `sudo make install` needs no cargo.
$(BUILT):
	$(MAKE) all

$(RELEASE)/ksd-helper:
	$(MAKE) helper

install: $(BUILT)
	@test -n "$(PAMDIR)" || { echo "PAM's modules were not found; set PAMDIR" >&2; exit 1; }
	install -Dm644 $(RELEASE)/libpam_ksd.so "$(DESTDIR)$(PAMDIR)/pam_ksd.so.new"
	mv -f "$(DESTDIR)$(PAMDIR)/pam_ksd.so.new" "$(DESTDIR)$(PAMDIR)/pam_ksd.so"
	install -Dm755 $(RELEASE)/ksd-admin "$(DESTDIR)$(SBINDIR)/ksd-admin"
	install -Dm755 $(RELEASE)/ksd-lock "$(DESTDIR)$(BINDIR)/ksd-lock"
	install -Dm644 -t "$(DESTDIR)$(DATADIR)/man/man1" packaging/man/*.1
	install -Dm644 -t "$(DESTDIR)$(DATADIR)/man/man8" packaging/man/pam_ksd.8 packaging/man/ksd-admin.8
	install -Dm644 -t "$(DESTDIR)$(DATADIR)/man/man5" packaging/man/*.5
	install -Dm644 -t "$(DESTDIR)$(DATADIR)/doc/ksd/examples" config/config.toml packaging/rsyslog/*.conf
	install -Dm644 -t "$(DESTDIR)/etc/pam.d" pam.d/ksd-admin
	test -e "$(DESTDIR)/etc/ksd/config.toml" || install -Dm644 -t "$(DESTDIR)/etc/ksd" config/config.toml
	$(RELEASE)/ksd-admin completions bash | $(call put,644,$(DATADIR)/bash-completion/completions/ksd-admin)
	$(RELEASE)/ksd-admin completions zsh | $(call put,644,$(ZSHDIR)/_ksd-admin)
	$(RELEASE)/ksd-admin completions fish | $(call put,644,$(DATADIR)/fish/vendor_completions.d/ksd-admin.fish)
	$(call fill,packaging/userdel-hook) | $(call put,755,/etc/shadow-maint/userdel-pre.d/50-ksd)
	$(call fill,packaging/userdel-hook) | $(call put,755,/etc/shadow-maint/userdel-post.d/50-ksd)
	$(call fill,packaging/systemd/ksd-review.service) | $(call put,644,$(UNITDIR)/ksd-review.service)
	install -Dm644 -t "$(DESTDIR)$(UNITDIR)" packaging/systemd/ksd-review.timer
	install -d "$(DESTDIR)$(UNITDIR)/timers.target.wants"
	ln -sf ../ksd-review.timer "$(DESTDIR)$(UNITDIR)/timers.target.wants/"
ifeq ($(WIRING),debian)
	install -Dm644 -t "$(DESTDIR)/usr/share/pam-configs" packaging/pam-configs/*
else ifeq ($(WIRING),authselect)
	packaging/authselect/install "$(DESTDIR)/usr/share/authselect/vendor"
endif

install-helper: $(RELEASE)/ksd-helper
	install -Dm755 $(RELEASE)/ksd-helper "$(DESTDIR)$(SBINDIR)/ksd-helper"
	install -Dm644 -t "$(DESTDIR)$(DATADIR)/man/man8" packaging/man/ksd-helper.8
	$(call fill,packaging/systemd/ksd-helper.service) | $(call put,644,$(UNITDIR)/ksd-helper.service)

ZSHDIR ?= $(DATADIR)/zsh/$(if $(filter debian,$(WIRING)),vendor-completions,site-functions)
put = install -Dm$(1) /dev/stdin "$(DESTDIR)$(2)"
fill = sed 's|@SBINDIR@|$(SBINDIR)|' $(1)

# The config and the records in /var/lib/ksd stay.
uninstall:
	test -n "$(DESTDIR)" || test ! -x "$(SBINDIR)/ksd-admin" || "$(SBINDIR)/ksd-admin" disable
	@! grep -ls '^[^#]*pam_ksd' "$(DESTDIR)"/etc/pam.d/* | grep -v '[.]pam-old$$' \
		|| { echo "Those stacks still have the module, so it stays. Run ksd-admin disable." >&2; exit 1; }
	test -n "$(DESTDIR)" || test ! -e "$(UNITDIR)/ksd-helper.service" || systemctl disable --now ksd-helper
	cd "$(DESTDIR)/" && rm -rf $(addprefix .,$(PAMDIR)/pam_ksd.so $(SBINDIR)/ksd-admin \
		$(BINDIR)/ksd-lock $(DATADIR)/man/man1/ksd-lock.1 \
		$(SBINDIR)/ksd-helper $(DATADIR)/man/man8/ksd-helper.8 $(UNITDIR)/ksd-helper.service \
		$(DATADIR)/man/man8/pam_ksd.8 $(DATADIR)/man/man8/ksd-admin.8 $(DATADIR)/man/man5/ksd-config.5 \
		$(DATADIR)/doc/ksd /etc/pam.d/ksd-admin $(DATADIR)/bash-completion/completions/ksd-admin \
		$(ZSHDIR)/_ksd-admin $(DATADIR)/fish/vendor_completions.d/ksd-admin.fish \
		/etc/shadow-maint/userdel-p*.d/50-ksd $(UNITDIR)/ksd-review.* $(UNITDIR)/timers.target.wants/ksd-review.timer \
		/usr/share/pam-configs/ksd-* /usr/share/authselect/vendor/ksd-*)

deb: all helper
	tests/install-tools dpkg-dev
	packaging/debian/build $(CARGO_TARGET_DIR)/package ksd
	packaging/debian/build $(CARGO_TARGET_DIR)/package ksd-helper

rpm: all helper
	tests/install-tools rpm
	packaging/rpm/build $(CARGO_TARGET_DIR)/package

package: deb rpm

demo: deb
	$(if $(DATA),KSD_REPLAY="$(abspath $(DATA))") cargo run --locked $(IN_GUEST) -p ksd-tests --features guest --bin demo

# The USB keyboard is played in real time, so it has the machine to itself.
test: deb
	$(MAKE) -j2 --output-sync --assume-old=all --assume-old=helper --assume-old=deb test-host test-guest
	$(MAKE) --assume-old=deb test-usb test-page

test-host: all helper
	cargo test --locked --no-fail-fast --workspace -- --show-output

test-guest: deb
	$(BUILD_LAB)
	$(GUEST_TESTS) --test scenarios --test package -- $(ONLY)

test-usb: deb
	$(GUEST_TESTS) --test usb

# Real lock screens and display managers. It builds a second, larger guest.
test-desktop: deb
	$(GUEST_TESTS) --test desktop -- $(ONLY)

$(PAGE)/node_modules: $(PAGE)/package-lock.json
	command -v npm >/dev/null || tests/install-tools npm
	cd $(PAGE) && npm ci --ignore-scripts --no-audit --no-fund
	touch $@

# Screenshots are left in $(CARGO_TARGET_DIR)/page.
test-page: $(PAGE)/node_modules
	command -v "$${CHROMIUM:-chromium}" >/dev/null || tests/install-tools chromium
	$(BUILD_LAB)
	node $(PAGE)/page.test.js $(CARGO_TARGET_DIR)/debug/ksd-lab $(CARGO_TARGET_DIR)/page

lint: deb $(PAGE)/node_modules
	tests/install-tools shellcheck lintian python3-venv
	cargo fmt --all --check
	cargo fmt --manifest-path fuzz/Cargo.toml --check
	cargo clippy --locked --workspace --all-targets --all-features -- -D warnings
	cargo clippy --locked --manifest-path fuzz/Cargo.toml -- -D warnings
	git grep -lE '^#!.*(/| )(ba)?sh$$' | xargs shellcheck packaging/arch/PKGBUILD
	lintian --allow-root --fail-on warning $(CARGO_TARGET_DIR)/package/*.deb
	cd $(PAGE) && npm run --silent lint
	python3 -m venv $(LINTERS) && $(LINTERS)/bin/pip install --quiet ruff mypy numpy
	cd bench/peers && $(LINTERS)/bin/ruff format --no-cache --check && $(LINTERS)/bin/ruff check --no-cache \
		&& $(LINTERS)/bin/mypy --cache-dir=/dev/null .

bench: bench-module bench-helper bench-peers bench-methods bench-identify

bench-identify: PACE := $(dir $(CMU))pace-fixed-text.csv
bench-identify:
	@test -f "$(CMU)" -a -f "$(PACE)" || { echo "skipped: it takes $(CMU) and $(PACE)"; exit 0; }; set -ex; \
	cargo build --release --locked -p ksd-lab; \
	test -d $(KERAS) || python3 -m venv $(KERAS); \
	$(KERAS)/bin/pip install --quiet keras==3.16.0 tensorflow-cpu==2.22.1; \
	$(KERAS)/bin/python -B bench/peers/reading.py $(RELEASE)/ksd-lab "$(CMU)"; \
	TF_CPP_MIN_LOG_LEVEL=2 $(KERAS)/bin/python -B bench/peers/identify.py $(RELEASE)/ksd-lab "$(PACE)"

bench-module: all
	cargo build --release --locked -p ksd-tests --bin bench
	tests/bench/run $(RELEASE)/bench

bench-helper: deb
	cargo run --locked $(IN_GUEST) -p ksd-tests --features guest --bin bench-helper

# These peers are current releases, which pohmm's old NumPy rules out, so they live apart.
bench-methods:
	@test -f "$(CMU)" || { echo "skipped: the methods are timed on $(CMU), which is absent"; exit 0; }; set -ex; \
	cargo build --release --locked -p ksd-lab; \
	python3 -m venv $(PEERS)-methods; \
	$(PEERS)-methods/bin/pip install --quiet numpy==2.4.6 pandas==3.1.2 scikit-learn==1.9.1; \
	$(PEERS)-methods/bin/python -B bench/peers/methods.py $(RELEASE)/ksd-lab "$(CMU)"

# The peers are Python packages, and pohmm needs Python 3.11 or older.
bench-peers:
	@test -f "$(CMU)" || { echo "skipped: the peers are timed on $(CMU), which is absent"; exit 0; }; set -ex; \
	cargo build --release --locked -p ksd-lab; \
	test -d $(PEERS) || bench/peers/install.sh $(PEERS); \
	$(PEERS)/bin/python bench/peers/speed.py $(RELEASE)/ksd-lab "$(CMU)"
