//! The server that models come from.

use std::error::Error as _;
use std::time::Duration;

use reqwest::header::RANGE;
use reqwest::{Client, Response, StatusCode, Url};

use crate::{Error, HubFolder, ModelFile};

const HUGGING_FACE: &str = "https://huggingface.co";
const CONNECT_LIMIT: Duration = Duration::from_secs(15);
const STALL_LIMIT: Duration = Duration::from_secs(30);
const FIRST_RETRY_DELAY: Duration = Duration::from_millis(250);

#[derive(Clone)]
pub(crate) struct Hub {
    pub(crate) url: String,
    pub(crate) stall_limit: Duration,
    /// Before a second try. It doubles for each one after.
    pub(crate) first_retry_delay: Duration,
}

impl Hub {
    pub(crate) fn from_environment() -> Self {
        let mirror = std::env::var("HF_ENDPOINT").ok().filter(|url| !url.trim().is_empty());
        let url = mirror.unwrap_or_else(|| HUGGING_FACE.to_owned());
        Self { url, stall_limit: STALL_LIMIT, first_retry_delay: FIRST_RETRY_DELAY }
    }

    /// Blocks, because it reads the system's root certificates.
    pub(crate) fn client(&self) -> reqwest::Result<Client> {
        let builder = Client::builder()
            .user_agent(concat!("vox/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT_LIMIT)
            .read_timeout(self.stall_limit);
        // A proxy cannot reach a mirror on this machine.
        let is_local = matches!(self.host().as_deref(), Some("localhost" | "127.0.0.1" | "[::1]"));
        if is_local { builder.no_proxy().build() } else { builder.build() }
    }

    /// Asks for the file from byte `start` on, leaving the body to be read.
    pub(crate) async fn get(
        &self,
        client: &Client,
        file: &ModelFile,
        start: u64,
    ) -> reqwest::Result<Response> {
        let base = self.url.trim().trim_end_matches('/');
        let HubFolder { repository, commit, path } = file.hub_folder;
        let ask = |revision: &str| {
            let request =
                client.get(format!("{base}/{repository}/resolve/{revision}/{path}{}", file.name));
            match start {
                0 => request.send(),
                _ => request.header(RANGE, format!("bytes={start}-")).send(),
            }
        };
        let mut response = ask(commit).await?;
        // Some mirrors have only the main branch. The pinned hash judges its file as well.
        if !response.status().is_success() && response.status() != StatusCode::TOO_MANY_REQUESTS {
            match ask("main").await {
                // A server in trouble may hang up after its answer, which is the better reason.
                Err(_) if response.status().is_server_error() => {}
                second => response = second?,
            }
        }
        response.error_for_status()
    }

    /// Names only the hub's host, as a URL may hold a password or a signature.
    pub(crate) fn failure(&self, file: &ModelFile, error: reqwest::Error) -> Error {
        let Some(host) = self.host() else {
            return download_error(file, "the hub's address is not a URL".to_owned());
        };
        let error = error.without_url();
        let reason = if let Some(status) = error.status() {
            format!("{host} answered {status}")
        } else if error.is_timeout() {
            format!("{host} stopped answering")
        } else {
            let causes = std::iter::successors(error.source(), |&cause| cause.source());
            format!("{host}: {}", causes.last().unwrap_or(&error))
        };
        download_error(file, reason)
    }

    fn host(&self) -> Option<String> {
        Some(Url::parse(&self.url).ok()?.host_str()?.to_owned())
    }
}

pub(crate) fn download_error(file: &ModelFile, reason: String) -> Error {
    Error::Download { file: file.name.into(), reason }
}
