//! Whose an utterance is. The history keeps a box's name on a line of its own before the label.

use vox_proto::synth::Utterance;
use vox_redact::Redactor;
use vox_runtime::{Caller, Party, Scope};

use crate::record::Record;

/// A new record for what `party` asks for under the label `source`.
pub(crate) fn record_for(party: &Party, source: &str, redactor: &Redactor) -> Record {
    let mut record = Record::new(source, redactor);
    if !party.is_owner() || record.source.contains('\n') {
        record.source = format!("{party}\n{}", record.source);
    }
    record
}

pub(super) fn party_and_label(record: &Record) -> (Party, &str) {
    let (party, label) = record.source.split_once('\n').unwrap_or(("", &record.source));
    (Party::named(party), label)
}

/// The record as `caller` may know it. Another box's label ends in that box's name.
pub(crate) fn shown_to(caller: &Caller, record: &Record) -> Utterance {
    let (party, label) = party_and_label(record);
    let is_plain = party == *caller.party() || party.is_owner();
    let source = if is_plain { label.into() } else { format!("{label} ({party})") };
    let mut utterance = Utterance { source, ..record.to_wire() };
    hide_paths(caller, &mut utterance);
    utterance
}

pub(crate) fn hide_paths(caller: &Caller, utterance: &mut Utterance) {
    caller.hide_paths(&mut utterance.failure);
    caller.hide_paths(&mut utterance.fallback);
    // It would tell a box that another has said the same words.
    utterance.cached &= caller.has(Scope::Admin);
}
