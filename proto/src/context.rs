//! A context entry in words, the same for the user and for a model.

use crate::conversation::{ContextEntry, ContextKind};

pub fn told(entry: &ContextEntry) -> String {
    let ContextEntry { text, tool, result, missing, .. } = entry;
    match entry.kind() {
        ContextKind::Prompt => format!("User: {text}"),
        ContextKind::Reply => format!("Agent: {text}"),
        ContextKind::Tool => {
            let outcome = if entry.failed { "failed" } else { "gave" };
            let result = if result.is_empty() { "nothing" } else { result };
            format!("Tool {tool}: {text}\nIt {outcome}: {result}").replace('\n', "\n    ")
        }
        ContextKind::Interrupted => "[The user stopped the turn.]".into(),
        ContextKind::Failed => "[The turn failed.]".into(),
        ContextKind::Ended => "[The session ended.]".into(),
        ContextKind::Gap => format!("[Events lost here: {missing}.]"),
        ContextKind::Unspecified => text.clone(),
    }
}
