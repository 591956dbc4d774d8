//! Which frames of a stream are voice.

mod earshot;

use vox_voices::{Gate, Silero, Stream};

use self::earshot::Earshot;

/// 16 ms: all that earshot takes, and half of what Silero does.
pub(crate) const FRAME: usize = 256;
/// Frames of unbroken voice that can begin an utterance. A click is shorter.
pub(crate) const ONSET: usize = 6;

pub(crate) struct Frame {
    pub(crate) samples: [i16; FRAME],
    pub(crate) is_voice: bool,
    /// The detector has waited out an onset by itself.
    pub(crate) is_confirmed: bool,
}

pub(crate) struct Detector(Kind);

enum Kind {
    Silero { stream: Box<Stream>, gate: Gate, pending: Vec<i16> },
    Earshot(Earshot),
}

impl Detector {
    pub(crate) fn new(silero: Option<&Silero>) -> Self {
        Self(silero.map_or_else(
            || Kind::Earshot(Earshot::default()),
            |it| Kind::Silero {
                stream: it.stream().into(),
                gate: Gate::default(),
                pending: Vec::new(),
            },
        ))
    }

    /// Silero takes about half a millisecond for each 32 ms.
    pub(crate) fn push(&mut self, samples: &[i16]) -> Vec<Frame> {
        let (stream, gate, pending) = match &mut self.0 {
            Kind::Earshot(earshot) => return earshot.push(samples),
            Kind::Silero { stream, gate, pending } => (stream, gate, pending),
        };
        pending.extend_from_slice(samples);
        let mut frames = Vec::new();
        for pair in pending.as_chunks().0 {
            // It ran once as it was loaded, and no sound can make it fail.
            let is_voice = gate.push(stream.score(pair).unwrap_or_default());
            let halves = pair.as_chunks().0.iter();
            frames.extend(halves.map(|it| Frame { samples: *it, is_voice, is_confirmed: true }));
        }
        pending.drain(..frames.len() * FRAME);
        frames
    }

    /// The frames that were held back, filled out with silence.
    pub(crate) fn finish(mut self) -> Vec<Frame> {
        match self.0 {
            Kind::Earshot(earshot) => earshot.finish(),
            Kind::Silero { ref pending, .. } => {
                let missing = pending.len().next_multiple_of(vox_voices::FRAME) - pending.len();
                self.push(&vec![0; missing])
            }
        }
    }
}
