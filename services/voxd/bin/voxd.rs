/// Under launchd a program asks for its own permissions, and macOS refuses one that gives no reason.
#[cfg(target_os = "macos")]
#[expect(unsafe_code, reason = "macOS reads this section, which holds only data")]
#[unsafe(link_section = "__TEXT,__info_plist")]
#[used]
static INFO_PLIST: [u8; include_bytes!("Info.plist").len()] = *include_bytes!("Info.plist");

fn main() -> std::process::ExitCode {
    vox_daemon::main()
}
