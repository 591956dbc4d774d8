//! Hands the memory of an unloaded model back to the system.
//!
//! glibc keeps what is freed, and has a heap for each thread. With both models unloaded, a daemon
//! held 99 MB of heap; 62 MB after a trim; and 13 MB after a trim with one heap.

/// Call it before any thread is started.
pub fn use_one_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    glibc::mallopt(glibc::M_ARENA_MAX, 1);
}

/// Goes last among the fields of what holds a model, so that it is dropped once the model has been.
pub struct MemoryRelease;

impl Drop for MemoryRelease {
    fn drop(&mut self) {
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            runtime.spawn_blocking(|| glibc::malloc_trim(0));
        }
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "Rust has no way to ask this of the system's allocator")]
mod glibc {
    use std::ffi::c_int;

    pub(super) const M_ARENA_MAX: c_int = -8;

    // SAFETY: these are the signatures in malloc.h. Neither takes a pointer or moves an allocation.
    unsafe extern "C" {
        pub(super) safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
        pub(super) safe fn malloc_trim(pad: usize) -> c_int;
    }
}
