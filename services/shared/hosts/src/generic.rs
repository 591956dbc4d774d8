//! The event by which any other agent or script joins in. `docs/generic.md` is its manual.
//!
//! People write these by hand, so a mistake is refused and named, where a host's would be ignored.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};
use vox_proto::conversation::{
    DialogOpened, Ended, Permission, Prompted, Started, TurnEnded, TurnFailed,
    await_answer_response::Answer, dialog_opened::Ask, handle_event_request::Event,
};
use vox_runtime::{Fault, Reason};

use crate::hooks::{Call, clipped, labels, shown, tools};

pub const NAME: &str = "generic";

const COMMON_FIELDS: [&str; 5] = ["event", "session", "name", "cwd", "pid"];
/// Each event, and the fields that it takes beside those.
const EVENTS: [(&str, &[&str]); 7] = [
    ("started", &[]),
    ("working", &["text"]),
    ("asks", &["text", "options", "wait", "timeout"]),
    ("permission", &["text", "command", "timeout"]),
    ("done", &["text"]),
    ("failed", &["text"]),
    ("ended", &[]),
];
const LONGEST_ID: usize = 200;
const MOST_OPTIONS: usize = 16;

pub struct Generic {
    pub session: String,
    /// What it is called, in place of its project's name.
    pub name: Option<String>,
    pub folder: Option<PathBuf>,
    pub pid: Option<u32>,
    pub event: Event,
    /// Its sender waits for the user's answer.
    pub waits: bool,
    pub time_limit: Option<Duration>,
    pub text: Option<String>,
    command: Option<String>,
    options: Vec<String>,
}

impl Generic {
    /// `key` tells its dialog, if it opens one, from the session's others.
    pub fn read(payload: &Value, key: String) -> Result<Self, Fault> {
        let kind = kind_of(payload)?;
        let words = |name| {
            let is_said = |it: &&str| !it.trim().is_empty();
            field(payload, name, "some text", |it| it.as_str().filter(is_said).map(String::from))
        };
        let session = words("session")?.filter(|it| it.len() <= LONGEST_ID).ok_or_else(|| {
            refusal("needs a \"session\": any id of up to 200 bytes, the same in all its events.")
        })?;
        let folder = field(payload, "cwd", "the path of a folder", |it| {
            std::path::absolute(it.as_str()?).ok().filter(|it| it.is_dir())
        })?;
        let pid = field(payload, "pid", "a process's id", |it| {
            u32::try_from(it.as_u64()?).ok().filter(|it| *it > 0)
        })?;
        let time_limit = field(payload, "timeout", "a number of seconds above 0", |it| {
            Duration::try_from_secs_f64(it.as_f64()?).ok().filter(|it| !it.is_zero())
        })?;
        let options = field(payload, "options", "a list of up to 16 texts", |it| {
            let listed = it.as_array().filter(|it| it.len() <= MOST_OPTIONS)?;
            listed.iter().map(|it| it.as_str().map(String::from)).collect()
        })?;
        let waits = kind == "permission"
            || field(payload, "wait", "true or false", Value::as_bool)?.unwrap_or(false);
        if time_limit.is_some() && !waits {
            return Err(refusal("has a \"timeout\", but does not wait. Add \"wait\": true."));
        }
        let (name, text, command) = (words("name")?, words("text")?, words("command")?);
        let options: Vec<String> = options.unwrap_or_default();
        let event = match (kind, &text, &command) {
            ("started", ..) => Event::Started(Started::default()),
            ("working", ..) => Event::Prompted(Prompted::default()),
            ("asks", Some(text), _) => Event::DialogOpened(question(key, text, &options)),
            ("asks", ..) => return Err(refusal("needs a \"text\": the question.")),
            ("permission", None, Some(command)) => {
                let call = json!({ "tool_name": "Bash", "tool_input": { "command": command } });
                Event::DialogOpened(DialogOpened { key, ..tools::dialog(&call) })
            }
            ("permission", Some(text), None) => {
                let asked = Permission { description: tools::head(text), ..Permission::default() };
                Event::DialogOpened(shown::dialog(key, Ask::Permission(asked), text.clone()))
            }
            ("permission", ..) => {
                return Err(refusal("needs either a \"command\" or a \"text\" to approve."));
            }
            ("done", ..) => Event::TurnEnded(TurnEnded {
                reply: text.as_deref().map(clipped),
                ..TurnEnded::default()
            }),
            ("failed", ..) => Event::TurnFailed(TurnFailed {
                message: text.as_deref().map(tools::head).unwrap_or_default(),
                ..TurnFailed::default()
            }),
            _ => Event::Ended(Ended::default()),
        };
        Ok(Self { session, name, folder, pid, event, waits, time_limit, text, command, options })
    }

