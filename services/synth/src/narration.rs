//! A passage turned into audio, a piece at a time and only as it is asked for.

mod reading;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use vox_runtime::Fault;

use crate::chunk::Chunk;
use crate::passage::Passage;
use crate::pieces::{Piece, Pieces};
use crate::provider::{Profile, Voice};
use crate::voice_chain::VoiceChain;
use crate::{language, opening};
use reading::Reading;

/// The voice takes every core, so the opening gets this long to reach the speaker first.
const OPENINGS_HEAD_START: Duration = Duration::from_millis(15);

/// Who made the audio so far, and how.
#[derive(Clone, Debug, Default)]
pub(crate) struct Attribution {
    /// The first voice to make any.
    pub(crate) voice: Option<Profile>,
    pub(crate) is_cached: bool,
    pub(crate) fallback: Option<Fault>,
}

pub(crate) struct Narration {
    pieces: Arc<Pieces>,
    passage: Passage,
    chain: VoiceChain,
    /// How many bytes at its start have been made ahead of time.
    pub(crate) opening: Option<usize>,
    is_after_opening: bool,
    next_line: usize,
    reading: Option<Reading>,
    open: Option<Open>,
    ahead: Option<Prefetch>,
    first_voice: Option<Profile>,
    is_cached: bool,
    /// How much of the text has been voiced with nothing left out.
    said_bytes: usize,
    /// Why a sentence was first left out.
    first_failure: Option<Fault>,
}

/// The piece being read.
struct Open {
    piece: Piece,
    /// Its place in the reading.
    span: Range<usize>,
    has_sounded: bool,
}

/// A vendor's next piece, which is being fetched while the present one plays.
struct Prefetch {
    voice: Arc<dyn Voice>,
    spoken: String,
    piece: Piece,
}

impl Narration {
    pub(crate) fn new(pieces: &Arc<Pieces>, passage: &Passage, chain: VoiceChain) -> Self {
        Self {
            pieces: pieces.clone(),
            passage: passage.clone(),
            chain,
            opening: None,
            is_after_opening: false,
            next_line: 0,
            reading: None,
            open: None,
            ahead: None,
            first_voice: None,
            is_cached: true,
            said_bytes: 0,
            first_failure: None,
        }
    }

    pub(crate) fn attribution(&self) -> Attribution {
        Attribution {
            voice: self.first_voice.clone(),
            is_cached: self.is_cached && self.first_voice.is_some(),
            fallback: self.chain.fallback.clone(),
        }
    }

    /// The next chunk, whose mark is a place in the passage's text.
    ///
    /// A sentence that no voice can say is passed over. The rest is still voiced, and then this
    /// fails in place of ending.
    pub(crate) async fn next(&mut self) -> Result<Option<Chunk>, Fault> {
        loop {
            if let Some(reading) = self.reading.take() {
                if let Some(chunk) = self.read(reading).await {
                    return Ok(Some(chunk));
                }
            } else if self.next_line < self.passage.lines.len() {
                self.begin_line().await;
            } else {
                return self.first_failure.clone().map_or(Ok(None), Err);
            }
        }
    }

    async fn begin_line(&mut self) {
        let (line, lines) = (self.next_line, self.passage.lines.clone());
        let Some(voice) = self.chain.first_for(&lines[line].spoken).await else {
            self.next_line += 1;
            self.first_failure.get_or_insert_with(|| self.chain.why_none());
            return;
        };
        let reading = Reading::at(&self.passage, line, voice);
        self.next_line = reading.lines.end;
        self.reading = Some(reading);
    }

    /// Takes one step through the reading, and puts it back unless it is over.
    async fn read(&mut self, mut reading: Reading) -> Option<Chunk> {
        let Open { mut piece, span, has_sounded } = match self.open.take() {
            Some(open) => open,
            None => self.open_next(&reading).await?,
        };
        // Not before now, so that it neither delays the first sound nor joins a stall.
        if has_sounded && self.ahead.is_none() {
            self.ahead = self.look_ahead(&reading, span.end).await;
        }
        let mut made = None;
        match piece.next().await {
            Ok(Some(chunk)) => {
                self.advance(&mut reading, span.end.min(span.start + chunk.said_bytes));
                self.is_cached &= piece.is_cached;
                self.first_voice.get_or_insert_with(|| reading.voice.profile().clone());
                made = Some(Chunk { said_bytes: self.said_bytes, ..chunk });
                self.open = Some(Open { piece, span, has_sounded: true });
            }
            Ok(None) => self.advance(&mut reading, span.end),
            Err(why) => reading = self.hand_over(reading, why).await?,
        }
        self.reading = Some(reading);
        made
    }

    /// Gives the rest of the sentence to another voice, if there is one.
    async fn hand_over(&mut self, reading: Reading, why: Fault) -> Option<Reading> {
        let provider = reading.voice.profile().provider;
        vox_runtime::telemetry::metrics::vendor_error(provider, why.reason());
        let mut reading = reading.narrowed(&self.passage);
        (self.next_line, self.ahead) = (reading.lines.end, None);
        let rest = &reading.spoken[reading.spoken_bytes..];
        let Some(voice) = self.chain.next_for(rest, reading.voice.as_ref(), &why).await else {
            self.first_failure.get_or_insert(why);
            return None;
        };
        reading.voice = voice;
        Some(reading)
    }

    async fn open_next(&mut self, reading: &Reading) -> Option<Open> {
        if let Some(length) = self.opening.take()
            && language::reads(&reading.voice.profile().language, &reading.spoken)
            && let Some(voice) = opening::voice_for(&reading.voice)
        {
            self.is_after_opening = true;
            let piece = self.piece(&voice, &reading.spoken[..length]).await;
            return Some(Open { piece, span: 0..length, has_sounded: false });
        }
        if std::mem::take(&mut self.is_after_opening) {
            tokio::time::sleep(OPENINGS_HEAD_START).await;
        }
        let span = reading.piece_after(reading.spoken_bytes)?;
        let (voice, spoken) = (&reading.voice, &reading.spoken[span.clone()]);
        let is_it = |ahead: &Prefetch| Arc::ptr_eq(&ahead.voice, voice) && ahead.spoken == spoken;
        let piece = match self.ahead.take().filter(is_it) {
            Some(ahead) => ahead.piece,
            None => self.piece(voice, spoken).await,
        };
        Some(Open { piece, span, has_sounded: false })
    }

    async fn look_ahead(&self, reading: &Reading, after: usize) -> Option<Prefetch> {
        reading.voice.longest_request()?;
        let voice = reading.voice.clone();
        let spoken = match reading.piece_after(after) {
            Some(span) => reading.spoken[span].to_owned(),
            None if self.next_line == self.passage.lines.len() => return None,
            None => {
                let next = Reading::at(&self.passage, self.next_line, voice.clone());
                next.spoken[next.piece_after(0)?].to_owned()
            }
        };
        Some(Prefetch { piece: self.piece(&voice, &spoken).await, voice, spoken })
    }

    async fn piece(&self, voice: &Arc<dyn Voice>, spoken: &str) -> Piece {
        if self.chain.wanted.api_key.is_some() || self.chain.wanted.is_strict {
            return Piece::private(voice.clone().speak(spoken.to_owned()));
        }
        self.pieces.shared(voice, spoken).await
    }

    fn advance(&mut self, reading: &mut Reading, spoken_bytes: usize) {
        if let Some(said) = reading.advance(spoken_bytes).filter(|_| self.first_failure.is_none()) {
            self.said_bytes = said;
        }
    }
}
