//! Windows takes large blocks back as soon as they are freed, so there is nothing to ask of it.

pub fn use_one_heap() {}

pub struct MemoryRelease;
