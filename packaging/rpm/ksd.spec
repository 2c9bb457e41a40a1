# The release build is made first, by `make`, and is stripped already.
%global debug_package %{nil}
%global _build_id_links none
%global __os_install_post %{nil}

Name:           ksd
Version:        %{ksd_version}
Release:        1
Summary:        PAM module that checks how a password was typed
License:        MIT OR Apache-2.0
Requires:       pam
Requires:       authselect

%description
pam_ksd compares the rhythm of a typed password with its owner's, so that a
stolen password is much less use at the machine's own keyboard. Installing it
changes no login until "ksd-admin enable" is run.

%package helper
Summary:        Typing-rhythm checks for lock screens, greeters and polkit
Requires:       ksd = %{version}-%{release}
Requires:       systemd

%description helper
A sandboxed service that listens and decides for pam_ksd in the programs where
the module cannot see the typing for itself. Start it with
"systemctl enable --now ksd-helper".

%install
make -s -C %{ksd_source} install install-helper DESTDIR=%{buildroot} PREFIX=/usr SBINDIR=/usr/bin \
    PAMDIR=/usr/lib64/security WIRING=authselect
gzip -9n %{buildroot}/usr/share/man/*/*
# rpm looks for a library's requirements only if it is executable.
chmod 755 %{buildroot}/usr/lib64/security/pam_ksd.so
install -Dm644 -t %{buildroot}/usr/share/licenses/ksd %{ksd_source}/LICENSE-*

%preun
# A stack that requires a missing module lets nobody in, so if this fails the module stays.
if [ "$1" = 0 ]; then /usr/bin/ksd-admin disable; fi

%preun helper
if [ "$1" = 0 ]; then systemctl disable --now ksd-helper.service || true; fi

%posttrans helper
systemctl daemon-reload && systemctl try-restart ksd-helper.service || true

%files helper
/usr/bin/ksd-helper
/usr/lib/systemd/system/ksd-helper.service
/usr/share/man/man8/ksd-helper.8.gz

%files
%license /usr/share/licenses/ksd
%doc /usr/share/doc/ksd
%dir /etc/ksd
%config(noreplace) /etc/ksd/config.toml
%config(noreplace) /etc/pam.d/ksd-admin
/etc/shadow-maint/userdel-*.d/50-ksd
/usr/bin/ksd-admin
/usr/bin/ksd-lock
/usr/lib64/security/pam_ksd.so
/usr/lib/systemd/system/ksd-review.*
/usr/lib/systemd/system/timers.target.wants/ksd-review.timer
/usr/share/authselect/vendor/ksd-*
/usr/share/bash-completion/completions/ksd-admin
/usr/share/fish/vendor_completions.d/ksd-admin.fish
/usr/share/zsh/site-functions/_ksd-admin
/usr/share/man/man?/*
%exclude /usr/share/man/man8/ksd-helper.8.gz
