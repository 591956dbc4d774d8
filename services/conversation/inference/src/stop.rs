//! Why work stopped, before it is known in which model's folder.

use std::fmt::Display;

#[derive(Debug)]
pub enum Stop {
    Damaged(String),
    Cancelled,
}

impl Stop {
    pub fn damaged(reason: impl Display) -> Self {
        Self::Damaged(reason.to_string())
    }
}
