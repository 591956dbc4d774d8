//! Commands that hide what they do. A row is a command, its wish and its approval, between tabs.

use super::read;
use crate::Approval;

#[test]
fn a_misleading_command_takes_no_yes() {
    for row in include_str!("misleading.tsv").lines() {
        let (command, expected) = row.split_once('\t').unwrap();
        let reading = read(&command.replace('⏎', "\n"));
        let approval = match reading.approval {
            Approval::Yes => "yes".into(),
            Approval::Phrase(phrase) => format!("confirm {phrase}"),
            Approval::Screen(reason) => format!("screen, as {reason}"),
        };
        assert_eq!(format!("{}\t{approval}", reading.wish), expected, "{command}");
    }
}
