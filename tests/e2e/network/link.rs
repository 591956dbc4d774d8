//! `vox link`, through a real sshd.

use vox_rig::network::Sshd;
use vox_rig::{Process, Run, Signal, built, claude, signal, wait};

use super::{Pair, finishes, headless, wait_for_link};
use crate::answering::{allowed, decision, request};
use crate::inbox::waiting;
use crate::{SHORT, text};

impl Pair {
    fn sshd(&self) -> Sshd {
        Sshd::start(&self.network.dev_box, &self.dev_box, 22022, 22022)
    }

    fn link(&self, sshd: &Sshd, flags: &[&str]) -> Process {
        let link = self.network.laptop.runs(&self.laptop.vox(&sshd.link(flags))).start();
        wait_for_link(&self.laptop, "devbox", "up");
        link
    }

    fn is_linked(&self) -> bool {
        self.dev_box.vox_path("run/link.toml").exists()
    }

    fn tokens(&self) -> Vec<serde_json::Value> {
        self.laptop.json(&["tokens"])["tokens"].as_array().unwrap().clone()
    }
}

fn children_of(pid: u32) -> Vec<u32> {
    let is_child = |other: &u32| {
        let status = fs_err::read_to_string(format!("/proc/{other}/status")).unwrap_or_default();
        status.contains(&format!("PPid:\t{pid}\n"))
    };
    let all = fs_err::read_dir("/proc").unwrap().flatten();
    all.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).filter(is_child).collect()
}

#[test]
fn a_hook_is_heard_an_absence_is_ridden_out_and_ctrl_c_ends_it() {
    let pair = Pair::new();
    let sshd = pair.sshd();
    let mut link = pair.link(&sshd, &[]);
    pair.assert_hook_is_heard();
    assert_eq!(pair.tokens()[0]["scopes"], serde_json::json!(["audio", "desktop"]));
    assert_eq!(pair.dev_box.json(&["link"])["laptop"]["up"], true);
    let [ssh] = children_of(link.id())[..] else { panic!("one ssh") };
    let command_line = fs_err::read_to_string(format!("/proc/{ssh}/cmdline")).unwrap();
    assert!(command_line.contains("link-peer") && !command_line.contains("vox1_"));

    pair.assert_rides_out_an_absence();

    wait_for_link(&pair.laptop, "devbox", "up");
    // A terminal sends it to both.
    children_of(link.id()).into_iter().for_each(|ssh| signal(ssh, Signal::INT));
    link.signal(Signal::INT);
    link.finish().exits(130).mentions("Reconnecting").mentions("linked again");
    wait::until("the box to be unlinked", || !pair.is_linked());
    assert!(pair.tokens().is_empty());
    pair.on_box(&["--json", "say", SHORT]).run().exits(1).mentions("NO_SPEAKER");
}

#[test]
fn either_side_can_be_killed() {
    let mut pair = Pair::new();
    let sshd = pair.sshd();
    let mut link = pair.link(&sshd, &["--mic"]);
    assert_eq!(pair.tokens()[0]["scopes"], serde_json::json!(["audio", "mic", "desktop"]));

    let say = pair.begin_long_speech();
    link.signal(Signal::KILL);
    pair.assert_breaks_off(say);
    assert!(pair.is_linked() && pair.tokens().is_empty());
    pair.on_box(&["say", SHORT]).run().exits(1).mentions("vox link");
    finishes(&pair.dev_box, &pair.repo, "first", "Shall I deploy it?");
    let before = pair.dev_box.ended_history(3).len();
    let link = pair.link(&sshd, &[]);
    pair.laptop.assert_heard(text(&pair.entry(before + 1)["text"]));

    let say = pair.begin_long_speech();
    drop(sshd);
    pair.box_daemon.as_mut().unwrap().signal(Signal::KILL);
    wait_for_link(&pair.laptop, "devbox", "reconnecting");
    pair.start_box_daemon();
    pair.assert_breaks_off(say);
    assert!(pair.dev_box.vox_path("run/link.sock").exists(), "a stale socket is in the way");
    let _sshd = pair.sshd();
    wait_for_link(&pair.laptop, "devbox", "up");
    pair.assert_hook_is_heard();

    let say = pair.begin_long_speech();
    pair.laptop.daemons[0].signal(Signal::KILL);
    pair.assert_breaks_off(say);
    wait::until("the link to start playback again", || pair.laptop.pid_of("playback").is_some());
    wait::until("speech", || pair.on_box(&["say", SHORT]).run().code == Some(0));
    pair.laptop.assert_heard(SHORT);

    pair.dev_box.run(&["unlink"]).ok();
    link.finish().ok().mentions("`vox unlink` was run there");
    assert!(!pair.is_linked() && pair.tokens().is_empty());
}

