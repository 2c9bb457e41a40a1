fn main() -> std::process::ExitCode {
    ksd_admin::run()
}
