//! Speaks turns as their words come, can stop and go on at a word, and keeps the journal true.

use std::collections::VecDeque;
use std::task::Poll;
use std::time::Duration;

use futures::StreamExt;
use tokio_util::sync::CancellationToken;
use vox_proto::playback::{self as playback, Chime};
use vox_proto::synth::Utterance;
use vox_runtime::{Fault, Reason};
use vox_speakable::Lexicon;

use crate::journal::{Delivery, Number, Role, Turn};
use crate::record::hung_up;
use crate::voice::{Speech, Voice};

/// How long playback has to say where it stopped.
const HUSH_TIMEOUT: Duration = Duration::from_secs(3);

type Update = Result<Utterance, Fault>;

/// Whose words may be sent to sound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gate {
    Open,
    Only(Number),
    Shut,
}

impl Gate {
    fn admits(self, piece: &Piece) -> bool {
        self == Self::Open || self == Self::Only(piece.number)
    }
}

/// A stretch of a turn's text, with the space before it.
struct Piece {
    number: Number,
    role: Role,
    text: String,
}

struct SentPiece {
    piece: Piece,
    speech: Speech,
    is_queued: bool,
    has_begun: bool,
}

pub(crate) struct ReplySpeaker {
    voice: Voice,
    waiting: VecDeque<Piece>,
    sent: VecDeque<SentPiece>,
    /// The turns that have not ended.
    open: Vec<Number>,
}

impl ReplySpeaker {
    pub(crate) fn new(voice: Voice) -> Self {
        Self { voice, waiting: VecDeque::new(), sent: VecDeque::new(), open: Vec::new() }
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.open.is_empty()
    }

    pub(crate) fn is_sounding(&self) -> bool {
        !self.sent.is_empty()
    }

    /// What has lately left the speaker, or is about to.
    pub(crate) fn played(&self) -> String {
        let turns = self.voice.journal.turns();
        let own = turns.iter().rev().filter(|turn| turn.role != Role::User).take(2);
        let heard = Vec::from_iter(own.map(|turn| turn.heard_text.as_str()));
        let sounding = self.sent.iter().map(|it| &it.piece).chain(self.waiting.front());
        Vec::from_iter(heard.into_iter().rev().chain(sounding.map(|it| it.text.as_str()))).join(" ")
    }

    pub(crate) fn has_words_for(&self, gate: Gate) -> bool {
        self.waiting.iter().any(|piece| gate.admits(piece))
    }

    pub(crate) fn begin(&mut self, role: Role) -> Number {
        let number = self.voice.journal.add(Turn::reply(role));
        self.open.push(number);
        number
    }

    /// Adds whole clauses to a turn.
    pub(crate) fn add(&mut self, number: Number, markdown: &str) {
        let sentences =
            vox_speakable::sentences(markdown, &Lexicon::default(), &self.voice.journal.redactor);
        self.voice.journal.amend(number, |turn| {
            for sentence in sentences {
                let space = if turn.text.is_empty() { "" } else { " " };
                let text = format!("{space}{}", sentence.text);
                turn.text.push_str(&text);
                self.waiting.push_back(Piece { number, role: turn.role, text });
            }
        });
    }

    /// Its author has finished the turn.
    pub(crate) fn complete(&mut self, number: Number) {
        self.voice.journal.amend(number, |turn| turn.text_complete = true);
        self.end_if_heard(number);
    }

    /// A whole turn of Vox's own.
    pub(crate) fn line(&mut self, words: &str) -> Number {
        let number = self.begin(Role::Vox);
        self.add(number, words);
        self.complete(number);
        number
    }

    /// Speaks what `gate` lets through, until there is news. Cancel-safe.
    ///
    /// Returns why, if `vox hush` or words that the voice cannot say have ended every turn.
    pub(crate) async fn next(&mut self, gate: Gate) -> Result<Option<Fault>, Fault> {
        self.send(gate);
        let (index, update) = self.update().await;
        let silenced = self.take(index, update);
        match &silenced {
            Ok(None) => {}
            Ok(Some(why)) => self.end_all(|turn| turn.stop(why)),
            Err(fault) => self.end_all(|turn| turn.fail(fault)),
        }
        match silenced {
            // The next reply may well be in a script that the voice can read.
            Err(fault) if fault.reason() == Reason::UnreadableScript => Ok(Some(fault)),
            silenced => silenced,
        }
    }

