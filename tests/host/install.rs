//! `make install` and `make uninstall`.

use rig::{released, sh, sh_status};

#[test]
fn install_honours_destdir_and_prefix_keeps_a_config_and_uninstall_undoes_it() {
    released("ksd-admin");
    let stage = tempfile::tempdir().unwrap();
    let stage = stage.path().display();
    let top = env!("CARGO_MANIFEST_DIR");
    let command = |goal| format!("make -sC '{top}/..' {goal} DESTDIR={stage} PREFIX=/opt/k");
    let make = |goal| sh(&command(goal));
    make("install install-helper");
    assert!(sh(&format!("{stage}/opt/k/sbin/ksd-admin --version")).starts_with("ksd-admin "));
    assert!(
        sh(&format!(
            "cat {stage}/opt/k/lib/systemd/system/ksd-review.service"
        ))
        .contains("=/opt/k/sbin/ksd-admin")
    );
    assert_eq!(
        sh(&format!(
            "find {stage} -path '*/security/pam_ksd.so' | wc -l"
        )),
        "1\n"
    );
    sh(&format!("echo '# mine' >{stage}/etc/ksd/config.toml"));
    make("install");
    sh(&format!(
        "echo 'auth required pam_ksd.so verify' >{stage}/etc/pam.d/login"
    ));
    let (status, output) = sh_status(&command("uninstall"));
    assert!(
        status != 0 && output.contains("still have the module"),
        "{output}"
    );
    sh(&format!(
        "rm {stage}/etc/pam.d/login; test -x {stage}/opt/k/sbin/ksd-admin"
    ));
    make("uninstall");
    assert_eq!(
        sh(&format!("find {stage} ! -type d -exec cat {{}} +")),
        "# mine\n"
    );
}
