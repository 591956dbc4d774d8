//! A playback service whose every move is the test's own.

use std::path::Path;
use std::time::Duration;

use futures::StreamExt;
use tokio::sync::mpsc;
use tokio_stream::wrappers::{ReceiverStream, UnixListenerStream};
use tonic::{Request, Response, Status, Streaming};
use vox_proto::playback::{
    PlaybackService, PlaybackServiceServer, play_request::Step, play_response::Update, *,
};
use vox_proto::time::to_wire;
use vox_runtime::{Answer, Replies};

pub(super) struct Call {
    pub(super) ticket: Ticket,
    steps: Streaming<PlayRequest>,
    updates: mpsc::Sender<PlayResponse>,
}

impl Call {
    pub(super) async fn tell(&self, update: Update) {
        self.updates.send(PlayResponse { update: Some(update) }).await.unwrap();
    }

    pub(super) async fn want(&self, seconds: u64) {
        self.tell(Update::Want(to_wire(Duration::from_secs(seconds)))).await;
    }

    pub(super) async fn heard(&self, millis: u64) {
        self.tell(Update::Heard(to_wire(Duration::from_millis(millis)))).await;
    }

    pub(super) async fn end(&self, delivery: Delivery, millis: u64) {
        let heard = Some(to_wire(Duration::from_millis(millis)));
        let outcome = Outcome { delivery: delivery.into(), heard, ..Outcome::default() };
        self.tell(Update::Outcome(outcome)).await;
    }

    pub(super) async fn audio(&mut self) -> Audio {
        match self.steps.message().await.unwrap().unwrap().step {
            Some(Step::Audio(audio)) => audio,
            other => panic!("no audio: {other:?}"),
        }
    }

    pub(super) async fn cancelled(&self) {
        self.updates.closed().await;
    }
}

struct ScriptedPlayback(mpsc::Sender<Call>);

/// Serves until the test's runtime ends, and hands over each Play call.
pub(super) fn serve(socket: &Path) -> mpsc::Receiver<Call> {
    let (calls, received) = mpsc::channel(16);
    let incoming = UnixListenerStream::new(vox_platform::socket::Listener::bind(socket).unwrap());
    let service = PlaybackServiceServer::new(ScriptedPlayback(calls));
    tokio::spawn(tonic::transport::Server::builder().serve_with_incoming(service, incoming));
    received
}

#[tonic::async_trait]
impl PlaybackService for ScriptedPlayback {
    type PlayStream = Replies<PlayResponse>;
    type CaptureStream = Replies<CaptureResponse>;

    async fn play(&self, request: Request<Streaming<PlayRequest>>) -> Answer<Self::PlayStream> {
        let mut steps = request.into_inner();
        let Some(Step::Ticket(ticket)) = steps.message().await?.unwrap().step else {
            panic!("no ticket");
        };
        let (updates, stream) = mpsc::channel(16);
        let call = Call { ticket, steps, updates };
        call.tell(Update::Queued(Queued::default())).await;
        self.0.send(call).await.unwrap();
        Ok(Response::new(ReceiverStream::new(stream).map(Ok).boxed()))
    }

    async fn get_last_clip(&self, _: Request<GetLastClipRequest>) -> Answer<GetLastClipResponse> {
        let clip =
            Clip { text: "Once more.".into(), provider: "robot".into(), voice: "gone".into() };
        Ok(Response::new(GetLastClipResponse { clip: Some(clip), replay: 0, length: None }))
    }

    async fn hush(&self, _: Request<HushRequest>) -> Answer<HushResponse> {
        Err(Status::unimplemented(""))
    }

    async fn get_status(&self, _: Request<GetStatusRequest>) -> Answer<GetStatusResponse> {
        Err(Status::unimplemented(""))
    }

    async fn list_devices(&self, _: Request<ListDevicesRequest>) -> Answer<ListDevicesResponse> {
        Err(Status::unimplemented(""))
    }

    async fn capture(&self, _: Request<Streaming<CaptureRequest>>) -> Answer<Self::CaptureStream> {
        Err(Status::unimplemented(""))
    }

    async fn check_microphone(
        &self,
        _: Request<CheckMicrophoneRequest>,
    ) -> Answer<CheckMicrophoneResponse> {
        Err(Status::unimplemented(""))
    }

    async fn check_device(&self, _: Request<CheckDeviceRequest>) -> Answer<CheckDeviceResponse> {
        Err(Status::unimplemented(""))
    }
}
