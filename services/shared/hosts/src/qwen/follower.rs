//! Qwen Code's "dual output". Each dialog has an id there, stays usable, and takes its first answer.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use vox_proto::conversation::{
    Interrupted, NotificationKind, Notified, await_answer_response::Answer,
    await_prompts_response::Order, dialog_opened::Ask, handle_event_request::Event,
};

use super::launch::submit;
use crate::hooks::follower::{Follower, Input, Note, Step, is_due};
use crate::hooks::{Call, reason, tools};
use crate::typing::Sight;

/// How long one report has to follow another that was made at the same moment, in ticks.
const TO_FOLLOW: u32 = 5;
/// On a busy machine a dialog reaches the file seconds after its hook has run.
const TO_REACH_THE_FILE: u32 = 50;
/// Each look runs tmux.
const TICKS_BETWEEN_LOOKS: u32 = 5;
const MOST_OPEN: usize = 64;

#[derive(Default)]
pub(super) struct DualOutput {
    /// Then it may lack our command, and has a pane that can be looked at.
    is_launched: bool,
    /// Where its commands run.
    folder: Value,
    /// When the turn began, while it lasts.
    prompted: Option<String>,
    /// The tool call of each open request, by the request's id.
    open: BTreeMap<String, Value>,
    /// Dialogs that the file has told of, less those that hooks have. A subagent's is not in the file.
    explained: i32,
    subagents: u32,
    unexplained_words: String,
    ticks_to_explain: u32,
    /// A turn that goes idle with no word of its end has been stopped.
    ticks_to_end: u32,
    wants_escape: bool,
    /// The user's reason for a refusal, which is the next prompt.
    reason: Option<String>,
    ticks_to_look: u32,
}

impl Follower for DualOutput {
    fn step(&mut self, input: Input) -> Vec<Step> {
        match input {
            Input::Hook(note) => self.take_note(note),
            Input::Line(line) => self.take_line(&line),
            Input::Tick => self.tick(),
            Input::Answer(key, answer) => self.answer(&key, &answer),
            Input::Order(Order::Prompt(text)) => {
                vec![reply(&text), Step::Confirm { prompt: text, refusal: String::new() }]
            }
            Input::Order(Order::Interrupt(_)) => {
                self.wants_escape = true;
                // A refusal stops the turn too.
                let refusals = self.open.keys().map(|key| decide(key, false));
                refusals.chain([Step::Look]).collect()
            }
            Input::Seen(Sight::Other) => {
                (self.wants_escape, self.ticks_to_look) = (false, TICKS_BETWEEN_LOOKS);
                Vec::new()
            }
            Input::Seen(sight) => {
                let is_wanted = std::mem::take(&mut self.wants_escape) && sight == Sight::Work;
                let step = match self.reason.take_if(|_| self.prompted.is_none()) {
                    Some(words) => Some(Step::Write(submit(&words))),
                    None => is_wanted.then_some(Step::Escape),
                };
                step.into_iter().collect()
            }
        }
    }
}

impl DualOutput {
    pub(super) fn new(is_launched: bool) -> Self {
        Self { is_launched, ..Self::default() }
    }

    fn take_note(&mut self, note: Note) -> Vec<Step> {
        match note.name.as_str() {
            "UserPromptSubmit" => (self.prompted, self.ticks_to_end) = (Some(note.time), 0),
            "Stop" | "StopFailure" | "SessionEnd" => {
                self.prompted.take_if(|began| *began <= note.time);
                return self.give_reason();
            }
            "SubagentStart" => self.subagents = self.subagents.saturating_add(1),
            "SubagentStop" => self.subagents = self.subagents.saturating_sub(1),
            "permission_prompt" => {
                self.explained -= 1;
                let file_will_tell = !self.folder.is_null() && self.subagents == 0;
                self.ticks_to_explain = if file_will_tell { TO_REACH_THE_FILE } else { TO_FOLLOW };
                self.unexplained_words = note.untold.unwrap_or_default();
            }
            // Its hook is not waited for, so it may come after the next turn's.
            "idle_prompt" if self.prompted.as_ref().is_none_or(|began| *began < note.time) => {
                (self.explained, self.ticks_to_end) = (0, TO_FOLLOW);
                return std::mem::take(&mut self.open).into_keys().map(Step::close).collect();
            }
            _ => {}
        }
        Vec::new()
    }