    /// The command that it asks to run in `folder`.
    pub fn call(&self, folder: &str) -> Option<Call> {
        Call::new("Bash", &json!({ "command": self.command.as_ref()? }), &folder.into())
    }

    /// What to print for an answer, and whether it lets the sender go on.
    pub fn printed(&self, answer: Option<Answer>) -> (Value, bool) {
        match answer {
            Some(Answer::Allowed(_)) => (json!({ "answer": "allow" }), true),
            Some(Answer::Denied(it)) => (json!({ "answer": "deny", "text": it.words }), false),
            Some(Answer::Chosen(chosen)) => match labels(&listed("", &self.options), &chosen) {
                Some(all) => (json!({ "answer": "reply", "text": all.concat().join(", ") }), true),
                None => self.printed(None),
            },
            None => (json!({ "answer": "none" }), false),
        }
    }
}

fn refusal(why: &str) -> Fault {
    Reason::BadRequest.because(format!("The event {why}"))
}

/// It also checks that no field is unknown.
fn kind_of(payload: &Value) -> Result<&'static str, Fault> {
    let fields = payload.as_object().ok_or_else(|| {
        refusal(r#"has to be one JSON object on stdin, such as {"event":"done","session":"a"}."#)
    })?;
    let (kind, own) =
        EVENTS.into_iter().find(|(kind, _)| payload["event"] == *kind).ok_or_else(|| {
            let kinds = EVENTS.map(|(kind, _)| kind).join(", ");
            refusal(&format!("needs an \"event\", which is one of {kinds}."))
        })?;
    let known = [&COMMON_FIELDS, own].concat();
    match fields.keys().find(|name| !known.contains(&name.as_str())) {
        Some(name) => {
            Err(refusal(&format!("{kind:?} has no {name:.40?}. It takes {}.", known.join(", "))))
        }
        None => Ok(kind),
    }
}

/// Null counts as absent.
fn field<T>(
    payload: &Value,
    name: &str,
    form: &str,
    read: impl FnOnce(&Value) -> Option<T>,
) -> Result<Option<T>, Fault> {
    let wrong = || refusal(&format!("has a {name:?} that is not {form}."));
    Some(&payload[name]).filter(|it| !it.is_null()).map(|it| read(it).ok_or_else(wrong)).transpose()
}

fn question(key: String, text: &str, options: &[String]) -> DialogOpened {
    let asked = listed(text, options);
    let ask = Ask::Questions(tools::questions(&asked));
    let dialog = shown::dialog(key, ask, shown::questions(&asked));
    DialogOpened { options_only: !options.is_empty(), ..dialog }
}

/// In Claude Code's form.
fn listed(text: &str, options: &[String]) -> Value {
    let options = Vec::from_iter(options.iter().map(|it| json!({ "label": it })));
    json!([{ "question": text, "options": options }])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_mistake_is_named() {
        for (fields, named) in [
            (json!({ "event": "finished" }), "one of started, working"),
            (json!({ "event": "done", "session": null }), "\"session\""),
            (json!({ "event": "done", "txt": "a" }), "no \"txt\""),
            (json!({ "event": "done", "command": "ls" }), "no \"command\""),
            (json!({ "event": "done", "text": 3 }), "\"text\" that is not"),
            (json!({ "event": "done", "pid": "7" }), "\"pid\" that is not"),
            (json!({ "event": "done", "cwd": "/no/such/folder" }), "\"cwd\" that is not"),
            (json!({ "event": "asks" }), "the question"),
            (json!({ "event": "asks", "text": "a", "options": [1] }), "\"options\""),
            (json!({ "event": "asks", "text": "a", "timeout": 5 }), "does not wait"),
            (json!({ "event": "permission" }), "either"),
            (json!({ "event": "permission", "text": "Tidy", "command": "rm a" }), "either"),
            (json!({ "event": "permission", "text": "a", "timeout": -1 }), "\"timeout\""),
            (json!({ "event": "permission", "text": "a", "timeout": 1e300 }), "\"timeout\""),
        ] {
            let mut payload = json!({ "session": "a" });
            fields.as_object().unwrap().iter().for_each(|(name, it)| payload[name] = it.clone());
            let refused = Generic::read(&payload, String::new()).err().unwrap().to_string();
            assert!(refused.contains(named), "{payload}: {refused}");
        }
    }
}
