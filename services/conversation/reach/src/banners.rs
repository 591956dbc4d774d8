//! A banner for each request that calls for one, for as long as it does.

use std::time::Duration;

use tokio::time::{sleep, timeout};
use tokio_util::task::AbortOnDropHandle;
use tonic::Streaming;
use vox_proto::conversation::{AnswerKind, Request, answer_request::Answer};
use vox_proto::playback::{
    Button, DesktopServiceClient, ShowBannerRequest, ShowBannerResponse,
    show_banner_response::Event,
};
use vox_proto::runtime::Endpoint;
use vox_runtime::Fault;
use vox_runtime::own_program::{Variables, run_vox};

use crate::{Channels, Part, offer};

/// More would cover the screen. The next is shown as one goes.
const MOST_SHOWN: usize = 12;
const FIRST_RETRY: Duration = Duration::from_secs(1);
const LONGEST_RETRY: Duration = Duration::from_secs(60);
const REMARK_SHOWN: Duration = Duration::from_secs(15);

pub(crate) async fn show_all(mut channels: Channels) {
    let mut shown: Vec<(Request, AbortOnDropHandle<()>)> = Vec::new();
    loop {
        let waiting = channels.now().await;
        let wanted = waiting.requests.into_iter().filter(|it| it.for_banner).take(MOST_SHOWN);
        let mut wanted = Vec::from_iter(wanted);
        let is_same =
            |one: &Request, other: &Request| one.id == other.id && banner(one) == banner(other);
        shown.retain(|(old, _)| wanted.iter().any(|new| is_same(old, new)));
        wanted.retain(|new| !shown.iter().any(|(old, _)| old.id == new.id));
        for request in wanted {
            let task = tokio::spawn(keep_up(channels.clone(), request.clone()));
            shown.push((request, AbortOnDropHandle::new(task)));
        }
        channels.changed().await;
    }
}

fn banner(request: &Request) -> ShowBannerRequest {
    let button =
        |it: offer::Button| Button { needs_whole_body: it.needs_whole_text, label: it.label };
    ShowBannerRequest {
        title: offer::title(request),
        body: offer::body(request).into(),
        buttons: offer::buttons(request).into_iter().map(button).collect(),
        takes_reply: offer::takes(request, AnswerKind::Reply),
        tag: request.id.clone(),
    }
}

/// Shows it again when a lost link or desktop is back.
async fn keep_up(mut channels: Channels, request: Request) {
    let mut delay = FIRST_RETRY;
    loop {
        let speakers = channels.now().await.speakers;
        let following = async {
            let mut events = open(&channels, speakers.clone(), banner(&request)).await?;
            while let Some(ShowBannerResponse { event }) = events.message().await? {
                channels.note(Part::Banners, None);
                delay = FIRST_RETRY;
                let Some(event) = event else { continue };
                // An answer ends this task, and must not be dropped with it.
                let acting = act(channels.clone(), speakers.clone(), request.clone(), event);
                channels.context.spawn_until_stopped(acting);
            }
            Ok(())
        };
        let ended: Result<(), Fault> = following.await;
        channels.note(Part::Banners, ended.err());
        sleep(delay).await;
        delay = (2 * delay).min(LONGEST_RETRY);
    }
}

async fn open(
    channels: &Channels,
    speakers: Option<Endpoint>,
    banner: ShowBannerRequest,
) -> Result<Streaming<ShowBannerResponse>, Fault> {
    let mut desktop = DesktopServiceClient::new(channels.context.connect_afresh(speakers).await?);
    Ok(desktop.show_banner(banner).await?.into_inner())
}

async fn act(channels: Channels, speakers: Option<Endpoint>, request: Request, event: Event) {
    let remark = match event {
        Event::Clicked(_) => {
            let words = ["jump".into(), request.id.clone()];
            let jumped = run_vox(&channels.context, &Variables::new(), &words).await;
            jumped.map(|it| it["note"].as_str().map(String::from))
        }
        Event::Replied(text) => channels.answer(&request, Answer::Reply(text)).await.map(|()| None),
        Event::Pressed(place) => match offer::buttons(&request).into_iter().nth(place as usize) {
            Some(button) => channels.answer(&request, button.answer).await.map(|()| None),
            None => Ok(None),
        },
    };
    // The user is looking at banners, so that is where a failure goes.
    let body = match remark {
        Ok(Some(note)) => note,
        Err(fault) => fault.to_string(),
        Ok(None) => return,
    };
    let remark =
        ShowBannerRequest { title: request.name, body, tag: "remark".into(), ..Default::default() };
    if let Ok(mut events) = open(&channels, speakers, remark).await {
        drop(
            timeout(REMARK_SHOWN, async { while let Ok(Some(_)) = events.message().await {} })
                .await,
        );
    }
}
