//! The tools as a model is told of them, and its requests as they are read.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use vox_runtime::{Fault, Reason, Scope};

/// One tool, for a vendor or the call agent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Spec {
    pub name: String,
    pub description: String,
    /// A JSON schema of an object, with a description on every property.
    pub parameters: Value,
}

impl Spec {
    pub(crate) fn all() -> Vec<Self> {
        let tool = |variant: &Value| {
            let (name, own) = variant["properties"].as_object()?.iter().next()?;
            let or = |key: &str, empty| own.get(key).cloned().unwrap_or(empty);
            let (properties, required) = (or("properties", json!({})), or("required", json!([])));
            let parameters =
                json!({ "type": "object", "properties": properties, "required": required });
            Some(Self {
                name: name.clone(),
                description: variant["description"].as_str()?.into(),
                parameters,
            })
        };
        vox_hosts::schema_of::<Request>()["oneOf"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(tool)
            .collect()
    }

    /// What a call's caller needs for a tool that acts on agents.
    pub(super) fn scope_for(name: &str) -> Option<Scope> {
        match name {
            "launch_session" | "steer_session" | "interrupt_session" => Some(Scope::Launch),
            "bring_up_request" => Some(Scope::Inbox),
            _ => None,
        }
    }
}

// Its comments are what the model is told.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Request {
    /// Searches the repo for lines and file names. With no query, it reads the file or lists the
    /// folder at `path`. Ignored and secret files are left out.
    SearchCode {
        /// Words that must all be on one line, in any case. Not a pattern.
        query: Option<String>,
        /// A file or folder, from the top of the repo.
        path: Option<String>,
        /// The line from which to read a file.
        line: Option<usize>,
    },
    /// Reads the latest turns between the user and their coding agent.
    ReadRecentConversation {
        /// How many. The default is 3.
        turns: Option<usize>,
        /// Another session's name. Leave it out for the one that the call is about.
        session: Option<String>,
    },
    /// Searches all that the user and their coding agent have said. With no query, it gives a line
    /// for each older turn.
    ReadOlderConversation {
        /// Words that must all occur.
        query: Option<String>,
        /// Another session's name. Leave it out for the one that the call is about.
        session: Option<String>,
    },
    /// Saves a decision, task or fact, to be handed to the coding agent after the call.
    WriteNote {
        /// The note, clear without the rest of the call.
        text: String,
    },
    /// Proposes to start a coding agent on a task. Vox itself then asks the user aloud,
    /// and starts it on a clear yes. Do not ask the user yourself.
    LaunchSession {
        /// Plain sentences that stand alone, of at most 500 characters.
        task: String,
        #[schemars(description = format!("Only if the user named one: {}.", agents()))]
        agent: Option<String>,
        /// The name of another repo than this call's, if the user named one.
        repo: Option<String>,
        /// A permission profile, such as read-only, if the user named one.
        profile: Option<String>,
        /// The dev box to run it on, if the user named one.
        dev_box: Option<String>,
    },
    /// Lists the coding agents by name, with what each is doing and the requests that wait for the user.
    ListSessions {},
    /// Proposes to pass an instruction to an agent. Vox itself then reads it to the user, and sends it
    /// on a clear yes. Do not ask the user yourself.
    SteerSession {
        /// The instruction, in at most 500 characters.
        text: String,
        /// The agent's name. Leave it out for the one last launched in this call.
        id: Option<String>,
        /// True holds it until the agent's turn is over.
        after_turn: Option<bool>,
    },
    /// Stops an agent's turn, when the user asks for that.
    InterruptSession {
        /// The agent's name.
        id: String,
    },
    /// Has Vox put a waiting request to the user and take their answer. It is the only way to approve,
    /// deny or choose. Do not word the request yourself.
    #[serde(rename = "bring_up_request")]
    BringUp {
        /// The request's id, or its agent's name.
        id: String,
    },
}

pub(super) fn agents() -> String {
    Vec::from_iter(vox_hosts::agent_names()).join(", ")
}

impl Request {
    pub(super) fn read(name: &str, mut arguments: Value) -> Result<Self, Fault> {
        let all = Spec::all();
        let Some(spec) = all.iter().find(|spec| spec.name == name) else {
            let names = all.iter().map(|spec| &*spec.name).collect::<Vec<_>>().join(", ");
            let message = format!("There is no tool {name:?}. Use one of {names}.");
            return Err(Reason::UnknownTool.because(message));
        };
        if arguments.is_null() {
            arguments = json!({});
        }
        // Models fill in what they mean to leave out with a blank.
        if let Some(given) = arguments.as_object_mut() {
            given.retain(|_, value| value.as_str().is_none_or(|text| !text.trim().is_empty()));
        }
        serde_json::from_value(json!({ name: arguments })).map_err(|error| {
            let schema = &spec.parameters;
            Reason::BadRequest.because(format!("Bad arguments to {name}: {error}. Use {schema}."))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_schema_describes_what_is_really_read() {
        assert_eq!(Spec::all().len(), 9);
        for Spec { name, parameters, .. } in Spec::all() {
            let sample = |(key, it): (&String, &Value)| {
                (
                    key.clone(),
                    if it["type"] == "string" {
                        json!("a")
                    } else if it["type"] == "boolean" {
                        json!(true)
                    } else {
                        json!(1)
                    },
                )
            };
            let all: Value =
                parameters["properties"].as_object().unwrap().iter().map(sample).collect();
            assert!(Request::read(&name, all).is_ok(), "{name}");
            let needs_none = parameters["required"] == json!([]);
            assert_eq!(Request::read(&name, Value::Null).is_ok(), needs_none, "{name}");
        }
    }

    #[test]
    fn a_bad_request_is_told_what_would_do() {
        let unknown = Request::read("write_file", json!({})).unwrap_err();
        assert_eq!(unknown.reason(), Reason::UnknownTool);
        assert!(unknown.to_string().contains("write_note"));
        for arguments in
            [json!({ "note": "a" }), json!({ "text": " " }), json!({ "text": 1 }), json!(3)]
        {
            let fault = Request::read("write_note", arguments).unwrap_err();
            assert_eq!(fault.reason(), Reason::BadRequest);
            assert!(fault.to_string().contains(r#""required":["text"]"#), "{fault}");
        }
    }
}
