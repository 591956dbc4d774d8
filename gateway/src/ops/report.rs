//! What `vox doctor` finds.

use serde::Serialize;
use vox_runtime::Fault;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Verdict {
    Pass,
    Warn,
    Fail,
}

/// The field names are punt-vox's.
#[derive(Serialize)]
pub(crate) struct Check {
    pub(crate) status: &'static str,
    status_kind: Verdict,
    pub(crate) name: &'static str,
    pub(crate) message: String,
    required: bool,
    passed: bool,
}

#[derive(Default, Serialize)]
pub(crate) struct Report {
    pub(crate) passed: u32,
    pub(crate) failed: u32,
    pub(crate) warned: u32,
    pub(crate) checks: Vec<Check>,
}

impl Report {
    pub(super) fn add(&mut self, verdict: Verdict, name: &'static str, message: impl ToString) {
        let (count, status) = match verdict {
            Verdict::Pass => (&mut self.passed, "✓"),
            Verdict::Warn => (&mut self.warned, "⚠"),
            Verdict::Fail => (&mut self.failed, "✗"),
        };
        *count += 1;
        let (required, passed) = (verdict != Verdict::Warn, verdict == Verdict::Pass);
        self.checks.push(Check {
            status,
            status_kind: verdict,
            name,
            message: message.to_string(),
            required,
            passed,
        });
    }

    pub(super) fn require(&mut self, name: &'static str, outcome: Result<String, Fault>) {
        match outcome {
            Ok(message) => self.add(Verdict::Pass, name, message),
            Err(fault) => self.add(Verdict::Fail, name, fault),
        }
    }
}
