//! Kokoro voices on rten.
