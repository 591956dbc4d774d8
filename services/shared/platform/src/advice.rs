//! Advice that differs between systems.

use std::path::Path;

/// Each package manager's file, and the words that install a package with it.
const LINUX: [(&str, &str); 5] = [
    ("/usr/bin/apt-get", "sudo apt install"),
    ("/usr/bin/dnf", "sudo dnf install"),
    ("/usr/bin/pacman", "sudo pacman -S"),
    ("/usr/bin/zypper", "sudo zypper install"),
    ("/sbin/apk", "sudo apk add"),
];

/// A sentence on how to get a package that has the same name everywhere.
pub fn how_to_install(package: &str) -> String {
    how_on(std::env::consts::OS, |file| Path::new(file).exists(), package)
}

fn how_on(system: &str, exists: impl Fn(&str) -> bool, package: &str) -> String {
    let install = match system {
        "macos" => Some("brew install"),
        "linux" => LINUX.iter().find(|(file, _)| exists(file)).map(|(_, words)| *words),
        _ => None,
    };
    match install {
        Some(words) => format!("Run `{words} {package}`."),
        None => format!("Install {package}, and put it on the PATH."),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_this_systems_package_manager_is_named() {
        for (system, file, advice) in [
            ("linux", "/usr/bin/apt-get", "Run `sudo apt install tmux`."),
            ("linux", "/usr/bin/pacman", "Run `sudo pacman -S tmux`."),
            ("linux", "", "Install tmux, and put it on the PATH."),
            ("macos", "/usr/bin/apt-get", "Run `brew install tmux`."),
            ("windows", "/usr/bin/apt-get", "Install tmux, and put it on the PATH."),
        ] {
            assert_eq!(super::how_on(system, |it| it == file, "tmux"), advice);
        }
    }
}
