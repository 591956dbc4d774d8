//! One thing that a command does, with its dangers.

use crate::danger::Danger;

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Step {
    pub(crate) words: String,
    pub(crate) dangers: Vec<Danger>,
    /// It changes nothing, so it is said only if nothing else is.
    pub(crate) only_looks: bool,
}
