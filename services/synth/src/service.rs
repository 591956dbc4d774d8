//! The gRPC methods.

use std::sync::Arc;

use futures::{StreamExt, stream};
use tonic::{Request, Response};
use vox_proto::synth::{SynthService, *};
use vox_redact::Redactor;
use vox_runtime::{Answer, Caller, Fault, Replies, ReplySender, Scope, Service, blocking, limits};

use crate::models::Retry;
use crate::synth::Synth;
use crate::voice_request::{VoiceRequest, check_label};
use crate::{speak, status, synthesize};

/// Prepare starts a new message once one holds this much.
const BATCH_BYTES: usize = 64 * 1024;
const MOST_OPENINGS: usize = 8;

pub(crate) struct Rpc(pub(crate) Arc<Synth>);

impl Rpc {
    async fn redactor(&self) -> Redactor {
        self.0.context.settings().await.redactor
    }

    /// To name a voice that is not here is to pull it. The default ones come for anybody.
    async fn check_download(
        &self,
        caller: &Caller,
        voicing: Option<&Voicing>,
    ) -> Result<(), Fault> {
        if caller.has(Scope::Admin) {
            return Ok(());
        }
        let wanted =
            VoiceRequest::new(voicing.cloned().unwrap_or_default(), &self.redactor().await)?;
        // A vendor's voice needs no download, and no hush could reach a wait for its list here.
        if self.0.providers.is_vendor(&wanted) {
            return Ok(());
        }
        let missing = self.0.providers.voice(&wanted).await.err().and_then(|unready| unready.needs);
        missing.filter(|entry| !entry.default).map_or(Ok(()), |entry| {
            caller.require(Scope::Admin, &format!("Downloading the voice {}", entry.name))
        })
    }
}

#[tonic::async_trait]
impl SynthService for Rpc {
    type SpeakStream = Replies<SpeakResponse>;
    type SynthesizeStream = Replies<SynthesizeResponse>;
    type PrepareStream = Replies<PrepareResponse>;
    type ListHistoryStream = Replies<ListHistoryResponse>;
    type PullModelsStream = Replies<PullModelsResponse>;

    async fn speak(&self, request: Request<SpeakRequest>) -> Answer<Self::SpeakStream> {
        let (caller, mut request) = (Caller::of(&request)?, request.into_inner());
        match (self.check_download(&caller, request.voicing.as_ref()).await, &mut request.voicing) {
            // A notice has to sound whatever happens.
            (Err(_), Some(voicing)) if request.notice != 0 => {
                (voicing.voice, voicing.language, voicing.variant) = Default::default();
            }
            (checked, _) => checked?,
        }
        Ok(Response::new(speak::speak(&self.0, caller, request, self.redactor().await).await?))
    }

    async fn hush(&self, request: Request<HushRequest>) -> Answer<HushResponse> {
        let dropped =
            self.0.unqueued.hush(&Caller::of(&request)?.view(), &request.get_ref().source);
        Ok(Response::new(HushResponse { dropped }))
    }

    async fn synthesize(
        &self,
        request: Request<SynthesizeRequest>,
    ) -> Answer<Self::SynthesizeStream> {
        let (caller, request) = (Caller::of(&request)?, request.into_inner());
        self.check_download(&caller, request.voicing.as_ref()).await?;
        let redactor = self.redactor().await;
        Ok(Response::new(synthesize::synthesize(&self.0, caller, request, &redactor).await?))
    }

    async fn prepare(&self, request: Request<PrepareRequest>) -> Answer<Self::PrepareStream> {
        let PrepareRequest { text, voicing } = request.into_inner();
        limits::check_text(text.len())?;
        let wanted = VoiceRequest::new(voicing.unwrap_or_default(), &self.redactor().await)?;
        let passage = self.0.prepare(text, &wanted).await?;
        let batches: Vec<_> = (passage.lines)
            .chunk_by(|a, b| a.span.start / BATCH_BYTES == b.span.start / BATCH_BYTES)
            .map(|lines| lines.iter().map(|line| passage.text[line.span.clone()].into()).collect())
            .map(|sentences| Ok(PrepareResponse { sentences }))
            .collect();
        Ok(Response::new(stream::iter(batches).boxed()))
    }

