//! How soon the panel shows a change, what it costs meanwhile, and a library of 1,000 albums.

use std::process::Command;
use std::time::{Duration, Instant, SystemTime};

use vox_rig::{Browser, Panel, Run, claude};

use crate::report::{Row, Samples};
use crate::stage::{Stage, busy_seconds, megabytes};

/// Long enough for the panel to have gone back to looking rarely.
const TO_SETTLE: Duration = Duration::from_secs(3);
const REST: Duration = Duration::from_secs(20);
/// Gives a promise that is kept once the next frame has been painted.
const PAINTED: &str = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))";

pub(crate) fn panel(stage: &Stage) -> Vec<Row> {
    stage.configure("provider", "espeak");
    crate::music::fill_library(stage);
    let panel = Panel::start(stage, &stage.path(""));
    let browser = Browser::open(stage, &panel.url);
    let mut rows =
        [changes(stage, &browser), library(&browser)].into_iter().flatten().collect::<Vec<_>>();

    let load = || {
        let busy = || busy_seconds(panel.process.id()) + stage.busy_seconds();
        std::thread::sleep(TO_SETTLE);
        let share = |_| {
            let (start, before) = (Instant::now(), busy());
            std::thread::sleep(REST);
            100.0 * (busy() - before) / start.elapsed().as_secs_f64()
        };
        // A reminder may be spoken in one of them.
        Samples::new("% of a core", (0..3).map(share))
    };
    rows.push(load().at_most("`vox panel` and `voxd`, a page open and idle", 2.0, "fixed"));
    rows.push(Samples::new("MB", [megabytes(panel.process.id())]).row("`vox panel`, memory"));
    drop(browser);
    rows.push(load().at_most("`vox panel` and `voxd`, no page open", 0.1, "fixed"));
    fs_err::remove_dir_all(stage.path("Music/vox")).expect("the albums");
    rows
}

/// From the start of the command to the frame that shows `words` in what `selector` matches.
fn time_to_show(
    browser: &Browser,
    command: &mut Command,
    input: &str,
    shown: [&str; 2],
) -> Duration {
    time_after(browser, || _ = command.feed(input).ok(), shown)
}

fn time_after(browser: &Browser, act: impl FnOnce(), [selector, words]: [&str; 2]) -> Duration {
    std::thread::sleep(TO_SETTLE);
    browser.evaluate(&format!(
        "void (window.shown = new Promise((done) => new MutationObserver((_, observer) => {{
            const all = [...document.querySelectorAll({selector:?})];
            if (all.some((it) => it.textContent.includes({words:?}))) done(observer.disconnect());
        }}).observe(document.body, {{ subtree: true, childList: true }}))
        .then(() => {PAINTED}).then(Date.now))"
    ));
    let start = SystemTime::UNIX_EPOCH.elapsed().expect("a clock");
    act();
    Duration::from_millis(browser.evaluate("shown").as_u64().expect("a time")).saturating_sub(start)
}

fn changes(stage: &Stage, browser: &Browser) -> Vec<Row> {
    let repo = stage.enabled_repo("shop");
    let hook = Samples::timed(|run| {
        let question = format!("Shall I push branch {run}?");
        let payload = claude::stop(&repo, &question).to_string();
        time_to_show(browser, &mut stage.vox(&["hook"]), &payload, [".question", &question])
    });
    let permission = Samples::timed(|run| {
        let (command, mut hook) = (format!("make {run}"), None);
        let ask = || hook = Some(crate::inbox::request(stage, &repo, "asking", &command));
        let time = time_after(browser, ask, [".question", &command]);
        let mut hook = hook.expect("a hook");
        hook.kill().and_then(|()| hook.wait()).expect("its end");
        time
    });
    browser.visit("Player");
    let volume = Samples::timed(|run| {
        let level = (20 + run).to_string();
        let mut command = stage.vox(&["music", "volume", &level]);
        time_to_show(browser, &mut command, "", [".volume", &format!("{level}%")])
    });
    browser.visit("History");
    let say = Samples::timed(|run| {
        let words = format!("Run {run} is over.");
        time_to_show(browser, &mut stage.vox(&["say", "--no-wait", &words]), "", [".entry", &words])
    });
    browser.visit("Settings");
    let setting = Samples::timed(|run| {
        let name = format!("speaker-{run}");
        let mut command = stage.vox(&["config", "set", "device", &name]);
        time_to_show(browser, &mut command, "", [".setting", &name])
    });
    stage.run(&["config", "unset", "device"]).ok();
    [
        ("An agent's question", hook),
        ("A request for permission", permission),
        ("`vox music volume`", volume),
        ("`vox say`", say),
        ("`vox config set`", setting),
    ]
    .map(|(what, times)| times.at_most(&format!("{what}, to the panel's frame"), 200.0, "fixed"))
    .into()
}

fn library(browser: &Browser) -> Vec<Row> {
    let to_frame = |action: &str| {
        let timed = format!(
            "(async () => {{ const start = performance.now(); {action}; await {PAINTED};
                return performance.now() - start; }})()"
        );
        Duration::from_secs_f64(browser.evaluate(&timed).as_f64().expect("a time") / 1000.0)
    };
    let opening = Samples::timed(|_| {
        browser.visit("Now");
        to_frame("await new Promise((done) => { onhashchange = done; location.hash = 'player'; })")
    });
    browser.see("text=1,000 albums");
    let typing = Samples::timed(|run| {
        let typed = if run % 2 == 0 { "" } else { "album 7" };
        to_frame(&format!(
            "const field = document.querySelector('[data-name=Player] [type=search]');
            field.value = {typed:?}; field.dispatchEvent(new Event('input'))"
        ))
    });
    let scrolling = (0..101).map(|_| to_frame("scrollBy(0, 120)").as_secs_f64() * 1000.0);
    vec![
        opening.at_most("1,000 albums, to open the Player view", 100.0, "fixed"),
        typing.at_most("1,000 albums, a search to its frame", 100.0, "fixed"),
        Samples::new("ms", scrolling).at_most(
            "1,000 albums, a scroll to its frame",
            33.0,
            "30 frames a second",
        ),
    ]
}
