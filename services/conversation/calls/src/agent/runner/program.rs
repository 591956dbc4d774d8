//! The agent programs that can hold a call, behind one trait.

use std::path::Path;

use serde_json::Value;
use vox_hosts::{Agent, Environment};
use vox_runtime::{Fault, Reason};

/// What a line of its output means.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum ProgramEvent {
    Ready,
    Text(String),
    /// The turn is truly over. If it failed, this is in the program's words.
    Ended(Option<String>),
}

pub(super) trait Program: Send {
    fn host(&self) -> &'static dyn Agent;

    /// Returns its arguments. `instructions` is a file in the process's private folder. It blocks.
    fn prepare(&self, instructions: &Path, env: &mut Environment) -> Result<Vec<String>, Fault>;

    /// A message that is answered with [`ProgramEvent::Ready`].
    fn greeting(&self) -> Value;

    fn prompt(&self, text: &str) -> Value;

    fn interruption(&self) -> Value;

    fn read(&mut self, line: &Value) -> Option<ProgramEvent>;
}

/// A failed turn, by what its user can do about it.
pub(super) fn fault(name: &str, error: &str) -> Fault {
    let lower = error.to_lowercase();
    let has = |cues: &[&str]| cues.iter().any(|cue| lower.contains(cue));
    let status = lower.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
    if status == "402" || has(&["billing", "credit", "quota", "usage limit"]) {
        Reason::QuotaSpent.because(format!("The credit that {name} uses is spent. Top it up."))
    } else if matches!(status, "401" | "403") || has(&["authentication", "api key", "/login"]) {
        Reason::AgentLoggedOut
            .because(format!("{name} is not logged in. Run it by hand and log in."))
    } else if status == "429" || has(&["rate_limit", "rate limit"]) {
        Reason::RateLimited.because(format!("{name} has reached its rate limit. Try again later."))
    } else {
        tracing::warn!("{name} failed a turn: {}", &error[..error.floor_char_boundary(2000)]);
        Reason::CallAgentFailed
            .because(format!("{name} got no answer from its model. See the log, and try again."))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn failures_are_told_apart() {
        let cases = [
            ("400 billing_error Credit balance is too low", Reason::QuotaSpent),
            (r#"429 {"error":{"code":"insufficient_quota"}}"#, Reason::QuotaSpent),
            (r#"401 {"message":"invalid x-api-key"}"#, Reason::AgentLoggedOut),
            ("No API key found for the selected model.", Reason::AgentLoggedOut),
            ("429 Slow down", Reason::RateLimited),
            ("500 in request 401", Reason::CallAgentFailed),
        ];
        for (error, reason) in cases {
            assert_eq!(fault("pi", error).reason(), reason, "{error}");
        }
    }
}
