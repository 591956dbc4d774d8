//! Whether the screen is locked or idle, and whether the desktop is in do-not-disturb.

use std::process::Stdio;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use futures::stream::{self, BoxStream, SelectAll};
use futures::{FutureExt, StreamExt};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;
use tokio::time::timeout;
use x11rb::connection::Connection;
use x11rb::protocol::screensaver::ConnectionExt;
use x11rb::rust_connection::RustConnection;

use super::banner::SERVER;
use super::bus::{Bus, Object};
use crate::Signs;

/// Most changes are told of, so this is only for those that are not.
pub const LOOK_EVERY: Duration = Duration::from_secs(10);
const TIMEOUT: Duration = Duration::from_secs(5);

const SAVERS: [Object; 4] = [
    Object::named("org.freedesktop.ScreenSaver", "/org/freedesktop/ScreenSaver"),
    Object::named("org.gnome.ScreenSaver", "/org/gnome/ScreenSaver"),
    Object::named("org.cinnamon.ScreenSaver", "/org/cinnamon/ScreenSaver"),
    Object::named("org.xfce.ScreenSaver", "/org/xfce/ScreenSaver"),
];
const MUTTER: Object =
    Object::named("org.gnome.Mutter.IdleMonitor", "/org/gnome/Mutter/IdleMonitor/Core");
const DUNST: Object = Object { interface: "org.dunstproject.cmd0", ..SERVER };
/// A user's service is in no session, and for it this is the one that has the display.
const LOGIN: Object = Object {
    name: "org.freedesktop.login1",
    path: "/org/freedesktop/login1/session/auto",
    interface: "org.freedesktop.login1.Session",
};
const GNOME_BANNERS: [&str; 2] = ["org.gnome.desktop.notifications", "show-banners"];

enum Change {
    Unknown,
    GnomeHidesBanners(bool),
}

pub struct Senses {
    session: Option<Bus>,
    system: Option<Bus>,
    display: Option<(RustConnection, usize)>,
    changes: SelectAll<BoxStream<'static, Change>>,
    gnome_hides_banners: bool,
}

impl Senses {
    pub async fn open() -> Self {
        let (session, system, display) = tokio::join!(Bus::session(), Bus::system(), display());
        let mut changes = SelectAll::new();
        for (bus, rule) in [
            (&session, "member='ActiveChanged'"),
            (&session, "member='PropertiesChanged',path='/org/freedesktop/Notifications'"),
            (
                &system,
                "member='PropertiesChanged',path_namespace='/org/freedesktop/login1/session'",
            ),
        ] {
            let Some(bus) = bus else { continue };
            changes.extend(bus.signals(rule).await.map(|it| it.map(|_| Change::Unknown).boxed()));
        }
        let mut senses = Self { session, system, display, changes, gnome_hides_banners: false };
        if is_gnome(senses.session.as_ref()).await {
            senses.changes.extend(gnome_changes());
            let now = timeout(TIMEOUT, gsettings("get").output()).await;
            senses.gnome_hides_banners =
                matches!(now, Ok(Ok(it)) if it.stdout.starts_with(b"false"));
        }
        senses
    }

    /// Returns when the signs may have changed. Cancel-safe.
    pub async fn changed(&mut self) {
        let Some(first) = self.changes.next().await else { return std::future::pending().await };
        let rest = std::iter::from_fn(|| self.changes.next().now_or_never().flatten());
        for change in Vec::from_iter([first].into_iter().chain(rest)) {
            if let Change::GnomeHidesBanners(hides) = change {
                self.gnome_hides_banners = hides;
            }
        }
    }

    pub async fn read(&mut self) -> Signs {
        // The user has logged in again.
        if self.session.as_ref().is_some_and(Bus::is_closed) {
            *self = Self::open().await;
        }
        let (names, mut idle) = (names(self.session.as_ref()).await, self.idle_on_display().await);
        // Asking one that is not running would start it.
        let session = self.session.as_ref();
        let running = |object: Object| session.filter(|_| names.iter().any(|it| it == object.name));
        let mut signs = Signs { is_do_not_disturb: self.gnome_hides_banners, ..Signs::default() };
        for saver in SAVERS {
            if let Some(bus) = running(saver) {
                signs.is_locked |= bus.ask(saver, "GetActive").await == Some(true);
            }
        }
        if let Some(bus) = running(SERVER) {
            signs.is_do_not_disturb |= bus.get(SERVER, "Inhibited").await == Some(true)
                || bus.get(DUNST, "paused").await == Some(true);
        }
        if let Some(bus) = running(MUTTER).filter(|_| idle.is_none()) {
            idle = bus.ask(MUTTER, "GetIdletime").await.map(Duration::from_millis);
        }
        if let Some(bus) = &self.system {
            signs.is_locked |= bus.get(LOGIN, "LockedHint").await == Some(true);
            if idle.is_none() && bus.get(LOGIN, "IdleHint").await == Some(true) {
                let since = bus.get(LOGIN, "IdleSinceHint").await.filter(|it| *it > 0);
                let since = since.and_then(|it| UNIX_EPOCH.checked_add(Duration::from_micros(it)));
                idle = since.and_then(|it| SystemTime::now().duration_since(it).ok());
            }
        }
        Signs { idle: idle.unwrap_or_default(), ..signs }
    }

    /// A server that does not answer is not asked again.
    async fn idle_on_display(&mut self) -> Option<Duration> {
        let (server, screen) = self.display.take()?;
        let asking = tokio::task::spawn_blocking(move || {
            let root = server.setup().roots.get(screen)?.root;
            let idle = server.screensaver_query_info(root).ok()?.reply().ok()?.ms_since_user_input;
            Some((server, idle))
        });
        let (server, idle) = timeout(TIMEOUT, asking).await.ok()?.ok()??;
        self.display = Some((server, screen));
        Some(Duration::from_millis(idle.into()))
    }
}

async fn names(bus: Option<&Bus>) -> Vec<String> {
    if let Some(bus) = bus { bus.names().await } else { Vec::new() }
}

/// Elsewhere its setting may be left over from another login.
async fn is_gnome(bus: Option<&Bus>) -> bool {
    std::env::var("XDG_CURRENT_DESKTOP").is_ok_and(|it| it.split(':').any(|it| it == "GNOME"))
        || names(bus).await.iter().any(|name| name == "org.gnome.Shell")
}

/// Under Wayland, X11 sees only the keys that go to its own programs.
async fn display() -> Option<(RustConnection, usize)> {
    std::env::var_os("WAYLAND_DISPLAY").is_none().then_some(())?;
    std::env::var_os("DISPLAY")?;
    timeout(TIMEOUT, tokio::task::spawn_blocking(|| x11rb::connect(None))).await.ok()?.ok()?.ok()
}

fn gsettings(verb: &str) -> Command {
    let mut command = Command::new("gsettings");
    command.arg(verb).args(GNOME_BANNERS).kill_on_drop(true);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    command
}

/// One program that waits costs less than one that is run for each look.
fn gnome_changes() -> Option<BoxStream<'static, Change>> {
    let mut monitor = gsettings("monitor").spawn().ok()?;
    let lines = BufReader::new(monitor.stdout.take()?).lines();
    let changes = stream::unfold((monitor, lines), async |(monitor, mut lines)| {
        let line = lines.next_line().await.ok()??;
        Some((Change::GnomeHidesBanners(line.ends_with("false")), (monitor, lines)))
    });
    Some(changes.boxed())
}
