# This packs what packaging/portable/build makes, so one RPM serves RHEL, Amazon Linux and their kin. RHEL itself
# has neither libunwind nor Capstone, and the json-c of RHEL 8 is too old.

# The binary is stripped already, and may be another CPU's.
%global debug_package %{nil}
%global __os_install_post %{nil}
%global _build_id_links none
# What the oldest rpm can unpack, and what one in FIPS mode accepts: gzip and SHA-256.
%global _binary_payload w9.gzdio
%global _binary_filedigest_algorithm 8

Name: jhang
Version: 0.1.0
Release: 1
Summary: Hang and deadlock watchdog for JVMs
License: Not stated for jhang itself; see NOTICE for the linked libraries
Source0: jhang-%{version}-%{_target_cpu}.tar.gz
ExclusiveArch: x86_64 aarch64

%description
jhang finds deadlocks, abandoned locks, stalls and crashes in running JVMs,
across Java code, native libraries and the VM itself. It needs no agent, no
JVM flag and no answer from the JVM.

It runs once from the command line, or as a service that watches every JVM on
the machine and writes its reports to the journal.

%prep
%setup -q -n jhang-%{version}-%{_target_cpu}

%install
cp -a etc usr %{buildroot}
mkdir %{buildroot}/etc/jhang/jhang.conf.d
gzip -9n %{buildroot}/usr/share/man/man*/*

# systemd's macros expand to what the build host has, and those of RHEL 9 call a helper that RHEL 8 lacks.
# Each command may fail: the package also goes into containers that have no systemd.
%post
if [ "$1" -eq 1 ]; then
    systemctl --no-reload preset jhang.service >/dev/null 2>&1 || :
fi
systemctl daemon-reload >/dev/null 2>&1 || :
journalctl --update-catalog >/dev/null 2>&1 || :

%preun
if [ "$1" -eq 0 ]; then
    systemctl --no-reload disable jhang.service >/dev/null 2>&1 || :
    systemctl stop jhang.service >/dev/null 2>&1 || :
fi

%postun
if [ "$1" -eq 0 ]; then
    systemctl daemon-reload >/dev/null 2>&1 || :
    journalctl --update-catalog >/dev/null 2>&1 || :
else
    systemctl try-restart jhang.service >/dev/null 2>&1 || :
fi

%files
/usr/bin/jhang
%dir /etc/jhang
%dir /etc/jhang/jhang.conf.d
%config(noreplace) /etc/jhang/jhang.conf
/usr/lib/systemd/system/jhang.service
/usr/lib/systemd/catalog/jhang.catalog
/usr/share/bash-completion/completions/jhang
/usr/share/jhang
%doc /usr/share/man/man*/*
%license /usr/share/licenses/jhang