    async fn prepare_openings(
        &self,
        request: Request<PrepareOpeningsRequest>,
    ) -> Answer<PrepareOpeningsResponse> {
        let PrepareOpeningsRequest { mut texts, voicing } = request.into_inner();
        texts.truncate(MOST_OPENINGS);
        let wanted = VoiceRequest::new(voicing.unwrap_or_default(), &self.redactor().await)?;
        self.0.prepare_openings(&texts, &wanted).await?;
        Ok(Response::new(PrepareOpeningsResponse {}))
    }

    async fn list_history(
        &self,
        request: Request<ListHistoryRequest>,
    ) -> Answer<Self::ListHistoryStream> {
        let caller = Caller::of(&request)?;
        let ListHistoryRequest { limit, source } = request.into_inner();
        check_label("source", &source)?;
        let source = self.redactor().await.redact(&source);
        let records = self.0.history.list(&caller.view(), &source, limit as usize).await;
        let entries = stream::iter(records).map(move |record| {
            Ok(ListHistoryResponse { utterance: Some(record.shown_to(&caller)) })
        });
        Ok(Response::new(entries.boxed()))
    }

    async fn list_voices(&self, request: Request<ListVoicesRequest>) -> Answer<ListVoicesResponse> {
        let name = Some(request.get_ref().provider.trim()).filter(|name| !name.is_empty());
        let provider = self.0.providers.named(name)?;
        Ok(Response::new(ListVoicesResponse {
            provider: provider.name().into(),
            voices: provider.voices().await?,
            models: provider.models().iter().map(|model| (*model).into()).collect(),
        }))
    }

    async fn get_status(&self, request: Request<GetStatusRequest>) -> Answer<GetStatusResponse> {
        let (caller, mut request) = (Caller::of(&request)?, request.into_inner());
        if caller.has(Scope::Admin) {
            return Ok(Response::new(status::status(&self.0, request).await?));
        }
        // A box learns whether its voice is ready, and nothing of this machine's files or accounts.
        request.verify = false;
        let mut status = status::status(&self.0, request).await?;
        (status.cache, status.fallback, status.problems) = (None, None, Vec::new());
        status::hide_vendors(&self.0, &mut status);
        caller.hide_paths(&mut status.failure);
        status.providers.iter_mut().for_each(|provider| caller.hide_paths(&mut provider.failure));
        Ok(Response::new(status))
    }

    async fn clear_cache(&self, _: Request<ClearCacheRequest>) -> Answer<ClearCacheResponse> {
        let cache = self.0.cache.clone();
        Ok(Response::new(blocking(move || cache.clear()).await?))
    }

    async fn list_models(&self, _: Request<ListModelsRequest>) -> Answer<ListModelsResponse> {
        let models = self.0.models.clone();
        let models = blocking(move || Ok(models.list())).await?;
        Ok(Response::new(ListModelsResponse { models }))
    }

    async fn pull_models(
        &self,
        request: Request<PullModelsRequest>,
    ) -> Answer<Self::PullModelsStream> {
        let (entries, models) =
            (self.0.models.entries(&request.get_ref().names).await?, self.0.models.clone());
        let pull = async move |out: ReplySender<_>| {
            let report = |progress| out.send(PullModelsResponse { progress: Some(progress) });
            for entry in entries {
                models.download(entry, Retry::Now, report).await?;
            }
            Ok(())
        };
        Ok(Response::new(Service::Synth.reply(&self.0.context, Caller::owner(), 1, pull)))
    }

    async fn remove_model(
        &self,
        request: Request<RemoveModelRequest>,
    ) -> Answer<RemoveModelResponse> {
        let (name, models) = (request.into_inner().name, self.0.models.clone());
        check_label("name", &name)?;
        blocking(move || models.remove(name.trim())).await?;
        Ok(Response::new(RemoveModelResponse {}))
    }
}
