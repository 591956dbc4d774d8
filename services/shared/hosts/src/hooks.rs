//! What a host's hooks are given, and what they may say back.

pub(crate) mod blocking;
mod effect;
pub mod follower;
pub mod reading;
pub mod server;
pub(crate) mod shim;
pub(crate) mod shown;
pub(crate) mod tools;

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};
use vox_proto::conversation::{
    Choice, Chosen, Denied, await_answer_response::Answer, handle_event_request::Event,
};

pub use self::effect::Call;

/// The usual answers suit a host whose events come through a shim of ours.
pub trait Hooks {
    /// The payload with Claude Code's fields, where it has them in another form. All else is given this.
    fn translate(&self, payload: Value) -> Value {
        payload
    }

    /// Reads a payload, given the event's name from the command line if there was one.
    ///
    /// What is kept for calls is read from Claude Code's fields, which a shim adds: `prompt`,
    /// `tool_name`, `tool_input`, and `tool_response` or `error`.
    fn parse(&self, payload: &Value, event_name: Option<&str>) -> Option<Parsed>;

    /// Gives a payload those fields, where the host has other names for them and no shim.
    fn in_common_fields(&self, _payload: &mut Value) {}

    /// `Some` if a payload that came to another host's hook is really from this host.
    fn stray(&self, _payload: &Value) -> Option<Stray> {
        None
    }

    /// Whether a turn's last reply comes as a [`Meaning::Reply`], and not with its end.
    fn tells_reply_apart(&self) -> bool {
        false
    }

    /// The session whose shell this process is in, by the variables that the host sets.
    fn session_of_shell(&self) -> Option<ShellSession>;

    /// What to print. `None` where the host has no way to take that.
    fn render(&self, output: Output) -> Option<Value> {
        shim::render(output)
    }

    /// Whether a script runs it, with nobody at a terminal.
    fn is_scripted(&self, payload: &Value) -> bool {
        payload["scripted"] == true
    }

    /// Whether a shim of ours runs its hooks. Its host stands still meanwhile, so no such hook waits.
    fn has_shim(&self) -> bool {
        true
    }

    /// Whether it runs `vox hook --relay` beside each session, and takes prompts from that.
    /// A shim does so with `relay`.
    fn takes_replies(&self) -> bool {
        true
    }

    /// The host's own process.
    fn pid(&self) -> Option<u32> {
        vox_platform::process::parent()
    }

    /// The folder that the session began in, where the host says.
    fn start_folder(&self) -> Option<PathBuf> {
        None
    }

    /// The socket of the server that may be running this hook, and a client of it for `session`.
    fn server(&self, _session: &str) -> Option<(PathBuf, Box<dyn server::Client>)> {
        None
    }

    /// What a process beside the host decides, if it needs one. That is left every notification to tell.
    fn follower(&self, _is_scripted: bool) -> Option<Box<dyn follower::Follower>> {
        None
    }

    /// The files of this run that its follower uses, in place of the transcript and the pane.
    fn side_files(&self, _vox_home: &Path) -> Option<follower::SideFiles> {
        None
    }

    /// Whether this names its MCP client, and that fails a call whose text is JSON but no object.
    fn wants_an_object(&self, _client: &str) -> bool {
        false
    }

    /// The session that an MCP call is from, by the call's `_meta`.
    fn session_of_call<'a>(&self, _meta: &'a Map<String, Value>) -> Option<&'a str> {
        None
    }

    /// Whether a dialog's state file shows that the agent has gone on since that time.
    fn is_back_at_work(&self, _state: &Value, _since_ms: i64) -> bool {
        false
    }

    /// `None` where a dialog can only be answered at the keyboard.
    fn answers(&self) -> Option<&dyn Answers> {
        None
    }
}

/// How a host whose dialog stays usable meanwhile takes an answer.
pub trait Answers {
    /// Whether anybody can see the dialog of this payload while its hook waits.
    fn shows_dialog(&self, _payload: &Value) -> bool {
        true
    }

    /// The tool call that a payload asks permission for, if it tells all of it.
    fn call(&self, payload: &Value) -> Option<Call>;

    /// What to print for the answer to a payload.
    fn printed(&self, payload: &Value, answer: Answer) -> Option<Value>;
}

