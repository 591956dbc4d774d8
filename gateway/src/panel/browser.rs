//! Opening the panel without showing its secret to other users, as a command line would.

use std::io;
use std::process::Stdio;

use vox_runtime::Home;
use vox_settings::file;

use super::Address;

/// Says whether a browser was asked to open it. The browser is the user's, and outlives us.
pub(crate) fn open_browser(home: &Home, address: &Address) -> io::Result<bool> {
    let is_set = |variable| std::env::var_os(variable).is_some_and(|value| !value.is_empty());
    let desktops = ["DISPLAY", "WAYLAND_DISPLAY", "WSL_DISTRO_NAME"];
    if !cfg!(any(target_os = "macos", windows)) && !desktops.into_iter().any(is_set) {
        return Ok(false);
    }
    let (path, url) = (home.run_file("panel.html"), address.url());
    let page = format!(
        "<!doctype html><title>Vox</title><meta http-equiv=refresh content=\"0;url={url}\">\
         <a href=\"{url}\">Open the panel</a>\n"
    );
    file::update(&path, file::PRIVATE, |_| io::Result::Ok(page))?;
    let mut explorer = std::process::Command::new("explorer.exe");
    explorer.arg(&path);
    // The library's own way on Windows has quoting that a copy of the command would lose.
    let openers = if cfg!(windows) { vec![explorer] } else { open::commands(&path) };
    Ok(openers.iter().any(|opener| {
        let mut command = crate::command(opener.get_program());
        command.args(opener.get_args()).envs(opener.get_envs().filter_map(|(k, v)| Some((k, v?))));
        // In a group of its own, so that Ctrl-C here does not close the browser.
        vox_platform::process::in_own_group(command.as_std_mut());
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        command.spawn().is_ok()
    }))
}
