//! What only Gemini CLI's command line says: which process it is, and whether a script runs it.

use std::path::Path;
use std::process::Command;

/// The nearest one above this process.
pub(super) fn above() -> Option<u32> {
    let is_it = |pid: &u32| {
        // Node and its flags may come first.
        let words = arguments(*pid).into_iter().filter(|word| !word.starts_with('-'));
        words.take(2).any(|word| Path::new(&word).file_stem().is_some_and(|it| it == "gemini"))
    };
    vox_platform::process::ancestors_of(std::process::id()).into_iter().find(is_it)
}

pub(super) fn is_headless(pid: u32) -> bool {
    let asks = |word: &String| matches!(word.split('=').next(), Some("-p" | "--prompt"));
    let input = std::fs::read_link(format!("/proc/{pid}/fd/0"));
    let has_no_terminal = input.is_ok_and(|it| !it.starts_with("/dev") || it.ends_with("null"));
    let words = arguments(pid);
    words.iter().any(asks) || has_no_terminal && !words.iter().any(|word| word.ends_with("-acp"))
}

fn arguments(pid: u32) -> Vec<String> {
    let (line, separator) = if cfg!(target_os = "linux") {
        (std::fs::read(format!("/proc/{pid}/cmdline")), '\0')
    } else {
        let listed = Command::new("/bin/ps").args(["-o", "args=", "-p", &pid.to_string()]).output();
        (listed.map(|it| it.stdout), ' ')
    };
    String::from_utf8_lossy(&line.unwrap_or_default())
        .trim()
        .split(separator)
        .map(Into::into)
        .collect()
}
