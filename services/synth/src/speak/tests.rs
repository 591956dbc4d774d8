mod playback;

use std::time::Duration;

use futures::StreamExt;
use tokio::sync::mpsc;
use vox_proto::runtime::Endpoint;
use vox_proto::synth::{Again, Utterance, Voicing, speak_request};
use vox_runtime::Party;

use super::*;
use crate::provider::scripted::Bench;
use playback::Call;

struct Rig {
    bench: Bench,
    calls: mpsc::Receiver<Call>,
    endpoint: Endpoint,
}

impl Rig {
    fn new(robot_speaks: &'static [&'static str]) -> Self {
        let bench = Bench::new(robot_speaks);
        let socket = bench.home.path().join("p.sock");
        let endpoint = Endpoint { url: format!("unix://{}", socket.display()), token: "t".into() };
        Self { calls: playback::serve(&socket), bench, endpoint }
    }

    fn request(&self, text: &str) -> SpeakRequest {
        let content = Some(speak_request::Content::Text(text.into()));
        SpeakRequest { content, playback: Some(self.endpoint.clone()), ..SpeakRequest::default() }
    }

    async fn speak(&self, request: SpeakRequest) -> Result<Replies<SpeakResponse>, Fault> {
        speak(&self.bench.synth, Caller::owner(), request, Redactor::new([])).await
    }

    async fn begin(&mut self, request: SpeakRequest) -> (Replies<SpeakResponse>, Call) {
        (self.speak(request).await.unwrap(), self.calls.recv().await.unwrap())
    }

    /// Gets as far as the second of three words.
    async fn midway(&mut self, detach: bool) -> (Replies<SpeakResponse>, Call) {
        let request = SpeakRequest { detach, ..self.request("One two three.") };
        let (mut news, mut call) = self.begin(request).await;
        call.want(2).await;
        call.audio().await;
        call.audio().await;
        call.heard(1500).await;
        assert_eq!(next(&mut news).await.delivery(), Delivery::Queued);
        assert_eq!(next(&mut news).await.delivery(), Delivery::Playing);
        (news, call)
    }

    async fn last_outcome(&self) -> Utterance {
        loop {
            let mut last = self.bench.synth.history.list(&Party::default(), "", 1).await;
            match last.pop().filter(Record::is_over) {
                Some(record) => return record.shown_to(&Caller::owner()),
                None => tokio::task::yield_now().await,
            }
        }
    }
}

async fn next(news: &mut Replies<SpeakResponse>) -> Utterance {
    news.next().await.unwrap().unwrap().utterance.unwrap()
}

async fn outcome(news: Replies<SpeakResponse>) -> Utterance {
    news.collect::<Vec<_>>().await.pop().unwrap().unwrap().utterance.unwrap()
}

#[tokio::test]
async fn only_what_is_wanted_is_made_and_only_whole_words_are_heard() {
    let mut rig = Rig::new(&[]);
    let (news, call) = rig.midway(false).await;
    call.end(Delivery::Cut, 1999).await;
    let ended = outcome(news).await;
    assert_eq!((ended.delivery(), ended.heard_text.as_str()), (Delivery::Cut, "One"));
    assert_eq!(rig.bench.said(), "local-en:One local-en:two");
    assert_eq!(rig.last_outcome().await, ended);
}

#[tokio::test]
async fn a_duplicate_costs_no_synthesis() {
    let mut rig = Rig::new(&[]);
    let (news, call) = rig.begin(rig.request("Hello.")).await;
    call.end(Delivery::Deduped, 0).await;
    assert_eq!(outcome(news).await.delivery(), Delivery::Deduped);
    assert_eq!(rig.bench.said(), "");
}

#[tokio::test]
async fn playback_that_dies_leaves_a_failure_with_what_was_heard() {
    let mut rig = Rig::new(&[]);
    let (news, call) = rig.midway(false).await;
    drop(call);
    let ended = outcome(news).await;
    assert_eq!((ended.delivery(), ended.heard_text.as_str()), (Delivery::Failed, "One"));
}

