//! What the two ends of a link say to each other, a line at a time on ssh's stdin and stdout.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};

/// Changes only when the two ends could no longer work together.
pub(super) const PROTOCOL: u32 = 1;
pub(super) const HEARTBEAT: Duration = Duration::from_secs(1);
/// An end that says nothing for this long is taken for gone.
pub(super) const HEARTBEAT_TIMEOUT: Duration = Duration::from_secs(7);

/// Sets our lines apart from whatever a login script prints.
const MARK: &str = "@vox-link ";
const LONGEST_LINE: u64 = 16 * 1024;

#[derive(Serialize, Deserialize)]
#[serde(tag = "say", rename_all = "snake_case")]
pub(super) enum FromLaptop {
    Offer {
        name: String,
        laptop: String,
        token: String,
    },
    /// `shared` says that other boxes are linked too.
    Beat {
        shared: bool,
    },
    Goodbye,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "say", rename_all = "snake_case")]
pub(super) enum FromBox {
    /// `folder` is where it wants its socket.
    Hello {
        protocol: u32,
        release: String,
        folder: String,
        /// Where its conversation listens.
        #[serde(default)]
        inbox: Option<String>,
    },
    /// A token with the `inbox` scope, for as long as its conversation runs.
    Inbox {
        token: Option<String>,
    },
    /// First sent once it has reached playback through the link.
    Beat,
    Failed {
        why: String,
    },
    /// `vox unlink` was run there, or another machine linked to it.
    Ended {
        why: String,
    },
}

pub(super) fn line(message: &impl Serialize) -> String {
    format!("{MARK}{}\n", serde_json::to_string(message).unwrap_or_default())
}

pub(super) struct Lines<R> {
    reader: BufReader<R>,
    /// Kept here, so that a read that is cancelled loses nothing.
    partial: Vec<u8>,
}

impl<R: AsyncRead + Unpin> Lines<R> {
    pub(super) fn new(reader: R) -> Self {
        Self { reader: BufReader::new(reader), partial: Vec::new() }
    }

    pub(super) fn source(&self) -> &R {
        self.reader.get_ref()
    }

    /// The next line, or the next piece of a very long one. `None` at the end.
    pub(super) async fn text(&mut self) -> Option<String> {
        let room = LONGEST_LINE.saturating_sub(self.partial.len() as u64);
        (&mut self.reader).take(room).read_until(b'\n', &mut self.partial).await.ok()?;
        let line = std::mem::take(&mut self.partial);
        (!line.is_empty()).then(|| String::from_utf8_lossy(&line).into_owned())
    }

    /// Passes over noise, and over what only a later release understands.
    pub(super) async fn message<T: DeserializeOwned>(&mut self) -> Option<T> {
        loop {
            let text = self.text().await?;
            let json = text.split_once(MARK).map_or("", |(_, json)| json);
            if let Ok(message) = serde_json::from_str(json) {
                return Some(message);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_message_is_found_among_noise() {
        let noise =
            format!("{}\nWelcome\r\n{MARK}{{\"say\":\"new\"}}\n\x1b[0m", "x".repeat(99_999));
        let text = noise + &line(&FromBox::Beat);
        let mut lines = Lines::new(text.as_bytes());
        assert!(matches!(lines.message().await, Some(FromBox::Beat)));
        assert!(lines.message::<FromBox>().await.is_none());
    }
}
