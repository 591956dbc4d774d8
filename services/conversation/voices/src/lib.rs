//! Whether a sound is speech, and whose voice it is.
