//! `ListeningService`.

mod listen;
mod transcribe;
mod voiceprint;

use tonic::{Request, Response, Streaming};
use vox_proto::conversation::{
    self as wire, GetListeningStatusRequest, GetListeningStatusResponse, ListenRequest,
    ListenResponse, ListeningService, SendRequest, SendResponse, TranscribeRequest,
    TranscribeResponse,
};
use vox_runtime::{Answer, Caller, Fault, Reason, Replies, Service, limits};
use vox_settings::keys;

use crate::Listener;

const WAITING_NEWS: usize = 32;

impl Listener {
    fn reply_once<T: Send + 'static, F: Future<Output = Result<T, Fault>> + Send + 'static>(
        &self,
        caller: Caller,
        work: impl FnOnce(Self) -> F,
    ) -> Response<Replies<T>> {
        let work = work(self.clone());
        Response::new(Service::Conversation.reply(&self.context, caller, 1, async move |to| {
            to.send(work.await?).await;
            Ok(())
        }))
    }
}

#[tonic::async_trait]
impl ListeningService for Listener {
    type ListenStream = Replies<ListenResponse>;
    type AddVoiceprintStream = Replies<wire::AddVoiceprintResponse>;
    type CheckVoiceprintStream = Replies<wire::CheckVoiceprintResponse>;
    type TranscribeStream = Replies<TranscribeResponse>;

    async fn listen(
        &self,
        request: Request<Streaming<ListenRequest>>,
    ) -> Answer<Self::ListenStream> {
        let (listener, caller) = (self.clone(), Caller::of(&request)?);
        let serve = |to| listen::serve(listener, caller.clone(), request.into_inner(), to);
        let news = Service::Conversation.reply(&self.context, caller.clone(), WAITING_NEWS, serve);
        Ok(Response::new(news))
    }

    async fn transcribe(
        &self,
        request: Request<Streaming<TranscribeRequest>>,
    ) -> Answer<Self::TranscribeStream> {
        let (listener, caller) = (self.clone(), Caller::of(&request)?);
        let serve = |to| transcribe::serve(listener, request.into_inner(), to);
        Ok(Response::new(Service::Conversation.reply(&self.context, caller, WAITING_NEWS, serve)))
    }

    async fn send(&self, request: Request<SendRequest>) -> Answer<SendResponse> {
        let SendRequest { text, waiter: id } = request.into_inner();
        limits::check_text(text.len())?;
        let text = text.trim();
        if text.is_empty() {
            return Err(Reason::BadRequest.because("There is no text to send. Give some.").into());
        }
        let waiter = self.waiters.release(|it| id == 0 || it.id == id, Ok(text.into()));
        let waiter = waiter.ok_or_else(|| {
            Reason::NobodyWaiting
                .because("Nobody is waiting for the text. Run `vox listen --wait`, and send again.")
        })?;
        Ok(Response::new(SendResponse { waiter: Some(waiter) }))
    }

    async fn add_voiceprint(
        &self,
        request: Request<Streaming<wire::AddVoiceprintRequest>>,
    ) -> Answer<Self::AddVoiceprintStream> {
        let (caller, parts) =
            (Caller::of(&request)?, voiceprint::parts(request.into_inner(), |it| it.recording));
        Ok(self.reply_once(caller.clone(), |own| async move {
            voiceprint::add(&own, &caller, parts).await
        }))
    }

    async fn check_voiceprint(
        &self,
        request: Request<Streaming<wire::CheckVoiceprintRequest>>,
    ) -> Answer<Self::CheckVoiceprintStream> {
        let (caller, parts) =
            (Caller::of(&request)?, voiceprint::parts(request.into_inner(), |it| it.recording));
        Ok(self.reply_once(caller.clone(), |own| async move {
            voiceprint::check(&own, &caller, parts).await
        }))
    }

    async fn remove_voiceprint(
        &self,
        _: Request<wire::RemoveVoiceprintRequest>,
    ) -> Answer<wire::RemoveVoiceprintResponse> {
        let was_there = match tokio::fs::remove_file(self.context.home().voiceprint()).await {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => false,
            removed => removed.map(|()| true).map_err(Fault::from)?,
        };
        Ok(Response::new(wire::RemoveVoiceprintResponse { was_there }))
    }

    async fn list_spoken(
        &self,
        _: Request<wire::ListSpokenRequest>,
    ) -> Answer<wire::ListSpokenResponse> {
        Ok(Response::new(wire::ListSpokenResponse { entries: self.spoken.list().await? }))
    }

    async fn get_listening_status(
        &self,
        _: Request<GetListeningStatusRequest>,
    ) -> Answer<GetListeningStatusResponse> {
        let settings = self.context.settings().await;
        let (model, failure) = self.recognizers.readiness(&settings).await;
        Ok(Response::new(GetListeningStatusResponse {
            provider: settings.lookup(&keys::LISTEN_PROVIDER.setting).0.into(),
            model,
            failure: failure.map(Into::into),
            waiters: self.waiters.list(),
            has_voiceprint: self.context.home().voiceprint().exists(),
            voiceprint_text: vox_voices::ENROLMENT_TEXT.into(),
        }))
    }
}

fn out_of_order() -> Fault {
    Reason::BadRequest
        .because("The stream must begin with `start`, and only once. Send that first.")
}

fn unclear() -> Fault {
    Reason::NothingHeard.because(
        "The speech was unclear, and Vox does not guess. Check `listen.language`, and try again \
         nearer the microphone.",
    )
}
