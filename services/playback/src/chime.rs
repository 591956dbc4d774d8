//! The chimes: a few struck notes each, told apart by the shape of the tune.

use std::f32::consts::{PI, TAU};
use std::sync::{Arc, LazyLock};

use vox_proto::playback::Chime;

use crate::ticket_audio::{Format, TicketAudio};

const RATE: u32 = 24_000;
const ATTACK: f32 = 0.012;
/// How long a note rings, in seconds.
const RING: f32 = 0.5;
/// The multiple of the pitch, the strength, and the seconds in which it decays by 1/e.
/// Higher partials die sooner, as they do in a struck bar.
const PARTIALS: [(f32, f32, f32); 3] = [(1.0, 1.0, 0.16), (2.0, 0.28, 0.09), (4.0, 0.07, 0.04)];
/// Speech is at about -20 dBFS.
const RMS: f32 = 0.1;
/// 12 dB down.
const SOFT: f32 = 0.25;

/// When it is struck, in seconds, and its pitch in hertz.
type Note = (f32, f32);

/// A rising major chord: C, E, G.
const DONE: &[Note] = &[(0.0, 523.25), (0.11, 659.26), (0.22, 783.99)];
/// Two knocks on one high A.
const NEEDS_YOU: &[Note] = &[(0.0, 880.0), (0.2, 880.0)];
/// A low, falling tritone: G, C sharp.
const ERROR: &[Note] = &[(0.0, 392.0), (0.24, 277.18)];
/// One middle E.
const WORKING: &[Note] = &[(0.0, 329.63)];
/// The microphone's tones step up or down a fifth: D and A.
pub(crate) const OPENING: [f32; 2] = [587.33, 880.0];
pub(crate) const CLOSING: [f32; 2] = [880.0, 587.33];
/// Short, as nothing is heard until they are over.
const PIP: f32 = 0.08;
const PIP_PEAK: f32 = 0.08;

pub(crate) fn pips(pitches: [f32; 2]) -> Arc<TicketAudio> {
    let times = || (0..(PIP * RATE as f32) as usize).map(|n| n as f32 / RATE as f32);
    let pip = |pitch: f32| times().map(move |t| (PI * t / PIP).sin() * (TAU * pitch * t).sin());
    record(&Vec::from_iter(pitches.into_iter().flat_map(pip)), PIP_PEAK)
}

pub(crate) fn audio(chime: Chime) -> Option<Arc<TicketAudio>> {
    static CHIMES: [LazyLock<Arc<TicketAudio>>; 4] = [
        LazyLock::new(|| record(&render(DONE), 1.0)),
        LazyLock::new(|| record(&render(NEEDS_YOU), 1.0)),
        LazyLock::new(|| record(&render(ERROR), 1.0)),
        LazyLock::new(|| record(&render(WORKING), SOFT)),
    ];
    let index = match chime {
        Chime::Unspecified => return None,
        Chime::Done => 0,
        Chime::NeedsYou => 1,
        Chime::Error => 2,
        Chime::Working => 3,
    };
    Some(Arc::clone(&CHIMES[index]))
}

fn record(samples: &[f32], gain: f32) -> Arc<TicketAudio> {
    let samples: Vec<f32> = samples.iter().map(|sample| sample * gain).collect();
    Arc::new(TicketAudio::of(Format { rate: RATE, channels: 1 }, vox_audio::to_pcm(&samples)))
}

fn render(notes: &[Note]) -> Vec<f32> {
    let frames = |seconds: f32| (seconds * RATE as f32) as usize;
    let mut samples = Vec::new();
    for &(start, pitch) in notes {
        samples.resize(frames(start) + frames(RING), 0.0);
        for (n, sample) in samples[frames(start)..].iter_mut().enumerate() {
            *sample += strike(pitch, n as f32 / RATE as f32);
        }
    }
    let gain = RMS / rms(&samples);
    samples.iter().map(|sample| sample * gain).collect()
}

fn strike(pitch: f32, time: f32) -> f32 {
    let ease = |part: f32| (1.0 - (PI * part.min(1.0)).cos()) / 2.0;
    let envelope = ease(time / ATTACK) * ease((RING - time) / (RING / 3.0));
    let partial = |&(multiple, strength, decay): &(f32, f32, f32)| {
        strength * (-time / decay).exp() * (TAU * pitch * multiple * time).sin()
    };
    envelope * PARTIALS.iter().map(partial).sum::<f32>()
}

fn rms(samples: &[f32]) -> f32 {
    (samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len() as f32).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// By zero crossings over a tenth of a second.
    fn pitch(samples: &[f32], at: f32) -> f32 {
        let part = &samples[(at * RATE as f32) as usize..][..RATE as usize / 10];
        10.0 * part.windows(2).filter(|pair| pair[0] < 0.0 && pair[1] >= 0.0).count() as f32
    }

    #[test]
    fn one_rises_one_stays_and_one_falls() {
        let [done, needs_you, error] = [DONE, NEEDS_YOU, ERROR]
            .map(render)
            .map(|samples| pitch(&samples, 0.5) / pitch(&samples, 0.0));
        assert!(done > 1.3, "{done}");
        assert!((0.95..1.05).contains(&needs_you), "{needs_you}");
        assert!(error < 0.8, "{error}");
    }

    #[test]
    fn each_is_short_soft_at_the_edges_and_far_from_clipping() {
        for samples in [DONE, NEEDS_YOU, ERROR].map(render) {
            let peak = |part: &[f32]| part.iter().fold(0.0_f32, |peak, s| peak.max(s.abs()));
            assert!(samples.len() < RATE as usize);
            assert!((0.2..0.6).contains(&peak(&samples)), "{}", peak(&samples));
            assert!(peak(&samples[..24]) < 0.01 && peak(&samples[samples.len() - 24..]) < 0.001);
        }
    }
}
