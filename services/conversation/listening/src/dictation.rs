//! One utterance on its way to text, with its passages recognized while it is still being spoken.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;
use vox_runtime::Fault;

use crate::recognizer::{PassageAudio, Recognizer, Speech};
use crate::{Assurance, Heard, Utterance};

/// Its work stops once no copy is left.
pub(crate) type Recognition = Shared<BoxFuture<'static, Result<Utterance, Fault>>>;

/// Dropping it stops all its work.
pub(crate) struct Dictation {
    recognizer: Arc<dyn Recognizer>,
    open: Option<(watch::Sender<PassageAudio>, Recognition)>,
    closed: Vec<Recognition>,
    /// `None` unless it was asked for.
    audio: Option<Vec<i16>>,
}

impl Dictation {
    pub(crate) fn new(recognizer: Arc<dyn Recognizer>, keeps_audio: bool) -> Self {
        Self { recognizer, open: None, closed: Vec::new(), audio: keeps_audio.then(Vec::new) }
    }

    /// Leaves an empty one in its place.
    pub(crate) fn take(&mut self) -> Self {
        std::mem::replace(self, Self::new(self.recognizer.clone(), self.audio.is_some()))
    }

    pub(crate) fn add(&mut self, samples: Vec<i16>) {
        if let Some(audio) = &mut self.audio {
            audio.extend(&samples);
        }
        let earlier = match &self.open {
            Some((passage, _)) if !passage.borrow().is_whole => {
                return passage.send_modify(|passage| passage.samples.extend(samples));
            }
            // The speech went on, so what was being made of it is discarded.
            Some((passage, _)) => passage.borrow().samples.clone(),
            None => Vec::new(),
        };
        let samples = [earlier, samples].concat();
        let (passage, speech) = watch::channel(PassageAudio { samples, is_whole: false });
        let recognizer = self.recognizer.clone();
        let work = async move { recognizer.recognize(Speech(speech)).await };
        let task = AbortOnDropHandle::new(tokio::spawn(work.in_current_span()));
        self.open = Some((passage, task.map(|ended| ended?).boxed().shared()));
    }

    pub(crate) fn lull(&self) {
        if let Some((passage, _)) = &self.open {
            passage.send_modify(|passage| passage.is_whole = true);
        }
    }

    /// The words of all of it so far, unless it has been long enough to be cut.
    pub(crate) fn guess(&self) -> Option<Recognition> {
        self.open.as_ref().filter(|_| self.closed.is_empty()).map(|(_, it)| it.clone())
    }

    pub(crate) fn cut(&mut self) {
        self.lull();
        self.closed.extend(self.open.take().map(|(_, recognition)| recognition));
    }

    /// If only some passages fail, the words of the rest are kept, as cut short by that failure.
    pub(crate) async fn end(self, mut cut_short: Option<Fault>) -> Result<Utterance, Fault> {
        let (mut passages, mut failure, mut assurance) = (Vec::new(), None, Assurance::default());
        for recognition in self.closed {
            match recognition.await {
                Ok(Utterance { heard: Heard::Noise, .. }) => {}
                Ok(passage) => {
                    assurance = assurance.and(passage.assurance);
                    passages.push(passage.heard);
                }
                Err(fault) => failure = Some(fault),
            }
        }
        let heard = joined(passages);
        match (failure, &heard) {
            (Some(fault), Heard::Words(_)) => cut_short = Some(fault),
            (Some(fault), _) => return Err(fault),
            (None, _) => {}
        }
        Ok(Utterance {
            cut_short,
            assurance,
            audio: self.audio.unwrap_or_default(),
            ..heard.into()
        })
    }
}

/// Among words, a passage that was unclear is marked, so that the rest does not pass for all.
pub(crate) fn joined(passages: Vec<Heard>) -> Heard {
    if !passages.iter().any(|it| matches!(it, Heard::Words(_))) {
        return if passages.contains(&Heard::Unclear) { Heard::Unclear } else { Heard::Noise };
    }
    let parts = passages.iter().filter_map(|passage| match passage {
        Heard::Words(words) => Some(words.as_str()),
        Heard::Unclear => Some("[unclear]"),
        Heard::Noise => None,
    });
    Heard::Words(parts.collect::<Vec<_>>().join(" "))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use vox_runtime::Reason;

    use super::*;

    /// Hears each sample as its number. A passage that starts with 0 is unclear, and with -1 fails.
    struct Counting;

    #[tonic::async_trait]
    impl Recognizer for Counting {
        fn lull(&self, pause: Duration) -> Duration {
            pause
        }

        async fn recognize(&self, mut speech: Speech) -> Result<Utterance, Fault> {
            match &speech.whole().await[..] {
                [0, ..] => Ok(Heard::Unclear.into()),
                [-1, ..] => Err(Reason::QuotaSpent.because("Add credit.")),
                samples => Ok(Heard::Words(format!("{samples:?}")).into()),
            }
        }
    }

    async fn of(passages: &[i16]) -> Result<Utterance, Fault> {
        let mut dictation = Dictation::new(Arc::new(Counting), false);
        for passage in passages {
            dictation.add(vec![*passage]);
            dictation.cut();
        }
        dictation.end(None).await
    }

    #[tokio::test]
    async fn an_early_result_is_discarded_if_the_speech_goes_on() {
        let mut dictation = Dictation::new(Arc::new(Counting), true);
        dictation.add(vec![1]);
        dictation.lull();
        tokio::task::yield_now().await;
        dictation.add(vec![2]);
        dictation.add(vec![3]);
        dictation.cut();
        let utterance = dictation.end(None).await.unwrap();
        assert_eq!(utterance.heard, Heard::Words("[1, 2, 3]".into()));
        assert_eq!(utterance.audio, [1, 2, 3]);
    }

    #[tokio::test]
    async fn a_bad_passage_shows_and_loses_no_other() {
        assert_eq!(of(&[1, 0]).await.unwrap().heard, Heard::Words("[1] [unclear]".into()));
        assert_eq!(of(&[0]).await.unwrap().heard, Heard::Unclear);
        let partial = of(&[1, -1]).await.unwrap();
        assert_eq!(partial.heard, Heard::Words("[1]".into()));
        assert_eq!(partial.cut_short, of(&[-1]).await.err());
    }
}
