//! One more client of Codex's shared daemon, beside the session's own terminal.
//!
//! A request goes to every client that follows its thread, and the first reply wins. An error
//! counts as a reply, so what is not understood gets none. A thread that is followed is never
//! unloaded, so this follows one only from its first dialog to the end of that turn.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};
use vox_proto::conversation::{
    DialogClosed, NotificationKind, Notified, await_answer_response::Answer,
    await_prompts_response::Order, handle_event_request::Event,
};

use super::requests;
use crate::hooks::reason;
use crate::hooks::server::{Client, Input, Step};

const MOST_READS: u32 = 200;
const UNWANTED: [&str; 5] = [
    "item/agentMessage/delta",
    "item/commandExecution/outputDelta",
    "item/reasoning/summaryTextDelta",
    "item/reasoning/textDelta",
    "turn/diff/updated",
];

#[derive(Default)]
pub(super) struct Daemon {
    session: String,
    folder: String,
    /// Every client hears of every thread. A subagent has one of its own.
    threads: BTreeMap<String, Thread>,
    /// By the dialog's key, with whether Vox has been told.
    requests: BTreeMap<String, (Value, bool)>,
    /// Of the edits that are under way, by item. A request for one only names it.
    changes: BTreeMap<String, Value>,
    calls: BTreeMap<u64, Purpose>,
    latest_call: u64,
    steps: Vec<Step>,
}

#[derive(Clone, Copy, PartialEq)]
enum Thread {
    BeingRead,
    Others,
    Unfollowed,
    BeingFollowed,
    Followed,
}

/// What a call was made for.
enum Purpose {
    Greeting,
    Read(String),
    Follow(String),
    Prompt(String),
    Interrupt,
    /// With how often it has been read.
    Failure(u32),
    Nothing,
}

impl Client for Daemon {
    fn step(&mut self, input: Input) -> Vec<Step> {
        match input {
            Input::Connected => {
                let about = json!({
                    "clientInfo": { "name": "vox", "version": vox_runtime::VERSION },
                    "capabilities": { "experimentalApi": true, "optOutNotificationMethods": UNWANTED },
                });
                self.call("initialize", about, Purpose::Greeting);
            }
            Input::Message(message) => self.receive(&message),
            Input::Answer(key, answer) => self.answer(&key, &answer),
            // In mid-turn this steers.
            Input::Order(Order::Prompt(text)) => {
                let turn = json!({ "threadId": self.session, "input": words(&text) });
                self.call("turn/start", turn, Purpose::Prompt(text));
            }
            Input::Order(Order::Interrupt(_)) => self.read_last_turn(Purpose::Interrupt),
        }
        self.tell_of_requests();
        std::mem::take(&mut self.steps)
    }
}

impl Daemon {
    pub(super) fn new(session: &str) -> Self {
        Self { session: session.into(), ..Self::default() }
    }

    fn call(&mut self, method: &str, params: Value, purpose: Purpose) {
        self.latest_call += 1;
        self.calls.insert(self.latest_call, purpose);
        self.steps.push(Step::Send(
            json!({ "id": self.latest_call, "method": method, "params": params }),
        ));
    }

    fn read(&mut self, thread: &str) {
        self.threads.insert(thread.into(), Thread::BeingRead);
        self.call("thread/read", json!({ "threadId": thread }), Purpose::Read(thread.into()));
    }

    fn read_last_turn(&mut self, purpose: Purpose) {
        let last = json!({ "threadId": self.session, "limit": 1, "itemsView": "notLoaded" });
        self.call("thread/turns/list", last, purpose);
    }

    fn receive(&mut self, message: &Value) {
        let params = &message["params"];
        let thread = params["threadId"].as_str().unwrap_or_default();
        let is_own = thread == self.session;
        match message["method"].as_str() {
            None => {
                if let Some(purpose) = message["id"].as_u64().and_then(|id| self.calls.remove(&id))
                {
                    self.take_reply(
                        purpose,
                        &message["result"],
                        message["error"]["message"].as_str(),
                    );
                }
            }
            Some(_) if !message["id"].is_null() => {
                self.requests.entry(message["id"].to_string()).or_insert((message.clone(), false));
            }
            Some("serverRequest/resolved") => {
                let id = params["requestId"].to_string();
                self.close(|key, _| *key == id)
            }
            Some("thread/status/changed") => self.take_status(thread, &params["status"]),
            Some("thread/closed") => self.take_status(thread, &json!({ "type": "notLoaded" })),
            Some("thread/name/updated") if is_own => self.take_name(&params["threadName"]),
            Some("item/started") => self.note_item(&params["item"]),
            Some("item/completed") => {
                _ = self.changes.remove(params["item"]["id"].as_str().unwrap_or_default())
            }
            Some(_) => {}
        }
    }

    fn take_reply(&mut self, purpose: Purpose, result: &Value, error: Option<&str>) {
        let last_turn = &result["data"][0];
        match purpose {
            Purpose::Greeting if error.is_some() => self.steps.push(Step::End),
            Purpose::Greeting => {
                self.steps.push(Step::Send(json!({ "method": "initialized" })));
                self.read(&self.session.clone());
            }
            Purpose::Read(thread) => self.take_thread(&thread, &result["thread"]),
            Purpose::Follow(thread) if error.is_some() => {
                self.threads.insert(thread, Thread::Unfollowed);
                // The user is needed all the same.
                let kind = NotificationKind::Permission.into();
                self.steps
                    .push(Step::Event(Event::Notified(Notified { kind, message: String::new() })));
            }
            Purpose::Follow(thread) => {
                self.threads.insert(thread.clone(), Thread::Followed);
                let items = result["initialTurnsPage"]["data"][0]["items"].as_array();
                items.into_iter().flatten().for_each(|item| self.note_item(item));
                self.take_status(&thread, &result["thread"]["status"]);
            }
            Purpose::Prompt(prompt) => {
                self.steps
                    .push(Step::Confirm { prompt, refusal: error.unwrap_or_default().into() });
            }
            Purpose::Interrupt if last_turn["status"] == "inProgress" => {
                let turn = json!({ "threadId": self.session, "turnId": last_turn["id"] });
                self.call("turn/interrupt", turn, Purpose::Nothing);
            }
            // The thread's status changes a moment before its turn has the error.
            Purpose::Failure(reads) if last_turn["error"].is_null() && reads < MOST_READS => {
                self.read_last_turn(Purpose::Failure(reads + 1))
            }
            Purpose::Failure(_) => {
                self.steps.push(Step::Event(requests::failure(&last_turn["error"])))
            }
            Purpose::Interrupt | Purpose::Nothing => {}
        }
    }