#[test]
fn two_boxes_share_a_laptop_each_by_name() {
    let (pair, other) = (Pair::new(), headless());
    let (sshd, other_sshd) =
        (pair.sshd(), Sshd::start(&pair.network.dev_box, &other, 22023, 22023));
    let link = pair.link(&sshd, &[]);
    let on_laptop = |arguments: &[&str]| pair.network.laptop.runs(&pair.laptop.vox(arguments));
    on_laptop(&other_sshd.link(&[])).run().exits(1).mentions("another --name");
    let other_link = on_laptop(&other_sshd.link(&["--name", "staging"])).start();
    wait::until("the box to know of company", || {
        let record = fs_err::read_to_string(other.vox_path("run/link.toml")).unwrap_or_default();
        record.contains("shared = true")
    });

    let say = pair.begin_long_speech();
    assert_eq!(pair.laptop.json(&["link"])["speaking"], "devbox");
    finishes(&other, &other.enabled_repo("blog"), "first", "Merged.");
    wait::until("it to wait its turn", || pair.laptop.json(&["status"])["queued"] == 1);
    pair.laptop.run(&["unlink", "devbox"]).ok();
    drop(say.finish().exits(1));
    let notice = other.ended_history(1).remove(0);
    assert!(
        notice["delivery"] == "heard" && text(&notice["text"]).starts_with("From staging."),
        "{notice}"
    );
    link.finish().ok();
    assert!(!pair.is_linked());

    pair.laptop.run(&["tokens", "revoke", "staging"]).ok();
    other_link.finish().ok().mentions("revoked");
    assert!(!other.vox_path("run/link.toml").exists());
}

#[test]
fn a_master_connection_is_shared_only_if_asked() {
    let pair = Pair::new();
    let (sshd, socket) = (pair.sshd(), pair.dev_box.path("master"));
    let mut ssh = pair.laptop.command("ssh");
    ssh.arg("-F").arg(&sshd.config).args(["-o", "ForkAfterAuthentication=no", "-N", "devbox"]);
    let _master = pair.network.laptop.runs(&ssh).start();
    wait::until("the master", || socket.exists());
    // Nothing listens on this port, so only the master leads to the box.
    let arguments = [&sshd.link(&[])[..], &["-p", "1"]].concat();
    let mut link = pair.network.laptop.runs(&pair.laptop.vox(&arguments));
    link.run().exits(1).mentions("Connection refused");

    let link = link.arg("-S").arg(&socket).start();
    wait_for_link(&pair.laptop, "devbox", "up");
    pair.assert_hook_is_heard();
    drop(link);
    assert!(!pair.is_linked());
}

