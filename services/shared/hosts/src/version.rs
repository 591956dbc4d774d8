//! Which releases of each agent program Vox can serve.

use std::io::{Read, Seek};
use std::process::{Command, Stdio};
use std::time::Duration;

use semver::Version;
use vox_runtime::{Fault, Reason};
use wait_timeout::ChildExt;

use crate::Agent;

const VERSION_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Versions {
    /// The oldest release that loads Vox's hooks.
    pub oldest: Version,
    /// The first major one that does not.
    pub end: Option<u64>,
}

/// Runs `program` to ask for its version. One that tells none is taken to be fine. It blocks.
pub fn check_version(agent: &dyn Agent, program: Command) -> Result<(), Fault> {
    served(agent, program).map(drop)
}

/// The same, and gives the version if the program has told one.
pub(crate) fn served(agent: &dyn Agent, program: Command) -> Result<Option<Version>, Fault> {
    judge(agent, &ask(program).unwrap_or_default())
}

fn ask(mut program: Command) -> std::io::Result<String> {
    // A pipe would stay open for as long as anything that the program has started.
    let mut printed = tempfile::tempfile()?;
    program.arg("--version").current_dir("/").stdin(Stdio::null());
    let mut child = program.stdout(printed.try_clone()?).stderr(Stdio::null()).spawn()?;
    if child.wait_timeout(VERSION_TIMEOUT)?.is_none() {
        child.kill()?;
        child.wait()?;
    }
    printed.rewind()?;
    std::io::read_to_string(printed.take(1024))
}

fn judge(agent: &dyn Agent, printed: &str) -> Result<Option<Version>, Fault> {
    let (name, Versions { oldest, end }) = (agent.name(), agent.versions());
    let read = |word: &str| Version::parse(word.trim_start_matches('v').trim_end_matches('.')).ok();
    let found = printed.split_whitespace().find_map(read);
    // A build from source calls itself 0.0.0.
    let found = found.filter(|it| (it.major, it.minor, it.patch) != (0, 0, 0));
    let Some(found) = found else { return Ok(None) };
    let advice = match end.filter(|end| found.major >= *end) {
        Some(end) => format!("Vox does not work with {name} {end} yet. Use {name} {}.", end - 1),
        None if found < oldest => format!("Vox needs {oldest} or later. Update it."),
        None => return Ok(Some(found)),
    };
    Err(Reason::HostUnsupported.because(format!("This is {name} {found}. {advice}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_release_that_would_be_silent_is_named() {
        for (name, printed, is_served) in [
            ("claude", "2.1.358 (Claude Code)", true),
            ("claude", "2.1.99 (Claude Code)", false),
            ("codex", "codex-cli 0.177.3", true),
            ("codex", "codex-cli 0.98.0", false),
            ("codex", "codex-cli 0.0.0", true),
            ("copilot", "GitHub Copilot CLI 1.0.102.", true),
            ("copilot", "GitHub Copilot CLI 1.0.60.", false),
            ("opencode", "1.19.5\n", true),
            ("opencode", "1.3.2", false),
            ("opencode", "opencode v2.2.5", true),
            ("opencode", "3.0.0-beta.1", false),
            ("pi", "0.70.1", false),
            ("pi", "no such flag", true),
        ] {
            assert_eq!(
                judge(crate::agent(name).unwrap(), printed).is_ok(),
                is_served,
                "{name} {printed}"
            );
        }
    }
}