    /// Falls silent now. What was not heard waits, from the word that was sounding.
    pub(crate) async fn pause(&mut self) {
        // One that has no ticket yet would get it after the hush.
        if let Some(sent) = self.sent.pop_back_if(|sent| !sent.is_queued) {
            self.waiting.push_front(sent.piece);
        }
        if self.sent.is_empty() {
            return;
        }
        let (voice, mut unheard) = (self.voice.clone(), VecDeque::new());
        let stopping = async {
            voice.hush().await?;
            while let Some(sent) = self.sent.front_mut() {
                let utterance = sent.speech.next().await.ok_or_else(broke_off)??;
                if record_heard(&voice, &mut sent.piece, &utterance) {
                    unheard.extend(self.sent.pop_front().map(|sent| sent.piece));
                }
            }
            Ok::<_, Fault>(())
        };
        // Failing that, dropping the sent pieces stops them, and no word of theirs counts as heard.
        drop(tokio::time::timeout(HUSH_TIMEOUT, stopping).await);
        unheard.extend(self.sent.drain(..).map(|sent| sent.piece));
        unheard.retain(|piece| !piece.text.is_empty());
        unheard.append(&mut self.waiting);
        self.waiting = unheard;
        self.open.clone().into_iter().for_each(|number| self.end_if_heard(number));
    }

    /// Falls silent, and ends every turn where it stands.
    pub(crate) async fn abandon(&mut self, why: &Fault) {
        self.pause().await;
        self.end_all(|turn| turn.stop(why));
    }

    fn end_all(&mut self, end: impl Fn(&mut Turn)) {
        self.sent.clear();
        self.waiting.clear();
        self.open.drain(..).for_each(|number| self.voice.journal.amend(number, &end));
    }

    /// The next piece is voiced while one sounds, so that no gap opens. A third could overtake it,
    /// as playback lets a ticket that has audio pass one that is slow.
    fn send(&mut self, gate: Gate) {
        if self.sent.iter().any(|sent| !sent.has_begun) {
            return;
        }
        let next = self.waiting.iter().position(|piece| gate.admits(piece));
        if let Some(piece) = next.and_then(|index| self.waiting.remove(index)) {
            let speech = self.voice.speak(piece.text.trim_start(), piece.role == Role::Vox);
            self.sent.push_back(SentPiece { piece, speech, is_queued: false, has_begun: false });
        }
    }

    /// Outcomes are taken in order, as the journal's heard words only grow at their end.
    async fn update(&mut self) -> (usize, Update) {
        std::future::poll_fn(|context| {
            for (index, sent) in self.sent.iter_mut().enumerate() {
                if (index == 0 || !sent.is_queued)
                    && let Poll::Ready(update) = sent.speech.poll_next_unpin(context)
                {
                    return Poll::Ready((index, update.unwrap_or_else(|| Err(broke_off()))));
                }
            }
            Poll::Pending
        })
        .await
    }

    fn take(&mut self, index: usize, update: Update) -> Result<Option<Fault>, Fault> {
        let sent = &mut self.sent[index];
        sent.is_queued = true;
        if index > 0 && !update.as_ref().is_ok_and(|it| it.delivery() == playback::Delivery::Queued)
        {
            // The update is put back until the pieces before it are over.
            let rest = std::mem::replace(&mut sent.speech, futures::stream::empty().boxed());
            sent.speech = futures::stream::iter([update]).chain(rest).boxed();
            return Ok(None);
        }
        let utterance = update?;
        sent.has_begun |= utterance.delivery() == playback::Delivery::Playing;
        if !record_heard(&self.voice, &mut sent.piece, &utterance) {
            return Ok(None);
        }
        let (number, is_heard) = (sent.piece.number, sent.piece.text.is_empty());
        self.sent.remove(index);
        match (utterance.delivery(), utterance.failure, utterance.fallback) {
            _ if is_heard => self.end_if_heard(number),
            // If it was heard, a chime stood in for words that no voice could say.
            (playback::Delivery::Failed, why, _) | (playback::Delivery::Heard, _, why) => {
                return Err(why.map_or_else(broke_off, Into::into));
            }
            _ => return Ok(Some(Reason::Hushed.because("It was hushed."))),
        }
        Ok(None)
    }

