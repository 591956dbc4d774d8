//! What Vox can be asked to do, whichever face asks. Results are what `--json` prints.

pub(crate) mod audition;
pub(crate) mod call;
pub(crate) mod choices;
pub(crate) mod config;
pub(crate) mod context;
pub(crate) mod doctor;
pub(crate) mod enable;
pub(crate) mod hook_problem;
pub(crate) mod hush;
pub(crate) mod install;
pub(crate) mod launcher;
pub(crate) mod library;
pub(crate) mod listen;
pub(crate) mod microphone;
pub(crate) mod programs;
pub(crate) mod remote;
pub(crate) mod report;
pub(crate) mod services;
pub(crate) mod sessions;
pub(crate) mod speech;
pub(crate) mod status;
pub(crate) mod utterance;
pub(crate) mod watch;
pub(crate) mod wav;

/// JSON shows a field that the wire left empty as null.
fn filled(text: String) -> Option<String> {
    Some(text).filter(|text| !text.is_empty())
}
