//! Fetches the rest of one file, over as many connections as that takes.

use std::path::Path;

use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, StatusCode};
use tokio::fs::File;
use tokio::io::AsyncWriteExt;

use crate::hub::{Hub, download_error};
use crate::{Error, ModelFile};

/// Speech waits for the voice, so a hub that has sent nothing is soon given up.
const RETRIES_AT_FIRST: u32 = 2;
/// In a row, none of them bringing anything new.
const RETRIES_UNDER_WAY: u32 = 5;

pub(crate) struct Transfer<'a> {
    pub(crate) hub: &'a Hub,
    pub(crate) client: &'a Client,
    pub(crate) file: &'a ModelFile,
    pub(crate) dir: &'a Path,
    /// Open for appending.
    pub(crate) partial: File,
    pub(crate) held_bytes: u64,
    /// Whether the bytes that it holds came in more than one answer.
    pub(crate) is_resumed: bool,
}

enum Failure {
    Transient(Error),
    /// It has taken long, so it is worth another try only if something came first.
    Stall(Error),
    Permanent(Error),
}

impl Transfer<'_> {
    pub(crate) async fn run(&mut self, report: impl Fn(u64)) -> Result<(), Error> {
        let (mut furthest, mut retries, mut most_retries) = (self.held_bytes, 0, RETRIES_AT_FIRST);
        while self.held_bytes < self.file.size_bytes {
            let fetched = self.fetch(&report).await;
            self.partial.flush().await.map_err(Error::at(self.dir))?;
            let has_gained = self.held_bytes > furthest;
            if has_gained {
                (furthest, retries, most_retries) = (self.held_bytes, 0, RETRIES_UNDER_WAY);
            }
            match fetched {
                Ok(()) => break,
                Err(Failure::Transient(_)) if retries < most_retries => {}
                Err(Failure::Stall(_)) if has_gained => {}
                Err(Failure::Transient(why) | Failure::Stall(why) | Failure::Permanent(why)) => {
                    return Err(why);
                }
            }
            tokio::time::sleep(self.hub.first_retry_delay * 2_u32.pow(retries)).await;
            retries += 1;
        }
        Ok(())
    }

    async fn fetch(&mut self, report: &impl Fn(u64)) -> Result<(), Failure> {
        let (size_bytes, dir) = (self.file.size_bytes, self.dir);
        let unwritable = |error| Failure::Permanent(Error::at(dir)(error));
        let response = self.hub.get(self.client, self.file, self.held_bytes).await;
        let mut response = response.map_err(|error| self.broken(error))?;
        if response.status() == StatusCode::PARTIAL_CONTENT {
            self.is_resumed |= self.held_bytes > 0;
        } else {
            // A network's login page must not take the place of what has come so far.
            let label = response.headers().get(CONTENT_TYPE);
            if label.is_some_and(|it| it.as_bytes().starts_with(b"text/html")) {
                let reason = "a web page came in its place".to_owned();
                return Err(Failure::Permanent(download_error(self.file, reason)));
            }
            if response.content_length().is_some_and(|length| length != size_bytes) {
                return Err(self.wrong());
            }
            self.partial.flush().await.map_err(unwritable)?;
            // By its name, as Windows will not shorten a file that was opened to append.
            tokio::fs::write(crate::partial::path(dir, self.file), "").await.map_err(unwritable)?;
            (self.held_bytes, self.is_resumed) = (0, false);
        }
        while let Some(bytes) = response.chunk().await.map_err(|error| self.broken(error))? {
            self.held_bytes += bytes.len() as u64;
            if self.held_bytes > size_bytes {
                return Err(self.wrong());
            }
            self.partial.write_all(&bytes).await.map_err(unwritable)?;
            report(self.held_bytes);
        }
        if self.held_bytes < size_bytes {
            return Err(Failure::Transient(download_error(self.file, "it ended early".to_owned())));
        }
        Ok(())
    }

    fn broken(&self, error: reqwest::Error) -> Failure {
        let kind = match error.status().map(|status| status.as_u16()) {
            Some(416) => return self.wrong(),
            Some(408 | 429 | 500..) => Failure::Transient,
            None if error.is_timeout() => Failure::Stall,
            None if !error.is_builder() => Failure::Transient,
            _ => Failure::Permanent,
        };
        kind(self.hub.failure(self.file, error))
    }

    fn wrong(&self) -> Failure {
        Failure::Permanent(Error::WrongContent { file: self.file.name.to_owned() })
    }
}
