//! The built pam_ksd.so as a file, and at its entry point.

use rig::{PASSWORD, Sandbox, released, sh};

#[test]
fn it_is_small_exports_two_functions_and_links_only_libpam_and_the_c_runtime() {
    let module = released("libpam_ksd.so");
    assert!(module.metadata().unwrap().len() <= 1_500_000);
    let inspect =
        |command: &str| sh(&command.replace("MODULE", &format!("'{}'", module.display())));
    assert_eq!(
        inspect("nm -D --defined-only -j MODULE"),
        "pam_sm_authenticate\npam_sm_setcred\n"
    );
    let dynamic = inspect("readelf -d MODULE");
    let needed = dynamic
        .lines()
        .filter_map(|line| line.split_once("Shared library: [")?.1.split_once(".so"));
    for (library, _) in needed {
        assert!(
            ["libpam", "libc", "libm", "libgcc_s"].contains(&library)
                || library.starts_with("ld-linux"),
            "{library}"
        );
    }
    assert!(
        dynamic.contains("[libpam.so.0]")
            && dynamic.contains("NODELETE")
            && dynamic.contains("BIND_NOW")
    );
    let imports = inspect("nm -D --undefined-only -j MODULE");
    let starts_programs = |import: &&str| {
        ["fork", "vfork", "exec", "posix_spawn", "system"]
            .iter()
            .any(|f| import.starts_with(f))
    };
    assert_eq!(imports.lines().find(starts_programs), None);
}

#[test]
fn an_unenrolled_user_is_not_prompted_by_it_and_leaves_no_file() {
    let sandbox = Sandbox::new();
    assert!(sandbox.authenticates(&[]));
    assert!(!sandbox.root().join("var").exists() && !sandbox.root().join("run").exists());
}

#[test]
fn wrong_phone_codes_bring_a_delay_that_a_recovery_code_ignores() {
    let mut sandbox = Sandbox::new();
    let codes = sandbox.enrol(true);
    assert!(!sandbox.authenticates(&[
        PASSWORD,
        "000001",
        "000002",
        "000003",
        &codes.recovery_codes[0]
    ]));
    assert!(sandbox.authenticates(&[PASSWORD, "000004", &codes.recovery_codes[0]]));
}

#[test]
fn an_overlong_or_empty_password_is_only_a_changed_one() {
    let mut sandbox = Sandbox::new();
    sandbox.enrol(true);
    assert!(!sandbox.authenticates(&[&"x".repeat(1 << 20)]));
    assert!(!sandbox.authenticates(&[""]));
    assert_eq!(sandbox.record().keyboards[0].1, 30);
}

/// The module's own barrier and glue, around a body that panics.
#[test]
fn a_panic_refuses_only_the_enforced() {
    let tests = std::env::current_exe().unwrap();
    let panicking = tests
        .parent()
        .unwrap()
        .with_file_name("examples/libpanicking.so");
    assert!(panicking.exists(), "build it with `cargo test --workspace`");
    for (enforced, passes) in [(None, true), (Some(false), true), (Some(true), false)] {
        let mut sandbox = Sandbox::new();
        enforced.map(|enforced| sandbox.enrol(enforced));
        sandbox.write_stack(&panicking, "pam_exec.so expose_authtok /bin/true");
        assert_eq!(sandbox.authenticates(&[PASSWORD]), passes, "{enforced:?}");
    }
}