#[tokio::test]
async fn hanging_up_cuts_the_speech_unless_it_is_detached() {
    let mut rig = Rig::new(&[]);
    let (_, call) = rig.midway(false).await;
    call.cancelled().await;
    assert_eq!(rig.last_outcome().await.delivery(), Delivery::Cut);

    let (_, mut call) = rig.midway(true).await;
    call.want(9).await;
    call.audio().await;
    call.end(Delivery::Heard, 3000).await;
    assert_eq!(rig.last_outcome().await.heard_text, "One two three.");
}

#[tokio::test]
async fn stopping_ends_the_speech_with_a_true_record() {
    let mut rig = Rig::new(&[]);
    let (news, _call) = rig.midway(true).await;
    rig.bench.synth.context.stopping().cancel();
    let ended = outcome(news).await;
    assert_eq!(ended.failure.unwrap().reason, "SHUTTING_DOWN");
    assert_eq!(ended.heard_text, "One");
}

#[tokio::test]
async fn an_unknown_provider_is_refused_unless_it_is_a_notice() {
    let mut rig = Rig::new(&[]);
    let voicing = Some(Voicing { provider: "robbot".into(), ..Voicing::default() });
    let plain = SpeakRequest { voicing, ..rig.request("Hello.") };
    let refusal = rig.speak(plain.clone()).await.err().unwrap();
    assert!(refusal.to_string().ends_with("Did you mean robot?"), "{refusal}");

    let (mut news, _call) = rig.begin(SpeakRequest { notice: Chime::Done.into(), ..plain }).await;
    let queued = next(&mut news).await;
    assert_eq!(queued.provider, "local");
    assert_eq!(queued.fallback.unwrap().reason, "UNKNOWN_PROVIDER");
    assert!(rig.bench.synth.latest_fallback().is_some());
}

#[tokio::test]
async fn text_that_nothing_can_read_becomes_a_chime() {
    let mut rig = Rig::new(&[]);
    let (news, speech) = rig.begin(rig.request("Привет.")).await;
    speech.want(1).await;
    let chime = rig.calls.recv().await.unwrap();
    assert_eq!(chime.ticket.content, Some(Sound::Chime(Chime::NeedsYou.into())));
    chime.end(Delivery::Heard, 300).await;
    let ended = outcome(news).await;
    assert_eq!((ended.chime(), ended.heard_text.as_str()), (Chime::NeedsYou, ""));
    assert_eq!(ended.fallback.unwrap().reason, "UNREADABLE_SCRIPT");
}

#[tokio::test]
async fn unreachable_playback_is_an_outcome_and_its_record_holds_no_secret() {
    let mut rig = Rig::new(&[]);
    rig.endpoint.url.push_str(".absent");
    let secret = "password=correct-horse-42";
    let request = SpeakRequest { source: secret.into(), ..rig.request(secret) };
    let ended = outcome(rig.speak(request).await.unwrap()).await;
    assert!(!format!("{ended:?}").contains("horse"));
    assert_eq!(ended.failure.unwrap().reason, "SERVICE_UNAVAILABLE");
}

#[tokio::test]
async fn a_pause_comes_before_the_first_word() {
    let mut rig = Rig::new(&[]);
    let pause_before = Some(time::to_wire(Duration::from_millis(500)));
    let (_news, mut call) = rig.begin(SpeakRequest { pause_before, ..rig.request("Hi.") }).await;
    call.want(1).await;
    assert_eq!(call.audio().await.pcm, vec![0; 8_000]);
    assert_eq!(call.audio().await.pcm[0], 1);
}

#[tokio::test]
async fn a_repeat_with_no_kept_audio_is_voiced_afresh_and_never_deduped() {
    let mut rig = Rig::new(&["en"]);
    let content = Some(speak_request::Content::Again(Again {}));
    let (_news, mut call) = rig.begin(SpeakRequest { content, ..rig.request("") }).await;
    assert_eq!(call.ticket.queueing.take().unwrap().once, Some(time::to_wire(Duration::ZERO)));
    call.want(1).await;
    call.audio().await;
    assert_eq!(rig.bench.said(), "robot-en:Once");
}
