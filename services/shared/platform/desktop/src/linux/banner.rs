//! A banner, by the Desktop Notifications specification.

use std::collections::HashMap;

use futures::StreamExt;
use futures::stream::BoxStream;
use zbus::{Message, Variant};

use super::bus::{Bus, Object};
use crate::fit::escaped;
use crate::{Banner, Event};

pub(super) const SERVER: Object =
    Object::named("org.freedesktop.Notifications", "/org/freedesktop/Notifications");
/// As many as GNOME shows.
const ROWS: usize = 6;
/// The key of a click on the banner itself.
const CLICK: &str = "default";
const REPLY: &str = "inline-reply";
const UNTIL_CLOSED: i32 = 0;

/// It has a connection of its own, as a server may tell only the one that showed a banner.
pub struct Shown {
    bus: Bus,
    signals: BoxStream<'static, Message>,
    /// The server's connection. Any other could send the same signals, or reuse the id.
    server: String,
    id: u32,
    offered: Vec<usize>,
}

impl Shown {
    /// The error ends a sentence.
    pub async fn show(banner: &Banner) -> Result<Self, String> {
        let bus = Bus::session().await.ok_or("the daemon has no D-Bus session")?;
        let absent = || "no notification server answers".to_owned();
        let abilities: Vec<String> = bus.ask(SERVER, "GetCapabilities").await.ok_or_else(absent)?;
        let can = |what: &str| abilities.iter().any(|it| it == what);
        let rule = format!("interface='{}'", SERVER.interface);
        let signals = bus.signals(&rule).await.ok_or_else(absent)?;

        let fitted = banner.fitted(if can("body") { ROWS } else { 0 });
        let body = if can("body-markup") { escaped(&fitted.body) } else { fitted.body };
        let mut actions = vec![[CLICK.to_owned(), "Go there".into()]];
        actions.extend(fitted.buttons.iter().map(|(at, label)| [at.to_string(), (*label).into()]));
        actions.extend((banner.takes_reply && can(REPLY)).then(|| [REPLY.into(), "Reply".into()]));
        // A server that has none may make a dialog of a banner that has any.
        actions.retain(|_| can("actions"));
        let hints = HashMap::from([
            ("suppress-sound", Variant::from(true)),
            // So it takes the place of one that a daemon left as it crashed.
            ("x-dunst-stack-tag", Variant::from(banner.tag.as_str())),
        ]);
        let notify = ("Vox", 0u32, "", &banner.title, body, actions.concat(), hints, UNTIL_CLOSED);
        let reply = bus.call(SERVER, "Notify", &notify).await.map_err(|error| error.to_string())?;
        let id = reply.body().deserialize().map_err(|error| error.to_string())?;
        let offered = fitted.buttons.iter().map(|(at, _)| *at).collect();
        Ok(Self { bus, signals, server: sender(&reply), id, offered })
    }

    /// Cancel-safe. It waits for ever once the banner has gone.
    pub async fn next(&mut self) -> Event {
        while let Some(signal) = self.signals.next().await {
            if let Some(event) = self.read(&signal) {
                return event;
            }
        }
        std::future::pending().await
    }

    fn read(&self, signal: &Message) -> Option<Event> {
        let (id, text): (u32, String) = signal.body().deserialize().ok()?;
        (id == self.id && sender(signal) == self.server).then_some(())?;
        match signal.header().member()?.as_str() {
            "ActionInvoked" if text == CLICK => Some(Event::Clicked),
            "ActionInvoked" => {
                text.parse().ok().filter(|at| self.offered.contains(at)).map(Event::Pressed)
            }
            "NotificationReplied" => Some(Event::Replied(text)),
            _ => None,
        }
    }

    pub async fn close(self) {
        let server = Object { name: &self.server, ..SERVER };
        drop(self.bus.call(server, "CloseNotification", &self.id).await);
    }
}

fn sender(message: &Message) -> String {
    message.header().sender().map(ToString::to_string).unwrap_or_default()
}
