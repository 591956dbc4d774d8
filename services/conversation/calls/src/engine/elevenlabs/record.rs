//! What this home has had made at ElevenLabs.

use serde::{Deserialize, Serialize};
use vox_runtime::{Fault, Home, Reason};
use vox_settings::file;

const NAME: &str = "elevenlabs-agent.json";
const VERSION: u32 = 1;

#[derive(Clone, Deserialize, Serialize)]
pub(super) struct Record {
    version: u32,
    /// Saved before anything is made, and borne by all that is. So whatever a crash or a lost
    /// answer leaves can be found, and nothing of another home's or another person's is.
    id: String,
    pub(super) made: Option<Made>,
}

#[derive(Clone, Deserialize, Serialize)]
pub(super) struct Made {
    pub(super) fingerprint: String,
    pub(super) agent_id: String,
    pub(super) tool_ids: Vec<String>,
}

impl Record {
    pub(super) fn new() -> Self {
        Self { version: VERSION, id: format!("{:012x}", fastrand::u64(..1 << 48)), made: None }
    }

    pub(super) fn mark(&self) -> String {
        format!("(Vox {})", self.id)
    }

    pub(super) async fn load(home: &Home) -> Result<Option<Self>, Fault> {
        let path = home.root().join(NAME);
        let Some(text) = tokio::task::spawn_blocking(move || file::read(&path)).await?? else {
            return Ok(None);
        };
        match serde_json::from_str::<Self>(&text) {
            Ok(record) if record.version == VERSION => Ok(Some(record)),
            _ => Err(Reason::Storage.because(format!(
                "{NAME} in Vox's home is damaged, or from a newer Vox. Upgrade, or delete it and \
                 then the agent and tools marked \"Vox\" on ElevenLabs' site."
            ))),
        }
    }

    pub(super) async fn save(&self, home: &Home) -> Result<(), Fault> {
        let path = home.root().join(NAME);
        let text = serde_json::to_string_pretty(self).map_err(std::io::Error::from)?;
        let save = move || file::update::<Fault>(&path, file::PRIVATE, |_| Ok(text + "\n"));
        tokio::task::spawn_blocking(save).await?.map(drop)
    }
}
