//! What there is to speak with: voices, models, the cache and the devices.

use serde::Serialize;
use vox_proto::playback::{self as playback, ListDevicesRequest};
use vox_proto::synth::{
    ClearCacheRequest, GetStatusRequest, GetStatusResponse, ListModelsRequest, ListVoicesRequest,
    ListVoicesResponse, ProviderStatus, PullModelsRequest, RemoveModelRequest, Voicing,
};
use vox_runtime::Fault;
use vox_settings::keys;

use super::speech::Progress;
use crate::clients::Clients;

#[derive(Serialize)]
pub(crate) struct Model {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) language: String,
    pub(crate) size_bytes: u64,
    pub(crate) installed: bool,
    pub(crate) default: bool,
}

#[derive(Serialize)]
pub(crate) struct Devices {
    /// The outputs.
    pub(crate) devices: Vec<Device>,
    pub(crate) microphones: Vec<Device>,
}

#[derive(Serialize)]
pub(crate) struct Device {
    pub(crate) id: String,
    pub(crate) name: String,
    host: String,
    pub(crate) default: bool,
    pub(crate) bluetooth: bool,
    /// Whether the `device` or `microphone` setting names it.
    pub(crate) chosen: bool,
}

#[derive(Serialize)]
pub(crate) struct Cache {
    pub(crate) entries: u64,
    pub(crate) size_bytes: u64,
    pub(crate) limit_bytes: u64,
    pub(crate) path: String,
}

#[derive(Serialize)]
pub(crate) struct Cleared {
    pub(crate) cleared: u64,
    pub(crate) size_bytes: u64,
}

pub(super) async fn providers(clients: &Clients) -> Result<Vec<ProviderStatus>, Fault> {
    Ok(readiness(clients).await?.providers)
}

/// synth's status, with no vendor asked.
pub(crate) async fn readiness(clients: &Clients) -> Result<GetStatusResponse, Fault> {
    Ok(clients.synth().await?.get_status(GetStatusRequest::default()).await?.into_inner())
}

/// synth's status, with the voice that `voicing` comes to and whether it would serve.
pub(super) async fn readiness_for(
    clients: &Clients,
    voicing: Voicing,
) -> Result<GetStatusResponse, Fault> {
    let request = GetStatusRequest { voicing: Some(voicing), verify: false };
    Ok(clients.synth().await?.get_status(request).await?.into_inner())
}

pub(crate) async fn voices(clients: &Clients, provider: &str) -> Result<ListVoicesResponse, Fault> {
    Ok(clients
        .synth()
        .await?
        .list_voices(ListVoicesRequest { provider: provider.into() })
        .await?
        .into_inner())
}

pub(crate) async fn models(clients: &Clients) -> Result<Vec<Model>, Fault> {
    let listed = clients.synth().await?.list_models(ListModelsRequest {}).await?.into_inner();
    let models = listed.models.into_iter().map(|model| Model {
        name: model.name,
        description: model.description,
        language: model.language,
        size_bytes: model.size_bytes,
        installed: model.installed,
        default: model.is_default,
    });
    Ok(models.collect())
}

/// Returns the names of the models that are now installed and checked.
pub(crate) async fn pull_models(
    clients: &Clients,
    names: Vec<String>,
    progress: Progress<'_>,
) -> Result<Vec<String>, Fault> {
    let mut updates =
        clients.synth().await?.pull_models(PullModelsRequest { names }).await?.into_inner();
    let mut pulled = Vec::new();
    while let Some(update) = updates.message().await? {
        update.progress.iter().for_each(progress);
        pulled.extend(update.progress.filter(|model| model.finished).map(|model| model.name));
    }
    Ok(pulled)
}

pub(crate) async fn remove_model(clients: &Clients, name: &str) -> Result<(), Fault> {
    clients.synth().await?.remove_model(RemoveModelRequest { name: name.into() }).await?;
    Ok(())
}

pub(crate) async fn cache(clients: &Clients) -> Result<Cache, Fault> {
    let cache = readiness(clients).await?.cache.unwrap_or_default();
    Ok(Cache {
        entries: cache.entries,
        size_bytes: cache.size_bytes,
        limit_bytes: cache.limit_bytes,
        path: cache.path,
    })
}

pub(crate) async fn clear_cache(clients: &Clients) -> Result<Cleared, Fault> {
    let cleared = clients.synth().await?.clear_cache(ClearCacheRequest {}).await?.into_inner();
    Ok(Cleared { cleared: cleared.entries, size_bytes: cleared.size_bytes })
}

pub(crate) async fn devices(clients: &Clients) -> Result<Devices, Fault> {
    let listed = clients.playback().await?.list_devices(ListDevicesRequest {}).await?.into_inner();
    let describe = |devices: Vec<playback::Device>, wanted: Option<String>| {
        let wanted = wanted.unwrap_or_default();
        let devices = devices.into_iter().map(|device| Device {
            chosen: [&device.id, &device.name]
                .iter()
                .any(|name| name.eq_ignore_ascii_case(&wanted)),
            id: device.id,
            name: device.name,
            host: device.host,
            default: device.is_default,
            bluetooth: device.bluetooth,
        });
        devices.collect()
    };
    Ok(Devices {
        devices: describe(listed.devices, clients.settings.get(&keys::DEVICE)),
        microphones: describe(listed.microphones, clients.settings.get(&keys::MICROPHONE)),
    })
}
