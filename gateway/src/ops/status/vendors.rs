//! Telling the user plainly when words go to a vendor, and how many have.

use serde::Serialize;
use vox_proto::synth::ProviderStatus;
use vox_proto::time::from_timestamp;
use vox_runtime::Reason;
use vox_settings::{Origin, keys};

use crate::workspace::Workspace;

#[derive(Serialize)]
pub(crate) struct VendorUse {
    provider: String,
    pub(crate) destination: String,
    leaves_machine: bool,
    pub(crate) characters: u64,
    pub(crate) since: Option<jiff::Timestamp>,
}

impl VendorUse {
    pub(super) fn of(provider: &ProviderStatus) -> Option<Self> {
        let vendor = provider.vendor.clone()?;
        (provider.failure.is_none() || vendor.characters > 0).then(|| Self {
            provider: provider.name.clone(),
            destination: vendor.destination,
            leaves_machine: vendor.leaves_machine,
            characters: vendor.characters,
            since: vendor.start_time.and_then(from_timestamp),
        })
    }
}

/// Where the words of the provider in force go, and whether a repo decided that.
pub(crate) fn privacy(workspace: &Workspace, providers: &[ProviderStatus]) -> Option<String> {
    let (provider, origin) = workspace.settings.lookup(&keys::PROVIDER.setting);
    let notice = destination_notice(provider, providers)?;
    Some(match origin {
        Origin::Repo => format!("{notice} This repo's vox.md chose that."),
        _ => notice,
    })
}

/// `providers` is empty if synth has not been asked.
pub(crate) fn destination_notice(name: &str, providers: &[ProviderStatus]) -> Option<String> {
    let name = keys::vendors().find(|vendor| vendor.eq_ignore_ascii_case(name))?;
    let status = providers.iter().find(|provider| provider.name == name);
    let failure = status.and_then(|status| status.failure.as_ref());
    let when = match failure {
        Some(why) if why.reason == Reason::NoKey.name() => ", once it has a key",
        _ => "",
    };
    Some(match status.and_then(|status| status.vendor.as_ref()) {
        Some(vendor) if !vendor.leaves_machine => {
            format!("What is spoken is sent to {}, on this machine.", vendor.destination)
        }
        vendor => {
            let destination = vendor.map_or(name, |vendor| &vendor.destination);
            format!("What is spoken will leave this machine for {destination}{when}.")
        }
    })
}
