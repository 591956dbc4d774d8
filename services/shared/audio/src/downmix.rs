//! Many channels as one, at the level of the loudest.
//!
//! An average is 12 dB down when one input of four has a microphone, and is silent when one of two
//! is wired in reverse. Picking a channel would lose whoever speaks on another.

/// The channels are weighed a hundred times a second, over about the last half second.
const STEPS_A_SECOND: usize = 100;
const MEMORY_STEPS: f64 = 50.0;
/// A channel that correlates with the others by less than this is turned over.
const OPPOSED: f64 = -0.3;

#[derive(Clone, Default)]
struct Channel {
    is_reversed: bool,
    /// Its DC offset, which says nothing of its sound.
    offset: f64,
    energy: f64,
    /// Its product with the sum of the channels before it, and the energy of the sum with it.
    agreement: f64,
    sum_energy: f64,
    weight: f32,
}

/// Mixes one stream.
pub struct Downmix {
    channels: Vec<Channel>,
    /// In frames.
    step: usize,
}

impl Downmix {
    pub fn new(channels: usize, rate: u32) -> Self {
        let count = channels.max(1);
        let channel = Channel { weight: 1.0 / count as f32, ..Channel::default() };
        Self { channels: vec![channel; count], step: (rate as usize / STEPS_A_SECOND).max(1) }
    }

    /// Takes whole frames, and holds none back.
    pub fn push(&mut self, interleaved: &[f32]) -> Vec<f32> {
        let count = self.channels.len();
        if count == 1 {
            return interleaved.to_vec();
        }
        let mut mono = vec![0.0; interleaved.len() / count];
        for (input, output) in interleaved.chunks(self.step * count).zip(mono.chunks_mut(self.step))
        {
            let gain = self.weigh(input, output.len());
            for (at, channel) in self.channels.iter_mut().enumerate() {
                let target = if channel.is_reversed { -gain } else { gain };
                let slope = (target - channel.weight) / output.len() as f32;
                for (mixed, sample) in output.iter_mut().zip(samples_of(input, at, count)) {
                    channel.weight += slope;
                    *mixed += channel.weight * sample;
                }
                channel.weight = target;
            }
        }
        mono
    }

    /// Sets each channel's sign, and returns the gain that brings their sum to the loudest's level.
    fn weigh(&mut self, input: &[f32], frames: usize) -> f32 {
        let (count, step) = (self.channels.len(), self.step as f64);
        let kept = 1.0 - frames as f64 / step / MEMORY_STEPS;
        let (mut sum, mut own) = (vec![0.0; frames], vec![0.0; frames]);
        let (mut loudest, mut sum_energy) = (0.0_f64, 0.0_f64);
        for (at, channel) in self.channels.iter_mut().enumerate() {
            for (own, sample) in own.iter_mut().zip(samples_of(input, at, count)) {
                *own = f64::from(sample) - channel.offset;
                channel.offset += *own / step;
            }
            channel.energy = kept * channel.energy + product(&own, &own);
            channel.agreement = kept * channel.agreement + product(&own, &sum);
            let sign = |channel: &Channel| if channel.is_reversed { -1.0 } else { 1.0 };
            if sign(channel) * channel.agreement < OPPOSED * (channel.energy * sum_energy).sqrt() {
                channel.is_reversed = !channel.is_reversed;
            }
            sum.iter_mut().zip(&own).for_each(|(sum, own)| *sum += sign(channel) * own);
            channel.sum_energy = kept * channel.sum_energy + product(&sum, &sum);
            (loudest, sum_energy) = (loudest.max(channel.energy), channel.sum_energy);
        }
        let least = 1.0 / count as f64;
        if sum_energy > 0.0 {
            (loudest / sum_energy).sqrt().clamp(least, 1.0) as f32
        } else {
            least as f32
        }
    }
}

fn samples_of(input: &[f32], at: usize, count: usize) -> impl Iterator<Item = f32> {
    input.iter().skip(at).step_by(count).map(|&it| if it.is_finite() { it } else { 0.0 })
}

fn product(one: &[f64], other: &[f64]) -> f64 {
    one.iter().zip(other).map(|(one, other)| one * other).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    const RATE: usize = 16_000;

    fn voice(at: usize) -> f32 {
        (at as f32 * 0.11).sin() / 4.0
    }

    /// The mix of a second, pushed in uneven runs.
    fn mixed(channels: usize, sample: impl Fn(usize, usize) -> f32) -> Vec<f32> {
        let input: Vec<f32> =
            (0..RATE * channels).map(|at| sample(at / channels, at % channels)).collect();
        let mut downmix = Downmix::new(channels, RATE as u32);
        input.chunks(333 * channels).flat_map(|run| downmix.push(run)).collect()
    }

    /// How much of the voice is in these frames.
    fn share(mono: &[f32], frames: std::ops::Range<usize>) -> f32 {
        let found: f32 = frames.clone().map(|at| mono[at] * voice(at)).sum();
        found.abs() / frames.map(|at| voice(at).powi(2)).sum::<f32>()
    }

    #[test]
    fn a_voice_keeps_its_level_however_it_is_wired() {
        let wirings: [&[f32]; 8] = [
            &[1.0],
            &[1.0, 1.0],
            &[1.0, -1.0],
            &[0.5, -1.0],
            &[0.0, 1.0],
            &[0.0, 1.0, 0.0, 0.0],
            &[0.0, 0.0, 1.0, -1.0],
            &[1.0, -1.0, -1.0, 1.0, 0.0, 1.0, 0.0, -1.0],
        ];
        for wiring in wirings {
            for offset in [0.0, 0.1] {
                let mono = mixed(wiring.len(), |at, it| wiring[it] * voice(at) + offset);
                let share = share(&mono, 1600..RATE);
                assert!((0.95..1.05).contains(&share), "{wiring:?} with {offset} kept {share}");
            }
        }
    }

    #[test]
    fn a_quiet_speaker_is_kept_after_a_loud_one_on_another_channel() {
        let mono = mixed(2, |at, channel| match (channel, at < RATE / 2) {
            (0, true) => (at as f32 * 0.07).sin(),
            (1, false) => voice(at),
            _ => 0.0,
        });
        assert!(share(&mono, RATE / 2..RATE / 2 + 1600) > 0.9);
    }

    #[test]
    fn zeros_stay_zeros_and_a_bad_sample_does_no_lasting_harm() {
        assert!(mixed(4, |_, _| 0.0).iter().all(|it| *it == 0.0));
        let mono = mixed(2, |at, _| if at == 5 { f32::NAN } else { voice(at) });
        assert!((0.95..1.05).contains(&share(&mono, 1600..RATE)));
    }
}
