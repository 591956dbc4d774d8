//! What Vox can do in a host. The manual's table and the scenario suite both follow it.

/// Every host also has notices, a name and a pane, the context store and the `mic` server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Abilities {
    pub permissions: Dialogs,
    /// Questions with options.
    pub choices: Dialogs,
    pub next_prompt: NextPrompt,
    /// `vox sessions interrupt` stops a turn of the user's own session.
    pub interrupting: bool,
    /// The host tells when the user stops a turn at the keyboard.
    pub tells_escape: bool,
    /// The host tells when a turn fails.
    pub tells_failure: bool,
    /// A turn can be made to go on, for `summary = agent`.
    pub own_summary: bool,
    /// Words can be added to a prompt, for the vibe nudge.
    pub nudge: bool,
    /// It shows the `♪` line after one of our tools.
    pub tool_line: bool,
    /// `vox launch` starts it.
    pub launching: bool,
}

/// What becomes of one kind of dialog.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialogs {
    /// The host has none, or does not tell of them.
    Untold,
    /// It is listed, and offers only `jump`.
    Announced,
    Answered,
}

/// When the user's own session takes a prompt from `vox reply`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NextPrompt {
    Never,
    /// Only one that is sent during a turn, which it takes when that ends.
    AtTurnEnd,
    AnyTime,
}

impl Abilities {
    /// A host lists what it lacks, and takes the rest from this.
    pub const ALL: Self = Self {
        permissions: Dialogs::Answered,
        choices: Dialogs::Answered,
        next_prompt: NextPrompt::AnyTime,
        interrupting: true,
        tells_escape: true,
        tells_failure: true,
        own_summary: true,
        nudge: true,
        tool_line: true,
        launching: true,
    };
}
