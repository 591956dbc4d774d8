//! From frames to samples: HiFi-GAN, which alternates upsampling with residual blocks.

use rten_vecmath::{LeakyRelu, Tanh};

use super::Manner;
use super::layers::{Conv, ForSpeaker};
use super::pipeline::Stage;
use super::signal::Signal;
use super::weights::{Weights, numbered};

const LEAKY: LeakyRelu = LeakyRelu { alpha: 0.1 };
const LEAKY_AT_THE_END: LeakyRelu = LeakyRelu { alpha: 0.01 };

enum Part {
    First(Conv, ForSpeaker),
    Upsampler(Conv),
    /// Their results are averaged.
    Blocks(Vec<Block>),
    Last(Conv),
}

/// Each of its layers adds the result of one convolution, or in a "high" voice of two in a row.
struct Block(Vec<Vec<Conv>>);

pub(super) fn stages(weights: &Weights) -> Option<Vec<Box<dyn Stage>>> {
    let upsamplers =
        numbered(|number| Conv::load_upsampler(weights, &format!("/dec/ups.{number}")));
    let mut blocks = numbered(|number| Block::load(weights, number)).into_iter();
    let blocks_each = blocks.len().checked_div(upsamplers.len())?;
    let first = Conv::load(weights, "/dec/conv_pre")?;
    let mut parts = vec![Part::First(first, ForSpeaker::load(weights, "/dec/cond"))];
    for upsampler in upsamplers {
        parts.push(Part::Upsampler(upsampler));
        parts.push(Part::Blocks(blocks.by_ref().take(blocks_each).collect()));
    }
    parts.push(Part::Last(Conv::load(weights, "/dec/conv_post")?));
    Some(parts.into_iter().map(|part| Box::new(part) as _).collect())
}

impl Stage for Part {
    fn reach(&self) -> usize {
        match self {
            Self::First(conv, _) | Self::Upsampler(conv) | Self::Last(conv) => conv.reach(),
            Self::Blocks(blocks) => blocks.iter().map(Block::reach).max().unwrap_or(0),
        }
    }

    fn upsampling(&self) -> usize {
        if let Self::Upsampler(conv) = self { conv.upsampling } else { 1 }
    }

    fn run(&self, x: Signal, manner: &Manner) -> Signal {
        match self {
            Self::First(conv, for_speaker) => {
                for_speaker.row(manner.speaker.as_ref()).iter().fold(conv.of(&x), Signal::plus)
            }
            Self::Upsampler(conv) => conv.of(&x.through(LEAKY)),
            Self::Blocks(blocks) => {
                let sum = blocks.iter().map(|block| block.of(&x)).reduce(|a, b| a.plus(&b));
                sum.unwrap_or_default().times((blocks.len() as f32).recip())
            }
            Self::Last(conv) => conv.of(&x.through(LEAKY_AT_THE_END)).through(Tanh {}),
        }
    }
}

impl Block {
    fn load(weights: &Weights, number: usize) -> Option<Self> {
        let layers = numbered(|layer| {
            let conv =
                |kind| Conv::load(weights, &format!("/dec/resblocks.{number}/{kind}.{layer}"));
            let convs = Vec::from_iter(["convs", "convs1", "convs2"].into_iter().filter_map(conv));
            Some(convs).filter(|it| !it.is_empty())
        });
        (!layers.is_empty()).then_some(Self(layers))
    }

    fn reach(&self) -> usize {
        self.0.iter().flatten().map(Conv::reach).sum()
    }

    fn of(&self, x: &Signal) -> Signal {
        self.0.iter().fold(x.clone(), |x, convs| {
            convs.iter().fold(x.clone(), |inner, conv| conv.of(&inner.through(LEAKY))).plus(&x)
        })
    }
}
