//! One suite for every real host. The host table's abilities say which steps a host has to pass.
//!
//! Starting an agent is what costs, so each scenario takes many steps in one session.

mod facts;
mod session;

use serde_json::json;
use vox_hosts::{Dialogs, NextPrompt};
use vox_rig::agents::{Reply, Terminal};
use vox_rig::{Run, built, wait};

use self::facts::Facts;
use self::session::{Session, quiet};
use super::{ASKED, QUESTION};
use crate::answering::hosts::is_told;
use crate::inbox::waiting;
use crate::launcher::{self, stop_all};
use crate::{SHORT, column, text};

macro_rules! for_each_host {
    ($($name:ident: $facts:ident,)*) => {$(
        mod $name {
            use super::facts::$facts;

            #[test]
            fn smoke() {
                super::smoke(&$facts);
            }

            #[test]
            #[ignore = "tests/release.sh runs it"]
            fn at_length() {
                super::at_length(&$facts);
            }

            #[test]
            #[ignore = "tests/release.sh runs it"]
            fn unattended() {
                super::unattended(&$facts);
            }
        }
    )*};
}

for_each_host! {
    claude: CLAUDE,
    codex: CODEX,
    codex_alone: CODEX_ALONE,
    copilot: COPILOT,
    opencode: OPENCODE,
    opencode2: OPENCODE2,
    pi: PI,
    qwen: QWEN,
    gemini: GEMINI,
}

/// From the install to the uninstall, with each main path once.
fn smoke(facts: &'static Facts) {
    let it = &Session::prepare(facts);
    installs(it);
    let terminal = &it.open();
    an_allowed_tool_is_no_need_and_a_question_is_told_once(it, terminal);
    has_a_name_and_a_pane(it, terminal);
    let context = it.rig.run(&["context", "show"]);
    context.mentions("fix the parser").mentions("sh check").mentions(QUESTION);
    takes_a_prompt_asks_permission_and_speaks(it, terminal);
    it.hears_no_more();

    it.rig.run(&["uninstall"]).ok();
    let [file, words] = facts.own_settings;
    assert!(fs_err::read_to_string(it.rig.path(file)).unwrap().contains(words));
    assert!(!is_healthy(it));
}

/// The rest of what happens in a terminal.
fn at_length(facts: &'static Facts) {
    let mut it = Session::prepare(facts);
    it.install();
    let terminal = &it.open();
    only_the_fifth_prompt_is_nudged(&it, terminal);
    if it.can.own_summary {
        gives_its_own_summary(&it, terminal);
    }
    if it.can.permissions == Dialogs::Answered {
        permissions_are_answered_in_each_way(&mut it, terminal);
    }
    let it = &it;
    if it.can.interrupting {
        hangs(it, || drop(it.rig.run(&["reply", "shop", "Think harder."]).ok()));
        it.rig.run(&["sessions"]).ok().mentions("working").mentions("your own");
        it.rig.run(&["sessions", "interrupt", "shop"]).ok().mentions("shop has stopped");
    }
    if it.can.next_prompt != NextPrompt::Never {
        takes_a_prompt_while_it_works(it, terminal);
    }
    if it.can.choices != Dialogs::Untold {
        puts_a_choice(it, terminal);
    }
    if it.can.tells_failure {
        it.model.script([Reply::Status(401)]);
        terminal.enter("try again");
        it.hears("log in again");
    }
    // Last, as Claude Code then takes no prompt from Vox until the user has typed one.
    if it.can.tells_escape {
        hangs(it, || terminal.enter("think hard"));
        (facts.escape)(terminal);
        it.is("idle");
    }
    it.hears_no_more();
}

/// With nobody at its terminal: run by a script, and launched.
fn unattended(facts: &'static Facts) {
    let it = &Session::prepare(facts);
    it.install();
    it.headless("tidy up", &[Reply::text("I tidied the module.")]);
    it.headless("fix the parser", &[Reply::text(QUESTION)]);
    it.hears(ASKED);
    // Codex's sandbox hides Vox's sockets, and its daemon does not run a script's sessions.
    if facts.agent.name() != "codex" {
        a_snooze_holds_what_its_shell_says(it);
        if it.can.tells_failure
            && let Some(words) = facts.scripted_failure
        {
            it.model.script([Reply::Status(401)]);
            facts.agent.headless(&it.rig, &it.repo, "build it").run();
            it.hears(words);
        }
    }
    if it.can.launching {
        is_launched(it);
    }
}

fn is_healthy(it: &Session) -> bool {
    let report = it.rig.run(&["--json", "doctor"]).json();
    let checks = report["checks"].as_array().unwrap().iter();
    let own = Vec::from_iter(checks.filter(|check| check["name"] == it.facts.agent.name()));
    assert!(!own.is_empty(), "{report}");
    own.iter().all(|check| check["status_kind"] == "pass")
}

