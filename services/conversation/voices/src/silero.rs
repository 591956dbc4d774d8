//! Scores each frame of a stream for speech, with Silero.

use std::path::Path;
use std::sync::Arc;

use rten_tensor::{NdTensor, Tensor};

use crate::gain::Gain;
use crate::network::Network;
use crate::tone::Recent;
use crate::{Error, FRAME, RATE, scaled};

/// The samples before a frame that Silero hears with it.
const CONTEXT: usize = 64;
const STATE_SHAPE: [usize; 3] = [2, 1, 128];
const STATE: usize = STATE_SHAPE[0] * STATE_SHAPE[2];
/// The most that a steady tone or hiss scores. It cannot open the gate, but a held vowel does not close it.
const TONE_SCORE: f32 = 0.5;
/// About -66 dB. Silero takes a change in the colour of hiss for the start of a word.
const HISS_LEVEL: f32 = 0.0005;
/// A long quiet, or an earlier voice, can make Silero miss a short word. So once it has scored this
/// many faint frames this low, what it remembers fades.
const QUIET_FRAMES: u32 = 16;
const QUIET_LEVEL: f32 = 0.01;
const QUIET_SCORE: f32 = 0.1;
const STATE_KEPT: f32 = 0.9;

/// The loaded model. Clones and threads share it.
#[derive(Clone)]
pub struct Silero(Arc<Network>);

/// What Silero remembers of one stream.
#[derive(Clone)]
pub struct Stream {
    network: Arc<Network>,
    gain: Gain,
    recent: Recent,
    context: [f32; CONTEXT],
    state: [f32; STATE],
    quiet_frames: u32,
}

impl Silero {
    pub fn load(file: &Path) -> Result<Self, Error> {
        let silero = Self(Arc::new(Network::load(file)?));
        // A wrong file should fail now, not when someone speaks.
        silero.stream().score(&[0; FRAME])?;
        Ok(silero)
    }

    pub fn stream(&self) -> Stream {
        Stream {
            network: self.0.clone(),
            gain: Gain::default(),
            recent: Recent::new(),
            context: [0.0; CONTEXT],
            state: [0.0; STATE],
            quiet_frames: 0,
        }
    }
}

impl Stream {
    /// How likely the next frame is to be speech, from 0 to 1.
    pub fn score(&mut self, frame: &[i16; FRAME]) -> Result<f32, Error> {
        self.recent.push(frame);
        let mut frame = frame.map(scaled);
        let level = self.gain.apply(&mut frame);
        let samples = [self.context.as_slice(), &frame].concat();
        let inputs = vec![
            ("input", NdTensor::from_data([1, CONTEXT + FRAME], samples).into()),
            ("state", NdTensor::from_data(STATE_SHAPE, self.state.to_vec()).into()),
            ("sr", Tensor::from(RATE as i32).into()),
        ];
        let [score, state] = self.network.run(inputs, ["output", "stateN"])?;
        let (&[score], Ok(state)) = (score.as_slice(), state.try_into()) else {
            return Err(self.network.damaged("its output has the wrong size"));
        };
        self.state = state;
        let is_quiet = level < QUIET_LEVEL && score < QUIET_SCORE;
        self.quiet_frames = if is_quiet { QUIET_FRAMES.min(self.quiet_frames + 1) } else { 0 };
        if self.quiet_frames == QUIET_FRAMES {
            self.state = self.state.map(|it| it * STATE_KEPT);
        }
        self.context.copy_from_slice(&frame[FRAME - CONTEXT..]);
        let is_no_voice = || level < HISS_LEVEL || self.recent.is_steady_tone();
        Ok(if score > TONE_SCORE && is_no_voice() { TONE_SCORE } else { score })
    }
}
