//! Typing under X11. A character that the keyboard lacks is put on a spare key for a while.
//!
//! xdotool and its like take that key back at once, so a busy program reads the wrong character.

use std::error::Error;
use std::thread::sleep;
use std::time::{Duration, Instant};

use x11rb::connection::Connection;
use x11rb::protocol::xkb::{self, ConnectionExt as _};
use x11rb::protocol::xproto::{ConnectionExt as _, KEY_PRESS_EVENT, KEY_RELEASE_EVENT, ModMask};
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

const SHIFT: u32 = 0xffe1;
const BETWEEN_KEYS: Duration = Duration::from_millis(4);
/// For the program to learn what the spare keys now mean.
const TO_NOTICE: Duration = Duration::from_millis(100);
/// For the program to read the keys before what they mean is changed.
const TO_READ: Duration = Duration::from_millis(700);
/// For the user to let go of the shortcut's Ctrl or Alt, which would turn text into commands.
const TO_LET_GO: Duration = Duration::from_secs(5);

type Outcome = Result<(), Box<dyn Error>>;

fn symbol(character: char) -> u32 {
    match u32::from(character) {
        latin @ ..0x100 => latin,
        other => 0x0100_0000 | other,
    }
}

/// It blocks.
pub(super) fn type_text(text: &str) -> Outcome {
    let (server, _) = x11rb::connect(None)?;
    server.xkb_use_extension(1, 0)?.reply()?;
    let (keyboard, state) = (xkb::ID::USE_CORE_KBD.into(), once_let_go(&server)?);
    // Keys are looked up in the first layout, with no Caps Lock.
    let lock = |locks, layout| {
        server.xkb_latch_lock_state(
            keyboard,
            ModMask::LOCK,
            locks,
            true,
            layout,
            ModMask::default(),
            false,
            0,
        )
    };
    lock(ModMask::default(), xkb::Group::M1)?;
    let typed = press_all(&server, text);
    lock(state.locked_mods & ModMask::LOCK, state.locked_group)?;
    server.sync()?;
    typed
}

fn once_let_go(server: &RustConnection) -> Result<xkb::GetStateReply, Box<dyn Error>> {
    let start = Instant::now();
    loop {
        let state = server.xkb_get_state(xkb::ID::USE_CORE_KBD.into())?.reply()?;
        match u16::from(state.base_mods) {
            0 => return Ok(state),
            _ if start.elapsed() > TO_LET_GO => return Err("a modifier is held".into()),
            _ => sleep(BETWEEN_KEYS),
        }
    }
}

fn press_all(server: &RustConnection, text: &str) -> Outcome {
    let (first, last) = (server.setup().min_keycode, server.setup().max_keycode);
    let map = server.get_keyboard_mapping(first, last - first + 1)?.reply()?;
    let keys = Vec::from_iter(
        (first..=last).zip(map.keysyms.chunks(map.keysyms_per_keycode.max(1).into())),
    );
    let find = |symbol, level: usize| {
        keys.iter().find(|(_, it)| it.get(level) == Some(&symbol)).map(|it| it.0)
    };
    let shift = find(SHIFT, 0).ok_or("the keyboard has no Shift")?;
    // Many programs ignore the lowest code.
    let spare = Vec::from_iter(
        keys.iter().skip(1).filter(|(_, it)| it.iter().all(|it| *it == 0)).map(|it| it.0),
    );
    let assign = |key, symbol| server.change_keyboard_mapping(1, key, 2, &[symbol; 2]).map(drop);
    let own = |symbol| {
        find(symbol, 0).map(|key| vec![key]).or_else(|| Some(vec![shift, find(symbol, 1)?]))
    };
    let (symbols, mut lent, mut most_lent) =
        (Vec::from_iter(text.chars().map(symbol)), Vec::new(), 0);
    if spare.is_empty() && symbols.iter().any(|it| own(*it).is_none()) {
        return Err("the keyboard has no spare key".into());
    }
    for (at, symbol) in symbols.iter().enumerate() {
        if own(*symbol).is_none() && !lent.contains(symbol) {
            if !lent.is_empty() {
                sleep(TO_READ);
            }
            // As many as fit, since a program may miss a change that comes while it reads the last.
            lent.clear();
            for next in symbols[at..].iter().filter(|it| own(**it).is_none()) {
                if !lent.contains(next) {
                    let Some(key) = spare.get(lent.len()) else { break };
                    assign(*key, *next)?;
                    lent.push(*next);
                }
            }
            most_lent = most_lent.max(lent.len());
            server.sync()?;
            sleep(TO_NOTICE);
        }
        let lent_key = || lent.iter().position(|it| it == symbol).map(|at| vec![spare[at]]);
        let chord = own(*symbol).or_else(lent_key).unwrap_or_default();
        let (down, up) = (
            chord.iter().map(|key| (KEY_PRESS_EVENT, key)),
            chord.iter().rev().map(|key| (KEY_RELEASE_EVENT, key)),
        );
        // With Ctrl down, an m is Enter.
        once_let_go(server)?;
        for (kind, key) in down.chain(up) {
            server.xtest_fake_input(kind, *key, 0, x11rb::NONE, 0, 0, 0)?;
        }
        server.sync()?;
        sleep(BETWEEN_KEYS);
    }
    if most_lent > 0 {
        sleep(TO_READ);
    }
    Ok(spare[..most_lent].iter().try_for_each(|key| assign(*key, 0))?)
}
