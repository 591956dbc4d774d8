//! How long each phoneme lasts. Noise is bent into a length by splines that the text shapes.

use fastrand_contrib::RngExt;
use rten_simd::SimdOp;
use rten_vecmath::{Gelu, Softmax};

use super::Settings;
use super::layers::{ChannelConv, Conv, ForSpeaker, Norm};
use super::signal::Signal;
use super::weights::{Weights, numbered};

/// Ten minutes. Only damaged weights give more for a phrase.
const MOST_FRAMES: f32 = 52_000.0;
/// A spline changes nothing that is further from zero.
const BOUND: f32 = 5.0;
/// The least width and height of a spline's piece, as a share of all, and its least slope.
const LEAST: f32 = 1e-3;

pub(super) struct Durations {
    for_speaker: ForSpeaker,
    context: Stack,
    splines: [Stack; 3],
    shift: f32,
    scale: f32,
}

/// Convolutions between one that leads in and one that leads out.
struct Stack {
    first: Conv,
    layers: Vec<(ChannelConv, Conv, [Norm; 2])>,
    last: Conv,
}

impl Durations {
    pub(super) fn load(weights: &Weights) -> Option<Self> {
        let spline = |number| Stack::load(weights, &format!("/dp/flows.{number}"));
        let first_of =
            |operator, place| weights.input(operator, place)?.into_data().first().copied();
        Some(Self {
            for_speaker: ForSpeaker::load(weights, "/dp/cond"),
            context: Stack::load(weights, "/dp")?,
            splines: [spline(7)?, spline(5)?, spline(3)?],
            shift: first_of("/dp/flows.0/Sub", 1)?,
            scale: first_of("/dp/flows.0/Exp", 0)?.exp(),
        })
    }

    /// In frames.
    pub(super) fn of(
        &self,
        text: &Signal,
        speaker: Option<&Signal>,
        settings: Settings,
    ) -> Option<Vec<usize>> {
        let context = self.context.of(text, self.for_speaker.row(speaker).as_ref());
        let mut random = fastrand::Rng::new();
        let mut draw = |_| random.f32_normal_approx(0.0, 1.0) * settings.duration_noise_scale;
        let [mut given, mut bent] = [(); 2]
            .map(|()| Signal { values: (0..text.steps()).map(&mut draw).collect(), width: 1 });
        // The two take turns, each shaping the spline that bends the other.
        for spline in &self.splines {
            std::mem::swap(&mut given, &mut bent);
            let shapes = spline.of(&given, Some(&context));
            for (value, shape) in bent.values.iter_mut().zip(shapes.rows()) {
                *value = unbend(*value, shape, (context.width as f32).sqrt());
            }
        }
        let frames = |log: &f32| ((log - self.shift) * self.scale).exp() * settings.length_scale;
        let frames = Vec::from_iter(bent.values.iter().map(|log| frames(log).ceil()));
        let is_sane = frames.iter().sum::<f32>() <= MOST_FRAMES;
        is_sane.then(|| frames.into_iter().map(|count| count as usize).collect())
    }
}

impl Stack {
    fn load(weights: &Weights, name: &str) -> Option<Self> {
        let layers = numbered(|number| {
            let layer = |kind| format!("{name}/convs/{kind}.{number}");
            let norm = |kind| Norm::load(weights, &layer(kind));
            let over_time = ChannelConv::load(weights, &layer("convs_sep"))?;
            let over_channels = Conv::load(weights, &layer("convs_1x1"))?;
            Some((over_time, over_channels, [norm("norms_1")?, norm("norms_2")?]))
        });
        let conv = |end| Conv::load(weights, &format!("{name}/{end}"));
        Some(Self { first: conv("pre")?, layers, last: conv("proj")? })
    }

    fn of(&self, x: &Signal, condition: Option<&Signal>) -> Signal {
        let mut x = condition.into_iter().fold(self.first.of(x), Signal::plus);
        for (over_time, over_channels, norms) in &self.layers {
            let inner = norms[0].of(over_time.of(&x)).through(Gelu {});
            x = norms[1].of(over_channels.of(&inner)).through(Gelu {}).plus(&x);
        }
        self.last.of(&x)
    }
}

/// The inverse of a rational quadratic spline (Durkan and others, 2019, equations 6 to 8).
///
/// `shape` has scores for the pieces' widths, then for their heights, then for the slopes between them.
fn unbend(y: f32, shape: &[f32], divisor: f32) -> f32 {
    let pieces = shape.len().div_ceil(3);
    let knots = |scores: &[f32]| {
        let mut shares = Vec::from_iter(scores.iter().map(|it| it / divisor));
        Softmax::new_mut(&mut shares).dispatch();
        let mut knots = vec![-BOUND];
        for share in shares {
            let size = 2.0 * BOUND * (LEAST + (1.0 - LEAST * pieces as f32) * share);
            knots.push(knots[knots.len() - 1] + size);
        }
        knots
    };
    let (xs, ys) = (knots(&shape[..pieces]), knots(&shape[pieces..2 * pieces]));
    let Some(at) = ys.windows(2).position(|it| (it[0]..it[1]).contains(&y)) else { return y };
    let slope_at = |knot: usize| match knot % pieces {
        0 => 1.0,
        _ => LEAST + shape[2 * pieces + knot - 1].exp().ln_1p(),
    };
    let (width, height, risen) = (xs[at + 1] - xs[at], ys[at + 1] - ys[at], y - ys[at]);
    let (mean_slope, first_slope) = (height / width, slope_at(at));
    let bow = risen * (first_slope + slope_at(at + 1) - 2.0 * mean_slope);
    let (a, b) = (height * (mean_slope - first_slope) + bow, height * first_slope - bow);
    let c = -mean_slope * risen;
    xs[at] + width * 2.0 * c / (-b - (b * b - 4.0 * a * c).max(0.0).sqrt())
}
