//! What `vox doctor` finds.

use serde::Serialize;
use vox_runtime::Fault;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Verdict {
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
    pub(super) fn pass(&mut self, name: &'static str, message: impl ToString) {
        self.passed += 1;
        self.add(Verdict::Pass, "✓", name, message.to_string());
    }

    pub(super) fn warn(&mut self, name: &'static str, message: impl ToString) {
        self.warned += 1;
        self.add(Verdict::Warn, "⚠", name, message.to_string());
    }

    pub(super) fn fail(&mut self, name: &'static str, message: impl ToString) {
        self.failed += 1;
        self.add(Verdict::Fail, "✗", name, message.to_string());
    }

    fn add(&mut self, kind: Verdict, status: &'static str, name: &'static str, message: String) {
        let (required, passed) = (kind != Verdict::Warn, kind == Verdict::Pass);
        self.checks.push(Check { status, status_kind: kind, name, message, required, passed });
    }

    pub(super) fn require(&mut self, name: &'static str, outcome: Result<String, Fault>) {
        match outcome {
            Ok(message) => self.pass(name, message),
            Err(fault) => self.fail(name, fault),
        }
    }
}
