//! Secrets that this process has been told of, which are found whatever their shape.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::{REPLACEMENT, Span};

/// Servers that want no key are given words such as `none`, which must stay sayable.
const SHORTEST: usize = 6;

static HELD: Mutex<Vec<Weak<str>>> = Mutex::new(Vec::new());

/// A secret that is redacted until the last copy of this is dropped.
#[derive(Clone)]
pub struct Secret(Arc<str>);

impl Secret {
    pub fn new(secret: &str) -> Self {
        let secret = Arc::from(secret);
        let mut all = HELD.lock();
        all.retain(|held| held.strong_count() > 0);
        all.push(Arc::downgrade(&secret));
        Self(secret)
    }

    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl std::fmt::Debug for Secret {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(REPLACEMENT)
    }
}

pub(crate) fn find(text: &str, spans: &mut Vec<Span>) {
    let mut secrets: Vec<Arc<str>> = HELD.lock().iter().filter_map(Weak::upgrade).collect();
    secrets.sort_unstable();
    secrets.dedup();
    for secret in secrets.iter().filter(|it| it.len() >= SHORTEST && !REPLACEMENT.contains(&***it))
    {
        spans.extend(text.match_indices(&**secret).map(|(at, found)| at..at + found.len()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::redact;

    #[test]
    fn a_secret_of_no_shape_is_found_even_when_markup_splits_it() {
        assert_eq!(redact("Say plumjam twice."), "Say plumjam twice.");
        let redactor = crate::Redactor::new(["plumjam"]);
        assert_eq!(redactor.redact("Say plumjam, plum**jam."), "Say a secret, a secret.");
    }

    #[test]
    fn a_held_secret_is_forgotten_with_its_holder() {
        let held = Secret::new("quincetart");
        assert_eq!(redact("A quincetart."), "A a secret.");
        drop(held);
        assert_eq!(redact("A quincetart."), "A quincetart.");
    }
}
