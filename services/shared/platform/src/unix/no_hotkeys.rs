//! macOS gives a global key only to a program whose main thread runs its event loop.

pub enum Hotkeys {}

impl Hotkeys {
    pub fn take(_: &[String]) -> Result<Self, String> {
        Err("Vox takes no global key on this system".into())
    }

    pub async fn next(&mut self) -> (usize, bool) {
        match *self {}
    }
}
