//! `ListeningService`.

mod listen;
mod transcribe;

use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Status, Streaming};
use vox_proto::conversation::v1::listening_service_server::ListeningService;
use vox_proto::conversation::v1::{
    GetListeningStatusRequest, GetListeningStatusResponse, ListenRequest, ListenResponse,
    SendRequest, SendResponse, TranscribeRequest, TranscribeResponse,
};
use vox_runtime::{Caller, Fault, Reason, limits};
use vox_settings::keys;

use crate::Listener;

const WAITING_NEWS: usize = 32;

type News<T> = ReceiverStream<Result<T, Status>>;

/// The way back to one caller.
struct Teller<T>(mpsc::Sender<Result<T, Status>>);

impl<T> Teller<T> {
    async fn tell(&self, news: T) {
        let _ = self.0.send(Ok(news)).await;
    }

    /// For news that a slow reader can do without.
    fn mention(&self, news: T) {
        if self.0.capacity() > WAITING_NEWS / 2 {
            let _ = self.0.try_send(Ok(news));
        }
    }
}

impl Listener {
    /// Runs `work` until it ends, its caller hangs up or loses its token, or the process stops.
    fn stream<T: Send + 'static, F: Future<Output = Result<(), Fault>> + Send + 'static>(
        &self,
        caller: Caller,
        work: impl FnOnce(Teller<T>) -> F,
    ) -> Response<News<T>> {
        let (sender, news) = mpsc::channel(WAITING_NEWS);
        let (work, stopping) = (work(Teller(sender.clone())), self.context.stopping().clone());
        self.context.spawn(async move {
            let failure = tokio::select! {
                ended = work => ended.err(),
                () = sender.closed() => None,
                fault = caller.revoked() => Some(fault),
                () = stopping.cancelled() => Some(vox_runtime::Service::Conversation.stopping()),
            };
            if let Some(failure) = failure {
                let told = sender.send(Err(caller.with_paths_hidden(failure).into()));
                tokio::select! { biased; _ = told => {}, () = stopping.cancelled() => {} }
            }
        });
        Response::new(ReceiverStream::new(news))
    }
}

#[tonic::async_trait]
impl ListeningService for Listener {
    type ListenStream = News<ListenResponse>;
    type TranscribeStream = News<TranscribeResponse>;

    async fn listen(
        &self,
        request: Request<Streaming<ListenRequest>>,
    ) -> Result<Response<Self::ListenStream>, Status> {
        let (listener, caller) = (self.clone(), Caller::of(&request)?);
        Ok(self
            .stream(caller.clone(), |to| listen::serve(listener, caller, request.into_inner(), to)))
    }

    async fn transcribe(
        &self,
        request: Request<Streaming<TranscribeRequest>>,
    ) -> Result<Response<Self::TranscribeStream>, Status> {
        let (listener, caller) = (self.clone(), Caller::of(&request)?);
        Ok(self.stream(caller, |to| transcribe::serve(listener, request.into_inner(), to)))
    }

    async fn send(&self, request: Request<SendRequest>) -> Result<Response<SendResponse>, Status> {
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

    async fn get_listening_status(
        &self,
        _: Request<GetListeningStatusRequest>,
    ) -> Result<Response<GetListeningStatusResponse>, Status> {
        let settings = self.context.settings().await;
        let readiness = self.recognizers.readiness(&settings).await;
        Ok(Response::new(GetListeningStatusResponse {
            provider: settings.lookup(&keys::LISTEN_PROVIDER.setting).0.into(),
            model: readiness.model,
            failure: readiness.failure.map(Into::into),
            waiters: self.waiters.list(),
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
