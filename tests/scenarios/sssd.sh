#!/bin/sh
# Sets the guest up with an LDAP server on its loopback, and SSSD serving the user "staff" from it.
set -e
suffix=$(slapcat | sed -n 's/^dn: //p' | head -n 1)
slapadd <<LDIF
dn: uid=staff,$suffix
objectClass: account
objectClass: posixAccount
uid: staff
cn: staff
uidNumber: 50000
gidNumber: 100
homeDirectory: /
loginShell: /bin/sh
userPassword: Correct horse 42
LDIF
chown -R openldap: /var/lib/ldap

install -m600 /dev/stdin /etc/sssd/sssd.conf <<CONF
[sssd]
domains = directory
services = nss, pam
[domain/directory]
id_provider = ldap
ldap_uri = ldap://127.0.0.1
ldap_search_base = $suffix
ldap_id_use_start_tls = false
ldap_auth_disable_tls_never_use_in_production = true
CONF
sed -i '/^passwd:/s/$/ sss/' /etc/nsswitch.conf
DEBIAN_FRONTEND=noninteractive pam-auth-update --enable sss
systemctl start slapd sssd
