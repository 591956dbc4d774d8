//! Running Vox as a service, and watching it run.

mod receiver;
mod recipes;
mod telemetry;
mod units;

use std::path::{Path, PathBuf};

pub(crate) fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn python() -> String {
    std::env::var("VOX_TEST_OTLP_PYTHON").expect("VOX_TEST_OTLP_PYTHON is set, as by tests/run.sh")
}

/// Puts a shell script ahead of every other program that `home` can run.
fn shadow(home: &mut vox_rig::Home, program: &str, script: &str) {
    home.script(&format!("bin/{program}"), script);
    home.put_first_on_path(&home.path("bin"));
}
