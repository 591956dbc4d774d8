//! Bringing a terminal's window to the front, under X11.

use x11rb::connection::Connection;
use x11rb::protocol::xproto::{AtomEnum, ClientMessageEvent, ConnectionExt, EventMask};
use x11rb::wrapper::ConnectionExt as _;

/// A window manager lets such a source take the focus.
const ON_THE_USERS_BEHALF: u32 = 2;

/// Raises the window of the first of `processes` that has any, if it has just one. It blocks.
pub fn raise(processes: &[u32]) -> Option<()> {
    let (server, screen) = x11rb::connect(None).ok()?;
    let root = server.setup().roots.get(screen)?.root;
    let atom =
        |name: &str| Some(server.intern_atom(false, name.as_bytes()).ok()?.reply().ok()?.atom);
    let numbers = |window, name| {
        let asked = server.get_property(false, window, atom(name)?, AtomEnum::ANY, 0, 4096);
        Some(Vec::from_iter(asked.ok()?.reply().ok()?.value32()?))
    };
    let with_owner = |window: u32| Some((window, *numbers(window, "_NET_WM_PID")?.first()?));
    let mut windows =
        Vec::from_iter(numbers(root, "_NET_CLIENT_LIST")?.into_iter().filter_map(with_owner));
    let nearest = *processes.iter().find(|id| windows.iter().any(|it| it.1 == **id))?;
    windows.retain(|it| it.1 == nearest);
    let [(window, _)] = windows[..] else { return None };
    let request = ClientMessageEvent::new(
        32,
        window,
        atom("_NET_ACTIVE_WINDOW")?,
        [ON_THE_USERS_BEHALF, 0, 0, 0, 0],
    );
    let to_the_manager = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
    server.send_event(false, root, to_the_manager, request).ok()?;
    server.sync().ok()
}
