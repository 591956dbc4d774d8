//! The programs that record from a microphone.

use std::io::{BufRead, ErrorKind};
use std::time::Duration;

use pulseaudio::protocol::{Command, SubscriptionMask};
use tokio::sync::watch;

use super::reply::{self, Recording};
use super::{Addresses, Problem, Server};

/// How soon the thread ends once nobody is told.
const LINGER: Duration = Duration::from_secs(3);
/// Sound settings, which record from every input to draw its level.
const METERS: [&str; 4] = [
    "org.PulseAudio.pavucontrol",
    "org.gnome.VolumeControl",
    "org.kde.plasma-pa",
    "org.mate.VolumeControl",
];

pub(crate) fn list(addresses: &Addresses) -> Result<Vec<String>, Problem> {
    let (mut server, _) = Server::find(addresses)?;
    let sources = server.ask_raw(&Command::GetSourceInfoList)?;
    let recordings = server.ask_raw(&Command::GetSourceOutputInfoList)?;
    let microphones =
        Vec::from_iter(reply::entries(&sources).into_iter().filter(|it| !it.is_monitor));
    let is_heard = |it: &Recording| {
        !it.is_corked && microphones.iter().any(|source| source.index == it.source)
    };
    let programs =
        reply::recordings(&recordings).into_iter().filter(|it| is_heard(it) && is_a_programs(it));
    let name = |it: Recording| {
        it.property(c"application.name").or(it.property(c"application.process.binary"))
    };
    Ok(programs.map(|it| name(it).unwrap_or("a program".into())).collect())
}

/// And no level meter's, nor that of one of the server's own filters.
fn is_a_programs(it: &Recording) -> bool {
    let is =
        |name, values: &[&str]| it.property(name).is_some_and(|it| values.contains(&it.as_str()));
    let is_meter = it.resampler == Some(c"peaks")
        || is(c"media.name", &["Peak detect"])
        || is(c"application.id", &METERS)
        || is(c"stream.monitor", &["true"])
        || is(c"resample.peaks", &["true"]);
    it.has_client && !is_meter && it.property(c"node.link-group").is_none()
}

/// Sends as it begins, and whenever [`list`] may have changed.
pub(crate) fn watch(addresses: &Addresses, news: &watch::Sender<()>) -> Result<(), Problem> {
    let (mut server, _) = Server::find(addresses)?;
    server.ask_raw(&Command::Subscribe(SubscriptionMask::SOURCE_OUTPUT))?;
    server.socket.get_ref().set_read_timeout(Some(LINGER))?;
    news.send_replace(());
    while !news.is_closed() {
        // What it says does not matter, as the list is read afresh.
        match server.socket.fill_buf().map(<[u8]>::len) {
            Ok(0) => break,
            Ok(count) => {
                server.socket.consume(count);
                news.send_replace(());
            }
            Err(error)
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}
