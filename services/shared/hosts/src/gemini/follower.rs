//! No hook of Gemini CLI's tells of an Escape, a failure or an answer. Its transcript and its pane do.

use std::collections::VecDeque;

use serde_json::Value;
use vox_proto::conversation::{
    Interrupted, TurnEnded, await_prompts_response::Order, handle_event_request::Event,
};

use crate::hooks::follower::{Follower, Input, Note, Step, is_due};
use crate::hooks::shim;
use crate::typing::Sight;

/// How long an error has to follow the end of its turn, in ticks.
const TO_FOLLOW: u32 = 15;
/// Each look runs tmux.
const TICKS_BETWEEN_LOOKS: u32 = 5;
const MOST_HELD: usize = 32;
/// Words of Google's in an error, and the HTTP status that goes with each.
const STATUSES: [(&str, u64); 6] = [
    ("UNAUTHENTICATED", 401),
    ("API key not valid", 401),
    ("PERMISSION_DENIED", 403),
    ("RESOURCE_EXHAUSTED", 429),
    ("INTERNAL", 500),
    ("UNAVAILABLE", 503),
];

#[derive(Default)]
pub(super) struct Onlooker {
    /// When the turn began, until its end has been told.
    prompted: Option<String>,
    ticks_to_end: u32,
    /// The key of the one dialog that it shows at a time, and whether that has been seen.
    dialog: Option<(String, bool)>,
    /// A prompt whose sender has not been told what became of it.
    fresh: Option<String>,
    held: VecDeque<String>,
    wants_escape: bool,
    ticks_to_look: u32,
}

impl Follower for Onlooker {
    fn step(&mut self, input: Input) -> Vec<Step> {
        match input {
            Input::Hook(note) => self.take_note(note).into_iter().collect(),
            Input::Line(line) => self.take_line(&line).into_iter().collect(),
            Input::Tick => self.tick().into_iter().collect(),
            Input::Seen(sight) => self.see(sight),
            Input::Answer(..) => Vec::new(),
            Input::Order(Order::Prompt(text)) => {
                self.fresh = Some(text);
                vec![Step::Look]
            }
            Input::Order(Order::Interrupt(_)) => {
                self.held.clear();
                self.wants_escape = true;
                vec![Step::Look]
            }
        }
    }
}

impl Onlooker {
    fn take_note(&mut self, note: Note) -> Option<Step> {
        // Any other hook shows that the dialog before it has gone.
        let closed = self.dialog.take().map(|(key, _)| Step::close(key));
        match note.name.as_str() {
            "BeforeAgent" => (self.prompted, self.ticks_to_end) = (Some(note.time), 0),
            "ToolPermission" => self.dialog = Some((note.time, false)),
            "AfterAgent" if note.untold.is_some() => self.ticks_to_end = TO_FOLLOW,
            "AfterAgent" | "SessionEnd" => self.prompted = None,
            _ => {}
        }
        closed
    }

    fn take_line(&mut self, line: &Value) -> Option<Step> {
        let (time, words) = (line["timestamp"].as_str()?, line["content"].as_str()?);
        let event = match line["type"].as_str()? {
            "info" if words == "Request cancelled." => Event::Interrupted(Interrupted {}),
            "error" if self.ticks_to_end > 0 || words.starts_with("[API Error") => {
                let status = STATUSES.iter().find(|(sign, _)| words.contains(sign));
                shim::failed(status.map(|(_, status)| *status), words)
            }
            _ => return None,
        };
        self.prompted.take_if(|began| began.as_str() <= time)?;
        self.dialog = None;
        Some(Step::Event(event))
    }

    fn tick(&mut self) -> Option<Step> {
        if is_due(&mut self.ticks_to_end) && self.prompted.take().is_some() {
            return Some(Step::Event(Event::TurnEnded(TurnEnded::default())));
        }
        let is_curious = self.dialog.is_some() || self.prompted.is_none() && !self.held.is_empty();
        if is_curious && self.ticks_to_look == 0 {
            self.ticks_to_look = TICKS_BETWEEN_LOOKS;
        }
        is_due(&mut self.ticks_to_look).then_some(Step::Look)
    }

