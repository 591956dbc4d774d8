//! systemd user units. The quoting follows systemd.syntax(7) and systemd.service(5).

use std::path::{Path, PathBuf};

use super::{Error, Unit, tool};

pub(super) fn file(user: &Path, name: &str) -> PathBuf {
    let config = std::env::var_os("XDG_CONFIG_HOME").map(PathBuf::from);
    let config = config.filter(|path| path.is_absolute()).unwrap_or(user.join(".config"));
    config.join(format!("systemd/user/{name}.service"))
}

pub(super) fn render(unit: &Unit) -> String {
    let description = unit.description.replace('%', "%%").replace('\\', "/");
    // It refuses these marks in a program's path, even quoted, and takes them in an argument.
    let is_refused = unit.command.first().is_some_and(|path| path.contains(['\'', '"', '\\']));
    let runner = is_refused.then_some("/usr/bin/env");
    // Variables are expanded in the arguments, but not in the program's path.
    let words = runner.into_iter().chain(unit.command.iter().map(String::as_str)).enumerate();
    let command: Vec<String> = words
        .map(|(at, word)| if at == 0 { quote(word) } else { quote(&word.replace('$', "$$")) })
        .collect();
    let command = command.join(" ");
    let variables: String =
        unit.variables.iter().map(|(name, value)| variable(name, value)).collect();
    let kill_mode = if unit.leaves_children { "KillMode=process\n" } else { "" };
    format!(
        "[Unit]
Description={description}
StartLimitIntervalSec=0

[Service]
ExecStart={command}
{variables}{kill_mode}Restart=on-failure
RestartSec=2
TimeoutStopSec=10

[Install]
WantedBy=default.target
"
    )
}

pub(super) fn variable(name: &str, value: &str) -> String {
    format!("Environment={}\n", quote(&format!("{name}={value}")))
}

fn quote(word: &str) -> String {
    format!("\"{}\"", word.replace('\\', r"\\").replace('"', "\\\"").replace('%', "%%"))
}

pub(super) async fn check() -> Result<(), Error> {
    let advice = "This needs a systemd user session: log in directly, or run `loginctl \
                  enable-linger`. With no service installed, vox starts its daemon by itself.";
    tool::run("systemctl", &["--user", "show", "--property=Version"], advice).await.map(drop)
}

pub(super) async fn enable(name: &str) -> Result<(), Error> {
    reload().await?;
    tell(&["enable"], name).await.map(drop)
}

pub(super) async fn start(name: &str) -> Result<(), Error> {
    tell(&["start"], name).await.map(drop)
}

pub(super) async fn stop(name: &str) -> Result<(), Error> {
    tell(&["stop"], name).await.map(drop)
}

pub(super) async fn remove(name: &str, file: &Path) -> Result<(), Error> {
    // A unit that systemd could not load cannot be stopped, and has no need to be.
    if let Err(fault) = stop(name).await
        && pid(name).await.is_some()
    {
        return Err(fault);
    }
    tell(&["disable"], name).await?;
    fs_err::remove_file(file)?;
    reload().await
}

pub(super) async fn pid(name: &str) -> Option<u32> {
    let shown = tell(&["show", "--property=MainPID", "--value"], name).await.ok()?;
    shown.trim().parse().ok().filter(|pid| *pid != 0)
}

async fn reload() -> Result<(), Error> {
    tool::run("systemctl", &["--user", "daemon-reload"], "See `journalctl --user`.").await.map(drop)
}

async fn tell(words: &[&str], name: &str) -> Result<String, Error> {
    let unit = format!("{name}.service");
    let advice = format!("See `systemctl --user status {unit}`.");
    tool::run("systemctl", &[&["--user"], words, &["--", &unit]].concat(), &advice).await
}