    fn take_thread(&mut self, id: &str, thread: &Value) {
        if id == self.session {
            let Some(folder) = thread["cwd"].as_str() else { return self.steps.push(Step::End) };
            self.folder = folder.into();
            self.steps.push(Step::Ready);
            self.take_name(&thread["name"]);
        } else if thread["sessionId"] != *self.session && !self.is_ours(&thread["parentThreadId"]) {
            // The daemon has every client follow a new subagent.
            return self.leave(id, Thread::Others);
        }
        self.threads.insert(id.into(), Thread::Unfollowed);
        self.take_status(id, &thread["status"]);
    }

    fn is_ours(&self, thread: &Value) -> bool {
        let known = thread.as_str().and_then(|id| self.threads.get(id));
        *thread == *self.session
            || known.is_some_and(|it| !matches!(it, Thread::Others | Thread::BeingRead))
    }

    fn leave(&mut self, thread: &str, becomes: Thread) {
        self.threads.insert(thread.into(), becomes);
        self.call("thread/unsubscribe", json!({ "threadId": thread }), Purpose::Nothing);
        self.close(|_, request| request["params"]["threadId"] == thread);
    }

    fn take_status(&mut self, thread: &str, status: &Value) {
        let is_waiting = status["activeFlags"].as_array().is_some_and(|flags| !flags.is_empty());
        match (self.threads.get(thread), status["type"].as_str().unwrap_or_default()) {
            (_, "notLoaded") if thread == self.session => self.steps.push(Step::End),
            (_, "notLoaded") => _ = self.threads.remove(thread),
            (None, _) if !self.folder.is_empty() => self.read(thread),
            (None | Some(Thread::Others | Thread::BeingRead | Thread::BeingFollowed), _) => {}
            (Some(Thread::Unfollowed), _) if is_waiting => {
                self.threads.insert(thread.into(), Thread::BeingFollowed);
                let page = json!({ "limit": 1, "itemsView": "full" });
                let wanted =
                    json!({ "threadId": thread, "excludeTurns": true, "initialTurnsPage": page });
                self.call("thread/resume", wanted, Purpose::Follow(thread.into()));
            }
            (_, "active") => {}
            (_, state) => {
                self.leave(thread, Thread::Unfollowed);
                // No hook tells of a failure.
                if state == "systemError" && thread == self.session {
                    self.read_last_turn(Purpose::Failure(1));
                }
            }
        }
    }

    /// Its terminal has the title "NAME | PROJECT".
    fn take_name(&mut self, name: &Value) {
        let project = Path::new(&self.folder).ancestors().find(|it| it.join(".git").exists());
        let project = project.unwrap_or(self.folder.as_ref()).file_name().unwrap_or_default();
        self.steps.extend(
            name.as_str().map(|name| Step::Title(format!("{name} | {}", project.display()))),
        );
    }

    fn note_item(&mut self, item: &Value) {
        if let Some(id) = item["id"]
            .as_str()
            .filter(|_| item["type"] == "fileChange" && item["status"] == "inProgress")
        {
            self.changes.insert(id.into(), item["changes"].clone());
        }
    }

    fn tell_of_requests(&mut self) {
        for (request, is_told) in self.requests.values_mut().filter(|(_, is_told)| !is_told) {
            let field = |name: &str| request["params"][name].as_str().unwrap_or_default();
            if self.threads.get(field("threadId")) == Some(&Thread::Followed) {
                *is_told = true;
                self.steps.extend(requests::dialog(
                    request,
                    self.changes.get(field("itemId")),
                    &self.folder,
                ));
            }
        }
    }

    fn close(&mut self, is_meant: impl Fn(&String, &Value) -> bool) {
        let closed = self.requests.extract_if(.., |key, (request, _)| is_meant(key, request));
        for (key, _) in closed.filter(|(_, (_, is_told))| *is_told) {
            // Its other dialogs stay as they are.
            let closed = DialogClosed { key, by_subagent: true, spoke: false };
            self.steps.push(Step::Event(Event::DialogClosed(closed)));
        }
    }

    fn answer(&mut self, key: &str, answer: &Answer) {
        let Some((request, _)) = self.requests.remove(key) else { return };
        // A refusal has no room for a reason, so that goes first, for the agent's next step.
        if let Answer::Denied(denied) = answer
            && !denied.words.is_empty()
        {
            let (thread, turn) = (&request["params"]["threadId"], &request["params"]["turnId"]);
            let steer = json!({ "threadId": thread, "expectedTurnId": turn, "input": words(&reason(denied)) });
            self.call("turn/steer", steer, Purpose::Nothing);
        }
        let reply = |result| Step::Send(json!({ "id": request["id"], "result": result }));
        self.steps.extend(requests::result(&request, answer).map(reply));
    }
}

fn words(text: &str) -> Value {
    json!([{ "type": "text", "text": text }])
}
