//! The gRPC methods.

use std::time::Duration;

use futures::{FutureExt, Stream, StreamExt, TryStreamExt, stream};
use tokio_stream::wrappers::WatchStream;
use tonic::{Request, Response, Streaming};
use vox_proto::programs::{ProgramsService, export_album_response::Step, *};
use vox_redact::Redactor;
use vox_runtime::{Answer, Caller, Fault, Reason, Replies, ReplySender, Scope, Service, blocking};

use crate::files;
use crate::making::{self, AlbumMaker, CREDITS_A_TRACK, Prompts, Script};
use crate::player::Source;
use crate::player_task::Handle;
use crate::recording::{self, with_store};
use crate::store::{self, Library, Manifest, Match, Tags, label};

/// How long an answer waits for the speaker, so that it can tell of a failure there.
const SPEAKER_WAIT: Duration = Duration::from_secs(1);

pub(crate) struct Programs {
    pub(crate) player: Handle,
    pub(crate) maker: AlbumMaker,
}

impl Programs {
    /// The status, once a command has reached the speaker or failed to.
    async fn settled(&self, caller: &Caller) -> Result<Option<PlayerStatus>, Fault> {
        let is_settled = |it: &PlayerStatus| {
            it.audible || it.paused || it.now_playing.is_none() || it.playback_error.is_some()
        };
        tokio::time::timeout(SPEAKER_WAIT, self.player.watch().wait_for(is_settled)).await.ok();
        Ok(with_paths_hidden(caller, self.player.status().await?))
    }

    /// For a request with text to keep.
    async fn with_redactor<T>(&self, request: Request<T>) -> Result<(Caller, T, Redactor), Fault> {
        let (caller, request) = opened(request)?;
        Ok((caller, request, self.maker.context.settings().await.redactor))
    }

    /// A stream that ends when the service stops or the caller's token is revoked.
    fn replies<T: Send + 'static>(
        &self,
        caller: &Caller,
        replies: impl Stream<Item = Result<T, Fault>> + Send + 'static,
    ) -> Answer<Replies<T>> {
        let forward = async move |to: ReplySender<T>| {
            replies.try_for_each(|reply| to.send(reply).map(Ok)).await
        };
        Ok(Response::new(Service::Programs.reply(&self.maker.context, caller.clone(), 1, forward)))
    }
}

fn opened<T>(request: Request<T>) -> Result<(Caller, T), Fault> {
    Ok((Caller::of(&request)?, request.into_inner()))
}

fn with_paths_hidden(caller: &Caller, mut status: PlayerStatus) -> Option<PlayerStatus> {
    caller.hide_paths(&mut status.last_error);
    caller.hide_paths(&mut status.playback_error);
    Some(status)
}

#[tonic::async_trait]
impl ProgramsService for Programs {
    type WatchStream = Replies<WatchResponse>;
    type CreateTrackStream = Replies<CreateTrackResponse>;
    type ImportAlbumStream = Replies<ImportAlbumResponse>;
    type ExportAlbumStream = Replies<ExportAlbumResponse>;
    type CreateRecordingStream = Replies<CreateRecordingResponse>;
    type PlayRecordingStream = Replies<PlayRecordingResponse>;
    type ExportRecordingStream = Replies<ExportRecordingResponse>;

    async fn control(&self, request: Request<ControlRequest>) -> Answer<ControlResponse> {
        let (caller, ControlRequest { command, playback }) = opened(request)?;
        caller.may_name(playback.as_ref())?;
        let command = command.ok_or_else(|| Reason::BadRequest.because("Give a command."))?;
        let verdict = self.player.ask(|task| task.control(command, playback)).await??;
        let rejection = verdict.err().map(|rejection| Fault::from(rejection).into());
        Ok(Response::new(ControlResponse { rejection, status: self.settled(&caller).await? }))
    }

    async fn get_status(&self, request: Request<GetStatusRequest>) -> Answer<GetStatusResponse> {
        let status = with_paths_hidden(&Caller::of(&request)?, self.player.status().await?);
        Ok(Response::new(GetStatusResponse { status }))
    }

    async fn watch(&self, request: Request<WatchRequest>) -> Answer<Self::WatchStream> {
        let (caller, watcher) = (Caller::of(&request)?, Caller::of(&request)?);
        // A job brings what is published up to date.
        self.player.ask(|_| ()).await?;
        let report =
            move |status| Ok(WatchResponse { status: with_paths_hidden(&watcher, status) });
        self.replies(&caller, WatchStream::new(self.player.watch()).map(report))
    }

    async fn start_music(&self, request: Request<StartMusicRequest>) -> Answer<StartMusicResponse> {
        let (caller, request, redactor) = self.with_redactor(request).await?;
        caller.may_name(request.playback.as_ref())?;
        let title = label("title", &request.title, &redactor)?;
        let style = label("style", &request.style, &redactor)?;
        let vibe = label("vibe", &request.vibe, &redactor)?;
        let tags = Tags { style, vibe, name: Some(title).filter(|title| !title.is_empty()) };
        let prompts = Prompts::given(&request.base_prompt, &request.variations, &redactor)?;
        let tracks =
            self.player.ask(|task| task.music_on(tags, prompts, request.playback)).await??;
        let (status, credits) = (self.settled(&caller).await?, tracks * CREDITS_A_TRACK);
        Ok(Response::new(StartMusicResponse { status, tracks, credits }))
    }

    async fn create_track(
        &self,
        request: Request<CreateTrackRequest>,
    ) -> Answer<Self::CreateTrackStream> {
        let ((caller, request), maker) = (opened(request)?, self.maker.clone());
        let create = async move {
            let album = making::single(&maker, &request.prompt, &request.title).await?;
            Ok(CreateTrackResponse { album: Some(album.to_wire()), credits: CREDITS_A_TRACK })
        };
        self.replies(&caller, stream::once(create))
    }

