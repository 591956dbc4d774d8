//! Runs the real models. `tests/voices/tools.sh` installs them.

mod damage;
mod detecting;
mod sounds;
mod verifying;

use std::path::PathBuf;
use std::sync::LazyLock;

use vox_voices::{Embedder, Silero};

const SILERO_FILE: &str = "VOX_TEST_SILERO";
const SPEAKER_FILE: &str = "VOX_TEST_SPEAKER_MODEL";

static SILERO: LazyLock<Silero> =
    LazyLock::new(|| Silero::load(&file(SILERO_FILE)).expect("Silero loads"));
static EMBEDDER: LazyLock<Embedder> =
    LazyLock::new(|| Embedder::load(&file(SPEAKER_FILE)).expect("CAM++ loads"));

fn file(variable: &str) -> PathBuf {
    let path = std::env::var_os(variable);
    path.unwrap_or_else(|| panic!("{variable} is not set; tests/run.sh sets it")).into()
}
