//! Typing into the focused program.

use std::time::{Duration, Instant};

use windows_sys::Win32::UI::Input::KeyboardAndMouse::{
    GetAsyncKeyState, INPUT, INPUT_0, INPUT_KEYBOARD, KEYBDINPUT, KEYEVENTF_KEYUP,
    KEYEVENTF_UNICODE, SendInput, VK_CONTROL, VK_LWIN, VK_MENU, VK_RWIN,
};

pub use crate::typed::Went;
use crate::typed::one_line;

/// For the user to let go of the shortcut's Ctrl or Alt, which would turn text into commands.
const TO_LET_GO: Duration = Duration::from_secs(5);

/// `None` if it could not be typed. No other program is run, so there is none to hide variables from.
pub async fn type_text(text: &str, _hidden: &[&str]) -> Option<Went> {
    // SAFETY: it takes only a number.
    let is_held = |key: u16| unsafe { GetAsyncKeyState(key.into()) } < 0;
    let start = Instant::now();
    while [VK_CONTROL, VK_MENU, VK_LWIN, VK_RWIN].into_iter().any(is_held) {
        (start.elapsed() < TO_LET_GO).then_some(())?;
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    let stroke = |unit, way| {
        let ki = KEYBDINPUT { wScan: unit, dwFlags: KEYEVENTF_UNICODE | way, ..Default::default() };
        INPUT { r#type: INPUT_KEYBOARD, Anonymous: INPUT_0 { ki } }
    };
    let press = |unit| [stroke(unit, 0), stroke(unit, KEYEVENTF_KEYUP)];
    let strokes = Vec::from_iter(one_line(text).encode_utf16().flat_map(press));
    let count = strokes.len().try_into().ok()?;
    // SAFETY: there are that many, of that size.
    let sent = unsafe { SendInput(count, strokes.as_ptr(), size_of::<INPUT>() as i32) };
    (sent == count).then_some(Went::Typed)
}

/// What the user has to be told of how it went.
pub fn remark(went: Option<Went>) -> Option<&'static str> {
    went.is_none()
        .then_some("I cannot type here. Let go of all keys, and click where it should go.")
}
