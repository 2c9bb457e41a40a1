//! `make install` and `make uninstall`.

use rig::{released, sh};

#[test]
fn install_honours_destdir_and_prefix_keeps_a_config_and_uninstall_undoes_it() {
    released("ksd-admin");
    let stage = tempfile::tempdir().unwrap();
    let stage = stage.path().display();
    let make = |goal| {
        sh(&format!(
            "make -sC '{}/..' {goal} DESTDIR={stage} PREFIX=/opt/k",
            env!("CARGO_MANIFEST_DIR")
        ))
    };
    make("install");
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
    make("uninstall");
    assert_eq!(
        sh(&format!("find {stage} ! -type d -exec cat {{}} +")),
        "# mine\n"
    );
}
