//! The first words of a notice, made ahead of time. The rest is made while they play.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use futures::{StreamExt, TryStreamExt, stream};
use parking_lot::Mutex;

use crate::chunk::Chunk;
use crate::provider::{Chunks, LOCAL, Profile, Voice};

const MOST_KNOWN: usize = 512;
pub(crate) const LONGEST: usize = 120;
/// The least that a sample has to reach to count as sound.
const AUDIBLE: u16 = 250;
/// What is left of the silence at the end: in mid-clause, and after a colon.
const JOIN: Duration = Duration::from_millis(15);
const PAUSE: Duration = Duration::from_millis(90);

/// Those that have been prepared, as a voice is given them, the latest first.
#[derive(Default)]
pub(crate) struct Openings(Mutex<VecDeque<String>>);

impl Openings {
    /// The length of the longest that `sentence` begins with and goes on from.
    pub(crate) fn of(&self, sentence: &str) -> Option<usize> {
        let begins =
            |it: &&String| sentence.strip_prefix(*it).is_some_and(|rest| rest.starts_with(' '));
        self.0.lock().iter().filter(begins).map(String::len).max()
    }

    pub(crate) fn add(&self, spoken: &str) {
        let mut known = self.0.lock();
        known.retain(|it| it != spoken);
        known.truncate(MOST_KNOWN - 1);
        known.push_front(spoken.into());
    }
}

/// `voice` as it says words that more will follow. Only the neural voice is slow enough to need it.
pub(crate) fn voice_for(voice: &Arc<dyn Voice>) -> Option<Arc<dyn Voice>> {
    let plain = Some(voice.profile()).filter(|it| it.provider == LOCAL)?;
    let profile = Profile { settings: format!("{} opening", plain.settings), ..plain.clone() };
    Some(Arc::new(OpeningVoice { profile, voice: voice.clone() }))
}

struct OpeningVoice {
    profile: Profile,
    voice: Arc<dyn Voice>,
}

impl Voice for OpeningVoice {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    fn speak(self: Arc<Self>, spoken: String) -> Chunks {
        // A comma keeps the pitch from falling as at the end of a sentence.
        let (text, tail) = if spoken.ends_with(':') {
            (spoken.clone(), PAUSE)
        } else {
            (format!("{spoken},"), JOIN)
        };
        let whole = stream::once(self.voice.clone().speak(text).try_collect());
        whole
            .map_ok(move |chunks| stream::iter(trimmed(chunks, tail, spoken.len())).map(Ok))
            .try_flatten()
            .boxed()
    }

    fn is_damaged(&self) -> bool {
        self.voice.is_damaged()
    }
}

/// With `tail` of silence at its end, and no more.
fn trimmed(chunks: Vec<Chunk>, tail: Duration, said_bytes: usize) -> Vec<Chunk> {
    let Some(rate) = chunks.first().map(|it| it.sample_rate) else { return chunks };
    let mut samples = Vec::from_iter(chunks.iter().flat_map(|it| vox_audio::to_samples(&it.pcm)));
    let end = samples.iter().rposition(|it| it.unsigned_abs() >= AUDIBLE).unwrap_or_default();
    samples.resize(end + (tail.as_secs_f32() * rate as f32) as usize, 0);
    Chunk::new(&samples, rate, said_bytes).in_short_runs(0).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_opening_of_whole_words_is_taken() {
        let openings = Openings::default();
        ["shop:", "shop has", "shop has two:"].iter().for_each(|it| openings.add(it));
        for (sentence, wanted) in [
            ("shop: Done.", Some(5)),
            ("shop has two: Done.", Some(13)),
            ("shop hashes: Done.", None),
            ("shop:", None),
        ] {
            assert_eq!(openings.of(sentence), wanted, "{sentence}");
        }
    }

    #[test]
    fn the_silence_after_it_is_cut() {
        let chunks = [&[9000; 100][..], &[0; 500]].map(|samples| Chunk::new(samples, 1000, 0));
        let left = trimmed(chunks.into(), JOIN, 4);
        assert_eq!((left[0].length().as_millis(), left[0].said_bytes), (114, 4));
    }
}
