//! launchd agents, as launchd.plist(5) and launchctl(1) describe them.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Map, Value, json};

use super::{Error, Unit, tool};

const ADVICE: &str = "A LaunchAgent needs you to be logged in at this Mac's screen.";
const BETWEEN_LOOKS: Duration = Duration::from_millis(100);
const TO_STOP: Duration = Duration::from_secs(15);

pub(super) fn file(user: &Path, name: &str) -> PathBuf {
    user.join(format!("Library/LaunchAgents/{}.plist", label(name)))
}

fn label(name: &str) -> String {
    format!("com.punt-labs.vox.{name}")
}

/// Without `Interactive`, macOS throttles an agent, and its sound breaks up.
pub(super) fn render(unit: &Unit) -> String {
    let variables = unit.variables.iter().map(|(name, value)| (name.clone(), json!(value)));
    let agent = json!({
        "Label": label(&unit.name),
        "ProgramArguments": unit.command,
        "EnvironmentVariables": Map::from_iter(variables),
        "ProcessType": "Interactive",
        "RunAtLoad": true,
        "KeepAlive": { "SuccessfulExit": false },
        "ThrottleInterval": 2,
        "ExitTimeOut": 10,
    });
    let mut xml = Vec::new();
    plist::to_writer_xml(&mut xml, &agent).expect("a plist holds all but null");
    String::from_utf8_lossy(&xml).into_owned() + "\n"
}

pub(super) fn variable(xml: &str, name: &str) -> Option<String> {
    let agent: Value = plist::from_bytes(xml.as_bytes()).ok()?;
    agent["EnvironmentVariables"][name].as_str().map(Into::into)
}

pub(super) async fn check() -> Result<(), Error> {
    launchctl(&["print", &domain()]).await.map(drop)
}

pub(super) async fn start(name: &str, file: &Path) -> Result<(), Error> {
    if describe(name).await.is_none() {
        // For an agent that is switched off, launchd says only "Input/output error".
        let advice = format!(
            "Allow Vox in System Settings > General > Login Items, or run `launchctl enable {}`. {ADVICE}",
            target(name)
        );
        tool::run("launchctl", &["bootstrap", &domain(), &file.to_string_lossy()], &advice).await?;
    }
    launchctl(&["kickstart", &target(name)]).await.map(drop)
}

pub(super) async fn stop(name: &str) -> Result<(), Error> {
    // This fails if the agent is not loaded, and may return before it has gone.
    let asked = launchctl(&["bootout", &target(name)]).await;
    let gone = async {
        while describe(name).await.is_some() {
            tokio::time::sleep(BETWEEN_LOOKS).await;
        }
    };
    tokio::time::timeout(TO_STOP, gone).await.map_err(|_| {
        asked.err().unwrap_or_else(|| {
            Error(format!("{name} will not stop. See `launchctl print {}`.", target(name)))
        })
    })
}

pub(super) async fn pid(name: &str) -> Option<u32> {
    describe(name).await?.lines().find_map(|line| line.trim().strip_prefix("pid = ")?.parse().ok())
}

async fn describe(name: &str) -> Option<String> {
    launchctl(&["print", &target(name)]).await.ok()
}

fn domain() -> String {
    format!("gui/{}", crate::process::user_id())
}

fn target(name: &str) -> String {
    format!("{}/{}", domain(), label(name))
}

async fn launchctl(words: &[&str]) -> Result<String, Error> {
    tool::run("launchctl", words, ADVICE).await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_program_that_launchd_runs_has_its_own_name_and_a_reason_for_each_permission() {
        for (folder, name) in [("services/voxd", "voxd"), ("gateway", "cli")] {
            let file = format!("{}/../../../{folder}/bin/Info.plist", env!("CARGO_MANIFEST_DIR"));
            let info: Value = plist::from_file(file).unwrap();
            assert_eq!(info["CFBundleIdentifier"], label(name));
            for permission in ["Microphone", "AppleEvents", "LocalNetwork"] {
                let reason = info[format!("NS{permission}UsageDescription")].as_str();
                assert!(reason.is_some_and(|it| it.starts_with("Vox ")), "{name} {permission}");
            }
        }
    }
}