fn installs(it: &Session) {
    let own = || fs_err::read_to_string(it.rig.path(it.facts.own_settings[0])).unwrap();
    let before = own();
    it.install();
    it.rig.run(&["uninstall"]).ok();
    assert_eq!(own(), before);
    it.install();
    assert!(is_healthy(it));
}

fn an_allowed_tool_is_no_need_and_a_question_is_told_once(it: &Session, terminal: &Terminal) {
    // Some hosts lose what a command prints just as it exits.
    it.rig.write("shop/check", "echo plum; touch begun; until [ -e go ]; do sleep 0.1; done");
    it.model.script([(it.facts.shell)("sh check"), Reply::text(QUESTION)]);
    terminal.enter("fix the parser");
    wait::until("the tool to run", || it.repo.join("begun").exists());
    it.is("working");
    assert!(it.listed("inbox", "requests").is_empty());
    it.rig.write("shop/go", "");
    it.hears(ASKED);
    it.request("question", "Shall I push the branch?");
    assert!(it.model.requests().iter().any(|request| request.to_string().contains("plum")));
}

fn has_a_name_and_a_pane(it: &Session, terminal: &Terminal) {
    let sessions = it.listed("status", "sessions");
    assert_eq!(column(&sessions, "name"), ["shop"]);
    assert_eq!(column(&sessions, "host"), [it.facts.agent.name()]);
    let tmux = |words: &[&str]| terminal.tmux(words).run().ok().stdout;
    let shown = || tmux(&["display", "-p", "#{pane_id}"]);
    let its_own = shown();
    tmux(&["new-window", "sleep", "600"]);
    assert_ne!(shown(), its_own);
    wait::until("a jump", || it.rig.run(&["jump", "shop"]).code == Some(0));
    assert_eq!(shown(), its_own);
}

fn takes_a_prompt_asks_permission_and_speaks(it: &Session, terminal: &Terminal) {
    let speak = Reply::tool(it.facts.unmute, json!({ "text": SHORT }));
    it.model.script([it.touch("one"), speak, quiet("That is all.")]);
    if it.can.next_prompt == NextPrompt::AnyTime {
        assert_eq!(it.rig.json(&["reply", "shop", "Make a file."])["receipt"], "delivered");
    } else {
        it.rig.run(&["reply", "shop", "Make a file."]).exits(1);
        terminal.enter("Make a file.");
    }
    is_told(&it.model, "Make a file.");

    if it.can.permissions != Dialogs::Untold {
        it.hears(it.facts.wants);
    }
    assert!(!it.repo.join("one").exists());
    match it.can.permissions {
        Dialogs::Answered => {
            waiting(&it.rig, "permission", "touch one");
            it.rig.run(&["approve", "shop"]).ok();
        }
        Dialogs::Announced => {
            assert_eq!(it.request("permission", "touch one")["answers"], json!(["jump"]));
            it.rig.run(&["approve", "shop"]).exits(1);
            it.says_yes(terminal, "one");
        }
        Dialogs::Untold => it.says_yes(terminal, "one"),
    }
    it.ends_on(terminal, "That is all.");
    assert!(it.repo.join("one").exists());
    it.hears(SHORT);
    let line = format!("♪ {SHORT}");
    if it.can.tool_line {
        terminal.wait_for(&line);
    } else {
        assert!(!terminal.screen().contains(&line));
    }
}

fn only_the_fifth_prompt_is_nudged(it: &Session, terminal: &Terminal) {
    for number in 1..=5 {
        let answer = format!("Answer {number}.");
        it.model.script([quiet(&answer)]);
        terminal.enter(&format!("step {number}"));
        it.ends_on(terminal, &answer);
        let is_nudged = it.model.was_told("if the mood of this session");
        assert_eq!(is_nudged, number == 5 && it.can.nudge, "prompt {number}");
    }
}

/// Had the server found another session than the hooks', the first reply would be spoken too.
fn gives_its_own_summary(it: &Session, terminal: &Terminal) {
    it.rig.configure("summary", "agent");
    let summary = Reply::tool(it.facts.unmute, json!({ "text": SHORT }));
    it.model.script([Reply::text("I did many things."), summary, Reply::text("Spoken.")]);
    terminal.enter("build it");
    it.ends_on(terminal, "Spoken.");
    it.hears(SHORT);
    it.rig.configure("summary", "local");
}

