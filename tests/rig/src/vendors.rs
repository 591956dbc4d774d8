//! The speech vendors on one loopback port, as strict as the real ones and as unreliable as asked.

mod audio;
pub mod calls;
mod elevenlabs;
mod leaks;
mod metadata;
mod music;
mod openai;
mod polly;
mod realtime;
mod sigv4;
mod socket;
mod state;
mod transcription;

use std::net::SocketAddr;
use std::sync::Arc;

use axum::serve::ListenerExt;
use tokio::runtime::Runtime;

use self::audio::speech;
pub use self::audio::speech_bytes;
pub use self::leaks::{PLANTED, Planted};
pub use self::music::{ARTIST, REWRITE, tone};
use self::state::Shared;
pub use self::state::{Asked, Mishap};
pub use self::transcription::Dictated;
use crate::Home;

/// Made-up keys of no known shape, so that only knowing them can redact them.
pub const ELEVENLABS_KEY: &str = "marmaladeeleven";
pub const OPENAI_KEY: &str = "gooseberryopen";
/// Also good at ElevenLabs and OpenAI, as another account's.
pub const OTHER_KEY: &str = "rhubarbpercall";
pub const AWS_ID: &str = "damsonaccess";
pub const AWS_SECRET: &str = "greengagesigning";
pub const AWS_TOKEN: &str = "medlarsession";
pub const AWS_REGION: &str = "eu-west-2";

pub struct Vendors {
    address: SocketAddr,
    state: Shared,
    /// Dropping it ends every connection.
    _runtime: Runtime,
}

impl Vendors {
    pub fn start() -> Self {
        let mut builder = tokio::runtime::Builder::new_multi_thread();
        let runtime = builder.worker_threads(1).enable_all().build().expect("a runtime");
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0"));
        let listener = listener.expect("a loopback port");
        let (address, state) = (listener.local_addr().expect("a port"), Shared::default());
        let counted = Arc::clone(&state);
        let listener = listener.tap_io(move |connection| {
            connection.set_nodelay(true).expect("a live connection");
            counted.lock().connections += 1;
        });
        let routes = (elevenlabs::routes().merge(polly::routes()).merge(metadata::routes()))
            .merge(transcription::routes())
            .merge(calls::routes())
            .nest("/openai/v1", openai::routes(true))
            .nest("/compatible/v1", openai::routes(false))
            .layer(axum::middleware::from_fn_with_state(state.clone(), state::overhear))
            .with_state(state.clone());
        runtime.spawn(async { axum::serve(listener, routes).await });
        Self { address, state, _runtime: runtime }
    }

    /// The base URL of ElevenLabs, Polly and the instance metadata service.
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn openai_url(&self) -> String {
        format!("{}/openai/v1", self.url())
    }

    /// A server like Kokoro-FastAPI, which wants no key.
    pub fn compatible_url(&self) -> String {
        format!("{}/compatible/v1", self.url())
    }

    /// Points every vendor's address here. Daemons that start later follow it.
    pub fn direct(&self, home: &mut Home) {
        home.set("ELEVENLABS_BASE_URL", self.url());
        home.set("OPENAI_BASE_URL", self.openai_url());
        home.set("AWS_ENDPOINT_URL_POLLY", self.url());
        home.set("AWS_EC2_METADATA_SERVICE_ENDPOINT", self.url());
    }

    /// Writes a `keys.env` that is good for every vendor.
    pub fn give_keys(&self, home: &Home) {
        let keys = format!(
            "ELEVENLABS_API_KEY={ELEVENLABS_KEY}\nOPENAI_API_KEY={OPENAI_KEY}\n\
             AWS_ACCESS_KEY_ID={AWS_ID}\nAWS_SECRET_ACCESS_KEY={AWS_SECRET}\n\
             AWS_SESSION_TOKEN={AWS_TOKEN}\nAWS_DEFAULT_REGION={AWS_REGION}\n"
        );
        let file = home.write(".punt-labs/vox/keys.env", keys);
        let private = std::os::unix::fs::PermissionsExt::from_mode(0o600);
        fs_err::set_permissions(file, private).expect("keys.env");
    }

    /// What befalls the next good requests for speech, one each.
    pub fn plan(&self, mishaps: impl IntoIterator<Item = Mishap>) {
        self.state.lock().plan = mishaps.into_iter().collect();
    }

    /// Makes every request of any kind hang.
    pub fn freeze(&self) {
        self.state.lock().is_frozen = true;
    }

    /// Makes an ElevenLabs voice fail, though it is still listed.
    pub fn withdraw(&self, voice_id: &str) {
        self.state.lock().withdrawn.push(voice_id.into());
    }

    /// Takes the good requests for speech since this was last called.
    pub fn asked(&self) -> Vec<Asked> {
        std::mem::take(&mut self.state.lock().asked)
    }

    /// How many answers to requests for speech are still open.
    pub fn in_flight(&self) -> usize {
        Arc::strong_count(&self.state.lock().flights) - 1
    }

    pub fn connections(&self) -> usize {
        self.state.lock().connections
    }

    /// The URL and body of every request, and every message on a socket. No header is in it.
    pub fn overheard(&self) -> String {
        self.state.lock().overheard.clone()
    }
}