    fn take_line(&mut self, line: &Value) -> Vec<Step> {
        let (request, block) = (&line["request"], &line["message"]["content"][0]);
        match line["type"].as_str().unwrap_or_default() {
            "system" if line["subtype"] == "session_start" => {
                self.folder = line["data"]["cwd"].clone();
                Vec::new()
            }
            "control_request" if request["subtype"] == "can_use_tool" => {
                let id = line["request_id"].as_str().filter(|_| self.open.len() < MOST_OPEN);
                id.map(|id| self.open_dialog(id, request)).into_iter().collect()
            }
            "control_response" => self.close(|key, _| line["response"]["request_id"] == key),
            "user" if block["type"] == "tool_result" => {
                self.close(|_, call| block["tool_use_id"] == *call)
            }
            _ => Vec::new(),
        }
    }

    fn open_dialog(&mut self, id: &str, request: &Value) -> Step {
        self.explained += 1;
        self.open.insert(id.into(), request["tool_use_id"].clone());
        let (tool, input) = in_claudes_terms(request);
        let mut dialog = tools::dialog(&json!({ "tool_name": tool, "tool_input": input }));
        dialog.key = id.into();
        // A yes or a no is all that the file takes.
        if matches!(dialog.ask, Some(Ask::Questions(_))) {
            return Step::Event(Event::DialogOpened(dialog));
        }
        Step::Dialog(dialog, Call::new(tool, &input, &self.folder))
    }

    fn close(&mut self, is_meant: impl Fn(&str, &Value) -> bool) -> Vec<Step> {
        let closed = self.open.extract_if(.., |key, call| is_meant(key, call));
        closed.map(|(key, _)| Step::close(key)).collect()
    }

    fn tick(&mut self) -> Vec<Step> {
        let mut steps = Vec::new();
        if is_due(&mut self.ticks_to_explain) && self.explained < 0 {
            self.explained = 0;
            let (kind, message) =
                (NotificationKind::Permission.into(), std::mem::take(&mut self.unexplained_words));
            steps.push(Step::Event(Event::Notified(Notified { kind, message })));
        }
        if is_due(&mut self.ticks_to_end) {
            let was_stopped = self.prompted.take().is_some();
            steps.extend(was_stopped.then_some(Step::Event(Event::Interrupted(Interrupted {}))));
            steps.extend(self.give_reason());
        }
        if is_due(&mut self.ticks_to_look) && self.prompted.is_none() {
            steps.extend(self.give_reason());
        }
        steps
    }

    fn answer(&mut self, key: &str, answer: &Answer) -> Vec<Step> {
        if self.open.remove(key).is_none() {
            return Vec::new();
        }
        match answer {
            Answer::Allowed(_) => vec![decide(key, true)],
            Answer::Denied(denied) => {
                self.reason = (!denied.words.is_empty()).then(|| reason(denied));
                vec![decide(key, false)]
            }
            Answer::Chosen(_) => Vec::new(),
        }
    }

    /// A refusal has no room for a reason, and ends the turn.
    fn give_reason(&mut self) -> Vec<Step> {
        match &self.reason {
            Some(_) if self.is_launched => vec![Step::Look],
            _ => self.reason.take().map(|words| reply(&words)).into_iter().collect(),
        }
    }
}

fn decide(key: &str, allowed: bool) -> Step {
    Step::Write(json!({ "type": "confirmation_response", "request_id": key, "allowed": allowed }))
}

/// Through our command, whose words go in as the replacement of a JavaScript `replaceAll`.
fn reply(text: &str) -> Step {
    let mut line = String::from("/vox:reply ");
    for (at, c) in text.char_indices() {
        line.push(c);
        if c == '$' && text[at + 1..].starts_with(['$', '&', '`', '\'']) {
            line.push(c);
        }
    }
    Step::Write(json!({ "type": "submit", "text": line }))
}

