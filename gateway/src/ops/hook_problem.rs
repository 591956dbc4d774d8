//! Why the latest hook got no further. A hook has nobody to tell, so `status` and `doctor` do.

use std::path::PathBuf;

use vox_runtime::{Fault, Home};
use vox_settings::file;

const FILE: &str = "hook.problem";

/// It waits for no lock, and a disk that cannot take it must not hide the fault itself.
pub(crate) fn keep(home: &Home, fault: &Fault) {
    let write = |run: PathBuf| std::fs::write(run.join(FILE), fault.to_string());
    let _ = home.folder("run").and_then(write);
}

pub(crate) fn clear(home: &Home) {
    let _ = std::fs::remove_file(home.run_file(FILE));
}

/// `None` if a hook has worked since.
pub(crate) fn latest(home: &Home) -> Option<String> {
    let problem = file::read(&home.run_file(FILE)).ok()??;
    Some(format!("The last hook was not heard. {problem}").trim_end().into())
}
