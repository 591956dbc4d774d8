//! `vox status` and `vox doctor`.

use vox_runtime::Service;
use vox_settings::keys;

use super::output::{Output, Reply, clock, local_time, table, table_or};
use crate::clients::Clients;
use crate::ops::doctor;
use crate::ops::inbox::boxes::Listed;
use crate::ops::inbox::{self, Request, visible};
use crate::ops::report::Report;
use crate::ops::services::Services;
use crate::ops::sessions::Session;
use crate::ops::status::{self, VendorUse};

pub(super) async fn status(clients: &Clients, output: Output) -> Reply {
    let opening = async { if output.json { Listed::default() } else { waiting(clients).await } };
    let (status, mut waiting) = tokio::join!(status::gather(clients), opening);
    waiting.problems.splice(..0, status.problems.iter().cloned());
    let repo = match (&status.repo, status.enabled) {
        (None, _) => "none here".into(),
        (Some(root), true) => format!("{}, enabled", root.display()),
        (Some(root), false) => format!("{}, not enabled (run `vox enable`)", root.display()),
    };
    let notices = match (status.notify.as_str(), status.speak.as_str()) {
        _ if status.muted => "off in this shell (VOX_MUTE)",
        ("n", _) => "off",
        ("c", "n") => "continuous, chimes only",
        ("c", _) => "continuous",
        (_, "n") => "chimes only",
        _ => "spoken",
    };
    let left_out = match (
        clients.value(&keys::TRIGGER.setting),
        clients.value(&keys::MIN_TURN_SECONDS.setting),
    ) {
        _ if notices.starts_with("off") => String::new(),
        (trigger, _) if trigger != "all" => format!("; not for finished turns (trigger {trigger})"),
        (_, least) if least != "0" => format!("; not for quick turns (min_turn_seconds {least})"),
        _ => String::new(),
    };
    let voice = [Some(&status.provider), status.model.as_ref(), status.voice.as_ref()];
    let voice: Vec<&str> = voice.into_iter().flatten().map(String::as_str).collect();
    let speech =
        format!("{}, {} waiting", if status.playing { "playing" } else { "quiet" }, status.queued);

    let mut rows = vec![
        row("repo", repo),
        row("notices", format!("{notices}{left_out}")),
        row("voice", voice.join(", ")),
        row("speech", speech),
    ];
    rows.extend(status.microphone.holders.iter().map(|it| row("microphone", it.summary())));
    rows.extend(super::listen::rows(&status.recognition));
    rows.extend(status.player.summary().map(|summary| row("player", summary)));
    rows.extend(status.calling.call.iter().map(|call| row("call", super::call::about(call))));
    rows.extend(super::call::wake_phrase(&status.calling).map(|phrase| row("wake", phrase)));
    rows.extend(status.privacy.iter().map(|notice| row("privacy", notice)));
    rows.extend(status.vendors.iter().map(vendor_row));
    let vibe = status.vibe.as_ref().map(|mood| format!("{mood} ({})", status.vibe_mode));
    rows.extend(vibe.map(|vibe| row("vibe", vibe)));
    rows.extend(status.presence.iter().map(|it| row("presence", &it.summary)));
    rows.extend(status.sessions.banner_failure.iter().map(|why| row("banners", why)));
    rows.extend(status.phone.iter().filter_map(|phone| {
        let holds = if phone.answers { "with requests and buttons" } else { "with names only" };
        Some(row("phone", format!("paired through {}, {holds}", phone.server.as_ref()?)))
    }));
    let quiet_until = status.sessions.quiet_until.map(clock);
    rows.extend(quiet_until.map(|end| row("quiet", format!("notices are held until {end}"))));
    rows.extend(status.sessions.sessions.iter().map(session_row));
    if output.verbose {
        rows.extend(service_rows(&status.services));
    } else {
        let is_up = status.services.values().any(|service| service.up);
        rows.push(row(
            "daemon",
            if is_up { "running" } else { "not running (starts when needed)" },
        ));
    }
    rows.extend(super::remote::link::rows(&status.link));
    rows.push(row("log", format!("{} ({})", status.log.display(), status.log_level)));
    // What waited when the daemon stopped still does, and cannot be seen from here.
    let calm = if status.services.get(Service::Conversation.name()).is_some_and(|it| it.up) {
        "Nobody needs you, and nothing is wrong."
    } else {
        "Nothing is wrong. Vox is not running: `vox inbox` starts it, and shows what waits."
    };
    let opening = table_or(calm, needs_and_problems(&waiting).into_iter());
    Reply::new(&status, format!("{opening}\n\n{}", table(rows)))
}

