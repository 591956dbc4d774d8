//! Following a call, in whichever home holds it.

use serde_json::Value;

use crate::{Home, wait};

impl Home {
    /// The latest call's log, once `holds` is true of it. It panics if the call ends otherwise.
    #[track_caller]
    pub fn call_when(&self, what: &str, holds: impl Fn(&Value) -> bool) -> Value {
        let mut log = Value::Null;
        wait::at_most(wait::WAIT_TIMEOUT, || {
            log = self.run(&["--json", "call", "log"]).json();
            (holds(&log) || log["state"] == "ended").then_some(())
        });
        let turns = log["turns"].as_array().into_iter().flatten().rev();
        let latest_first =
            Vec::from_iter(turns.map(|it| format!("{} {}", it["delivery"], it["text"])));
        assert!(holds(&log), "gave up waiting for {what} after {latest_first:?}: {log:#}");
        log
    }

    #[track_caller]
    pub fn call_turns(&self) -> Vec<Value> {
        self.json(&["call", "log"])["turns"].as_array().expect("turns").clone()
    }

    /// Waits for the turn of this number, from 1, to exist.
    #[track_caller]
    pub fn call_turn(&self, number: usize) -> Value {
        self.call_when("a turn", |log| log["turns"][number - 1].is_object())["turns"][number - 1]
            .take()
    }

    #[track_caller]
    pub fn wait_for_the_users_turn(&self) {
        self.call_when("the user's turn", |log| log["state"] == "listening");
    }

    #[track_caller]
    pub fn ended_call(&self) -> Value {
        self.call_when("the call to end", |log| log["state"] == "ended")
    }

    /// The running children of this home's conversation service, such as a call agent.
    pub fn children_of_conversation(&self) -> Vec<u32> {
        let threads = self.pid_of("conversation").map(|pid| format!("/proc/{pid}/task"));
        let threads = threads.and_then(|path| fs_err::read_dir(path).ok()).into_iter().flatten();
        let lists = threads.flatten().map(|it| fs_err::read_to_string(it.path().join("children")));
        let all = lists.flatten().collect::<Vec<_>>().join(" ");
        all.split_whitespace().map(|pid| pid.parse().expect("a process id")).collect()
    }
}
