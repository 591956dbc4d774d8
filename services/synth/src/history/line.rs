//! One line of the history file.

use std::borrow::Cow;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use vox_proto::playback::{Chime, Delivery, Duplicate};
use vox_proto::runtime::Failure;
use vox_proto::time;
use vox_runtime::Fault;

use crate::passage::LONGEST_TEXT;
use crate::record::{Record, UtteranceId};

/// Fields may be added within a version.
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct HistoryRecord<'a> {
    version: u32,
    id: String,
    time: Timestamp,
    source: Cow<'a, str>,
    text: Cow<'a, str>,
    #[serde(default, skip_serializing_if = "str::is_empty")]
    written: Cow<'a, str>,
    heard_bytes: usize,
    delivery: String,
    provider: Cow<'a, str>,
    voice: Cow<'a, str>,
    cached: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    chime: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<StoredFault>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fallback: Option<StoredFault>,
    #[serde(skip_serializing_if = "Option::is_none")]
    duplicate: Option<StoredDuplicate>,
}

#[derive(Serialize, Deserialize)]
struct StoredFault {
    reason: String,
    message: String,
}

#[derive(Serialize, Deserialize)]
struct StoredDuplicate {
    original_time: Option<Timestamp>,
    remaining_ms: Option<u64>,
}

pub(super) fn encode(record: &Record) -> HistoryRecord<'_> {
    let why = |fault: &Fault| StoredFault {
        reason: fault.reason().name().into(),
        message: fault.to_string(),
    };
    let original = |duplicate: Duplicate| StoredDuplicate {
        original_time: duplicate.original_time.and_then(time::from_timestamp),
        remaining_ms: duplicate.remaining.map(|left| time::from_wire(left).as_millis() as u64),
    };
    HistoryRecord {
        version: VERSION,
        id: record.id.to_string(),
        time: record.created,
        source: Cow::Borrowed(&record.source),
        text: Cow::Borrowed(&record.text),
        written: Cow::Borrowed(&record.written),
        heard_bytes: record.heard_bytes,
        delivery: word(record.delivery.as_str_name()),
        provider: Cow::Borrowed(&record.provider),
        voice: Cow::Borrowed(&record.voice),
        cached: record.is_cached,
        chime: (record.chime != Chime::Unspecified).then(|| word(record.chime.as_str_name())),
        failure: record.failure.as_ref().map(why),
        fallback: record.fallback.as_ref().map(why),
        duplicate: record.duplicate.map(original),
    }
}

pub(super) fn decode(line: HistoryRecord) -> Option<Record> {
    if line.version != VERSION || line.text.len() > LONGEST_TEXT {
        return None;
    }
    let fault = |StoredFault { reason, message }| Fault::from(Failure { reason, message });
    let duplicate = |original: StoredDuplicate| Duplicate {
        original_time: original.original_time.map(time::to_timestamp),
        remaining: original.remaining_ms.map(std::time::Duration::from_millis).map(time::to_wire),
    };
    let chime = |word: String| Chime::from_str_name(&format!("CHIME_{}", word.to_uppercase()));
    Some(Record {
        id: UtteranceId(u64::from_str_radix(&line.id, 16).ok()?),
        created: line.time,
        source: line.source.into(),
        text: line.text.into(),
        written: line.written.into(),
        heard_bytes: line.heard_bytes,
        delivery: Delivery::from_str_name(&format!("DELIVERY_{}", line.delivery.to_uppercase()))?,
        provider: line.provider.into(),
        voice: line.voice.into(),
        is_cached: line.cached,
        chime: line.chime.and_then(chime).unwrap_or_default(),
        failure: line.failure.map(fault),
        fallback: line.fallback.map(fault),
        duplicate: line.duplicate.map(duplicate),
    })
}

/// `needs_you` for `CHIME_NEEDS_YOU`.
fn word(constant: &str) -> String {
    constant.split_once('_').map_or(constant, |(_, rest)| rest).to_lowercase()
}