/// It starts nothing. If conversation does not answer, the status has that among its problems.
async fn waiting(clients: &Clients) -> Listed {
    let clients = clients.clone().passive();
    let local = inbox::list(&clients, String::new()).await.unwrap_or_default();
    inbox::with_boxes(&clients, local).await
}

fn needs_and_problems(Listed { requests, problems }: &Listed) -> Vec<[String; 2]> {
    let mut rows = Vec::from_iter(requests.iter().filter(|it| it.is_need()).map(need_row));
    if !rows.is_empty() {
        rows.push(row("", "`vox inbox` shows each in full, and how to answer it."));
    }
    rows.extend(problems.iter().map(|problem| row("problem", problem)));
    rows
}

fn need_row(request: &Request) -> [String; 2] {
    let since = request.time.map(|time| format!(" since {}", clock(time))).unwrap_or_default();
    let (name, kind) = (request.full_name(), &request.kind);
    row("needs you", format!("{name}, {kind}{since}: {}", visible(&request.summary)))
}

fn vendor_row(vendor: &VendorUse) -> [String; 2] {
    let VendorUse { characters, destination, since, .. } = vendor;
    let since = since.map(|since| local_time(since, "%b %-d %H:%M")).unwrap_or_default();
    row("sent", format!("{characters} characters to {destination} since synth started, {since}"))
}

fn session_row(session: &Session) -> [String; 2] {
    let worktree =
        session.worktree.as_ref().map(|branch| format!(" on {branch}")).unwrap_or_default();
    let since = session.since.map(|since| format!(" since {}", clock(since))).unwrap_or_default();
    let what = session.waiting_for.as_ref().map(|words| format!(": “{words}”")).unwrap_or_default();
    let choices: String =
        session.settings.iter().map(|(name, value)| format!(", {name} {value}")).collect();
    let Session { name, host, id, state, .. } = session;
    let about = format!("{host} {id:.8}");
    let about = about.trim();
    let why =
        if session.is_looked_at { " Not said yet, as you are looking at its pane." } else { "" };
    row("session", format!("{name}{worktree} ({about}{choices}) is {state}{since}{what}{why}"))
}

pub(super) fn service_rows(services: &Services) -> impl Iterator<Item = [String; 2]> {
    services.iter().map(|(name, service)| {
        match (service.pid, &service.version, &service.endpoint) {
            (Some(pid), Some(version), Some(endpoint)) => {
                row(name, format!("up, process {pid}, {version}, {endpoint}"))
            }
            _ if service.error.is_some() => row(name, "down"),
            _ => row(name, "not running (starts when needed)"),
        }
    })
}

fn row(label: &str, value: impl Into<String>) -> [String; 2] {
    [label.into(), value.into()]
}

pub(super) async fn doctor(clients: &Clients) -> Reply {
    let report = doctor::run(clients).await;
    let Report { passed, warned, failed, checks } = &report;
    let rows = checks.iter().map(|it| row(&format!("{} {}", it.status, it.name), &it.message));
    let text = format!("{}\n\n{passed} passed, {warned} warned, {failed} failed.", table(rows));
    Reply::new(&report, text).failed_if(*failed > 0)
}