pub enum Stray {
    /// Its own hook is told of the same event.
    Duplicate,
    /// Vox is not installed there, so this is all that it will hear.
    Only,
}

#[derive(Default)]
pub struct ShellSession {
    /// Empty where the host does not say, and then its process tells.
    pub id: String,
    pub pid: Option<u32>,
}

impl ShellSession {
    pub(crate) fn named_by(variable: &str) -> Option<Self> {
        Some(Self { id: std::env::var(variable).ok().filter(|id| !id.is_empty())?, pid: None })
    }
}

/// A payload, in no host's terms.
pub struct Parsed {
    pub session: String,
    /// Where the agent works. Unset means here.
    pub folder: Option<PathBuf>,
    pub meaning: Meaning,
}

pub enum Meaning {
    Event(Event),
    /// A message of the agent's, which may be its last in this turn.
    Reply(String),
    /// The user typed one of our commands, given here without its slash.
    Command(String),
    /// One of our own tools has answered, with this result.
    OurTool {
        tool: String,
        result: Value,
        closed: Event,
    },
}

/// What a hook has to say back. Its host puts it in that host's form.
pub enum Output {
    /// For the agent, after this kind of event.
    Context { after_turn: bool, text: String },
    /// A line for the user.
    Show(String),
    /// The prompt has been dealt with, as this line tells the user, and is not for the model.
    Handled(String),
    /// The user has answered a dialog. This is in the host's form already.
    Answer(Value),
    /// For a shim: the user may answer this dialog through Vox, so wait for that in the background.
    Wait,
}

/// Of a longer reply, this much of each end is sent: only its opening and its close are spoken.
const KEPT_END: usize = 256 * 1024;

/// Text that fits a request, with whole lines taken out of its middle if need be.
pub fn clipped(text: &str) -> String {
    if text.len() <= 2 * KEPT_END {
        return text.into();
    }
    let (head, tail) = (
        &text[..text.floor_char_boundary(KEPT_END)],
        &text[text.ceil_char_boundary(text.len() - KEPT_END)..],
    );
    let head =
        head.rsplit_once('\n').or_else(|| head.rsplit_once(' ')).map_or("", |(whole, _)| whole);
    let tail =
        tail.split_once('\n').or_else(|| tail.split_once(' ')).map_or("", |(_, whole)| whole);
    // A code fence that went with the middle would turn the rest inside out.
    let lost_fences = text[head.len()..text.len() - tail.len()]
        .lines()
        .filter(|line| line.trim_start().starts_with("```"));
    format!("{head}\n\n{}{tail}", if lost_fences.count() % 2 == 1 { "```\n" } else { "" })
}

pub(crate) fn reason(denied: &Denied) -> String {
    match denied.words.as_str() {
        "" => "The user refused this.".into(),
        words => format!("The user refused this, and said: {words}"),
    }
}

/// The labels that were chosen for each of `questions`. `None` unless the two agree.
pub(crate) fn labels<'a>(questions: &'a Value, chosen: &'a Chosen) -> Option<Vec<Vec<&'a str>>> {
    let questions = questions.as_array().filter(|all| all.len() == chosen.choices.len())?;
    let of_one = |(question, choice): (&'a Value, &'a Choice)| {
        if !choice.words.is_empty() {
            return Some(vec![choice.words.as_str()]);
        }
        let options = question["options"].as_array()?.iter().map(|option| option["label"].as_str());
        let all: Vec<&str> = options.collect::<Option<_>>()?;
        choice.options.iter().map(|place| all.get(*place as usize).copied()).collect()
    };
    questions.iter().zip(&chosen.choices).map(of_one).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_huge_reply_keeps_its_opening_its_close_and_its_fences_paired() {
        let filler = "a line\n".repeat(KEPT_END / 3);
        let kept = clipped(&format!("Opening.\n\n```\n{filler}```\n\n{filler}\nShall I go on?"));
        assert!(kept.starts_with("Opening.") && kept.ends_with("Shall I go on?"));
        assert!(kept.len() < 2 * KEPT_END + 16);
        assert_eq!(kept.matches("```").count(), 2);
    }
}
