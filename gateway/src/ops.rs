//! What Vox can be asked to do, whichever face asks. Results are what `--json` prints.

pub(crate) mod call;
pub(crate) mod choices;
pub(crate) mod config;
pub(crate) mod context;
pub(crate) mod doctor;
pub(crate) mod enable;
pub(crate) mod hook_problem;
pub(crate) mod hush;
pub(crate) mod inbox;
pub(crate) mod install;
pub(crate) mod launcher;
pub(crate) mod library;
pub(crate) mod listen;
pub(crate) mod microphone;
pub(crate) mod phone;
pub(crate) mod presence;
pub(crate) mod preview;
pub(crate) mod programs;
pub(crate) mod remote;
pub(crate) mod report;
pub(crate) mod services;
pub(crate) mod sessions;
pub(crate) mod setup;
pub(crate) mod speech;
pub(crate) mod spoken;
pub(crate) mod status;
pub(crate) mod utterance;
pub(crate) mod watch;
pub(crate) mod wav;

use std::fmt::Debug;

use serde::Serializer;

/// JSON shows a field that the wire left empty, zero or unspecified as null.
fn filled<T: Default + PartialEq>(value: T) -> Option<T> {
    Some(value).filter(|value| *value != T::default())
}

/// The word that JSON has for a variant, such as `hung_up` for `HungUp`.
pub(crate) fn word(variant: impl Debug) -> String {
    let name = format!("{variant:?}");
    let spelt = name.chars().map(|it| if it.is_uppercase() { format!("_{it}") } else { it.into() });
    spelt.collect::<String>().trim_start_matches('_').to_lowercase()
}

fn as_word<S: Serializer>(variant: &impl Debug, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(&word(variant))
}
