//! Where a reader stands in a token.

use super::Neighbours;

/// A place inside a token.
pub(super) struct Cursor<'a> {
    pub(super) before: &'a str,
    pub(super) rest: &'a str,
    pub(super) neighbours: Neighbours<'a>,
    pub(super) shape: Shape,
}

/// Facts about the whole token, found once.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub(super) hyphens: usize,
    pub(super) slashes: usize,
    pub(super) closes_angle: bool,
}