    fn see(&mut self, sight: Sight) -> Vec<Step> {
        let mut steps = Vec::new();
        // Its hook runs before it is drawn, so a box counts only once it has been.
        match &mut self.dialog {
            Some((_, is_seen)) if sight == Sight::Other => *is_seen = true,
            dialog => steps.extend(dialog.take_if(|it| it.1).map(|(key, _)| Step::close(key))),
        }
        if std::mem::take(&mut self.wants_escape) && sight == Sight::Work {
            steps.push(Step::Escape);
        }
        let is_at_work = self.prompted.is_some() || sight == Sight::Work;
        if let Some(prompt) = self.fresh.take() {
            let refusal = match sight {
                _ if self.held.len() >= MOST_HELD => "Too many prompts wait for it already.",
                Sight::Draft if !is_at_work => "Its prompt box has a draft in it.",
                Sight::Other if !is_at_work => "Its pane does not show its prompt box.",
                _ => "",
            };
            self.held.extend(refusal.is_empty().then(|| prompt.clone()));
            steps.push(Step::Confirm { prompt, refusal: refusal.into() });
        }
        if sight == Sight::Rest && !is_at_work {
            steps.extend(self.held.pop_front().map(Step::Type));
        }
        steps
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Each word is a hook or a line with its time, a sight, an order or a wait.
    fn told(script: &str) -> Vec<&'static str> {
        let mut follower = Onlooker::default();
        let note = |name: &str, time: &str, untold| {
            Input::Hook(Note { name: name.into(), time: time.into(), untold, ..Note::default() })
        };
        let line = |kind, words, time| {
            Input::Line(json!({ "type": kind, "content": words, "timestamp": time }))
        };
        let inputs = script.split(' ').flat_map(|word| {
            vec![match word.split_once(':').unwrap_or((word, "")) {
                ("wait", _) => return Vec::from_iter((0..TO_FOLLOW).map(|_| Input::Tick)),
                ("reply", _) => Input::Order(Order::Prompt("go".into())),
                ("interrupt", _) => Input::Order(Order::Interrupt(Default::default())),
                ("rest", _) => Input::Seen(Sight::Rest),
                ("draft", _) => Input::Seen(Sight::Draft),
                ("work", _) => Input::Seen(Sight::Work),
                ("other", _) => Input::Seen(Sight::Other),
                ("cancel", time) => line("info", "Request cancelled.", time),
                ("error", time) => line("error", "[API Error: No.]", time),
                ("broke", time) => note("AfterAgent", time, Some(String::new())),
                (name, time) => note(name, time, None),
            }]
        });
        let name = |step| match step {
            Step::Look => None,
            Step::Type(_) => Some("type"),
            Step::Escape => Some("escape"),
            Step::Confirm { refusal, .. } => Some(if refusal.is_empty() { "taken" } else { "no" }),
            Step::Event(Event::Interrupted(_)) => Some("stopped"),
            Step::Event(Event::TurnFailed(_)) => Some("failed"),
            Step::Event(Event::TurnEnded(_)) => Some("ended"),
            Step::Event(Event::DialogClosed(_)) => Some("closed"),
            other => panic!("{other:?}"),
        };
        inputs.flat_map(|input| follower.step(input)).filter_map(name).collect()
    }

    #[test]
    fn keys_are_pressed_only_at_what_has_been_seen_and_each_end_is_told_once() {
        for (script, wanted) in [
            ("reply rest", &["taken", "type"][..]),
            ("reply draft rest", &["no"]),
            ("reply other rest", &["no"]),
            ("BeforeAgent:1 reply rest other", &["taken"]),
            ("BeforeAgent:1 reply work AfterAgent:2 work draft rest rest", &["taken", "type"]),
            (
                "BeforeAgent:1 reply work interrupt work cancel:2 rest",
                &["taken", "escape", "stopped"],
            ),
            ("BeforeAgent:1 interrupt other work", &[]),
            ("BeforeAgent:2 cancel:1", &[]),
            ("BeforeAgent:1 broke:2 error:3 wait", &["failed"]),
            ("BeforeAgent:1 broke:2 wait error:3", &["ended"]),
            ("ToolPermission:1 work other", &[]),
            ("ToolPermission:1 other work AfterTool:2", &["closed"]),
        ] {
            assert_eq!(told(script), wanted, "{script}");
        }
    }
}
