//! Parakeet on rten, straight from its safetensors.
