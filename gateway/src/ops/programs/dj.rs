//! The short line that opens a reply.

use vox_proto::programs::Format;

/// One of a few ways to say `verb`.
pub(super) fn line(format: Format, verb: &str) -> &'static str {
    let is_show = matches!(format, Format::Podcast | Format::Audiobook);
    let lines: &[&str] = match verb {
        "new" | "play" if is_show => &["Settle in.", "Ears open.", "Here is the story."],
        "on" => &["Booth is open.", "Warming the valves.", "Leave the sound to me."],
        "new" | "add" => {
            &["Fresh off the press.", "One more for the crate.", "Sleeved and shelved."]
        }
        "play" => &["Needle down.", "Straight from the crate.", "This one's a keeper."],
        "stop" => &["Lights up.", "Faders down.", "Booth is closed."],
        "pause" => &["Finger on the record.", "Hold that thought.", "Taking a breath."],
        "resume" => &["Back in the groove.", "Where were we?", "And we're rolling."],
        "next" => &["Moving along.", "Flipping ahead.", "On to the next."],
        "prev" => &["Spinning it back.", "That one again.", "One step back."],
        "seek" => &["Lifting the needle.", "Finding the spot."],
        "volume" => &["Riding the fader.", "Levels checked."],
        "list" => &["Thumbing the crate.", "Here's the shelf."],
        "get" => &["One for the road.", "Wrapped to go."],
        "remove" => &["Out of the crate.", "Making room."],
        _ => &["From the booth:", "On the deck:"],
    };
    lines[fastrand::usize(..lines.len())]
}
