//! Shows callers' banners, and takes each back when its call ends.

use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};

use tokio::sync::mpsc;
use vox_desktop::{Banner, Button, Event, Shown};
use vox_proto::playback::{ShowBannerRequest, ShowBannerResponse, show_banner_response as wire};
use vox_redact::visible;
use vox_runtime::{Context, Fault, Party, Reason, ReplySender};

/// Of one box, so that none can shut the others out.
const MOST_BANNERS: usize = 32;
const MOST_BUTTONS: usize = 3;
const LONGEST_BODY: usize = 16 * 1024;
const LONGEST_LINE: usize = 80;
/// The second click of a double one lands on the banner that takes the first one's place.
const DOUBLE_CLICK: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(super) struct Banners {
    /// The box of each.
    open: Mutex<Vec<Weak<String>>>,
    last_press: Arc<Mutex<Option<Instant>>>,
}

pub(super) struct Admitted {
    banner: Banner,
    _place: Arc<String>,
    last_press: Arc<Mutex<Option<Instant>>>,
}

impl Banners {
    pub(super) fn admit(&self, asked: ShowBannerRequest, party: &Party) -> Result<Admitted, Fault> {
        if asked.buttons.len() > MOST_BUTTONS || asked.body.len() > LONGEST_BODY {
            return Err(Reason::BadRequest.because(format!(
                "A banner has at most {MOST_BUTTONS} buttons and 16 KiB of text."
            )));
        }
        let (mut open, place) = (
            self.open.lock().unwrap_or_else(PoisonError::into_inner),
            Arc::new(party.box_name().to_owned()),
        );
        open.retain(|it| it.strong_count() > 0);
        if open.iter().filter_map(Weak::upgrade).filter(|it| *it == place).count() >= MOST_BANNERS {
            return Err(Reason::QueueFull.because(format!(
                "The limit of {MOST_BANNERS} banners is reached. `vox inbox` lists all that waits."
            )));
        }
        open.push(Arc::downgrade(&place));
        let line = |text: &str| -> String {
            visible(text).replace(['\n', '\t'], " ").chars().take(LONGEST_LINE).collect()
        };
        // First, so that no box can pass for another or push its name out of sight.
        let from = if party.is_owner() { String::new() } else { format!("[{place}] ") };
        let buttons = asked
            .buttons
            .iter()
            .map(|it| Button { label: line(&it.label), needs_whole_body: it.needs_whole_body });
        let banner = Banner {
            title: format!("{from}{}", line(&asked.title)),
            body: visible(&asked.body),
            buttons: buttons.collect(),
            takes_reply: asked.takes_reply,
            tag: format!("vox {place} {}", line(&asked.tag)),
        };
        Ok(Admitted { banner, _place: place, last_press: self.last_press.clone() })
    }
}

impl Admitted {
    /// Dropping this takes the banner back.
    pub(super) async fn show(
        self,
        context: Context,
        to: ReplySender<ShowBannerResponse>,
    ) -> Result<(), Fault> {
        let (news, mut events) = mpsc::channel(1);
        // A task, so that it is taken back even though this is dropped.
        context.spawn(self.keep(news));
        while let Some(event) = events.recv().await {
            to.send(ShowBannerResponse { event: event? }).await;
        }
        Ok(())
    }

    async fn keep(self, news: mpsc::Sender<Result<Option<wire::Event>, Fault>>) {
        while !news.is_closed() {
            let mut shown = match Shown::show(&self.banner).await {
                Ok(shown) => shown,
                Err(why) => {
                    let advice = "Run `vox daemon restart` on the desktop, or turn `banners` off.";
                    let fault = Reason::NoBanners
                        .because(format!("No banner can be shown, as {why}. {advice}"));
                    return drop(news.send(Err(fault)).await);
                }
            };
            let mut event = None;
            while news.send(Ok(event)).await.is_ok() {
                event = Some(tokio::select! {
                    () = news.closed() => break,
                    event = shown.next() => match event {
                        // The desktop has taken it down for that click, so it is shown again.
                        Event::Pressed(_) if self.is_second_click() => break,
                        Event::Pressed(place) => wire::Event::Pressed(place as u32),
                        Event::Replied(text) => wire::Event::Replied(text),
                        Event::Clicked => wire::Event::Clicked(true),
                    },
                });
            }
            shown.close().await;
        }
    }

    fn is_second_click(&self) -> bool {
        let mut last = self.last_press.lock().unwrap_or_else(PoisonError::into_inner);
        let is_second = last.is_some_and(|time| time.elapsed() < DOUBLE_CLICK);
        if !is_second {
            *last = Some(Instant::now());
        }
        is_second
    }
}
