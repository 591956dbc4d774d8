//! One request of the day: opening it, seeing that it was told, and answering it.

use std::io::Write;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};
use vox_rig::{Process, Run, Sound, claude, wait};

use super::world::{AGENTS, World};

/// With ten agents before it in the queue, and a lost link to be noticed.
const TO_BE_TOLD: Duration = Duration::from_secs(40);
const THINGS: [&str; 12] = [
    "cart", "login", "index", "cache", "theme", "queue", "badge", "chart", "table", "menu", "form",
    "map",
];
const SIZES: [&str; 12] = [
    "new", "old", "small", "large", "first", "last", "red", "green", "blue", "quick", "slow",
    "plain",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Permission,
    Choice,
    Plan,
    Question,
    Failure,
    Done,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Channel {
    Command,
    Panel,
    Banner,
    Phone,
    Voice,
    /// The host's own dialog or prompt box.
    Keyboard,
}

impl Channel {
    pub(super) const ALL: [Self; 6] =
        [Self::Command, Self::Panel, Self::Banner, Self::Phone, Self::Voice, Self::Keyboard];
}

impl Kind {
    /// Most are permissions, as in a real day.
    pub(super) const MIX: [Self; 10] = {
        use Kind::*;
        [
            Permission, Permission, Permission, Permission, Permission, Choice, Plan, Question,
            Failure, Done,
        ]
    };

    /// `wanted`, if it is answered so here.
    pub(super) fn or_nearest(self, wanted: Channel) -> Channel {
        match (self, wanted) {
            (Self::Question | Self::Failure | Self::Done, _) => Channel::Keyboard,
            (Self::Choice | Self::Plan, Channel::Voice | Channel::Panel) => Channel::Command,
            _ => wanted,
        }
    }
}

pub(super) struct Need {
    pub(super) agent: usize,
    pub(super) kind: Kind,
    pub(super) id: String,
    pub(super) summary: String,
    /// Words that no other has.
    subject: String,
    payload: Value,
    hook: Option<Process>,
    opened: Timestamp,
    closed: Timestamp,
}

fn squeezed(text: &Value) -> String {
    text.as_str().unwrap_or_default().to_lowercase().replace(|it: char| !it.is_alphanumeric(), "")
}

impl Need {
    pub(super) fn open(world: &World, agent: usize, kind: Kind, number: usize) -> Self {
        let subject = format!(
            "{} {}",
            SIZES[number / THINGS.len() % SIZES.len()],
            THINGS[number % THINGS.len()]
        );
        let options = json!([{ "label": "Keep" }, { "label": "Drop" }]);
        let (name, changes) = match kind {
            Kind::Permission => (
                "PermissionRequest.Bash",
                json!({ "tool_input": { "command": format!("make {subject}") } }),
            ),
            Kind::Choice => {
                let question =
                    json!({ "question": format!("What of the {subject}?"), "options": options });
                (
                    "PermissionRequest.AskUserQuestion",
                    json!({ "tool_input": { "questions": [question] } }),
                )
            }
            Kind::Plan => (
                "PermissionRequest.Bash",
                json!({ "tool_name": "ExitPlanMode", "tool_input": { "plan": format!("Build the {subject}.") } }),
            ),
            Kind::Question => (
                "Stop",
                json!({ "last_assistant_message": format!("Shall I ship the {subject}?") }),
            ),
            Kind::Failure => ("StopFailure", json!({ "error": "rate_limit" })),
            Kind::Done => {
                ("Stop", json!({ "last_assistant_message": format!("The {subject} works.") }))
            }
        };
        let (home, opened) = (world.home(agent), Timestamp::now());
        let payload = claude::event(name, &world.repo(agent), AGENTS[agent], changes);
        let mut hook = home.vox(&["hook"]).start();
        hook.stdin().write_all(payload.to_string().as_bytes()).expect("a hook");
        let listed = wait::for_value("the request", || {
            home.json(&["inbox", AGENTS[agent]])["requests"].as_array()?.first().cloned()
        });
        let [id, summary] =
            ["id", "summary"].map(|field| listed[field].as_str().expect("text").to_owned());
        Self {
            agent,
            kind,
            id,
            summary,
            subject,
            payload,
            hook: Some(hook),
            opened,
            closed: Timestamp::MAX,
        }
    }

    /// When it was heard to its end, while it was open.
    fn heard<'a>(&self, history: &'a [Value]) -> impl Iterator<Item = Timestamp> + use<'a> {
        let (words, span) = (squeezed(&self.summary.as_str().into()), self.opened..self.closed);
        let is_its =
            move |it: &&Value| it["delivery"] == "heard" && squeezed(&it["text"]).contains(&words);
        let times =
            history.iter().filter(is_its).filter_map(|it| it["time"].as_str()?.parse().ok());
        times.filter(move |it| span.contains(it))
    }

    /// Waits for it to be heard or, in a meeting, for its banner.
    pub(super) fn is_told(&self, world: &World, is_in_meeting: bool) -> bool {
        let is_its =
            |it: &vox_rig::Banner| it.body.contains(&self.subject) || it.body == self.summary;
        let look = || match is_in_meeting {
            true => world.desktop.banners().iter().any(is_its),
            false => self.heard(&world.home(self.agent).history()).next().is_some(),
        };
        wait::at_most(TO_BE_TOLD, || look().then_some(())).is_some()
    }

    fn pushes(&self, world: &World) -> Vec<Value> {
        let events = world.phones[usize::from(World::is_on_box(self.agent))].events().into_iter();
        events.filter(|it| it["event"] == "message" && it["sequence_id"] == *self.id).collect()
    }

    pub(super) fn push_so_far(&self, world: &World) -> Option<Value> {
        self.pushes(world).pop()
    }

    pub(super) fn push(&self, world: &World) -> Option<Value> {
        wait::at_most(TO_BE_TOLD, || self.push_so_far(world))
    }

    /// By any one channel. Each of the user's `returns` is meant to say it once more.
    pub(super) fn times_told(
        &self,
        world: &World,
        history: &[Value],
        returns: &[Timestamp],
    ) -> usize {
        let mut times = vec![0; returns.len() + 1];
        self.heard(history).for_each(|time| times[returns.partition_point(|it| *it <= time)] += 1);
        times.into_iter().fold(0, usize::max).max(self.pushes(world).len())
    }

    /// Returns what its hook was told, and what it should have been.
    pub(super) fn answer(
        &mut self,
        world: &World,
        channel: Channel,
        allows: bool,
    ) -> (String, String) {
        let (home, name, is_choice) =
            (world.home(self.agent), AGENTS[self.agent], self.kind == Kind::Choice);
        let mut hook = self.hook.take().expect("one answer");
        let label =
            [["Deny", "Approve"], ["Drop", "Keep"]][usize::from(is_choice)][usize::from(allows)];
        let mut meant = match () {
            () if channel == Channel::Keyboard => String::new(),
            () if is_choice => label.into(),
            () if allows => "allow".into(),
            () => "The user refused this.".into(),
        };
        match channel {
            _ if !hook.is_running() => {}
            Channel::Keyboard => {}
            Channel::Command if is_choice => drop(home.run(&["reply", &self.id, label])),
            Channel::Command if allows => drop(home.run(&["approve", &self.id])),
            Channel::Command => {
                meant = format!("The user refused this, and said: {}", self.subject);
                home.run(&["deny", &self.id, &self.subject]);
            }
            Channel::Panel => world.browser.click(&format!(
                ".session:has-text('make {}') .answer[aria-disabled=false]:has-text('{label}')",
                self.subject
            )),
            Channel::Banner => wait::until("the banner's answer", || {
                let from = if World::is_on_box(self.agent) { "[devbox] " } else { "" };
                world.desktop.press(&world.laptop, label, &format!("{from}{name}"));
                !hook.is_running()
            }),
            Channel::Phone => world.ntfy.press(&self.push(world).expect("a push"), label),
            Channel::Voice => {
                // What the user asks to hear again is not told twice.
                self.closed = Timestamp::now();
                speak(world, &mut hook, allows);
            }
        }
        let goes_on = || {
            drop(home.hook(&claude::event(
                "UserPromptSubmit",
                &world.repo(self.agent),
                name,
                json!({}),
            )))
        };
        if channel == Channel::Keyboard {
            goes_on();
        }
        let printed = hook.finish().stdout;
        goes_on();
        wait::until("its end", || home.json(&["inbox", name])["requests"][0].is_null());
        self.closed = self.closed.min(Timestamp::now());
        let decision = &serde_json::from_str::<Value>(&printed).unwrap_or_default()["hookSpecificOutput"]
            ["decision"];
        let asked =
            self.payload["tool_input"]["questions"][0]["question"].as_str().unwrap_or_default();
        let told = [
            &decision["updatedInput"]["answers"][asked],
            &decision["message"],
            &decision["behavior"],
        ];
        let got = told.into_iter().find_map(Value::as_str).unwrap_or_default();
        // Its reason is whatever the recognizer made of the words.
        let got =
            got.split(", and said").next().filter(|_| channel == Channel::Voice).unwrap_or(got);
        (got.trim_end_matches(['.', '!']).into(), meant.trim_end_matches('.').into())
    }
}

/// Answers the oldest need aloud, and again whenever Vox has not understood.
fn speak(world: &World, hook: &mut Process, allows: bool) {
    let words = Sound::from_wav(&world.laptop.path(&format!("{allows}.wav")));
    world.laptop.run(&["next"]).ok();
    wait::until("the spoken answer", || {
        let status = world.laptop.json(&["status"]);
        if status["microphone"]["holders"][0]["state"] == "listening" && hook.is_running() {
            world.microphone.feed(&Sound::joined(&[
                &Sound::silence(0.4),
                &words,
                &Sound::silence(1.5),
            ]));
        }
        !hook.is_running()
    });
}
