//! Banners, on a real notification server.

use std::io::Write;

use serde_json::json;
use vox_rig::agents::Terminal;
use vox_rig::{Run, claude, wait};

use super::Desk;
use crate::answering::{allowed, decision, hook};

#[test]
fn a_banner_shows_the_request_as_text_takes_its_answer_and_goes_with_it() {
    let Desk { rig, desktop, repo } = &Desk::new();
    let command = r#"echo '<b>hi</b>' && grep "a &amp; b" x"#;
    let asking = crate::answering::request(rig, repo, "a", command);
    let banner = desktop.banner("echo");
    assert_eq!(banner.title, "shop needs permission");
    assert_eq!(banner.body, r#"echo '&lt;b&gt;hi&lt;/b&gt;' &amp;&amp; grep "a &amp;amp; b" x"#);
    assert_eq!(banner.buttons, ["Approve", "Deny"]);
    desktop.press(rig, "Approve", "shop");
    assert_eq!(decision(asking), allowed());
    desktop.wait_for_count(rig, 0);

    let long = crate::answering::request(
        rig,
        repo,
        "a",
        &format!("make {}; rm -r src", "all ".repeat(90)),
    );
    assert_eq!(desktop.banner("(cut)").buttons, ["Deny"]);
    rig.run(&["deny", "shop"]).ok();
    assert_eq!(decision(long)["behavior"], "deny");
    desktop.wait_for_count(rig, 0);

    let mut choice = hook(rig, repo, "a", "PermissionRequest.AskUserQuestion", json!({}));
    assert!(desktop.banner("Which database?").buttons.contains(&"SQLite".into()));
    // A press that follows another too closely is taken for a double click.
    wait::until("the answer", || {
        desktop.press(rig, "SQLite", "shop");
        !choice.is_running()
    });
    assert_eq!(decision(choice)["updatedInput"]["answers"], json!({ "Which database?": "SQLite" }));
}

#[test]
fn a_click_goes_to_the_pane_and_its_window_and_approves_nothing() {
    let mut desk = Desk::new();
    let _manager = desk.rig.command("openbox").start();
    let agents = Terminal::open(desk.rig.command("sleep").arg("600"));
    let shown =
        |format: &str| agents.tmux(&["display", "-p", format]).run().ok().stdout.trim().to_owned();
    let (socket, pane) = (shown("#{socket_path}"), shown("#{pane_id}"));
    agents.tmux(&["new-window", "sleep 600"]).run().ok();
    let in_front = |title: &str| {
        let name =
            || desk.rig.command("xdotool").args(["getactivewindow", "getwindowname"]).run().stdout;
        wait::until(title, || name().trim() == title);
    };
    let _terminal = desk
        .rig
        .command("xterm")
        .args(["-T", "agents", "-e", "tmux", "-S", &socket, "attach"])
        .start();
    in_front("agents");
    wait::until("tmux's client", || !agents.tmux(&["list-clients"]).run().stdout.is_empty());
    let _browser = desk.rig.command("xterm").args(["-T", "other", "-e", "sleep", "600"]).start();
    in_front("other");

    let mut hook = desk
        .rig
        .vox(&["hook"])
        .env("TMUX", format!("{socket},1,0"))
        .env("TMUX_PANE", &pane)
        .start();
    hook.stdin()
        .write_all(
            claude::event("PermissionRequest.Bash", &desk.repo, "a", json!({}))
                .to_string()
                .as_bytes(),
        )
        .unwrap();
    desk.desktop.banner("touch");
    desk.desktop.control(&desk.rig, &["action", "0"]);
    in_front("agents");
    assert_eq!(shown("#{pane_id}"), pane);
    assert!(hook.is_running());

    desk.rig.daemons.clear();
    desk.desktop.wait_for_count(&desk.rig, 0);
}

#[test]
fn a_click_that_cannot_jump_says_so_and_a_silenced_session_has_no_banner() {
    let desk = Desk::new();
    let quiet = desk.rig.enabled_repo("blog");
    desk.rig.vox(&["config", "set", "notify", "n"]).current_dir(&quiet).run().ok();
    let _silenced = crate::answering::request(&desk.rig, &quiet, "b", "make posts");
    crate::inbox::waiting(&desk.rig, "permission", "make posts");
    let _hook = desk.request("a", "make docs");
    desk.desktop.banner("make docs");
    desk.desktop.control(&desk.rig, &["action", "0"]);
    desk.desktop.banner("cannot tell which pane");
    assert_eq!(desk.desktop.banners().len(), 2);
}
