PREFIX ?= /usr
DESTDIR ?=
SBINDIR ?= $(PREFIX)/sbin
DATADIR ?= $(PREFIX)/share
UNITDIR ?= $(PREFIX)/lib/systemd/system
# PAM, pam-auth-update and authselect each look in one place, whatever the prefix.
PAMDIR ?= $(patsubst %/,%,$(dir $(realpath $(firstword $(wildcard \
	/usr/lib/$(shell uname -m)-*/security/pam_deny.so /usr/lib64/security/pam_deny.so /usr/lib/security/pam_deny.so)))))
WIRING ?= $(if $(wildcard /usr/sbin/pam-auth-update),debian,$(if $(wildcard /usr/bin/authselect),authselect,none))

CARGO_TARGET_DIR ?= target
RELEASE := $(CARGO_TARGET_DIR)/release
BUILT := $(RELEASE)/libpam_ksd.so $(RELEASE)/ksd-admin
# Runs what cargo has built inside the guest, instead of on this machine.
IN_GUEST := --config 'target."cfg(all())".runner="$(CURDIR)/tests/guest/run"' -p ksd-tests --features guest
export CARGO_TARGET_DIR

.PHONY: all install uninstall deb rpm package demo test test-host test-guest lint bench

all:
	cargo build --release --locked -p ksd-pam -p ksd-admin

# Only if they are missing, so that `sudo make install` needs no cargo.
$(BUILT):
	$(MAKE) all

install: $(BUILT)
	@test -n "$(PAMDIR)" || { echo "PAM's modules were not found; set PAMDIR" >&2; exit 1; }
	install -Dm644 $(RELEASE)/libpam_ksd.so "$(DESTDIR)$(PAMDIR)/pam_ksd.so.new"
	mv -f "$(DESTDIR)$(PAMDIR)/pam_ksd.so.new" "$(DESTDIR)$(PAMDIR)/pam_ksd.so"
	install -Dm755 $(RELEASE)/ksd-admin "$(DESTDIR)$(SBINDIR)/ksd-admin"
	install -Dm644 -t "$(DESTDIR)$(DATADIR)/man/man8" packaging/man/*.8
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

ZSHDIR ?= $(DATADIR)/zsh/$(if $(filter debian,$(WIRING)),vendor-completions,site-functions)
put = install -Dm$(1) /dev/stdin "$(DESTDIR)$(2)"
fill = sed 's|@SBINDIR@|$(SBINDIR)|' $(1)

# The config and the records in /var/lib/ksd stay.
uninstall:
	test -n "$(DESTDIR)" || test ! -x "$(SBINDIR)/ksd-admin" || "$(SBINDIR)/ksd-admin" disable
	cd "$(DESTDIR)/" && rm -rf $(addprefix .,$(PAMDIR)/pam_ksd.so $(SBINDIR)/ksd-admin \
		$(DATADIR)/man/man8/pam_ksd.8 $(DATADIR)/man/man8/ksd-admin.8 $(DATADIR)/man/man5/ksd-config.5 \
		$(DATADIR)/doc/ksd /etc/pam.d/ksd-admin $(DATADIR)/bash-completion/completions/ksd-admin \
		$(ZSHDIR)/_ksd-admin $(DATADIR)/fish/vendor_completions.d/ksd-admin.fish \
		/etc/shadow-maint/userdel-p*.d/50-ksd $(UNITDIR)/ksd-review.* $(UNITDIR)/timers.target.wants/ksd-review.timer \
		/usr/share/pam-configs/ksd-* /usr/share/authselect/vendor/ksd-*)

deb: all
	tests/install-tools dpkg-dev
	packaging/debian/build $(CARGO_TARGET_DIR)/package

rpm: all
	tests/install-tools rpm
	packaging/rpm/build $(CARGO_TARGET_DIR)/package

package: deb rpm

demo: deb
	$(if $(DATA),KSD_REPLAY="$(abspath $(DATA))") cargo run --locked $(IN_GUEST) --bin demo

test: test-host test-guest

test-host: all
	cargo test --locked --workspace -- --show-output

test-guest: deb
	cargo test --locked --no-fail-fast $(IN_GUEST) --test scenarios --test usb --test package -- $(ONLY)

lint:
	tests/install-tools shellcheck
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets --all-features -- -D warnings
	git grep -lE '^#!.*(/| )(ba)?sh$$' | xargs shellcheck

bench: all
	cargo build --release --locked -p ksd-tests --bin bench
	tests/bench/run $(RELEASE)/bench