/// One is refused, one approved after a restart of the daemon, and one allowed at the keyboard.
fn permissions_are_answered_in_each_way(it: &mut Session, terminal: &Terminal) {
    let files = ["one", "two", "three"];
    it.model.script(files.map(|file| it.touch(file)).into_iter().chain([quiet("They are made.")]));
    terminal.enter("make some files");
    let asks = |it: &Session, file: &str| {
        it.hears(it.facts.wants);
        waiting(&it.rig, "permission", &format!("touch {file}"))["id"].take()
    };
    asks(it, "one");
    it.rig.run(&["deny", "shop", "Call it something else."]).ok();
    if it.facts.passes_reasons {
        is_told(&it.model, "Call it something else.");
    }
    asks(it, "two");
    it.rig.restart_daemons();
    it.rig.run(&["approve", "shop"]).ok();
    let id = asks(it, "three");
    terminal.wait_for("touch three");
    it.says_yes(terminal, "three");
    it.ends_on(terminal, "They are made.");
    it.rig.run(&["deny", text(&id)]).exits(1).mentions("no longer waits");
    assert_eq!(files.map(|file| it.repo.join(file).exists()), [false, true, true]);
}

/// Begins a turn that the model never answers.
fn hangs(it: &Session, begin: impl FnOnce()) {
    let before = it.model.requests().len();
    it.model.script([Reply::Hang]);
    begin();
    wait::until("the request", || it.model.requests().len() > before);
    it.is("working");
}

fn takes_a_prompt_while_it_works(it: &Session, terminal: &Terminal) {
    it.model.script([quiet("The docs are written."), quiet("It is short.")]);
    it.model.pause(true);
    if it.can.next_prompt == NextPrompt::AnyTime {
        assert_eq!(it.rig.json(&["reply", "shop", "Now the docs."])["receipt"], "delivered");
    } else {
        terminal.enter("Now the docs.");
    }
    is_told(&it.model, "Now the docs.");
    assert_eq!(it.rig.json(&["reply", "shop", "Keep it short."])["receipt"], "queued");
    it.model.pause(false);
    is_told(&it.model, "Keep it short.");
    it.ends_on(terminal, "It is short.");
}

/// It is answered from the inbox where that can be done, and at the keyboard everywhere.
fn puts_a_choice(it: &Session, terminal: &Terminal) {
    let asks = |prompt: &str, last: &str| {
        it.model.script([(it.facts.choice)(terminal), quiet(last)]);
        terminal.enter(prompt);
        it.request("choice", "Which colour?")
    };
    let request = asks("plan it", "It is red.");
    it.hears("shop asks: Which colour? Red, or Blue?");
    assert_eq!(request["answers"] == json!(["jump"]), it.can.choices == Dialogs::Announced);
    terminal.wait_for("Which colour?");
    terminal.press("Enter");
    it.ends_on(terminal, "It is red.");
    if it.can.choices == Dialogs::Answered {
        asks("plan the rest", "It is blue.");
        it.hears("Which colour?");
        it.rig.run(&["reply", "shop", "blue"]).ok();
        is_told(&it.model, it.facts.chosen);
        it.ends_on(terminal, "It is blue.");
    }
}

fn a_snooze_holds_what_its_shell_says(it: &Session) {
    it.rig.run(&["snooze", "1h"]).ok();
    it.rig.write("shop/say", format!("'{}' say '{SHORT}'", built("vox").display()));
    it.headless("say it", &[(it.facts.shell)("sh say"), Reply::text("Said.")]);
    assert!(it.model.was_told("wants quiet"));
    it.rig.run(&["snooze", "off"]).ok();
    it.hears(&format!("While it was quiet. shop: {SHORT}"));
}

fn is_launched(it: &Session) {
    struct Stopper<'a>(&'a Session);
    impl Drop for Stopper<'_> {
        fn drop(&mut self) {
            stop_all(&self.0.rig);
        }
    }
    let _stopper = Stopper(it);
    let (rig, name) = (&it.rig, it.facts.agent.name());
    // A launch needs no install.
    rig.run(&["uninstall"]).ok();
    rig.configure("launcher.roots", "~/src");
    rig.configure("agents.pass_env", "SCRIPTED_KEY");
    rig.write("src/notes/a.txt", "");
    it.model.script([Reply::text("Shall I sort the notes?"), quiet("They are sorted.")]);
    let launched = rig.json(&["launch", name, "read the notes", "--dir", "src/notes"]);
    let id = text(&launched["id"]);
    is_told(&it.model, "read the notes");
    it.hears("notes asks: Shall I sort the notes?");
    assert_eq!(rig.json(&["sessions", "steer", id, "Yes, by date."])["receipt"], "delivered");
    is_told(&it.model, "Yes, by date.");
    wait::until("its turn to end", || launcher::sessions(rig)[0]["state"] == "idle");
    assert_eq!(rig.json(&["sessions", "stop", id])["state"], "ended");
    it.hears_no_more();
}
