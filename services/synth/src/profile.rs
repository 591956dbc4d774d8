//! What a voice is known by, to its listeners and to the cache.

use vox_runtime::{Fault, Reason};

/// The default provider, whose voices are the models.
pub(crate) const LOCAL: &str = "local";

#[derive(Clone, Debug)]
pub(crate) struct Profile {
    pub(crate) provider: &'static str,
    pub(crate) name: String,
    pub(crate) language: String,
    /// What it is made from. The cache can forget all that came of one model.
    pub(crate) model: String,
    /// Everything else that changes its sound, for the cache's key.
    pub(crate) settings: String,
}

impl Profile {
    pub(crate) fn cannot_read(&self) -> Fault {
        Reason::UnreadableScript.because(format!(
            "The voice {} cannot read the script that the text is in. Run `vox models pull` with \
             the code of that language; until then it is left to the system's voice, if one can read it.",
            self.name
        ))
    }
}