/// The tools whose fields mean what Claude Code's do. A field that Vox does not know needs a screen.
fn in_claudes_terms(request: &Value) -> (&str, Value) {
    let mut input = request["input"].clone();
    let tool = match request["tool_name"].as_str().unwrap_or_default() {
        "run_shell_command" => "Bash",
        "monitor" => "Monitor",
        "edit" => "Edit",
        "write_file" => "Write",
        "notebook_edit" => "NotebookEdit",
        "read_file" => "Read",
        "glob" | "list_directory" => "Glob",
        "grep_search" => "Grep",
        "web_fetch" => "WebFetch",
        "web_search" => "WebSearch",
        "ask_user_question" => "AskUserQuestion",
        "exit_plan_mode" => "ExitPlanMode",
        other => other,
    };
    if let Some(fields) = input.as_object_mut().filter(|_| tool == "Bash") {
        for (theirs, ours) in [("is_background", "run_in_background"), ("directory", "workdir")] {
            fields.remove(theirs).map(|value| fields.insert(ours.into(), value));
        }
    }
    (tool, input)
}

#[cfg(test)]
mod tests {
    use vox_proto::conversation::{Allowed, Denied};

    use super::*;

    /// Each word is a hook and its time, the file's start, a request's id, a sight, or a wait.
    fn told(script: &str) -> Vec<&'static str> {
        let mut follower = DualOutput::new(true);
        let inputs = script.split(' ').flat_map(|word| match word.split_once(':') {
            Some(("ask", id)) => vec![Input::Line(json!({
                "type": "control_request", "request_id": id,
                "request": { "subtype": "can_use_tool", "tool_name": "edit", "input": {} },
            }))],
            Some(("file", cwd)) => vec![Input::Line(
                json!({ "type": "system", "subtype": "session_start", "data": { "cwd": cwd } }),
            )],
            Some(("yes", id)) => vec![Input::Answer(id.into(), Answer::Allowed(Allowed {}))],
            Some(("no", id)) => {
                vec![Input::Answer(id.into(), Answer::Denied(Denied { words: "Later.".into() }))]
            }
            Some(("see", "rest")) => vec![Input::Seen(Sight::Rest)],
            Some(("see", _)) => vec![Input::Seen(Sight::Other)],
            Some((name, time)) => {
                vec![Input::Hook(Note { name: name.into(), time: time.into(), ..Note::default() })]
            }
            None => (0..TO_FOLLOW).map(|_| Input::Tick).collect(),
        });
        let name = |step| match step {
            Step::Dialog(..) => "dialog",
            Step::Write(_) => "write",
            Step::Look => "look",
            Step::Event(Event::Interrupted(_)) => "stopped",
            Step::Event(Event::Notified(_)) => "need",
            Step::Event(Event::DialogClosed(_)) => "closed",
            other => panic!("{other:?}"),
        };
        inputs.flat_map(|input| follower.step(input)).map(name).collect()
    }

    #[test]
    fn each_thing_is_told_once_whichever_report_comes_first() {
        for (script, wanted) in [
            ("UserPromptSubmit:1 Stop:2 idle_prompt:3 wait", &[][..]),
            ("UserPromptSubmit:1 idle_prompt:3 StopFailure:2 wait", &[]),
            ("UserPromptSubmit:1 Stop:2 UserPromptSubmit:4 idle_prompt:3 wait", &[]),
            ("UserPromptSubmit:1 idle_prompt:2 wait wait", &["stopped"]),
            ("permission_prompt:1 ask:a wait", &["dialog"]),
            ("file:/ permission_prompt:1 wait wait wait ask:a wait", &["dialog"]),
            ("file:/ SubagentStart:1 permission_prompt:2 wait", &["need"]),
            ("file:/ SubagentStart:1 SubagentStop:2 permission_prompt:3 wait ask:a", &["dialog"]),
            ("permission_prompt:1 wait", &["need"]),
            ("ask:a wait permission_prompt:1 wait", &["dialog"]),
            ("ask:a permission_prompt:1 permission_prompt:2 wait", &["dialog", "need"]),
            ("ask:a yes:b yes:a yes:a", &["dialog", "write"]),
            ("ask:a idle_prompt:1 yes:a", &["dialog", "closed"]),
            (
                "ask:a no:a Stop:1 see:other wait see:rest wait see:rest",
                &["dialog", "write", "look", "look", "write"],
            ),
        ] {
            assert_eq!(told(script), wanted, "{script}");
        }
    }
}