    async fn create_show(&self, request: Request<CreateShowRequest>) -> Answer<CreateShowResponse> {
        let (caller, mut request, redactor) = self.with_redactor(request).await?;
        caller.may_name(request.playback.as_ref())?;
        caller.require(Scope::Audio, "Voicing a show")?;
        let (format, playback) = (store::Format::from(request.format()), request.playback.take());
        let party = caller.party().clone();
        let script = blocking(move || Script::new(request, &party, &redactor)).await?;
        let check = |voicing| making::check_voice(&self.maker.context, caller.party(), voicing);
        futures::future::try_join_all(script.voices().into_iter().map(check)).await?;

        let library = self.maker.library.clone();
        let begin = self.player.ask(move |player_task| {
            let name = Some(script.title.clone());
            let tags = Tags { style: format.noun().into(), vibe: String::new(), name };
            let manifest = Manifest::new(format, tags, Some(script.total()));
            let album = library.create(library.draft()?, manifest, Some(&script))?;
            let source = Source::Show(album.id().clone());
            player_task.start(source, None, vec![album], playback).map_err(Fault::from)
        });
        begin.await??;
        Ok(Response::new(CreateShowResponse { status: self.settled(&caller).await? }))
    }

    async fn import_album(
        &self,
        request: Request<Streaming<ImportAlbumRequest>>,
    ) -> Answer<Self::ImportAlbumStream> {
        let (caller, steps, redactor) = self.with_redactor(request).await?;
        let maker = self.maker.clone();
        let import = async move {
            let album = files::import(&maker, steps, redactor).await?;
            Ok(ImportAlbumResponse { album: Some(album.to_wire()) })
        };
        self.replies(&caller, stream::once(import))
    }

    async fn list_albums(&self, request: Request<ListAlbumsRequest>) -> Answer<ListAlbumsResponse> {
        let (caller, request) = opened(request)?;
        let scan = self.maker.with_library(Library::scan).await?;
        let albums = (scan.albums.iter())
            .filter(|it| request.every_format || it.manifest.format == request.format().into());
        let problems = scan.problems.into_iter().map(|it| caller.with_paths_hidden(it).into());
        let listed = |album: &store::Album| {
            let parts = album.ready().filter(|_| request.with_parts).map(store::Part::to_wire);
            Album { parts: parts.collect(), ..album.to_wire() }
        };
        let (albums, problems) = (albums.map(listed).collect(), problems.collect());
        let last_played = self.player.ask(|task| task.latest()).await?;
        Ok(Response::new(ListAlbumsResponse { albums, problems, last_played }))
    }

    async fn export_album(
        &self,
        request: Request<ExportAlbumRequest>,
    ) -> Answer<Self::ExportAlbumStream> {
        let (caller, request) = opened(request)?;
        let format = request.format().into();
        let find = move |library: &Library| {
            store::find(&library.albums(format)?, format, &request.album, Match::Partial)
        };
        let album = self.maker.with_library(find).await?;
        let folder = stream::iter([Ok(Step::Folder(album.folder_name()))]);
        let steps = folder.chain(files::export(album).map_ok(Step::File));
        self.replies(&caller, steps.map_ok(|step| ExportAlbumResponse { step: Some(step) }))
    }

    async fn remove_album(
        &self,
        request: Request<RemoveAlbumRequest>,
    ) -> Answer<RemoveAlbumResponse> {
        let request = request.into_inner();
        let remove =
            self.player.ask(move |task| task.remove(request.format().into(), &request.album));
        Ok(Response::new(RemoveAlbumResponse { album: Some(remove.await??.to_wire()) }))
    }

    async fn create_recording(
        &self,
        request: Request<CreateRecordingRequest>,
    ) -> Answer<Self::CreateRecordingStream> {
        let (caller, request, redactor) = self.with_redactor(request).await?;
        caller.require(Scope::Audio, "Making a recording")?;
        let (context, party) = (self.maker.context.clone(), caller.party().clone());
        self.replies(&caller, stream::once(recording::create(context, party, request, redactor)))
    }

    async fn list_recordings(
        &self,
        _: Request<ListRecordingsRequest>,
    ) -> Answer<ListRecordingsResponse> {
        let recordings = with_store(&self.maker.context, |all| all.list()).await?;
        Ok(Response::new(ListRecordingsResponse { recordings }))
    }

    async fn play_recording(
        &self,
        request: Request<PlayRecordingRequest>,
    ) -> Answer<Self::PlayRecordingStream> {
        let (caller, request) = opened(request)?;
        caller.may_name(request.playback.as_ref())?;
        caller.require(Scope::Audio, "Playing a recording")?;
        let play = recording::play(self.maker.context.clone(), caller.party().clone(), request);
        self.replies(&caller, stream::once(play))
    }

    async fn export_recording(
        &self,
        request: Request<ExportRecordingRequest>,
    ) -> Answer<Self::ExportRecordingStream> {
        let (caller, request) = opened(request)?;
        let (found, file) =
            with_store(&self.maker.context, move |all| all.open(&request.id)).await?;
        let pieces = vox_runtime::transfer::send(found.id, file);
        self.replies(&caller, pieces.map_ok(|file| ExportRecordingResponse { file: Some(file) }))
    }

    async fn remove_recording(
        &self,
        request: Request<RemoveRecordingRequest>,
    ) -> Answer<RemoveRecordingResponse> {
        let id = request.into_inner().id;
        let id = with_store(&self.maker.context, move |all| all.remove(&id)).await?;
        Ok(Response::new(RemoveRecordingResponse { id }))
    }
}
