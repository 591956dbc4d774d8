fn main() -> std::process::ExitCode {
    vox_gateway::main()
}
