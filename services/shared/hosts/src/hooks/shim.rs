//! What the shims in `plugin/shims` have in common. Each adds `session`, `cwd` and `scripted` to a host's event.

use serde_json::{Value, json};
use vox_proto::conversation::{DialogClosed, FailureKind, TurnFailed, handle_event_request::Event};

use super::{Meaning, Output, Parsed};

pub(crate) fn about(payload: &Value, event: Event) -> Option<Parsed> {
    Some(Parsed {
        session: payload["session"].as_str()?.into(),
        folder: payload["cwd"].as_str().map(Into::into),
        meaning: Meaning::Event(event),
    })
}

/// These hosts close their dialogs by events of their own, so this one closes none.
pub(crate) fn tool_finished() -> Event {
    Event::DialogClosed(DialogClosed { key: "tool".into(), ..DialogClosed::default() })
}

pub(crate) fn render(output: Output) -> Option<Value> {
    match output {
        Output::Context { text, .. } => Some(json!({ "context": text })),
        Output::Answer(printed) => Some(printed),
        Output::Wait => Some(json!({ "wait": true })),
        Output::Show(_) | Output::Handled(_) => None,
    }
}

/// These hosts pass on a vendor's HTTP status and words, and do not say what they mean.
pub(crate) fn failed(status: Option<u64>, message: &str) -> Event {
    // Vendors send these with a 400 or a 429.
    let is_about_money =
        ["credit balance", "insufficient_quota"].iter().any(|words| message.contains(words));
    let kind = match status {
        _ if is_about_money => FailureKind::Billing,
        Some(402) => FailureKind::Billing,
        Some(401 | 403) => FailureKind::Auth,
        Some(429) => FailureKind::RateLimit,
        Some(500..600) => FailureKind::Overloaded,
        _ => FailureKind::Unspecified,
    };
    Event::TurnFailed(TurnFailed { kind: kind.into(), message: super::tools::head(message) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_is_known_by_its_words_before_its_status() {
        for (status, message, kind) in [
            (Some(429), "Slow down", FailureKind::RateLimit),
            (Some(429), r#"{"code":"insufficient_quota"}"#, FailureKind::Billing),
            (Some(400), "Your credit balance is too low", FailureKind::Billing),
            (Some(529), "", FailureKind::Overloaded),
            (None, "Connection error.", FailureKind::Unspecified),
        ] {
            assert_eq!(
                failed(status, message),
                Event::TurnFailed(TurnFailed { kind: kind.into(), message: message.into() })
            );
        }
    }
}
