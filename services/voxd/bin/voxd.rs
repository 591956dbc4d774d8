fn main() -> std::process::ExitCode {
    vox_daemon::main()
}
