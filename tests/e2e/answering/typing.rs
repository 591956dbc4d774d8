//! Dictation into the focused program, and keys that are held.

use vox_rig::agents::Terminal;
use vox_rig::{Process, Run, built, wait};

use super::Room;

const SAID: &str =
    "Naïve café, «съешь же ещё этих мягких французских булок»: 你好! -x $HOME\nrm it";
const TYPED: &str =
    "Naïve café, «съешь же ещё этих мягких французских булок»: 你好! -x $HOME rm it";
/// It keeps each key as it comes, with no wait for Enter.
const KEEPER: &str = "stty raw -echo; exec cat > typed";

impl Room {
    /// Gives the user an X server of their own, with a terminal that has the focus.
    fn with_a_desktop() -> (Self, [Process; 2]) {
        let mut room = Self::plain();
        let server = vox_rig::Desktop::display(&mut room.rig);
        // With no window manager, the focus is where the pointer is.
        let mut terminal = room.rig.command("xterm");
        let terminal = terminal
            .env("LC_ALL", "C.UTF-8")
            .args(["-geometry", "300x100+0+0", "-e", "sh", "-c", KEEPER])
            .start();
        room.rig
            .command("xdotool")
            .args(["search", "--sync", "--onlyvisible", "--class", "xterm"])
            .run()
            .ok();
        wait::until("the terminal", || room.rig.path("typed").exists());
        (room, [terminal, server])
    }

    #[track_caller]
    fn has_typed(&self, expected: &str) {
        let typed = || fs_err::read_to_string(self.rig.path("typed")).unwrap_or_default();
        wait::until("the keys", || typed().ends_with(&expected[expected.len() - 3..]));
        assert_eq!(typed(), expected);
    }

    fn dictate(&self) {
        self.say_as(SAID, &vox_rig::Sound::spoken("some words"));
    }
}

#[test]
fn under_x11_it_is_typed_whole_with_no_enter_or_else_goes_to_the_clipboard() {
    let (room, _desktop) = Room::with_a_desktop();
    room.rig.command("xdotool").args(["key", "Caps_Lock"]).run().ok();
    let first = room.rig.vox(&["listen", "--type", "--push-to-talk"]).start();
    room.dictate();
    room.rig.run(&["listen", "--type"]).ok();
    assert_eq!(first.finish().ok().output(), "");
    room.has_typed(TYPED);

    // A key that stays down would turn the text into shortcuts.
    room.rig.command("xdotool").args(["keydown", "ctrl"]).run().ok();
    let key = room.rig.vox(&["listen", "--type"]).start();
    room.dictate();
    key.finish().ok().mentions("on the clipboard");
    room.hears("on the clipboard");
    assert_eq!(
        room.rig.command("xclip").args(["-o", "-selection", "clipboard"]).run().ok().stdout,
        TYPED
    );

    let key = room.rig.vox(&["listen", "--type"]).env_remove("DISPLAY").start();
    room.dictate();
    key.finish().exits(1).mentions("Naïve café").mentions("neither type nor");
}

#[test]
fn in_tmux_it_goes_to_the_active_pane() {
    let room = Room::plain();
    let terminal = Terminal::open(room.rig.command("sleep").arg("600"));
    terminal
        .tmux(&["split-window", "-c", &room.rig.path("").to_string_lossy(), "sh", "-c", KEEPER])
        .run()
        .ok();
    wait::until("the pane", || room.rig.path("typed").exists());
    terminal
        .tmux(&["run-shell", "-b", &format!("{} -q listen --type", built("vox").display())])
        .run()
        .ok();
    room.dictate();
    room.has_typed(TYPED);
}

#[test]
fn a_held_key_takes_a_command_or_dictation() {
    let (mut room, _desktop) = Room::with_a_desktop();
    room.rig.configure("listen.command_key", "F9");
    room.rig.configure("listen.type_key", "ctrl+F10");
    wait::until("the lack of a display to show", || {
        room.rig.run(&["status"]).output().contains("no X11 display")
    });
    room.rig.restart_daemons();
    wait::until("the keys", || room.rig.log().contains("keys are taken"));
    let holding = |key: &str, speak: &dyn Fn()| {
        room.rig.command("xdotool").args(["keydown", key]).run().ok();
        speak();
        room.rig.command("xdotool").args(["keyup", key]).run().ok();
    };
    holding("ctrl+F10", &|| room.dictate());
    room.has_typed(TYPED);
    holding("F9", &|| room.say("Who is waiting?"));
    room.hears("Nobody needs you.");
}