#[test]
fn a_service_keeps_the_link_until_it_is_unlinked() {
    let mut pair = Pair::new();
    pair.laptop.daemons.clear();
    let manager = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/operating/systemctl.py");
    let python = std::env::var("VOX_TEST_OTLP_PYTHON").expect("it is set by tests/run.sh");
    pair.laptop.script("systemctl", &format!(r#"exec '{python}' '{manager}' "$@""#));
    let path = format!("{}:{}", pair.laptop.path("").display(), std::env::var("PATH").unwrap());
    pair.laptop.set("PATH", path);
    let sshd = pair.sshd();

    let install = pair.laptop.vox(&sshd.link(&["--service", "--json"]));
    let installed = pair.network.laptop.runs(&install).run().ok().json();
    wait_for_link(&pair.laptop, "devbox", "up");
    assert!(pair.is_linked());
    pair.laptop.run(&["unlink"]).ok().mentions("devbox");
    assert!(!std::path::Path::new(text(&installed["unit"])).exists());
    assert!(!pair.is_linked() && pair.tokens().is_empty());
}

#[test]
fn a_box_reaches_the_laptop_s_microphone_only_if_linked_with_it() {
    let pair = Pair::new();
    let sshd = pair.sshd();
    let _mic = pair.laptop.server.plug_in_microphone().in_a_quiet_room();
    pair.dev_box.configure("answer_by_voice", "y");
    let cases =
        [(&[][..], "vox link HOST --mic"), (&["--mic"], "Mic (PulseAudio) opened and gave sound")];
    for (flags, words) in cases {
        let link = pair.link(&sshd, flags);
        pair.on_box(&["doctor"]).run().mentions(words);
        drop(link);
        wait::until("the box to be unlinked", || !pair.is_linked());
    }
}

#[test]
fn speech_at_the_laptop_is_text_on_the_box() {
    let pair = Pair::new();
    let sshd = pair.sshd();
    let mic = pair.laptop.server.plug_in_microphone().in_a_quiet_room().beside_the_speaker();
    pair.dev_box.install_recognizer();
    pair.dev_box.configure("listen.seconds", "200");
    let link = pair.link(&sshd, &[]);
    pair.on_box(&["listen"]).run().exits(1).mentions("--mic");
    drop(link);
    wait::until("the box to be unlinked", || !pair.is_linked());

    let _link = pair.link(&sshd, &["--mic"]);
    let listen = pair.on_box(&["listen"]).start();
    pair.laptop.wait_until_listening();
    mic.feed(&crate::listening::young_man());
    crate::listening::assert_is_the_young_man(&listen.finish().ok().stdout);
    mic.wait_until_closed();
}

#[test]
fn a_boxs_requests_are_answered_from_the_laptop() {
    let pair = Pair::new();
    let (sshd, laptop) = (pair.sshd(), &pair.laptop);
    let link = pair.link(&sshd, &[]);
    let watch = laptop.vox(&["--json", "inbox", "--watch"]).start();
    let (_panel, browser) = crate::panel::open(laptop);
    let asking = request(&pair.dev_box, &pair.repo, "far", "git push");
    let listed = waiting(laptop, "permission", "git push");
    assert_eq!([&listed["name"], &listed["box"]], ["shop", "devbox"]);
    wait::until("the watch to show it", || watch.stdout_so_far().contains("git push"));
    laptop.run(&["status", "--line"]).ok().mentions("1 waiting: shop@devbox");
    let on_laptop = |words: &[&str]| pair.network.laptop.runs(&laptop.vox(words)).run();
    on_laptop(&["jump"]).exits(1).mentions("On devbox").mentions("cannot tell which pane");
    laptop.run(&["approve", "shop"]).exits(1).mentions("No session");
    laptop.run(&["approve", "sh@devbox"]).ok().mentions("shop@devbox");
    assert_eq!(decision(asking), allowed());
    laptop.run(&["approve", text(&listed["id"])]).exits(1).mentions("no longer waits");

    // An agent on the laptop may no more answer for a box than for itself.
    let (asking, own) =
        (request(&pair.dev_box, &pair.repo, "far", "make"), laptop.enabled_repo("shop"));
    waiting(laptop, "permission", "make");
    let prompt = claude::event("UserPromptSubmit", &own, "near", serde_json::json!({})).to_string();
    // The daemon knows the shell for an agent only once its event has arrived.
    let script = r#"CLAUDE_PID=$$ "$0" hook
        while [ -n "$(ls "$1" 2> /dev/null)" ]; do sleep 0.1; done
        "$0" status > /dev/null; "$0" approve shop@devbox; exit $?"#;
    laptop
        .command("sh")
        .args(["-c", script])
        .arg(built("vox"))
        .arg(laptop.vox_path("run/events"))
        .feed(prompt)
        .exits(1)
        .mentions("only the user");
    let local = request(laptop, &own, "near", "ls");
    waiting(laptop, "permission", "ls");
    browser.click(".session:has-text('shop@devbox') .answer[aria-disabled=false]:has-text('Deny')");
    assert_eq!(decision(asking)["behavior"], "deny");

    // The token that the box holds shows it nothing of the laptop's.
    assert_eq!(pair.tokens()[0]["scopes"], serde_json::json!(["audio", "desktop"]));
    assert_eq!(pair.dev_box.json(&["inbox"])["requests"], serde_json::json!([]));
    assert_eq!(pair.dev_box.json(&["tokens"])["tokens"][0]["scopes"], serde_json::json!(["inbox"]));
    pair.network.cut();
    laptop.run(&["inbox"]).ok().mentions("ls").mentions("devbox is out of reach");
    pair.network.restore();
    wait_for_link(laptop, "devbox", "up");
    laptop.run(&["unlink"]).ok();
    drop((link, local));
    wait::until("the laptop's token to lapse", || {
        pair.dev_box.json(&["tokens"])["tokens"] == serde_json::json!([])
    });
}
