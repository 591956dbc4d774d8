//! Access lists, which say who may open a file or a pipe. Accounts go by their SIDs, as text.

use std::ffi::c_void;
use std::io;
use std::os::windows::io::{AsHandle, AsRawHandle};
use std::ptr::null_mut;
use std::sync::OnceLock;

use windows_sys::Win32::Foundation::LocalFree;
use windows_sys::Win32::Security::Authorization::{
    ConvertSidToStringSidW, ConvertStringSecurityDescriptorToSecurityDescriptorW, GetSecurityInfo,
    SDDL_REVISION_1, SE_FILE_OBJECT, SE_KERNEL_OBJECT, SE_OBJECT_TYPE,
};
use windows_sys::Win32::Security::{
    ACCESS_ALLOWED_ACE, ACL, DACL_SECURITY_INFORMATION, GetAce, GetTokenInformation,
    OWNER_SECURITY_INFORMATION, PSID, SECURITY_ATTRIBUTES, SetKernelObjectSecurity, TOKEN_QUERY,
    TOKEN_USER, TokenUser,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, OpenProcessToken};

use super::{checked, owned, wide};

pub(super) const SYSTEM: &str = "S-1-5-18";
pub(super) const ADMINISTRATORS: &str = "S-1-5-32-544";
pub(super) const EVERYONE: &str = "S-1-1-0";

/// The kinds of entry in a list, from winnt.h.
const ALLOWS: u8 = 0;
const DENIES: u8 = 1;

/// Memory that Windows has handed over.
struct Local(*mut c_void);

impl Drop for Local {
    fn drop(&mut self) {
        // SAFETY: it is null, or from a call whose result is to be freed this way.
        unsafe { LocalFree(self.0) };
    }
}

/// The account that this process runs as.
pub(super) fn user() -> io::Result<&'static str> {
    static USER: OnceLock<String> = OnceLock::new();
    if let Some(user) = USER.get() {
        return Ok(user);
    }
    // A TOKEN_USER and the longest SID take 84 bytes.
    let (mut token, mut found, mut size) = (null_mut(), [0_u64; 16], 0);
    // SAFETY: `found` is aligned and as long as is said, and the SID that it points to is in it.
    let user = unsafe {
        checked(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &mut token))?;
        let (token, room) = (owned(token)?, size_of_val(&found) as u32);
        let into = found.as_mut_ptr().cast();
        checked(GetTokenInformation(token.as_raw_handle(), TokenUser, into, room, &mut size))?;
        text_of((*into.cast::<TOKEN_USER>()).User.Sid)?
    };
    Ok(USER.get_or_init(|| user))
}

/// # Safety
///
/// `account` points to a SID.
unsafe fn text_of(account: PSID) -> io::Result<String> {
    let mut text = null_mut();
    // SAFETY: on success `text` ends in a 0, and is read before it is freed.
    unsafe {
        checked(ConvertSidToStringSidW(account, &mut text))?;
        let _freed = Local(text.cast());
        let length = (0..).take_while(|at| *text.add(*at) != 0).count();
        Ok(String::from_utf16_lossy(std::slice::from_raw_parts(text, length)))
    }
}

/// From the Security Descriptor Definition Language.
fn descriptor(words: &str) -> io::Result<Local> {
    let (words, mut made) = (wide(words), Local(null_mut()));
    // SAFETY: `words` ends in a 0, and the size is not asked for.
    checked(unsafe {
        ConvertStringSecurityDescriptorToSecurityDescriptorW(
            words.as_ptr(),
            SDDL_REVISION_1,
            &mut made.0,
            null_mut(),
        )
    })?;
    Ok(made)
}

/// Gives `make` the attributes of a thing that the user owns, and nobody else may open.
pub(super) fn for_user_alone<T>(
    make: impl FnOnce(&mut SECURITY_ATTRIBUTES) -> io::Result<T>,
) -> io::Result<T> {
    let descriptor = descriptor(&format!("O:{0}D:P(A;;GA;;;{0})", user()?))?;
    make(&mut SECURITY_ATTRIBUTES {
        nLength: size_of::<SECURITY_ATTRIBUTES>() as u32,
        lpSecurityDescriptor: descriptor.0,
        bInheritHandle: 0,
    })
}

/// Shuts everyone else out of a file, or out of a folder and what is made in it.
pub(super) fn keep_for_user(file: impl AsHandle, is_folder: bool) -> io::Result<()> {
    let passed_on = if is_folder { "OICI" } else { "" };
    let descriptor = descriptor(&format!("D:P(A;{passed_on};FA;;;{})", user()?))?;
    let file = file.as_handle().as_raw_handle();
    // Not SetSecurityInfo, which under Wine keeps what the file has inherited.
    // SAFETY: the handle is open, and the descriptor is whole.
    checked(unsafe { SetKernelObjectSecurity(file, DACL_SECURITY_INFORMATION, descriptor.0) })
}

/// The accounts that have any right to a file.
pub(super) fn admitted(file: impl AsHandle) -> io::Result<Vec<String>> {
    let (_held, _, list) = security_of(file, SE_FILE_OBJECT)?;
    if list.is_null() {
        return Ok(vec![EVERYONE.into()]);
    }
    let mut accounts = Vec::new();
    // SAFETY: the list lives as long as `_held`, and an entry is read only as the kind that it is.
    unsafe {
        for at in 0..(*list).AceCount {
            let mut entry = null_mut();
            checked(GetAce(list, at.into(), &mut entry))?;
            let entry = entry.cast::<ACCESS_ALLOWED_ACE>();
            match (*entry).Header.AceType {
                ALLOWS => accounts.push(text_of((&raw mut (*entry).SidStart).cast())?),
                DENIES => {}
                _ => accounts.push(EVERYONE.into()),
            }
        }
    }
    Ok(accounts)
}

pub(super) fn is_users_pipe(pipe: impl AsHandle) -> io::Result<bool> {
    let (_held, owner, _) = security_of(pipe, SE_KERNEL_OBJECT)?;
    // SAFETY: it points into `_held`.
    Ok(!owner.is_null() && unsafe { text_of(owner) }? == user()?)
}

/// Its owner and its list, which point into the first.
fn security_of(thing: impl AsHandle, kind: SE_OBJECT_TYPE) -> io::Result<(Local, PSID, *mut ACL)> {
    let (mut held, mut owner, mut list) = (Local(null_mut()), null_mut(), null_mut());
    let (thing, parts) =
        (thing.as_handle().as_raw_handle(), OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION);
    // SAFETY: the handle is open, and each part that is asked for has a place to go.
    coded(unsafe {
        GetSecurityInfo(
            thing,
            kind,
            parts,
            &mut owner,
            null_mut(),
            &mut list,
            null_mut(),
            &mut held.0,
        )
    })?;
    Ok((held, owner, list))
}

/// For a call that returns its error's code.
fn coded(code: u32) -> io::Result<()> {
    if code == 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(code.cast_signed())) }
}
