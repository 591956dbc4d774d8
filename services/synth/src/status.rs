//! The answer to GetStatus.

use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use vox_proto::runtime::Failure;
use vox_proto::synth::{GetStatusRequest, GetStatusResponse, ProviderStatus};
use vox_runtime::{Fault, Reason, blocking};

use crate::provider::{LOCAL, Provider, Unready, Voice};
use crate::synth::Synth;
use crate::voice_request::VoiceRequest;

/// Well within the time that `vox status` gives synth to answer.
const VENDOR_TIMEOUT: Duration = Duration::from_millis(2500);

pub(crate) async fn status(
    synth: &Arc<Synth>,
    request: GetStatusRequest,
) -> Result<GetStatusResponse, Fault> {
    let settings = synth.context.settings().await;
    let wanted = VoiceRequest::new(request.voicing.unwrap_or_default(), &settings.redactor)?;
    // First, so that the rest takes account of any damage that it finds.
    let owned = synth.clone();
    let (cache, problems) = blocking(move || {
        let mut problems = if request.verify { owned.models.verify_all() } else { Vec::new() };
        let (cache, trouble) = owned.cache.status();
        problems.extend(owned.pronunciations.current().problems.clone());
        problems.extend(trouble.into_iter().chain(owned.history.trouble()));
        let about_keys = owned.context.home().store().key_problems();
        problems.extend(about_keys.into_iter().map(|problem| Reason::BadSetting.because(problem)));
        Ok((cache, problems))
    })
    .await?;

    let checks: Vec<_> = synth.providers.iter().map(readiness).collect();
    let (provider, voice, failure) = choice(synth, &wanted).await;
    let providers = join_all(checks).await;
    // Asking for a key that has since been given would only mislead.
    let fallback = synth.latest_fallback().map(Failure::from).filter(|why| {
        why.reason != Reason::NoKey.name()
            || providers.iter().any(|provider| provider.failure.as_ref() == Some(why))
    });
    Ok(GetStatusResponse {
        providers,
        provider,
        voice,
        failure: failure.map(Into::into),
        fallback,
        cache: Some(cache),
        problems: problems.into_iter().map(Into::into).collect(),
        environment: settings.vendor_environment(),
    })
}

/// Leaves out the owner's accounts: whether each has a key, its host, and its AWS profile.
pub(crate) fn hide_vendors(synth: &Synth, status: &mut GetStatusResponse) {
    let is_vendor = |name: &str| synth.providers.named(Some(name)).is_ok_and(Provider::is_vendor);
    status.environment.clear();
    status.providers.retain(|provider| !is_vendor(&provider.name));
    let callers_own = [Reason::UnknownVoice, Reason::UnknownModel].map(Reason::name);
    let is_private = |why: &Failure| !callers_own.contains(&why.reason.as_str());
    if is_vendor(&status.provider) && status.failure.as_ref().is_some_and(is_private) {
        let why = format!(
            "The {} provider is not ready. Run `vox status` on synth's machine to see why.",
            status.provider
        );
        status.failure = Some(Reason::ProviderUnavailable.because(why).into());
    }
}

async fn readiness(provider: &dyn Provider) -> ProviderStatus {
    let failure = provider.check().await.err().map(Into::into);
    ProviderStatus { name: provider.name().into(), failure, vendor: provider.vendor_use().await }
}

async fn tried(synth: &Synth, wanted: &VoiceRequest) -> Result<Arc<dyn Voice>, Unready> {
    let provider = synth.providers.named(wanted.provider.as_deref())?;
    if !provider.is_vendor() {
        return synth.providers.voice(wanted).await;
    }
    let asking = async {
        provider.probe(wanted).await?;
        provider.voice(wanted).await
    };
    tokio::time::timeout(VENDOR_TIMEOUT, asking).await.map_err(|_| {
        Reason::VendorUnavailable.because(format!(
            "The {} provider gave no answer in {VENDOR_TIMEOUT:?}. Check the network.",
            provider.name()
        ))
    })?
}

/// The provider and voice that would be used, and why they cannot speak now.
async fn choice(synth: &Synth, wanted: &VoiceRequest) -> (String, String, Option<Fault>) {
    let unready = match tried(synth, wanted).await {
        Ok(voice) => return (voice.profile().provider.into(), voice.profile().name.clone(), None),
        Err(unready) => unready,
    };
    let typed = wanted.provider.as_deref().unwrap_or(LOCAL);
    let provider = synth.providers.named(Some(typed)).map_or(typed, |found| found.name());
    let voice = unready.needs.map(|entry| entry.name).or(wanted.voice.as_deref());
    let quote = |name| wanted.redactor.redact(name).into_owned();
    (quote(provider), quote(voice.unwrap_or_default()), Some(unready.fault))
}
