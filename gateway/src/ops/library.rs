//! What there is to speak with: voices, models, the cache and the devices.

use serde::Serialize;
use vox_proto::playback::{self, ListDevicesRequest};
use vox_proto::synth::{
    ClearCacheRequest, ClearCacheResponse, GetStatusRequest, GetStatusResponse, ListModelsRequest,
    ListVoicesRequest, ListVoicesResponse, Model, ProviderStatus, PullModelsRequest,
    RemoveModelRequest, Voicing,
};
use vox_runtime::Fault;
use vox_settings::keys;

use super::speech::Progress;
use crate::clients::Clients;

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

pub(super) async fn providers(clients: &Clients) -> Result<Vec<ProviderStatus>, Fault> {
    Ok(synth_status(clients, None).await?.providers)
}

/// With a `voicing`, it also tells which voice that comes to, and whether it would serve.
pub(crate) async fn synth_status(
    clients: &Clients,
    voicing: Option<Voicing>,
) -> Result<GetStatusResponse, Fault> {
    let request = GetStatusRequest { voicing, verify: false };
    Ok(clients.synth().await?.get_status(request).await?.into_inner())
}

pub(crate) async fn voices(clients: &Clients, provider: &str) -> Result<ListVoicesResponse, Fault> {
    let request = ListVoicesRequest { provider: provider.into() };
    Ok(clients.synth().await?.list_voices(request).await?.into_inner())
}

pub(crate) async fn models(clients: &Clients) -> Result<Vec<Model>, Fault> {
    Ok(clients.synth().await?.list_models(ListModelsRequest {}).await?.into_inner().models)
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

pub(crate) async fn clear_cache(clients: &Clients) -> Result<ClearCacheResponse, Fault> {
    Ok(clients.synth().await?.clear_cache(ClearCacheRequest {}).await?.into_inner())
}

pub(crate) async fn devices(clients: &Clients) -> Result<Devices, Fault> {
    let listed = clients.playback().await?.list_devices(ListDevicesRequest {}).await?.into_inner();
    let describe = |devices: Vec<playback::Device>, wanted: Option<String>| {
        let wanted = wanted.unwrap_or_default();
        let is_wanted = |name: &str| name.eq_ignore_ascii_case(&wanted);
        let devices = devices.into_iter().map(|device| Device {
            chosen: is_wanted(&device.id) || is_wanted(&device.name),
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