    fn end_if_heard(&mut self, number: Number) {
        let mut pieces = self.waiting.iter().chain(self.sent.iter().map(|sent| &sent.piece));
        if pieces.any(|piece| piece.number == number) {
            return;
        }
        self.voice.journal.amend(number, |turn| {
            if turn.text_complete && turn.is_open() {
                turn.delivery = Delivery::Heard;
                self.open.retain(|open| *open != number);
            }
        });
    }
}

impl Voice {
    /// Says a line of Vox's own, and returns whether all of it was heard. Dropping this hushes.
    pub(crate) async fn say(&self, words: &str) -> Result<bool, Fault> {
        let (mut speaker, dropped) = (ReplySpeaker::new(self.clone()), CancellationToken::new());
        let (number, _guard) = (speaker.line(words), dropped.clone().drop_guard());
        let (done, outcome) = tokio::sync::oneshot::channel();
        // A task, so that the words that were heard reach the journal even so.
        self.context.spawn_until_stopped(async move {
            let speaking = async {
                while !speaker.is_idle() {
                    speaker.next(Gate::Open).await?;
                }
                Ok::<_, Fault>(())
            };
            let spoken = dropped.run_until_cancelled(speaking).await;
            speaker.abandon(&hung_up()).await;
            drop(done.send(spoken));
        });
        outcome.await.ok().flatten().transpose()?;
        Ok(self.journal.delivery(number) == Some(Delivery::Heard))
    }
}

/// Moves what was heard from the piece to the journal. Returns whether the utterance is over.
fn record_heard(voice: &Voice, piece: &mut Piece, utterance: &Utterance) -> bool {
    use playback::Delivery::{Cut, Heard, Playing, Queued, Unspecified};
    let delivery = utterance.delivery();
    let is_over = !matches!(delivery, Unspecified | Queued | Playing);
    let length = match delivery {
        _ if !is_over || utterance.chime() != Chime::Unspecified => 0,
        Heard => piece.text.len(),
        _ => heard_length(&piece.text, &utterance.heard_text),
    };
    if length > 0 || matches!(delivery, Playing | Cut) {
        voice.journal.amend(piece.number, |turn| {
            turn.heard_text.extend(piece.text.drain(..length));
            (turn.provider, turn.voice) = (utterance.provider.clone(), utterance.voice.clone());
            if turn.delivery == Delivery::Queued {
                turn.delivery = Delivery::Playing;
            }
        });
    }
    is_over
}

/// How much of `text` is `heard`, even if synth has spelt a word of it otherwise.
fn heard_length(text: &str, heard: &str) -> usize {
    let (words, heard) = (text.trim_start(), heard.trim());
    let rest = words.strip_prefix(heard).unwrap_or_else(|| {
        let skip = |rest, _| str::trim_start(rest).trim_start_matches(|c: char| !c.is_whitespace());
        heard.split_whitespace().fold(words, skip)
    });
    match rest.contains(char::is_alphanumeric) {
        _ if heard.is_empty() => 0,
        true => text.len() - rest.len(),
        false => text.len(),
    }
}

fn broke_off() -> Fault {
    Reason::ServiceUnavailable.because("synth broke off in mid-reply. Run `vox doctor`.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_left_of_a_piece_begins_at_a_word_and_has_one() {
        let text = " It retries twice.";
        let left =
            ["", "It", "it re-tries", "It retries twice"].map(|it| &text[heard_length(text, it)..]);
        assert_eq!(left, [text, " retries twice.", " twice.", ""]);
    }
}
