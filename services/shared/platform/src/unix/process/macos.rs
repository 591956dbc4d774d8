//! One process, as macOS tells of it.
//!
//! sysinfo asks in a way that finds no zombie, and no parent of another user's process such as `sudo`.

use std::mem::MaybeUninit;

use libc::{PROC_PIDT_SHORTBSDINFO, SZOMB, proc_bsdshortinfo, proc_pidinfo};

const ZOMBIES_TOO: u64 = 1;

pub(super) fn parent_of(id: u32) -> Option<u32> {
    Some(about(id)?.pbsi_ppid)
}

pub(super) fn is_zombie(id: u32) -> bool {
    about(id).is_some_and(|it| it.pbsi_status == SZOMB)
}

#[expect(unsafe_code, reason = "libproc has only a C interface")]
fn about(id: u32) -> Option<proc_bsdshortinfo> {
    let (id, size) = (id.try_into().ok()?, size_of::<proc_bsdshortinfo>() as i32);
    let mut info = MaybeUninit::<proc_bsdshortinfo>::zeroed();
    // SAFETY: it writes at most `size` bytes, and any bytes are valid in a struct of integers.
    unsafe {
        let room = info.as_mut_ptr().cast();
        let written = proc_pidinfo(id, PROC_PIDT_SHORTBSDINFO, ZOMBIES_TOO, room, size);
        (written == size).then(|| info.assume_init())
    }
}
