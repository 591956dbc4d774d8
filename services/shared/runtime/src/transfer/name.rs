//! The one check on every name that becomes part of a path.

use crate::{Fault, Reason};

const LONGEST: usize = 255;

/// `name`, if joining it to a folder can only give something visible inside that folder.
pub fn bare(name: &str) -> Result<&str, Fault> {
    let problem = if name.trim().is_empty() {
        "is empty"
    } else if name.len() > LONGEST {
        "is over the limit of 255 bytes"
    } else if name.contains(['/', '\\']) {
        "is a path"
    } else if name.starts_with('.') {
        "begins with a dot"
    } else if name.contains(char::is_control) {
        "holds a control character"
    } else {
        return Ok(name);
    };
    Err(Reason::BadName.because(format!("The name {name:?} {problem}. Give a bare name.")))
}
