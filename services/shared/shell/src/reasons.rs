//! Reasons to leave a command to the screen that several files give.

pub(crate) const ODD_CHARACTERS: &str = "it has unusual characters";
pub(crate) const SECRET: &str = "it holds a secret";
pub(crate) const SCRIPT: &str = "it runs a script";
pub(crate) const NOT_KNOWN: &str = "part of it is known only when it runs";
pub(crate) const LONG_ARGUMENTS: &str = "its arguments are too long to say";
pub(crate) const FED: &str = "it feeds a program text that may be code";
pub(crate) const RUNS_MORE: &str = "an option can run another program";
