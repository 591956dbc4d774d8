//! What another local voice needs too. It gets its phonemes here, so only this crate links eSpeak.

pub use crate::alignment::{WordEnd, word_ends};
pub use crate::error::contain_panic;
pub use crate::level::{is_audible, to_pcm};
pub use crate::phonemizer::English;
pub use crate::phrases::{closing_mark, cut};
pub use crate::rendering::samples_in;
pub use crate::speech::held_within;
pub use crate::symbols::SoundedWord;
