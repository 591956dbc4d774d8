//! Picks a provider for a repo that has none.

use serde::Serialize;
use vox_proto::synth::{ProviderStatus, Voicing};
use vox_runtime::{Fault, Reason};
use vox_settings::{Origin, Place, keys};

use crate::clients::Clients;
use crate::ops::library;
use crate::ops::status::destination_notice;

/// The names of its fields and reasons are punt-vox's.
#[derive(Serialize)]
pub(crate) struct Proposal {
    reason: &'static str,
    provider_written: Option<String>,
    pub(crate) detail: String,
}

pub(super) async fn propose(clients: &Clients) -> Proposal {
    let unwritten = |reason, detail| Proposal { reason, provider_written: None, detail };
    let stored = clients.store.load();
    let (provider, origin) = stored.lookup(&keys::PROVIDER.setting);
    if origin != Origin::Default {
        let is_vendor = keys::vendors().any(|vendor| vendor.eq_ignore_ascii_case(provider));
        let providers = if is_vendor { library::providers(clients).await } else { Ok(Vec::new()) };
        return unwritten("already_set", about(provider, &providers.unwrap_or_default()));
    }
    let providers = match library::providers(clients).await {
        Ok(providers) => providers,
        Err(fault) => {
            return unwritten("voxd_unavailable", format!("No provider was chosen. {fault}"));
        }
    };
    let (best, passed_over) = best_of(clients, &providers).await;
    let Some(best) = best else {
        return unwritten("no_ready_provider", "No provider is ready. Run `vox doctor`.".into());
    };
    let detail = about(best, &providers) + &passed_over;
    // In the repo, the default would only hide a provider that the user chooses later.
    if best == provider {
        return unwritten("already_set", detail);
    }
    match clients.store.save(Place::Repo, &keys::PROVIDER.setting, best) {
        Ok(_) => Proposal { reason: "written", provider_written: Some(best.into()), detail },
        Err(error) => unwritten("write_failed", error.to_string()),
    }
}

/// With a sentence for each vendor that has a key and yet would not serve.
async fn best_of<'a>(
    clients: &Clients,
    providers: &'a [ProviderStatus],
) -> (Option<&'a str>, String) {
    let wished = clients.store.provider_in_keys_file();
    // synth lists the best first, among the vendors and among its own.
    let mut candidates: Vec<_> = providers.iter().collect();
    candidates.sort_by_key(|it| {
        (wished.as_ref() != Some(&it.name), !keys::vendors().any(|name| name == it.name))
    });
    let mut passed_over = String::new();
    for provider in candidates {
        let failure = match (&provider.failure, &provider.vendor) {
            (None, Some(_)) => vendor_failure(clients, &provider.name).await,
            // The local voice is fetched on first use.
            (Some(why), _) if why.reason != Reason::ModelMissing.name() => continue,
            _ => None,
        };
        match failure {
            Some(why) => passed_over += &format!("\n{} was passed over. {why}", provider.name),
            None => return (Some(&provider.name), passed_over),
        }
    }
    (None, passed_over)
}

/// A vendor that is only out of reach for now is still the best choice.
async fn vendor_failure(clients: &Clients, provider: &str) -> Option<Fault> {
    let voicing = Voicing { provider: provider.into(), ..Voicing::default() };
    let fault = Fault::from(library::synth_status(clients, Some(voicing)).await.ok()?.failure?);
    (!matches!(fault.reason(), Reason::VendorUnavailable | Reason::RateLimited)).then_some(fault)
}

fn about(provider: &str, providers: &[ProviderStatus]) -> String {
    match destination_notice(provider, providers) {
        Some(notice) => {
            format!("The provider is {provider}. {notice} `vox provider local` keeps it here.")
        }
        None => format!("The provider is {provider}."),
    }
}
