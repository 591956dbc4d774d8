//! The settings that playback follows.

use vox_settings::{Settings, keys};

use crate::device::DeviceRequest;

#[derive(Clone, Debug, Default)]
pub(crate) struct Preferences {
    /// What takes a new stream to change.
    pub(crate) output: DeviceRequest,
    pub(crate) volume: u32,
    pub(crate) lead_in: keys::LeadIn,
    pub(crate) microphone: Option<String>,
}

impl From<&Settings> for Preferences {
    fn from(settings: &Settings) -> Self {
        Self {
            output: DeviceRequest {
                device: settings.get(&keys::DEVICE),
                buffer_frames: settings.get(&keys::BUFFER_FRAMES),
            },
            volume: settings.get(&keys::VOLUME),
            lead_in: settings.get(&keys::LEAD_IN),
            microphone: settings.get(&keys::MICROPHONE),
        }
    }
}
