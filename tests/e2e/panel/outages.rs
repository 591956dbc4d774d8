//! Services, the panel itself and the browser, each away for a while.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::time::Duration;

use vox_rig::network::Relay;
use vox_rig::{Browser, Home, Layout, Panel, Rig, Signal, signal, wait};

use super::{greyed, open, section, usable};
use crate::{SHORT, long_text, text};

#[test]
fn a_frozen_or_absent_service_greys_out_its_own_section_only() {
    let rig = Rig::steady(Layout::Apart);
    let (_panel, browser) = open(&rig);
    browser.see(&usable("Playing"));
    let programs = rig.pid_of("programs").unwrap();
    signal(programs, Signal::STOP);
    browser.see(&greyed("Playing"));
    rig.run(&["snooze"]).ok();
    browser.see("text=Notices are held until");
    for title in ["Agents", "Speaking", "Snooze"] {
        browser.see(&usable(title));
    }
    signal(programs, Signal::CONT);
    browser.see(&usable("Playing"));

    signal(rig.pid_of("launcher").unwrap(), Signal::KILL);
    browser.visit("Health");
    browser
        .see(&format!("{} li:has-text('launcher'):has-text('Not running')", section("Services")));
    browser.visit("Now");
    browser.see(&usable("Agents"));
    browser.visit("Health");
    browser.see(&format!("{} li:has-text('espeak'):has-text('Ready')", section("Providers")));
    assert_eq!(rig.pid_of("launcher"), None, "looking starts nothing");
    browser.push("Start what is missing");
    browser.see("text=All five services are up.");
    browser.push("Run the checks");
    browser.see(&format!("{} li:has-text('Passed')", section("Checks")));

    let frozen = rig.pid_of("programs").unwrap();
    signal(frozen, Signal::STOP);
    browser.see("text=Down: programs.");
    browser.miss("li:has-text('Passed')");
    browser.assert_accessible();
    browser.push("Restart");
    browser.push("Really restart");
    browser.see("text=Restarted.");
    browser.see("text=All five services are up.");
    assert_ne!(rig.pid_of("programs"), Some(frozen));

    signal(rig.pid_of("programs").unwrap(), Signal::KILL);
    browser.visit("Player");
    browser.push_by_keys("Start it");
    browser.see(&usable("Now playing"));
    assert_eq!(browser.evaluate("document.activeElement.localName"), "section");
    browser.assert_no_complaints();
}

#[test]
fn through_a_tunnel_the_page_outlives_restarts_and_tells_no_stranger_its_secret() {
    let mut rig = Rig::steady(Layout::Together);
    let first = Panel::start(&rig, &rig.path(""));
    let (url, port, secret) = (first.url.clone(), first.port(), first.secret().to_owned());
    let tunnel = Relay::start(port, Duration::ZERO, Duration::ZERO);
    let browser = Browser::open(&rig, &format!("http://localhost:{}/{secret}/#voice", tunnel.port));
    browser.fill("textarea", "half a thou");
    rig.daemons.clear();
    browser.see(&greyed("Message"));
    rig.restart_daemons();
    browser.see(&usable("Message"));

    drop(first);
    browser.see(".banner:has-text('cannot be reached')");
    let stranger = TcpListener::bind(("127.0.0.1", port)).unwrap();
    let (mut visitor, mut asked) = (stranger.accept().unwrap().0, Vec::new());
    while !asked.ends_with(b"\r\n\r\n") {
        let mut byte = [0];
        visitor.read_exact(&mut byte).unwrap();
        asked.extend(byte);
    }
    assert!(!String::from_utf8_lossy(&asked).contains(&secret));
    visitor
        .write_all(b"HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: 2\r\n\r\nhi")
        .unwrap();
    drop((visitor, stranger));
    browser.see(".banner:has-text('no longer works')");

    let second = Panel::start_with(&rig, &rig.path(""), &["--no-open"]);
    assert!(second.port() == port && second.url != url);
    browser.miss(".banner:not(:empty)");
    browser.step(&["type", "ght"]);
    assert_eq!(browser.step(&["value", "textarea"]), "half a thought");
    browser.visit("History");
    rig.run(&["say", SHORT]).ok();
    browser.see(&format!("text={SHORT}"));
    drop(browser);
    wait::until("the goodbye", || rig.log().contains("[panel] a browser disconnected"));
    for line in ["[panel] a browser connected", "[panel] a browser reconnected"] {
        assert!(rig.log().contains(line), "{line}");
    }
}

#[test]
fn a_browser_that_reads_nothing_or_a_frozen_panel_delays_no_speech() {
    let rig = Rig::steady(Layout::Together);
    let mut panel = Panel::start(&rig, &rig.path(""));
    let _deaf = panel.updates();
    wait::until("the connection", || rig.log().contains("[panel] a browser connected"));
    rig.assert_speaks(SHORT);
    panel.process.signal(Signal::STOP);
    rig.assert_speaks(SHORT);
}

#[test]
fn speakers_elsewhere_are_followed_with_a_token_that_may_not_watch() {
    let (laptop, mut dev_box) = (Rig::steady(Layout::Together), Home::without_speaker());
    dev_box.set("VOX_PLAYBACK_URL", laptop.url("playback"));
    dev_box.set("VOX_PLAYBACK_TOKEN", text(&laptop.json(&["pair"])["token"]));
    let panel = Panel::start(&dev_box, &dev_box.path(""));
    let mut updates = panel.updates();
    let playback = updates.find(|it| it["feed"] == "playback").unwrap();
    assert!(playback["ok"]["up"] == true && playback["ok"]["place"] == "elsewhere", "{playback}");
    dev_box.run(&["say", "--provider", "espeak", "--no-wait", &long_text()]).ok();
    assert!(updates.any(|it| it["feed"] == "speaker" && it["ok"]["playing"] == true));
    drop(laptop);
    assert!(updates.any(|it| it["feed"] == "speaker" && it["error"].is_string()));
}
